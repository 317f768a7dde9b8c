// The fields that need a script: line items, people and files.
import { discard, saveSoon, track, upload } from "./sending.js";
import { showTotals } from "./totals.js";

const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));
const showAllTotals = () => document.querySelectorAll(".lines").forEach(showTotals);
showAllTotals();
document.addEventListener("htmx:oobAfterSwap", showAllTotals);

document.addEventListener("input", ({ target }) => {
  const form = target.closest("form");
  const table = target.closest(".lines");
  (table ?? target).closest("[data-field]")?.toggleAttribute("data-touched", true);
  if (table) showTotals(table);
  if (target.matches(".people input")) suggest(target);
  if (form) saveSoon(form);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches(".files [type=file]")) track(upload(target));
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-adds-row]")) addRow(button.closest(".lines"));
  if (button?.matches("[data-removes]")) remove(button.closest(button.dataset.removes));
  if (button?.matches("[data-discards]")) discard(button.form);
});

function addRow(table) {
  const rows = table.querySelector("ol");
  const blank = table.querySelector(":scope > template").innerHTML;
  rows.insertAdjacentHTML("beforeend", blank.replaceAll("__row__", `new${Math.random().toString(36).slice(2)}`));
  rows.lastElementChild.querySelector("input:not([type=hidden]), select, textarea")?.focus();
  changed(rows);
}

function remove(entry) {
  const list = entry.parentElement;
  entry.remove();
  changed(list);
  list.parentElement.querySelector(":scope > [type=file], [data-adds-row]").focus();
}

async function suggest(input) {
  const { list, value, parentElement: box } = input;
  if (box.dataset.several && value && input.nextElementSibling === list) {
    const another = Object.assign(input.cloneNode(), { value: "", ariaLabel: box.dataset.several });
    another.removeAttribute("id");
    input.after(another);
  }
  if (!list.dataset.source) return;
  const url = new URL(list.dataset.source, location);
  url.searchParams.set("q", value);
  const response = await fetch(url, { redirect: "error" }).catch(() => null);
  const options = response?.ok ? await response.text() : "";
  if (input.value === value) list.innerHTML = options;
}
