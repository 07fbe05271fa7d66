// The labels along a picture's edges, and those inside it.

import { el } from "./dom.js";

/** @typedef {import("./types.js").Axis} Axis */

const LETTERS_ON_EDGE = 44;

/** @param {Axis} axis @param {number} place */
export function along({ low, high }, place) {
  return (place - low) / (high - low);
}

/** The ticks that are written on the edge. Levels whose names have no room there are named inside their bands. @param {Axis} axis */
export function edgeTicks({ banded, ticks }) {
  const letters = ticks.length * Math.max(0, ...ticks.map(([, text]) => text.length));
  return banded && letters > LETTERS_ON_EDGE ? [] : ticks;
}

/** @param {Axis} axis @param {"x" | "y"} name */
export function axisLabels(axis, name) {
  if (axis.ends) {
    const [low, high] = axis.ends.map((text) => el("i", { title: text }, ...text.split(/(?=, )/).map((term) => el("u", {}, term))));
    const ends = [axis.ends[0] ? ["←", low] : [], axis.ends[1] ? [high, "→"] : []];
    return el("div", { class: `bl-axis bl-${name} bl-ends` }, ...ends.map((parts) => el("small", {}, ...parts)));
  }
  const side = name === "x" ? "left" : "bottom";
  const room = axis.banded ? `; max-inline-size: ${98 / axis.ticks.length}%` : "";
  const ticks = edgeTicks(axis).map(([place, text]) =>
    el("span", { style: `${side}: ${100 * along(axis, place)}%${room}`, ...(axis.banded && { title: text }) }, text),
  );
  return el("div", { class: `bl-axis bl-${name}` }, el("b", { title: axis.title }, axis.title), ...ticks);
}

/** Names that begin alike tend to differ at their ends, so it is the middle that goes. @param {string} text @param {number} most */
function shortened(text, most) {
  const letters = [...text];
  const kept = Math.max(2, Math.floor((most - 1) / 2));
  return letters.length <= 2 * kept + 1 ? text : [...letters.slice(0, kept), "…", ...letters.slice(-kept)].join("");
}

/**
 * Cuts from the middle, since long names often differ only in how they end.
 * @param {CanvasRenderingContext2D} context @param {string} text @param {number} width
 */
function abridged(context, text, width) {
  const letters = [...text];
  let short = text;
  for (let kept = letters.length - 2; kept >= 6 && context.measureText(short).width > width; kept--) {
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
 * Names a map's clusters, and any bands that are not named on the edge.
 * @param {CanvasRenderingContext2D} context @param {import("./types.js").Plane} plane
 * @param {{width: number, height: number}} box @param {import("./marks.js").Look} look
 */
export function labelInside(context, { clusters = [], axes }, box, look) {
  const size = (box.width / Math.sqrt(clusters.length) < 70 || clusters.some(({ label }) => label.length > 14) ? 9 : 12) * look.zoom;
  context.save();
  Object.assign(context, { font: `650 ${size}px sans-serif`, textAlign: "center", lineJoin: "round", lineWidth: 3 });
  Object.assign(context, { fillStyle: look.ink, strokeStyle: look.paper });
  const room = box.width / Math.max(2, Math.sqrt(clusters.length) + 0.5);
  /** @type {{x: number, half: number, bottom: number}[]} From the top down, so that a name can step under those before it. */
  const placed = [];
  for (const cluster of clusters.toSorted((one, other) => other.y - one.y)) {
    const lines = linesOf(context, cluster.label, room);
    const half = Math.min(Math.max(...lines.map((line) => context.measureText(line).width)), room) / 2;
    const x = Math.max(half, Math.min(box.width - half, cluster.x * box.width));
    const above = placed.filter((other) => Math.abs(other.x - x) < other.half + half).map((other) => other.bottom);
    const bottom = Math.min(box.height - 2, Math.max(Math.max(0, ...above) + size * lines.length, (1 - cluster.y) * box.height - 5));
    placed.push({ x, half, bottom });
    lines.reverse().forEach((line, i) => {
      context.strokeText(line, x, bottom - i * size, 2 * half);
      context.fillText(line, x, bottom - i * size, 2 * half);
    });
  }
  Object.assign(context, { font: `${10 * look.zoom}px sans-serif`, textAlign: "right", textBaseline: "middle" });
  [...axes].reverse().forEach((axis, across) => {
    if (across) context.rotate(-Math.PI / 2);
    for (const [place, text] of edgeTicks(axis).length ? [] : axis.ticks) {
      const [x, y] = across ? [-3, along(axis, place) * box.width] : [box.width - 3, (1 - along(axis, place)) * box.height];
      const short = shortened(text, Math.floor(box.width / (20 * look.zoom)));
      context.strokeText(short, x, y);
      context.fillText(short, x, y);
    }
  });
  context.restore();
}
