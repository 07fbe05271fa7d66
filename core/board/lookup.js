// Looking up what Python has computed at each of the slider's stops.

/**
 * How many entries of a sorted list are at or below the value.
 * @param {number[]} sorted
 * @param {number} value
 */
export function countUpTo(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The position of the stop nearest to a threshold; 0 where there are no stops.
 * @param {number[]} stops
 * @param {number} threshold
 */
export function stopAt(stops, threshold) {
  const below = Math.max(0, countUpTo(stops, threshold) - 1);
  return stops[below + 1] - threshold < threshold - stops[below] ? below + 1 : below;
}

/**
 * @param {import("./types.js").Series | undefined} series
 * @param {number} stop
 */
export function entryAt(series, stop) {
  return series?.[series.length === 1 ? 0 : stop] ?? null;
}
