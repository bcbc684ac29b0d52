// Makes cards act in place and by keyboard. Every page works without it.
//
// data-card       A card. It needs an id.
// data-in-place   A POST form in a card. It is sent by fetch, with the header "X-In-Place: 1". The server answers with,
//                 or redirects to, any HTML that holds the card's id: the card alone, or a whole page. That element
//                 replaces the card. The focus returns to the step that had it, and <details> with an id stay open.
//                 A redirect to a page without the card, such as sign-in, is followed. An error is shown in the card.
// data-said       Words in the new card that tell a screen reader what happened.
// data-step       A part of a card, with an id, at which j and k stop. A card that has none is one step.
// data-key="c"    That key presses this button or link, or focuses this field. In a card, only while its step has the
//                 focus. Show the key in a <kbd>.
// data-shortcuts  Hidden unless this script runs, as is every <kbd>.
"use strict";

document.documentElement.classList.add("scripted");

const STEP = "[data-step], [data-card]:not(:has([data-step]))";
const announcer = Object.assign(document.createElement("p"), { className: "unseen" });
announcer.setAttribute("aria-live", "polite");
document.body.append(announcer);

function isShown(element) {
  return element.getClientRects().length > 0 && !element.closest("details:not([open]) > :not(summary)");
}

function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

function complain(form, words) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", textContent: words });
  notice.setAttribute("role", "alert");
  notice.dataset.complaint = "";
  form.after(notice);
}

function replaceCard(card, fresh, step) {
  const focused = document.activeElement;
  const hadFocus = card.contains(focused);
  const stepId = ((hadFocus && focused.closest(STEP)) || step).id;
  const top = document.getElementById(stepId)?.getBoundingClientRect().top;
  const opened = [...card.querySelectorAll("details[id][open]")].map((each) => each.id);
  card.replaceWith(fresh);
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  if (hadFocus) {
    const target = document.getElementById(stepId) ?? fresh;
    target.closest("details")?.setAttribute("open", "");
    focusOn(target);
    if (target.id === stepId) window.scrollBy(0, target.getBoundingClientRect().top - top);
  }
  announcer.textContent = fresh.querySelector("[data-said]")?.textContent ?? "";
}

async function send(form, submitter, card) {
  // Attributes, since a field named "action" would hide the form's own.
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const body = new URLSearchParams(new FormData(form, submitter));
  const response = await fetch(address, { method: "POST", body, headers: { "X-In-Place": "1" } });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.getElementById(card.id);
  if (fresh) replaceCard(card, fresh, form.closest(STEP) ?? card);
  else if (response.ok && response.redirected) location.assign(response.url);
  else complain(form, page.querySelector("[data-problem]")?.textContent ?? `That failed, with HTTP ${response.status}.`);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  const card = form.closest("[data-card]");
  if (!card || !form.hasAttribute("data-in-place")) return;
  event.preventDefault();
  if (card.ariaBusy === "true") return;
  card.ariaBusy = "true";
  card.querySelector("[data-complaint]")?.remove();
  try {
    await send(form, event.submitter, card);
  } catch {
    complain(form, "seenit did not answer. Try again, or reload the page to see whether that was recorded.");
  } finally {
    card.ariaBusy = "false";
  }
});

function stepBy(direction) {
  const steps = [...document.querySelectorAll(STEP)].filter(isShown);
  const focused = document.activeElement;
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = steps.filter((step) =>
    focused === document.body
      ? step.getBoundingClientRect().bottom > 0 === direction > 0
      : !step.contains(focused) && focused.compareDocumentPosition(step) & side,
  );
  const next = ahead.at(direction > 0 ? 0 : -1);
  if (!next) return;
  focusOn(next);
  next.scrollIntoView({ block: next.offsetHeight < window.innerHeight ? "center" : "start" });
}

function controlFor(key) {
  const step = document.activeElement.closest(STEP);
  const controls = [...document.querySelectorAll("[data-key]")].filter((each) => each.dataset.key === key && isShown(each));
  return controls.find((each) => step?.contains(each)) ?? controls.find((each) => !each.closest("[data-card]"));
}

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j" || event.key === "k") return stepBy(event.key === "j" ? 1 : -1);
  const control = event.repeat ? undefined : controlFor(event.key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input, textarea")) control.focus();
  else control.click();
});
