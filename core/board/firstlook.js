// The rows of a new table, in place of the cards until its map is laid out.

import { el } from "./dom.js";
import { classIcon } from "./marks.js";
import { Plot } from "./plot.js";

export class FirstLook {
  constructor() {
    this.element = el("div", { class: "bl-first", hidden: "" });
    /** @type {import("./types.js").PlotData | undefined} */
    this.shown = undefined;
  }

  /** @param {import("./types.js").PlotData | undefined} plotData @param {import("./marks.js").Look} look */
  take(plotData, look) {
    this.element.hidden = !plotData?.plane;
    if (plotData === this.shown) return;
    this.shown = plotData;
    if (!plotData?.plane) return this.element.replaceChildren();
    const marked = { ...look, marking: { training: false, mistakes: false } };
    /** @type {Plot} */
    const plot = new Plot(plotData, () => {}, () => plot.draw(undefined, undefined, { upper: 0.5 }, marked));
    plot.area.ariaLabel = "The rows on two columns";
    const classes = plotData.manyClasses ? [] : plotData.classes.map((style) => el("span", {}, classIcon(style), style.label));
    this.element.replaceChildren(el("p", { role: "status" }, plotData.caption), el("div", { class: "bl-legend" }, ...classes), plot.element);
  }
}
