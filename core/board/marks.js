// Points: a shape and colour for each class; hollow when they trained, solid when they score.

import { el, pen } from "./dom.js";

/** @typedef {import("./types.js").Plane} Plane */
/** @typedef {{training: boolean, mistakes: boolean, colouring?: import("./types.js").Colouring, selected?: Set<number>,
 *   row?: number, found?: number}} Marking  `selected` holds positions among the scored points, and `row` is one among
 *   all. `found` is the class that was searched for. */
/** @typedef {{ink: string, paper: string, zoom: number, marking?: Marking}} Look */

export const FADED = 0.16; // of what lies outside a selection
const RECEDED = 0.24; // of the rows that a model gets right, while its mistakes are marked
const CROSS = [-1, -3, 1, -3, 1, -1, 3, -1, 3, 1, 1, 1, 1, 3, -1, 3, -1, 1, -3, 1, -3, -1, -1, -1].map((v) => v * 0.42);

/** @type {Record<string, number[]>} Corners around the origin, each shape about as large as a unit circle. */
const OUTLINES = {
  "triangle-up": [0, -1.35, 1.25, 0.85, -1.25, 0.85],
  "triangle-down": [0, 1.35, 1.25, -0.85, -1.25, -0.85],
  square: [-0.9, -0.9, 0.9, -0.9, 0.9, 0.9, -0.9, 0.9],
  diamond: [0, -1.3, 1.3, 0, 0, 1.3, -1.3, 0],
  cross: CROSS,
  x: CROSS.map((v, i) => Math.SQRT1_2 * (i % 2 ? CROSS[i - 1] + v : v - CROSS[i + 1])),
};

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} symbol @param {number} x @param {number} y @param {number} radius
 */
export function outline(context, symbol, x, y, radius) {
  const corners = OUTLINES[symbol];
  context.beginPath();
  if (!corners) context.arc(x, y, radius, 0, 2 * Math.PI);
  else for (let i = 0; i < corners.length; i += 2) context.lineTo(x + corners[i] * radius, y + corners[i + 1] * radius);
  context.closePath();
}

/**
 * Smaller on a small card and in a crowd.
 * @param {Plane} plane @param {number} width @param {Look} look
 */
export function pointRadius(plane, width, look) {
  const points = (look.marking?.training === false ? 0 : plane.train.x.length) + plane.scored.x.length;
  if (plane.crowded) return look.zoom * Math.max(1.4, Math.min(4, (0.27 * width) / Math.sqrt(Math.max(points, 450))));
  return look.zoom * Math.max(1.5, Math.min(6, 0.62 * Math.sqrt(width) * Math.max(points, 60) ** -0.21));
}

/**
 * Whether the points are faint, so that the mistakes stand out. A picture of the whole model rings them instead.
 * @param {Plane} plane @param {Marking | undefined} marking
 */
export function recedes(plane, marking) {
  return plane.kind !== "whole" && Boolean(marking?.mistakes);
}

/** @type {{plotData?: object, look?: Look, key?: string, canvas: HTMLCanvasElement}} Every card shows the same points. */
const drawn = { canvas: document.createElement("canvas") };

export function forgetPoints() {
  Object.assign(drawn, { key: undefined, canvas: document.createElement("canvas") });
}

/**
 * @param {import("./types.js").PlotData} plotData @param {Plane} plane
 * @param {{width: number, height: number}} box @param {Look} look
 */
export function pointsLayer(plotData, plane, box, look) {
  const key = JSON.stringify(box);
  if (drawn.plotData === plotData && drawn.look === look && drawn.key === key) return drawn.canvas;
  Object.assign(drawn, { plotData, look, key });
  const { training = true, colouring, selected, row } = look.marking ?? {};
  const context = pen(drawn.canvas, box);
  const radius = pointRadius(plane, box.width, look);
  const faint = recedes(plane, look.marking);
  for (const points of training ? [plane.train, plane.scored] : [plane.scored]) {
    const solid = points === plane.scored;
    const first = solid ? plane.train.x.length : 0;
    const sizes = plotData.classes.map((_, code) => points.code.filter((own) => own === code).length);
    // A rare class goes on top, or the crowd would bury it.
    const lit = points.code.map((_, i) => solid && Boolean(selected?.has(i)));
    const rare = points.code.map((code, i) => Number(sizes[code] < points.code.length / 8) + 2 * Number(lit[i]));
    context.lineWidth = solid ? 0.75 : 0.9;
    if (plane.crowded) context.lineWidth /= 2;
    for (const i of [...rare.keys()].sort((a, b) => rare[a] - rare[b])) {
      const { symbol, colour: own } = plotData.classes[points.code[i]];
      const colour = colouring?.keys[colouring.codes[first + i]]?.[1] ?? own;
      outline(context, symbol, points.x[i] * box.width, (1 - points.y[i]) * box.height, radius * (lit[i] ? 1.3 : solid ? 1 : 0.68));
      if (selected) context.globalAlpha = lit[i] ? 1 : plane.kind === "whole" ? FADED : FADED / 2; // fainter than a receded row
      else if (faint) context.globalAlpha = solid ? RECEDED : 2 * RECEDED;
      else context.globalAlpha = solid ? 1 : 0.85;
      context.fillStyle = colour;
      context.strokeStyle = solid ? look.paper : colour;
      if (solid) context.fill();
      context.stroke();
    }
  }
  if (row !== undefined) crosshairs(context, plane, row, box, radius + 4 * look.zoom, look);
  return drawn.canvas;
}

/**
 * @param {CanvasRenderingContext2D} context @param {Plane} plane @param {number} point
 * @param {{width: number, height: number}} box @param {number} radius @param {Look} look
 */
function crosshairs(context, { train, scored }, point, box, radius, look) {
  const [points, i] = point < train.x.length ? [train, point] : [scored, point - train.x.length];
  const [x, y] = [points.x[i] * box.width, (1 - points.y[i]) * box.height];
  context.globalAlpha = 1;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  for (const [across, down] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
    context.moveTo(x + across * radius, y + down * radius);
    context.lineTo(x + 2 * across * radius, y + 2 * down * radius);
  }
  for (const [strokeStyle, lineWidth] of [[look.paper, 4], [look.ink, 2]]) Object.assign(context, { strokeStyle, lineWidth }).stroke();
}

/**
 * The drawn point within reach of a spot, if there is one. A scored row wins over a training row.
 * @param {Plane} plane @param {{x: number, y: number}} spot
 * @param {{width: number, height: number}} box @param {Look} look
 */
export function pointAt(plane, spot, box, look) {
  const reach = pointRadius(plane, box.width, look) + 2.5;
  for (const points of look.marking?.training === false ? [plane.scored] : [plane.scored, plane.train]) {
    const distances = points.x.map((x, i) => Math.hypot((x - spot.x) * box.width, (points.y[i] - spot.y) * box.height));
    const least = Math.min(...distances);
    if (least > reach) continue;
    const i = distances.indexOf(least);
    return { x: points.x[i], y: points.y[i], point: i + (points === plane.scored ? plane.train.x.length : 0) };
  }
  return undefined;
}

/** @param {{colour: string, symbol: string}} style */
export function classIcon({ colour, symbol }) {
  const canvas = el("canvas", { class: "bl-icon", "aria-hidden": "true" });
  const context = pen(canvas, { width: 24, height: 24 });
  outline(context, symbol, 12, 12, 8.5);
  context.fillStyle = colour;
  context.fill();
  return canvas;
}
