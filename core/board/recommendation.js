// The sentence that the board opens with: which model is recommended, how well it does, and why.

import { el, setText } from "./dom.js";
import { withTerms } from "./terms.js";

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
    this.advice = el("span");
    this.button = everyRowButton(edit);
    this.element = el("p", { class: "bl-recommendation", hidden: "" }, this.text, " ", this.advice, this.button);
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
    if (text !== this.text.textContent) this.text.replaceChildren(...withTerms(text, found?.terms ?? {}));
    this.text.hidden = !wanted;
    this.button.hidden ||= !wanted;
    this.element.hidden = !wanted && !this.advice.textContent;
    this.element.ariaBusy = String(wanted && !found);
    this.element.classList.toggle("bl-stale", !found && text !== WAITING);
    this.button.disabled = !found;
  }

  /** Adds what outweighs the choice of a model, such as that none is needed. @param {string} advice */
  advise(advice) {
    setText(this.advice, advice);
    this.element.hidden = this.text.hidden && !advice;
  }
}
