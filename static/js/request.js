// The "More" menu is a <details>, so it opens with no script. This closes it, and adds arrow keys.
const openMenu = () => document.querySelector("details.more[open]");

function close(menu, { refocus }) {
  menu.open = false;
  if (refocus) menu.querySelector("summary").focus();
}

// This runs before a dialog opens, so that closing the dialog puts the focus back on "More".
document.addEventListener(
  "click",
  ({ target }) => {
    const menu = openMenu();
    if (menu && !menu.querySelector("summary").contains(target)) {
      close(menu, { refocus: menu.contains(target) });
    }
  },
  { capture: true },
);

document.addEventListener("focusin", ({ target }) => {
  const menu = openMenu();
  if (menu && !menu.contains(target) && !target.contains(menu)) close(menu, { refocus: false });
});

document.addEventListener("keydown", (event) => {
  const menu = openMenu();
  if (!menu) return;
  if (event.key === "Escape") close(menu, { refocus: true });
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const items = [...menu.querySelectorAll("summary, button")];
  items.at((items.indexOf(document.activeElement) + step) % items.length).focus();
});
