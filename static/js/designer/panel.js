// The side panel: fields that depend on a choice, and the rows of a condition.

export function arrange(root) {
  // In document order, so that a choice is settled before those that depend on it.
  for (const field of root.querySelectorAll("[data-needs]")) {
    const [name, option] = field.dataset.needs.split("=");
    const choice = field.closest("form").elements[name];
    field.hidden = choice.disabled || choice.value !== option;
    for (const input of field.querySelectorAll("input, select, textarea")) input.disabled = field.hidden;
  }
  root.querySelectorAll(".rules li").forEach(fitRule);
}

function fitRule(row) {
  const [field, operator, value] = row.querySelectorAll("select, input");
  const { operators, answers, type } = field.selectedOptions[0].dataset;
  if (!operators) return;
  const offered = operators.split(" ");
  for (const option of operator.options) option.hidden = option.disabled = !offered.includes(option.value);
  if (!offered.includes(operator.value)) operator.value = offered[0];
  value.type = type;
  value.setAttribute("list", answers);
  value.hidden = ["filled", "empty"].includes(operator.value);
}

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches(".settings")) arrange(target.form);
  if (target.form?.matches("[data-sends-on-change]")) target.form.requestSubmit();
});

document.addEventListener("input", ({ target }) => target.closest(".settings")?.toggleAttribute("data-typed", true));

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-adds-rule], [data-drops-rule]");
  if (!button) return;
  const rows = button.form.querySelector(".rules");
  button.form.toggleAttribute("data-typed", true);
  const dropped = button.closest("li");
  if (!dropped || rows.children.length === 1) {
    const row = rows.appendChild(rows.firstElementChild.cloneNode(true));
    row.querySelector("select").value = row.querySelector("input").value = "";
  }
  dropped?.remove();
  rows.lastElementChild.querySelector("select").focus();
});
