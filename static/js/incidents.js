// "Select all" ticks the incidents that are there now, and never one that arrives later.
const form = document.getElementById("batch");
const all = document.getElementById("select-all");
const boxes = () => [...form.querySelectorAll("[name=incident]")];

function reflect() {
  if (all) all.checked = boxes().length > 0 && boxes().every((box) => box.checked);
}

form.addEventListener("change", ({ target }) => {
  if (target === all) for (const box of boxes()) box.checked = all.checked;
  reflect();
});
form.addEventListener("htmx:afterSettle", reflect);

// Enter would press the first button, and so try again instead of reassigning.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.name !== "to") return;
  event.preventDefault();
  form.requestSubmit(form.elements.reassign);
});
