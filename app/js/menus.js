// A menu is a <details> with a <summary> and a list that is positioned over the page.

const OPEN_MENU_SELECTOR = "details:is(.menu, .exports)[open]";
const VIEWPORT_MARGIN_PX = 8;

function getOpenMenus() {
  return document.querySelectorAll(OPEN_MENU_SELECTOR);
}

function moveMenusIntoViewport() {
  for (const { lastElementChild: list } of getOpenMenus()) {
    list.style.translate = "";
    const { left, right } = list.getBoundingClientRect();
    const maxRight = document.documentElement.clientWidth - VIEWPORT_MARGIN_PX;
    const offset = Math.max(
      VIEWPORT_MARGIN_PX - left,
      Math.min(0, maxRight - right),
    );
    list.style.translate = `${offset}px`;
  }
}

// `toggle` does not bubble.
addEventListener("toggle", moveMenusIntoViewport, { capture: true });
addEventListener("resize", moveMenusIntoViewport);

addEventListener("click", ({ target }) => {
  for (const menu of getOpenMenus())
    if (!menu.contains(target) || target.closest("a, button"))
      menu.open = false;
});

addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of getOpenMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});
