// The line on a card that says how true its picture is, and turns the card between picture and scores.

import { el, setText } from "./dom.js";

const MEANING =
  "Agreement: of the scored rows to which this model gives a class, the share that lie on that class's colour, " +
  "averaged over the classes. It says how true the picture is, and not how good the model is.";

export class AgreementLine {
  /** @param {import("./types.js").Plane} plane @param {() => void} onTurn */
  constructor(plane, onTurn) {
    this.plane = plane;
    this.untrue = false;
    this.text = el("span", { class: "bl-slot", title: MEANING });
    this.turn = el("button", { type: "button" });
    this.turn.onclick = onTurn;
    this.element = el("div", { class: "bl-agreement" }, this.text, this.turn);
  }

  /**
   * Says whether the card should show its scores.
   * @param {import("./types.js").Agreement | undefined} agreement @param {number} stop
   * @param {boolean} dragging  A card must not turn back and forth under the hand.
   * @param {boolean | undefined} asked  For the scores or for the picture, by the user.
   */
  draw(agreement, stop, dragging, asked) {
    const value = agreement?.value[stop];
    const low = Boolean(agreement && value !== undefined && value < agreement.trusted);
    // The whole picture is the model itself, and it is what the brush paints on.
    if (value !== undefined && !dragging) this.untrue = low && this.plane.kind !== "whole";
    // A figure just under the limit must not be rounded up to it.
    const figure = value !== undefined && (low ? Math.min(value, (agreement?.trusted ?? 1) - 0.01) : value).toFixed(2);
    const flat = agreement?.classes[stop] === 1 ? ", one class" : "";
    const name = this.plane.tag ? `${this.plane.tag} agreement` : "Agreement";
    setText(this.text, figure ? `${name} ${low ? "only " : ""}${figure}${flat}` : "");
    this.element.classList.toggle("bl-untrue", low);
    const scores = asked ?? this.untrue;
    setText(this.turn, scores ? "Show picture" : "Show scores");
    return scores;
  }
}
