// The line above the cards that says which model is recommended, and why.

import { el, setText } from "./dom.js";

const WAITING = "Fitting every model, to see which to recommend…";

/**
 * The button that fits every model on every row, for a verdict that cannot tell yet. It is hidden until it is needed.
 * @param {(edit: import("./types.js").Edit) => void} [edit]
 */
export function everyRowButton(edit) {
  const button = el("button", { type: "button", class: "bl-every-row", hidden: "" }, "Use every row");
  button.onclick = () => edit?.({ everyRow: true });
  return button;
}

export class RecommendationLine {
  /** @param {(edit: import("./types.js").Edit) => void} [edit] */
  constructor(edit) {
    this.editable = Boolean(edit);
    this.text = el("span");
    this.button = everyRowButton(edit);
    this.element = el("p", { class: "bl-recommendation", hidden: "" }, this.text, this.button);
    this.source = "";
  }

  /**
   * While new fits of the same data are on their way, the last sentence fades but stays, so that the cards do not jump.
   * @param {import("./types.js").Recommendation | undefined} found @param {string} source @param {boolean} wanted
   */
  take(found, source, wanted) {
    const text = found ? found.text : (source === this.source && this.text.textContent) || WAITING;
    if (found || source !== this.source) this.button.hidden = !(this.editable && found?.cannotTell);
    this.source = source;
    setText(this.text, wanted ? (text ?? "") : "");
    this.element.hidden = !(wanted && text);
    this.element.ariaBusy = String(wanted && !found);
    this.element.classList.toggle("bl-stale", !found && text !== WAITING);
    this.button.disabled = !found;
  }
}
