// Makes a model's mistakes stand out on a picture of a table, and above all those that another model avoids.

import { el } from "./dom.js";
import { outline } from "./marks.js";

/** @typedef {import("./types.js").PlotData} PlotData */
/** @typedef {import("./marks.js").Look} Look */

/** @typedef {{side: number, pixels: Int32Array}} Stamp  One ready mark, as a square of packed colours. */

/** @type {Map<string, Stamp>} A drag moves a thousand marks in each frame. Copying pixels costs far less than drawing. */
const stamps = new Map();
/** @type {ImageData | undefined} All the cards use it in turn. */
let sheet = undefined;
const MOST_STAMPS = 1000;
const FEW = 40; // so few marks can be bold, and still not hide each other or the boundary

/**
 * For each drawn scored point, 1 if any of the models answers it rightly. A row that goes to review is not answered.
 * @param {number[][]} answers  Each model's, as `answersAt` gives them. @param {PlotData} plotData
 */
export function rightSomewhere(answers, { twoClass, positive, plane }) {
  const codes = plane?.scored.code ?? [];
  const right = new Uint8Array(codes.length);
  for (const ofModel of answers) {
    for (let i = 0; i < codes.length; i++) if (ofModel[i] === (twoClass ? Number(codes[i] === positive) : codes[i])) right[i] = 1;
  }
  return right;
}

/**
 * Draws each mistake at full strength over its faint point, and rings the avoidable ones. It replaces all that the
 * canvas holds.
 * @param {CanvasRenderingContext2D} context @param {import("./plot.js").Plot} plot @param {Look} look
 * @param {{mistakes: number[], avoidable: number[], radius: number}} marks
 */
export function drawMistakes(context, { plotData }, look, { mistakes, avoidable, radius }) {
  if (!plotData.plane) return;
  const { train, scored } = plotData.plane;
  const { colouring } = look.marking ?? {};
  const ratio = devicePixelRatio || 1;
  const { width, height } = context.canvas;
  if (sheet?.width !== width || sheet.height !== height) sheet = new ImageData(width, height);
  const pixels = new Int32Array(sheet.data.buffer).fill(0);
  for (const [points, ringed] of /** @type {[number[], boolean][]} */ ([[mistakes, false], [avoidable, true]])) {
    /** @type {Stamp[]} By class and colour. */
    const used = [];
    const bold = points.length <= FEW;
    const size = radius * ratio * (bold && plotData.plane.crowded ? 1.5 : 1.1);
    const ring = ringed ? (bold ? 1 : 0.55) : 0;
    for (const i of points) {
      const key = colouring?.codes[train.x.length + i] ?? 0;
      const { symbol, colour } = plotData.classes[scored.code[i]];
      const mark = (used[scored.code[i] + key * plotData.classes.length] ??= stamp(symbol, colouring?.keys[key]?.[1] ?? colour, size, ring, look));
      press(mark, pixels, width, Math.round(scored.x[i] * width - mark.side / 2), Math.round((1 - scored.y[i]) * height - mark.side / 2));
    }
  }
  context.putImageData(sheet, 0, 0);
}

/**
 * Copies a stamp on to a sheet. Its soft edge gives way to whatever is more opaque there.
 * @param {Stamp} mark @param {Int32Array} onto @param {number} width  Of the sheet. @param {number} left @param {number} top
 */
function press({ side, pixels }, onto, width, left, top) {
  const right = Math.min(side, width - left);
  const bottom = Math.min(side, onto.length / width - top);
  for (let row = Math.max(0, -top); row < bottom; row++) {
    for (let column = Math.max(0, -left); column < right; column++) {
      const colour = pixels[row * side + column];
      const at = (top + row) * width + left + column;
      if (colour && colour >>> 24 >= onto[at] >>> 24) onto[at] = colour;
    }
  }
}

/**
 * @param {string} symbol @param {string} colour @param {number} radius  In the screen's own pixels.
 * @param {number} strength  Of the ring around it, from 0 for none to 1. @param {Look} look
 */
function stamp(symbol, colour, radius, strength, { ink, paper, zoom }) {
  const key = [symbol, colour, radius, strength, ink, paper, zoom].join();
  const known = stamps.get(key);
  if (known) return known;
  if (stamps.size > MOST_STAMPS) stamps.clear();
  const line = strength * zoom * (devicePixelRatio || 1);
  const ring = 1.15 * radius + 0.8 * line;
  const middle = Math.ceil(Math.max(ring + line, 1.35 * radius));
  const canvas = el("canvas", { width: String(2 * middle), height: String(2 * middle) });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  if (strength) {
    context.arc(middle, middle, ring, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: paper, strokeStyle: ink, lineWidth: line }).fill();
    context.stroke();
  }
  outline(context, symbol, middle, middle, radius);
  Object.assign(context, { fillStyle: colour }).fill();
  const made = { side: canvas.width, pixels: new Int32Array(context.getImageData(0, 0, canvas.width, canvas.height).data.buffer) };
  stamps.set(key, made);
  return made;
}
