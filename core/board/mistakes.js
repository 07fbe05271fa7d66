// Makes a model's mistakes stand out on a picture of a table, and above all those that another model avoids.

import { el } from "./dom.js";
import { outline } from "./marks.js";

/** @typedef {import("./types.js").PlotData} PlotData */
/** @typedef {import("./marks.js").Look} Look */

/** @type {Map<string, HTMLCanvasElement>} Stamping a ready mark costs far less than drawing it, in each frame of a drag. */
const stamps = new Map();
const MOST_STAMPS = 1000;
const FEW = 40; // so few marks can be bold, and still not hide each other or the boundary

export function forgetStamps() {
  stamps.clear();
}

/**
 * For each drawn scored point, 1 if any of the models answers it rightly. A row that goes to review is not answered.
 * @param {number[][]} answers  Each model's, as `answersAt` gives them. @param {PlotData} plotData
 */
export function rightSomewhere(answers, { twoClass, positive, plane }) {
  const codes = plane?.scored.code ?? [];
  const right = new Uint8Array(codes.length);
  for (let i = 0; i < codes.length; i++) {
    const truth = twoClass ? Number(codes[i] === positive) : codes[i];
    for (const ofModel of answers) if (ofModel[i] === truth) right[i] = 1;
  }
  return right;
}

/**
 * Draws each mistake at full strength over its faint point, and rings the avoidable ones.
 * @param {CanvasRenderingContext2D} context @param {import("./plot.js").Plot} plot @param {Look} look
 * @param {{mistakes: number[], avoidable: number[], radius: number}} marks
 */
export function drawMistakes(context, { plotData, box }, look, { mistakes, avoidable, radius }) {
  if (!plotData.plane) return;
  const { train, scored } = plotData.plane;
  const { colouring } = look.marking ?? {};
  const ratio = devicePixelRatio || 1;
  context.save();
  context.resetTransform();
  for (const [points, ringed] of /** @type {[number[], boolean][]} */ ([[mistakes, false], [avoidable, true]])) {
    /** @type {HTMLCanvasElement[]} By class and colour. */
    const used = [];
    const bold = points.length <= FEW;
    const size = radius * ratio * (bold && plotData.plane.crowded ? 1.5 : 1.1);
    const ring = ringed ? (bold ? 1 : 0.55) : 0;
    for (const i of points) {
      const [code, key] = [scored.code[i], colouring?.codes[train.x.length + i] ?? 0];
      const { symbol, colour } = plotData.classes[code];
      const mark = (used[code + key * plotData.classes.length] ??= stamp(symbol, colouring?.keys[key]?.[1] ?? colour, size, ring, look));
      const [x, y] = [scored.x[i] * box.width * ratio, (1 - scored.y[i]) * box.height * ratio];
      context.drawImage(mark, Math.round(x - mark.width / 2), Math.round(y - mark.height / 2));
    }
  }
  context.restore();
}

/**
 * @param {string} symbol @param {string} colour @param {number} radius  In the screen's own pixels.
 * @param {number} strength  Of the ring around it, from 0 for none to 1. @param {Look} look
 */
function stamp(symbol, colour, radius, strength, { ink, paper, zoom }) {
  const key = [symbol, colour, radius, strength, ink, paper, zoom].join();
  const known = stamps.get(key);
  if (known) return known;
  if (stamps.size > MOST_STAMPS) forgetStamps();
  const line = strength * zoom * (devicePixelRatio || 1);
  const ring = 1.15 * radius + 0.8 * line;
  const middle = Math.ceil(ring + line) + 1;
  const canvas = el("canvas", { width: String(2 * middle), height: String(2 * middle) });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  if (strength) {
    context.arc(middle, middle, ring, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: paper, strokeStyle: ink, lineWidth: line }).fill();
    context.stroke();
  }
  outline(context, symbol, middle, middle, radius);
  Object.assign(context, { fillStyle: colour }).fill();
  stamps.set(key, canvas);
  return canvas;
}
