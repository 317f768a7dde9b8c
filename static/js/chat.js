// A conversation opens at its last message, or at the field that was refused.
if (!document.querySelector("[aria-invalid]")) document.getElementById("last-said")?.scrollIntoView();

// Enter sends, except with Shift, on a touch screen, or while an input method is choosing a word.
document.querySelector(".composer textarea")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  if (matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

// A redraw that was still on its way must not undo what has been typed into an offered form.
document.addEventListener("htmx:oobBeforeSwap", (event) => {
  if (event.detail.target.querySelector(".offer")) event.preventDefault();
});
