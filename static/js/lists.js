const byId = (id) => document.getElementById(id);
const [rows, filters, batch, search] = ["rows", "filters", "batch", "search"].map(byId);
const boxes = () => [...rows.querySelectorAll("[name=item]")];
const ticked = () => boxes().filter((box) => box.checked);

// Selecting

function showSelection() {
  if (!batch) return;
  for (const box of boxes()) {
    if (!box.checked) box.value = box.dataset.newest ?? box.value;
  }
  byId("selected").textContent = ticked().length;
  batch.hidden = !ticked().length;
}

function tick(wanted) {
  for (const box of boxes()) box.checked = wanted(box);
  showSelection();
}

rows.addEventListener("change", showSelection);
addEventListener("pageshow", showSelection);
batch?.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.ticks) tick(() => dataset.ticks === "all");
});

// A redraw keeps the selection (htmx keeps the focus). A ticked box goes on sending the ticket that
// was ticked, so that a change made since then is not approved unseen.
let kept = new Map();
rows.addEventListener("htmx:oobBeforeSwap", () => {
  kept = new Map(ticked().map((box) => [box.id, box.value]));
});
document.addEventListener("htmx:oobAfterSwap", ({ detail }) => {
  if (detail.target !== rows) return;
  for (const box of boxes()) {
    box.dataset.newest = box.value;
    box.value = kept.get(box.id) ?? box.value;
  }
  tick((box) => kept.has(box.id));
});

// Filtering

filters.addEventListener("change", ({ target }) => {
  if (target.name === "processDefId") {
    for (const field of filters.querySelectorAll("[name^='field.']")) field.disabled = true;
  }
  if (["processDefId", "sort"].includes(target.name)) filters.requestSubmit();
});

// The keyboard

const current = () => document.activeElement.closest("#rows li");

function move(step) {
  const all = [...rows.querySelectorAll("li")];
  const next = all[current() ? all.indexOf(current()) + step : 0];
  next?.querySelector(".row").focus();
  next?.scrollIntoView({ block: "nearest" });
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  x: () => current()?.querySelector("[name=item]")?.click(),
  a: () => ticked().length && batch.requestSubmit(),
  "/": () => search.select(),
  "?": () => byId("keys").showModal(),
  Escape: () => tick(() => false),
};

// Speech input can set off one-letter shortcuts, so they can be turned off (WCAG 2.1.4).
const enabled = byId("keys-on");
enabled.checked = localStorage.shortcuts !== "off";
enabled.addEventListener("change", () => {
  localStorage.shortcuts = enabled.checked ? "on" : "off";
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target === search && key === "Escape") search.blur();
  if (target.closest("dialog[open], select, textarea, input:not([name=item])")) return;
  if (enabled.checked && key in KEYS) {
    event.preventDefault();
    KEYS[key]();
  }
});
