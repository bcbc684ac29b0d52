// No page is cached and the server keeps no paste, so Back finds it in this tab's history.
const form = document.getElementById("look-up");
const box = form.elements.text;
const FORM_OVERHEAD = 1000; // bytes for the token and the boundaries

// This also makes the history entry a GET, so that Back does not ask to send the form again.
function remember(isAnswered) {
  history.replaceState({ text: box.value, isAnswered }, "", location.href);
}

async function answerAgain() {
  const result = document.createElement("p");
  result.id = "result";
  result.className = "notice";
  result.textContent = "Looking it up again…";
  form.after(result);
  const page = await fetch(form.action, { method: "POST", body: new FormData(form) })
    .then((response) => response.text())
    .catch(() => "");
  const answer = new DOMParser().parseFromString(page, "text/html").getElementById("result");
  if (answer) result.replaceWith(answer);
  else result.textContent = "The answer could not be loaded again. Press “See what is known”.";
}

function checkSize() {
  const limit = Number(form.dataset.maxBytes);
  const bytes = new Blob([box.value.replaceAll("\n", "\r\n")]).size + FORM_OVERHEAD;
  box.setCustomValidity(bytes > limit ? `This is over ${limit / 1e6} MB: paste the part around the error.` : "");
}

box.addEventListener("input", checkSize);
form.addEventListener("submit", () => {
  if (!history.state?.isAnswered) remember(false);
});

if (document.getElementById("result")) {
  remember(true);
} else if (history.state?.text) {
  box.value = history.state.text;
  if (history.state.isAnswered) answerAgain();
}
