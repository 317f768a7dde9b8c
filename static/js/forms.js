import "./fields.js";
import { beforeSubmit } from "./sending.js";

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
  for (const menu of document.querySelectorAll("details.account[open]")) {
    menu.open = menu.contains(target);
  }
});
document.querySelector("dialog[data-refused]")?.showModal();
document.querySelector(":is(input, select, textarea)[aria-invalid]")?.focus();

// A double tap sends once. A form waits for its files, and stays if one of them fails.
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  const waiting = beforeSubmit(form);
  if (!waiting) return;
  event.preventDefault();
  delete form.dataset.held;
  await waiting;
  form.ariaBusy = null;
  if (!("held" in form.dataset)) form.requestSubmit(submitter);
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

// Enter in a text field would press the form's first button, and so approve by accident.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".turn input:not([type=file]), .line input:not([type=file])")) event.preventDefault();
});

// The operation bar is redrawn only if it differs, and never over what someone has typed.
document.addEventListener("input", ({ target }) => target.closest("form")?.toggleAttribute("data-typed", true));
document.addEventListener("htmx:oobBeforeSwap", (event) => {
  const { target: bar, fragment } = event.detail;
  if (bar.id !== "bar") return;
  const same = bar.dataset.offers === fragment.querySelector("#bar").dataset.offers;
  const typed = bar.querySelector("[data-typed]") !== null;
  document.getElementById("moved-on").hidden = same || !typed;
  if (same || typed) event.preventDefault();
});
