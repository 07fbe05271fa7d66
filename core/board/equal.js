// Two ways to tell that nothing has changed, so that nothing need be drawn.

/** The very same items, in the same order. @param {ArrayLike<unknown>} one @param {ArrayLike<unknown>} other */
export function sameItems(one, other) {
  if (one.length !== other.length) return false;
  for (let i = 0; i < one.length; i++) if (one[i] !== other[i]) return false;
  return true;
}

/** Equal in content. It is for small values. @param {unknown} one @param {unknown} other */
export function sameJson(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}
