// Selecting on the diagram, and keeping one's place while the page is redrawn.
import "../fields.js";
import { arrange } from "./panel.js";

const PARTS = { insert: "data-insert", step: "data-activity", route: "data-transition" };
const SELECTABLE = Object.values(PARTS).map((name) => `[${name}]`).join();
const find = (selector) => document.querySelector(selector);
const partOf = ({ panel, at }) => PARTS[panel] && find(`[${PARTS[panel]}="${CSS.escape(at)}"]`);
let before = null;

function select(part) {
  const [panel, name] = Object.entries(PARTS).find(([, name]) => part.hasAttribute(name));
  htmx.ajax("GET", `?${new URLSearchParams({ panel, at: part.getAttribute(name) })}`, { source: "#workspace", target: "#workspace", select: "#workspace", swap: "outerHTML" });
}

function show() {
  const { dataset } = find("#workspace");
  history.replaceState(null, "", dataset.url);
  arrange(document);
  for (const upload of document.querySelectorAll("#preview [type=file]")) upload.disabled = true;
  const frame = find(".diagram-frame");
  frame?.scrollTo(...(before?.scroll ?? [(frame.scrollWidth - frame.clientWidth) / 2, 0]));
  const part = partOf(dataset);
  part?.setAttribute("aria-current", "true");
  part?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (!before) return;
  if (before.url === dataset.url) {
    document.querySelectorAll(".panel details").forEach((section, index) => (section.open ||= before.open[index]));
  }
  const closed = dataset.panel === "overview" && !find(".panel [role=alert]:not([hidden])") && partOf(before);
  const again = ["undo", "redo", "up", "down", "preview-as"].includes(before.focus) && find(`#${before.focus}:enabled`);
  (find(".panel [aria-invalid]") || again || closed || find("#new-label") || find("#panel-title")).focus();
}

document.addEventListener("htmx:confirm", (event) => {
  const typed = find(".settings[data-typed]");
  if (typed && event.detail.elt !== typed && !confirm(find("#workspace").dataset.unsaved)) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { status, responseText } = detail.xhr;
  if (status >= 500) return void (find("#failed").hidden = false);
  // Signed out, or no longer allowed here: the page itself will say so.
  if (!responseText.includes('id="workspace"')) {
    detail.shouldSwap = false;
    return location.reload();
  }
  Object.assign(detail, { shouldSwap: true, isError: false });
  const frame = find(".diagram-frame");
  before = {
    ...find("#workspace").dataset,
    scroll: frame && [frame.scrollLeft, frame.scrollTop],
    open: [...document.querySelectorAll(".panel details")].map((section) => section.open),
    focus: document.activeElement.id,
  };
});
document.addEventListener("htmx:sendError", () => (find("#failed").hidden = false));
document.addEventListener("htmx:afterSettle", show);

document.addEventListener("click", ({ target }) => {
  const part = target.closest(SELECTABLE);
  if (part) select(part);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (["Enter", " "].includes(key) && target.matches(SELECTABLE)) {
    event.preventDefault();
    select(target);
  }
  if (key === "Escape") find("#close")?.click();
  if ((event.ctrlKey || event.metaKey) && key.toLowerCase() === "z" && !target.matches("input, textarea")) {
    find(event.shiftKey ? "#redo" : "#undo").click();
  }
});

show();
