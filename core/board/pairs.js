// A card's numbers at a pair of thresholds that Python has not measured, as when both handles have moved in a report.
// They are exact, since counts and costs are sums of a part for each handle. They have no intervals.

/** @typedef {import("./types.js").ThresholdTable} ThresholdTable */

/** @param {number} top @param {number} bottom */
const ratio = (top, bottom) => (bottom > 0 ? top / bottom : null);

/**
 * As in evaluation/sweep.py and gains.py, a reviewed row counts as decided rightly.
 * @param {ThresholdTable} table @param {import("./types.js").ByHandle} byHandle
 * @param {[number, number]} handles  The lower and the upper handle's places among its stops.
 * @param {number} positive  The positive class's position.
 * @returns {import("./types.js").Figures}
 */
export function figuresAtPair(table, byHandle, [low, high], positive) {
  /** @param {number[][]} parts */
  const added = ([ofLower, ofUpper]) => ofLower[low] + ofUpper[high];
  const counts = byHandle.confusion[0][low].map((rows, cell) => rows + byHandle.confusion[1][high][cell]);
  const [ofPositives, ofNegatives] = [positive, 1 - positive].map((code) => counts.slice(3 * code, 3 * code + 3));
  const [positives, negatives] = [ofPositives, ofNegatives].map((row) => row[0] + row[1] + row[2]);
  const [rows, missed, alarms] = [positives + negatives, ofPositives[1 - positive], ofNegatives[positive]];
  const [caught, flagged] = [positives - missed, (ofPositives[positive] + alarms) / rows];
  const values = {
    cost: Math.max(0, Number(added(byHandle.cost).toFixed(12))),
    profit: byHandle.profit ? Number(added(byHandle.profit).toFixed(6)) : null,
    reviewed: (ofPositives[2] + ofNegatives[2]) / rows,
    accuracy: 1 - (missed + alarms) / rows,
    precision: ratio(caught, caught + alarms),
    recall: ratio(caught, positives),
    f1: ratio(2 * caught, positives + caught + alarms),
    lift: ratio(caught * rows, (caught + alarms) * positives),
  };
  const upper = Math.max(1e-12, Math.min(1 - 1e-12, byHandle.stops[high]));
  const places = {
    roc: [ratio(alarms, negatives), values.recall],
    pr: [values.recall, values.precision],
    review: [values.reviewed, 1 - values.accuracy],
    cost: [Math.log(upper / (1 - upper)), values.cost],
    profit: [flagged, values.profit],
    gains: [flagged, values.recall],
    lift: [flagged, values.lift],
  };
  const metrics = { ...table.metrics };
  for (const [name, value] of Object.entries(values)) {
    if (metrics[name]) metrics[name] = { value: [value], low: [null], high: [null], reason: metrics[name].reason };
  }
  const markers = Object.fromEntries(Object.entries(places).map(([name, [x, y]]) => [name, [[x], [y]]]));
  return { confusion: [counts], byClass: null, metrics, markers };
}
