// What a reader must know so as not to misread the cards. It takes one line until it is opened.

import { el, setText } from "./dom.js";

export class Caveats {
  /** @param {() => void} [retry]  Starts failed work afresh. A report has no way to. */
  constructor(retry) {
    this.text = el("summary");
    this.editable = Boolean(retry);
    this.retry = el("button", { type: "button" }, "Try the map again");
    this.retry.onclick = () => retry?.();
    this.element = el("div", { class: "bl-caveats", hidden: "" }, el("details", {}, this.text), this.retry);
  }

  /**
   * @param {import("./types.js").Manifest} manifest @param {import("./types.js").PlotData} plotData
   * @param {boolean} ruled  Whether the slider leaves each card where a rule or the rows' own stakes put it.
   */
  draw(manifest, plotData, ruled) {
    const sentences = [...plotData.warnings, ...aboutStakes(manifest, plotData, ruled)];
    setText(this.text, sentences.join(" "));
    this.element.hidden = !sentences.length;
    this.retry.hidden = !(plotData.mapStopped && this.editable);
  }
}

/**
 * Says what the pictures show, where a column gives each row its own stakes.
 * @param {import("./types.js").Manifest} manifest @param {import("./types.js").PlotData} plotData @param {boolean} ruled
 */
function aboutStakes({ stakes, budget, byRow }, { plane }, ruled) {
  if (!stakes) return [];
  if (!byRow || !(ruled || budget)) return [`Each row is decided by its score alone, whatever its ${stakes}.`];
  return [
    `Each row is ${budget ? "ranked" : "decided"} by its score and its own ${stakes}.`,
    `The pictures' boundaries are for a row of average stakes; ${plane ? "the rings and the numbers give" : "the numbers count"} each row's real answer.`,
  ];
}
