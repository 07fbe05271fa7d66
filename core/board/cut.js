// Where a card stands: its thresholds, the numbers that hold there, and the answer that each point gets.

import { stopAt } from "./lookup.js";
import { figuresAtPair } from "./pairs.js";

/** @typedef {import("./types.js").Cut} Cut */
/** @typedef {import("./types.js").ThresholdTable} ThresholdTable */

/** With two classes, a row's answers. */
export const [PASS, FLAG, REVIEW] = [0, 1, 2];

/**
 * The position of a cut among the stops that Python has measured; -1 for a pair that is not among them.
 * @param {{stops: number[], lowers: number[] | null}} measured @param {Cut} cut
 */
export function stopOf({ stops, lowers }, { upper, lower }) {
  return lowers ? stops.findIndex((stop, at) => stop === upper && lowers[at] === lower) : stopAt(stops, upper);
}

/**
 * Finds a card's numbers for a cut. Until a typed threshold's numbers arrive, the cut moves to the nearest stop.
 * @param {ThresholdTable} table @param {Cut} wanted @param {number} positive  The positive class's position.
 * @returns {{cut: Cut, stop: number, figures: import("./types.js").Figures}}
 */
export function standing(table, wanted, positive) {
  const { stops, lowers, byHandle } = table;
  if (!lowers || !byHandle) {
    const stop = stopAt(stops, wanted.upper);
    return { cut: { upper: stops[stop] ?? wanted.upper }, stop, figures: table };
  }
  const last = stops.length - 1; // the pair in force
  if (wanted.lower === undefined) return { cut: { lower: lowers[last], upper: stops[last] }, stop: last, figures: table };
  const [low, high] = [wanted.lower, wanted.upper].map((threshold) => stopAt(byHandle.stops, threshold));
  const cut = { lower: byHandle.stops[low], upper: byHandle.stops[high] };
  const stop = stopOf(table, cut);
  return { cut, stop, figures: stop < 0 ? figuresAtPair(table, byHandle, [low, high], positive) : table };
}

/**
 * Each drawn scored point's answer: `PASS`, `FLAG` or `REVIEW`; or with more classes a class, or the one after them.
 * @param {ThresholdTable} table @param {Cut} cut @param {boolean} twoClass
 */
export function answersAt({ answers, ownAnswers, threshold }, { upper, lower = upper }, twoClass) {
  if (!twoClass) return answers;
  if (ownAnswers && upper === threshold) return ownAnswers;
  return answers.map((score) => (score > upper ? FLAG : score > lower ? REVIEW : PASS));
}

/**
 * The points whose answer is wrong. One that goes to review never is.
 * @param {number[]} answers @param {import("./types.js").PlotData} plotData @param {number[]} codes  Their true classes.
 */
export function wronglyAnswered(answers, { twoClass, positive, classes }, codes) {
  const wrong = [];
  for (let i = 0; i < answers.length; i++) {
    const right = twoClass ? Number(codes[i] === positive) : codes[i];
    if (answers[i] !== right && answers[i] !== classes.length) wrong.push(i);
  }
  return wrong;
}
