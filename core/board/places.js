// Each card's place among the models, by the metric that the board's opening sentence gives.

import { el, setText } from "./dom.js";
import { number } from "./format.js";
import { entryAt } from "./lookup.js";
import { explain, term } from "./terms.js";

/** @typedef {import("./card.js").Card} Card */

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };

/** The line under a card's title. */
export class PlaceLine {
  constructor() {
    this.place = el("b");
    this.metric = term("");
    this.value = el("b");
    this.recommended = el("em", { hidden: "" }, "Recommended");
    this.element = el("div", { class: "bl-place" }, this.place, this.metric, this.value, this.recommended);
  }
}

/**
 * Fills in each card's line. Models whose figures read the same share a place. Pins and the best possible have none.
 * @param {Card[]} cards @param {string} metric @param {number | null | undefined} recommended  A slot.
 */
export function showPlaces(cards, metric, recommended) {
  /** @param {Card} card */
  const valueOf = (card) => (card.thresholdTable ? entryAt(card.figures?.metrics[metric]?.value, card.stop) : null);
  const rivals = cards.filter((card) => !card.pinned && !card.entry.best && valueOf(card) !== null);
  for (const card of cards) {
    const [line, value, { title, help }] = [card.placeLine, valueOf(card), card.plot.plotData.metrics[metric]];
    const ahead = rivals.map(valueOf).filter((other) => Number(other) > Number(value) && number(other) !== number(value));
    const [place, competes] = [ahead.length + 1, rivals.length > 1 && rivals.includes(card)];
    setText(line.place, competes ? place + SUFFIXES[ORDINALS.select(place)] : "");
    setText(explain(line.metric, help), value === null ? "" : title);
    setText(line.value, value === null ? "" : number(value));
    line.recommended.hidden = !(competes && card.entry.slot === recommended);
    card.element.classList.toggle("bl-recommended", !line.recommended.hidden);
  }
}
