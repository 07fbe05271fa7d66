// The line under a picture that says how faithful it is, and the buttons that turn a card between picture and scores.

import { el, setText } from "./dom.js";
import { term } from "./terms.js";

export class AgreementLine {
  /** @param {import("./types.js").Plane} plane @param {string} meaning @param {() => void} onTurn */
  constructor(plane, meaning, onTurn) {
    this.plane = plane;
    this.untrue = false;
    this.text = term("", meaning);
    this.text.classList.add("bl-slot");
    // One of the two shows: the line's where the picture is in doubt or turned away, and otherwise the menu's.
    this.turn = el("button", { type: "button", hidden: "" });
    this.menuItem = el("button", { type: "button" }, "Show scores");
    this.turn.onclick = this.menuItem.onclick = onTurn;
    this.text.hidden = plane.alwaysTrue;
    this.element = el("div", { class: "bl-agreement" }, this.text, this.turn);
  }

  /**
   * Says whether the card should show its scores.
   * @param {import("./types.js").Agreement | undefined} agreement @param {number} stop
   * @param {boolean} dragging  A card must not turn back and forth under the hand.
   * @param {boolean | undefined} asked  For the scores or for the picture, by the user.
   */
  draw(agreement, stop, dragging, asked) {
    const value = this.text.hidden ? undefined : agreement?.value[stop];
    const low = Boolean(agreement && value !== undefined && value < agreement.trusted);
    if (value !== undefined && !dragging) this.untrue = low;
    // A figure just under the limit must not be rounded up to it.
    const percent = Math.round(100 * Math.min(value ?? 0, low ? Number(agreement?.trusted) - 0.01 : 1));
    const flat = agreement?.classes[stop] === 1 ? ", one class" : "";
    setText(this.text, value === undefined ? "" : `Picture ${low ? "only " : ""}${percent}% faithful${flat}`);
    this.element.classList.toggle("bl-untrue", low);
    const scores = asked ?? this.untrue;
    setText(this.turn, scores ? "Show picture" : "Show scores");
    this.menuItem.hidden = scores || this.untrue;
    this.turn.hidden = !this.menuItem.hidden;
    return scores;
  }
}
