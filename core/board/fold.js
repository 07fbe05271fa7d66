// Controls that stay out of sight until a button asks for them.

import { el } from "./dom.js";

export class Fold {
  /** The button must be placed just before the panel. @param {string} label @param {...HTMLElement} contents */
  constructor(label, ...contents) {
    this.button = el("button", { type: "button", class: "bl-fold", "aria-expanded": "false" }, label);
    this.panel = el("div", { class: "bl-folded", hidden: "" }, ...contents);
    this.button.onclick = () => this.show(Boolean(this.panel.hidden));
  }

  /** @param {boolean} open */
  show(open) {
    this.panel.hidden = !open;
    this.button.ariaExpanded = String(open);
  }
}

/**
 * A button that offers a list of others. The list closes after a choice, on Escape, and when the focus leaves it.
 * @param {...HTMLElement} items
 */
export function menu(...items) {
  const fold = new Fold("⋯", ...items);
  const element = el("div", { class: "bl-menu" }, fold.button, fold.panel);
  const close = () => {
    fold.button.focus({ preventScroll: true });
    fold.show(false);
  };
  fold.panel.onclick = close;
  // Safari gives a clicked button no focus. Keeping the focus on the menu's own button works in every browser.
  element.onmousedown = (event) => {
    event.preventDefault();
    fold.button.focus({ preventScroll: true });
  };
  element.onkeydown = ({ key }) => void (key === "Escape" && close());
  element.addEventListener("focusout", ({ relatedTarget }) => element.contains(/** @type {Node | null} */ (relatedTarget)) || fold.show(false));
  return { element, button: fold.button };
}
