// The line above the cards that says what their pictures show, where a column gives each row its own stakes.

import { el, setText } from "./dom.js";

export class StakesLine {
  constructor() {
    // The two sentences lie on top of each other, so that nothing moves when a drag swaps them.
    this.own = el("span");
    this.alike = el("span");
    this.element = el("p", { class: "bl-stakes", hidden: "" }, this.own, this.alike);
    this.budgeted = false;
  }

  /** @param {import("./types.js").Manifest} manifest @param {import("./types.js").PlotData} plotData */
  take({ stakes, budget, byRow }, { plane }) {
    this.element.hidden = !stakes;
    this.budgeted = Boolean(budget && byRow);
    const decided = `Each row is ${budget ? "ranked" : "decided"} by its score and its own ${stakes}.`;
    const real = plane ? "the rings and the numbers give" : "the numbers count";
    setText(this.own, `${decided} The pictures' boundaries are for a row of average stakes; ${real} each row's real answer.`);
    setText(this.alike, `Each row is decided by its score alone, whatever its ${stakes}.`);
  }

  /** @param {boolean} byRow  Whether the slider leaves each row its own threshold. */
  draw(byRow) {
    this.element.classList.toggle("bl-alike", !(byRow || this.budgeted));
  }
}
