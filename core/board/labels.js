// The names that are drawn inside a picture: a map's clusters, and bands with long names.

import { along, edgeTicks } from "./axes.js";

/** @typedef {{width: number, height: number}} Box */

const FEWEST_LETTERS = 6; // of a shortened name
const MOST_COVERED = 0.21; // of a map, by its clusters' names

/**
 * Cuts from the middle, since long names often differ only in how they end.
 * @param {CanvasRenderingContext2D} context @param {string} text @param {number} width
 */
function abridged(context, text, width) {
  const whole = context.measureText(text).width;
  if (whole <= width) return text;
  const letters = [...text];
  // A drag draws the names in every frame, so the search starts near its end.
  const likely = Math.max(FEWEST_LETTERS, Math.ceil((letters.length * width) / whole));
  let short = text;
  for (let kept = Math.min(letters.length - 2, likely); kept >= FEWEST_LETTERS && context.measureText(short).width > width; kept--) {
    const head = Math.floor(kept / 2);
    short = `${letters.slice(0, head).join("")}…${letters.slice(head - kept).join("")}`;
  }
  return short;
}

/**
 * Broken between words, on three lines at most. Only a line that is then far too long loses letters.
 * @param {CanvasRenderingContext2D} context @param {string} text @param {number} width
 */
function linesOf(context, text, width) {
  const lines = [""];
  for (const word of text.match(/[^ _-]*[ _-]?/g) ?? []) {
    const longer = lines.at(-1) + word;
    if (lines.at(-1) && lines.length < 3 && context.measureText(longer.trim()).width > width) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines.filter(Boolean).map((line) => abridged(context, line.trim(), 1.25 * width));
}

/**
 * @param {CanvasRenderingContext2D} context @param {import("./types.js").Plane} plane
 * @param {Box} box @param {import("./marks.js").Look} look
 */
export function labelInside(context, { clusters = [], axes }, box, look) {
  context.save();
  Object.assign(context, { fillStyle: look.ink, strokeStyle: look.paper, lineJoin: "round", lineWidth: 3 });
  nameClusters(context, clusters, box, look.zoom);
  nameBands(context, axes, box, look.zoom);
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {{label: string, x: number, y: number}[]} clusters @param {Box} box @param {number} zoom */
function nameClusters(context, clusters, box, zoom) {
  const cramped = box.width / Math.sqrt(clusters.length) < 70 || clusters.some(({ label }) => label.length > 14);
  const size = (cramped ? 9 : 12) * zoom;
  Object.assign(context, { font: `650 ${size}px sans-serif`, textAlign: "center" });
  const room = box.width / Math.max(2, Math.sqrt(clusters.length) + 0.5);
  const ink = clusters.reduce((sum, { label }) => sum + context.measureText(label).width * size, 0);
  if (ink > MOST_COVERED * box.width * box.height) return; // the legend names the colours
  /** @type {{x: number, half: number, bottom: number}[]} From the top down, so that a name can step under those before it. */
  const placed = [];
  for (const cluster of clusters.toSorted((one, other) => other.y - one.y)) {
    const lines = linesOf(context, cluster.label, room);
    const half = Math.min(Math.max(...lines.map((line) => context.measureText(line).width)), room) / 2;
    const x = Math.max(half, Math.min(box.width - half, cluster.x * box.width));
    const above = placed.filter((other) => Math.abs(other.x - x) < other.half + half).map((other) => other.bottom);
    const centred = (1 - cluster.y) * box.height + size * (lines.length / 2 - 0.15);
    const bottom = Math.min(box.height - 2, Math.max(Math.max(0, ...above) + size * lines.length, centred));
    if (above.length && bottom - centred > size) continue; // so far down it could lie on another cluster
    placed.push({ x, half, bottom });
    lines.reverse().forEach((line, i) => {
      context.strokeText(line, x, bottom - i * size, 2 * half);
      context.fillText(line, x, bottom - i * size, 2 * half);
    });
  }
}

/**
 * Those that are not named on the edge. It leaves the context turned.
 * @param {CanvasRenderingContext2D} context @param {import("./types.js").Axis[]} axes @param {Box} box @param {number} zoom
 */
function nameBands(context, axes, box, zoom) {
  Object.assign(context, { font: `${10 * zoom}px sans-serif`, textAlign: "right", textBaseline: "middle" });
  axes.toReversed().forEach((axis, across) => {
    if (across) context.rotate(-Math.PI / 2);
    for (const [place, text] of edgeTicks(axis).length ? [] : axis.ticks) {
      const [x, y] = across ? [-3, along(axis, place) * box.width] : [box.width - 3, (1 - along(axis, place)) * box.height];
      const short = abridged(context, text, box.width / 3);
      context.strokeText(short, x, y);
      context.fillText(short, x, y);
    }
  });
}
