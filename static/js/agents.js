// Writes a model's words into agents/work.html as they come, and keeps them across its redraws.
const said = new Map(); // By instance and visit: the step under way, and its words so far.
const folds = new Map();

// An answer with fields comes as JSON. Its texts are shown until the server lays it out.
function textsOf(json) {
  if (!/^\s*[{`]/.test(json)) return json;
  const texts = [...json.matchAll(/"((?:[^"\\]|\\.)*)(?:"(\s*:)?|\\?$)/g)].filter((found) => !found[2]);
  return texts.map((found) => found[1].replaceAll("\\n", "\n").replace(/\\(["\\/])/g, "$1")).join("\n");
}

function write() {
  for (const [visit, words] of said) {
    const place = document.querySelector(`[data-stream="${visit}/${words.step}"]`);
    if (!place) continue;
    place.querySelector("[data-says=thinking]").textContent = words.thinking;
    place.querySelector("[data-says=token]").textContent =
      "hasFields" in place.dataset ? textsOf(words.token) : words.token;
  }
}

let frame;
document.addEventListener("heard", ({ detail: { event, data } }) => {
  const visit = `${data?.processInstId}/${data?.visit}`;
  if (event === "error") said.delete(visit); // The step starts anew.
  if (event !== "token" && event !== "thinking") return;
  if (said.get(visit)?.step !== data.step) said.set(visit, { step: data.step, token: "", thinking: "" });
  said.get(visit)[event] += data.text;
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(write);
});

document.addEventListener("click", ({ target }) => {
  const fold = target.closest("[data-fold] > summary")?.parentElement;
  if (fold) folds.set(fold.dataset.fold, !fold.open);
});

function restore() {
  for (const fold of document.querySelectorAll("[data-fold]")) fold.open = folds.get(fold.dataset.fold) ?? fold.open;
  write();
}
document.addEventListener("htmx:oobAfterSwap", restore);
document.addEventListener("htmx:afterSwap", restore);
