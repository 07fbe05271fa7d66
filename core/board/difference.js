// What a live card says of its difference from its pin.

import { el, setText } from "./dom.js";
import { count, number } from "./format.js";
import { entryAt } from "./lookup.js";

const MEANING = "This model less the pinned one, on the same rows, with 95% intervals. Both pay the costs on the board.";

/** @param {number} value */
const signed = (value) => (value > 0 ? "+" : "") + number(value);

/** @param {string} name @param {(number | null)[]} figures @param {boolean} lowerIsBetter */
function sentence(name, figures, lowerIsBetter) {
  const [value, low, high] = figures.map(Number);
  if (!low && !high) return `${name} the same`;
  const better = lowerIsBetter ? value < 0 : value >= 0;
  const direction = better ? "better" : "worse";
  const verdict = low <= 0 && high >= 0 ? "within chance" : direction;
  return `${name} ${signed(value)} (${signed(low)} to ${signed(high)}), ${verdict}`;
}

export class DifferenceLines {
  constructor() {
    this.scope = el("span");
    this.flips = el("span");
    this.auc = el("span");
    this.cost = el("span");
    const [ghost, flip] = [el("i", { class: "bl-key bl-key-ghost" }), el("i", { class: "bl-key bl-key-flip" })];
    this.key = el("span", { class: "bl-quiet" }, ghost, "pinned boundary", flip, "flipped row");
    this.element = el("div", { class: "bl-difference", title: MEANING, hidden: "" }, this.key, this.scope, this.flips, this.auc, this.cost);
  }

  /** @param {import("./types.js").Difference | undefined} difference @param {number} stop */
  draw(difference, stop) {
    this.element.hidden = !difference;
    if (!difference) return;
    const why = difference.reason ?? (difference.error && `The pin could not be compared. ${difference.error}`);
    this.key.hidden = this.auc.hidden = this.cost.hidden = Boolean(why);
    this.scope.hidden = Boolean(why) || difference.sameRows;
    // Once both handles have moved, its figures are on their way.
    for (const line of [this.flips, this.cost]) line.classList.toggle("bl-outdated", stop < 0 && !why);
    if (why) return setText(this.flips, why);
    if (stop < 0) return;
    setText(this.scope, difference.sameRows ? "" : `The two cards score different rows. On the ${difference.rows} that both scored:`);
    const [flipped, mended, spoilt] = [difference.flipped, difference.mended, difference.spoilt].map((series) => count(Number(entryAt(series, stop))));
    setText(this.flips, `${flipped} of ${difference.rows} flipped: ${mended} now right, ${spoilt} now wrong`);
    setText(this.auc, difference.auc ? sentence("AUC", difference.auc, false) : "");
    setText(this.cost, sentence(difference.sameCosts ? "Cost" : "With both at the present costs, cost", difference.cost.map((series) => entryAt(series, stop)), true));
  }
}

/**
 * The drawn scored points whose answer differs from the pinned one.
 * @param {import("./types.js").Difference | undefined} difference @param {number[]} answers  As `answersAt` gives them.
 */
export function flippedPoints(difference, answers) {
  const flipped = [];
  for (const [i, before] of (difference?.before ?? []).entries()) {
    if (before >= 0 && before !== answers[i]) flipped.push(i);
  }
  return flipped;
}
