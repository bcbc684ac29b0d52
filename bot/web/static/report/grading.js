// Grading in the report: one comment at a time, kept in this browser. Without this script, the page lists them all.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const percent = (share) => `${Math.round(share * 100)}%`;

function startGrading(deck) {
  const cards = all("[data-pair]", deck);
  const sizes = JSON.parse(deck.dataset.sizes);
  const progress = document.getElementById("progress");
  const storageKey = `seenit grades ${deck.dataset.tracker}`;
  const gradeOf = (card) => grades[card.dataset.pair];
  const isGraded = (card) => typeof gradeOf(card) === "boolean";
  let grades = load();
  let current = cards.find((card) => !isGraded(card)) ?? cards[0];

  function load() {
    try {
      return { ...JSON.parse(localStorage.getItem(storageKey)) };
    } catch {
      return {};
    }
  }

  function save() {
    try {
      localStorage.setItem(storageKey, JSON.stringify(grades));
    } catch {
      document.getElementById("unsaved").hidden = false;
    }
  }

  function grade(helps) {
    grades[current.dataset.pair] = helps;
    save();
    move(helps === undefined ? 0 : 1);
  }

  function clear() {
    if (!confirm("Clear all your grades for this tracker?")) return;
    grades = {};
    save();
    current = cards[0];
    move(0);
  }

  function move(steps) {
    current = cards[cards.indexOf(current) + steps] ?? current;
    show();
    current.focus({ preventScroll: true });
    if (current.getBoundingClientRect().top < 0) current.scrollIntoView(); // otherwise the buttons stay under the mouse
  }

  function show() {
    for (const card of cards) {
      card.classList.toggle("current", card === current);
      card.querySelector("[data-action=yes]").setAttribute("aria-pressed", gradeOf(card) === true);
      card.querySelector("[data-action=no]").setAttribute("aria-pressed", gradeOf(card) === false);
    }
    const graded = cards.filter(isGraded);
    const results = all("[data-setting]").map((setting) => showEstimate(setting, strataOf(setting, graded)));
    const summary = [`${graded.length} of ${cards.length} graded.`, ...results.filter(Boolean)].join(" ");
    if (progress.textContent !== summary) progress.textContent = summary; // a screen reader says each change
  }

  function strataOf(setting, graded) {
    return Object.entries(sizes)
      .filter(([stratum]) => stratum.split(" ").includes(setting.dataset.setting))
      .map(([stratum, size]) => {
        const own = graded.filter((card) => card.dataset.stratum === stratum);
        return { size, graded: own.length, helped: own.filter(gradeOf).length };
      });
  }

  const actions = {
    yes: () => grade(true),
    no: () => grade(false),
    ungrade: () => grade(undefined),
    previous: () => move(-1),
    next: () => move(1),
    clear,
    list: (button) => button.setAttribute("aria-pressed", !deck.classList.toggle("one-at-a-time")),
  };
  const keys = { y: "yes", n: "no", u: "ungrade", k: "previous", j: "next" };

  // In the full list, the keys act on the comment that the reader went into last.
  for (const kind of ["focusin", "click"]) {
    deck.addEventListener(kind, ({ target }) => {
      current = target.closest("[data-pair]") ?? current;
      show();
    });
  }
  deck.addEventListener("click", ({ target, detail: clicks }) => {
    const button = target.closest("[data-action]");
    const isGrade = current.contains(button);
    if (!button || (isGrade && clicks > 1)) return; // a double click would grade the next comment unread
    if (isGrade && button.getAttribute("aria-pressed") === "true") actions.ungrade();
    else actions[button.dataset.action](button);
  });
  document.addEventListener("keydown", (event) => {
    const action = keys[event.key.toLowerCase()];
    if (!action || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const { top, bottom } = current.getBoundingClientRect();
    if (bottom > 0 && top < innerHeight) actions[action](); // nobody grades what they cannot see
    current.scrollIntoView();
  });
  addEventListener("storage", () => {
    grades = load(); // another tab has graded
    show();
  });
  deck.classList.add("one-at-a-time");
  show();
}

/** Fills in a setting's card, and gives its estimate as a short sentence, if it has one. */
function showEstimate(setting, strata) {
  if (!strata.length) return null;
  const found = estimate(strata);
  const graded = sum(strata, (stratum) => stratum.graded);
  const figure = setting.querySelector(".figure");
  const detail = setting.querySelector(".detail");
  const range = setting.querySelector(".range");
  range.classList.toggle("known", Boolean(found));
  if (!found) {
    const tooFew = sum(strata, (stratum) => stratum.size) < FEWEST_GRADES;
    const helped = sum(strata, (stratum) => stratum.helped);
    figure.textContent = tooFew ? "Too few comments to estimate" : "Grade more to see";
    detail.textContent = graded ? `${helped} of ${graded} graded help` : "None graded yet";
    return null;
  }
  const interval = `${percent(found.low)} to ${percent(found.high)}`;
  figure.textContent = `${percent(found.share)} help`;
  detail.textContent = `${interval}, from ${graded} grades`;
  for (const [name, share] of Object.entries(found)) range.style.setProperty(`--${name}`, percent(share));
  return `At ${setting.dataset.setting}, ${percent(found.share)} help (${interval}).`;
}

function offerCopy(button) {
  const outcome = document.getElementById("copied");
  document.addEventListener("change", () => (outcome.textContent = ""));
  button.addEventListener("click", async () => {
    const file = document.getElementById(`file-${document.querySelector("[name=eagerness]:checked").value}`);
    try {
      await navigator.clipboard.writeText(file.textContent);
      outcome.textContent = "Copied.";
    } catch {
      getSelection().selectAllChildren(file);
      outcome.textContent = "The browser refused. The text is selected for you to copy.";
    }
  });
}

document.documentElement.classList.add("scripted");
all("[data-sizes]").forEach(startGrading);
offerCopy(document.getElementById("copy"));
