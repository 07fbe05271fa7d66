// What is shown beside a point under the pointer: its row's values, and every model's score for it.

import { el, swatch } from "./dom.js";
import { count, number } from "./format.js";
import { classIcon } from "./marks.js";

/** @typedef {import("./types.js").PlotData} PlotData */

const GAP = 14;

/**
 * A model's score for one point, and any answer that the score alone does not tell.
 * @param {import("./types.js").Scores} scores @param {PlotData} plotData @param {number} point
 * @param {number} [answer]  As `answersAt` gives it.
 */
export function scoreAt({ p, code }, { classes, positive, twoClass, review }, point, answer) {
  const score = `P(${classes[code?.[point] ?? positive].label}) ${number(p[point])}`;
  if (answer === classes.length) return `${score} → ${review}`;
  return twoClass && answer !== undefined ? `${score} → ${answer ? "flagged" : "passed"}` : score;
}

export class RowCard {
  constructor() {
    this.element = el("div", { class: "bl-row", role: "tooltip", hidden: "" });
  }

  /**
   * @param {PlotData} plotData @param {number} point
   * @param {import("./types.js").Values | undefined} values
   * @param {import("./card.js").Card[]} cards @param {string} hint
   */
  fill(plotData, point, values, cards, hint) {
    if (!plotData.plane) return;
    const { train, scored } = plotData.plane;
    const trained = point < train.x.length;
    const style = plotData.classes[trained ? train.code[point] : scored.code[point - train.x.length]];
    const row = values ? `Row ${count(values.positions[point] + 1)}, ` : "";
    const kind = el("span", { class: "bl-quiet" }, `${row}${trained ? "training" : plotData.plane.scoredName}`);
    const answers = cards.flatMap((card) =>
      card.scores ? [el("dt", {}, swatch(card.entry), card.entry.title), el("dd", {}, card.answerFor(point) ?? "")] : [],
    );
    const columns = values?.columns ?? [];
    const cells = columns.flatMap(({ name, cells }) => [el("dt", {}, name), el("dd", {}, cells[point] || "(missing)")]);
    const wide = columns.length > 10 && columns.every(({ cells }) => cells[point].length < 40);
    const foot = el("p", { class: "bl-quiet" });
    if (values?.more) foot.append(`And ${count(values.more)} more columns. `);
    if (hint) foot.append(hint);
    this.element.replaceChildren(
      el("header", {}, classIcon(style), el("b", {}, style.label), kind),
      el("dl", { class: "bl-answers" }, ...answers),
      el("dl", { class: wide ? "bl-cells bl-wide" : "bl-cells" }, ...cells),
      foot,
    );
    this.element.hidden = false;
  }

  /**
   * Puts it under the picture that is pointed at, or else beside the point, so that the row stays in view on every card.
   * @param {HTMLElement} area @param {import("./plot.js").Spot} spot @param {HTMLElement} board
   */
  place(area, spot, board) {
    const [picture, frame, own] = [area, board, this.element].map((each) => each.getBoundingClientRect());
    const [x, y] = [picture.left + spot.x * picture.width, picture.bottom - spot.y * picture.height];
    const fitsUnder = picture.bottom + own.height < innerHeight;
    const beside = x + GAP + own.width < frame.right ? x + GAP : x - GAP - own.width;
    const left = Math.max(frame.left, Math.min(frame.right - own.width, fitsUnder ? x - own.width / 2 : beside));
    const top = fitsUnder ? picture.bottom : Math.max(0, Math.min(innerHeight - own.height, y + GAP));
    this.element.style.translate = `${left - frame.left}px ${top - frame.top}px`;
  }
}
