// The same rules as core/wording.py.

const NUDGE = 1 + 1e-12;

/** @type {Intl.NumberFormat[]} Making one is slow, and a drag formats hundreds of numbers a frame. */
const formats = [];

/** @param {number} value @param {number} decimals */
function fixed(value, decimals) {
  if (value >= 0 && value < 999) return (value * NUDGE).toFixed(decimals);
  formats[decimals] ??= new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return formats[decimals].format(value * NUDGE).replace("-", "−");
}

/** @param {number | null | undefined} value */
export function number(value) {
  if (value === null || value === undefined) return "undefined";
  const size = Math.abs(value);
  if (size >= 1e-7 && size < 0.00995) return fixed(value, Math.min(9, 1 - Math.floor(Math.log10(size))));
  return fixed(value, size >= 1000 ? 0 : size >= 100 ? 1 : size >= 10 ? 2 : 3);
}

/** @param {number} value */
export function count(value) {
  return fixed(value, 0);
}

/** @param {number} rows */
export function rowCount(rows) {
  return `${count(rows)} ${rows === 1 ? "row" : "rows"}`;
}

/** Short, but never rounded to 0 or 1. @param {number} value */
export function threshold(value) {
  if (value < 0 && value > -1e-12) return "0"; // a budget's cut-off among scores of 0
  if (Math.abs(value) > 1) return String(Number(value.toPrecision(6))); // on a scale of its own
  if (value <= 0.9 || value >= 1) return String(Number(value.toPrecision(3)));
  return String(Number((1 - Number((1 - value).toPrecision(2))).toPrecision(12)));
}
