// A card's picture as a PNG file, with its title, axes and classes.

import { along, edgeTicks } from "./axes.js";
import { el } from "./dom.js";
import { hatch } from "./hatching.js";
import { classIcon } from "./marks.js";

const SCALE = 2;
const KEY_ROW = 18;
const NOTE_ROW = 14;

/** @param {string} title */
export const fileName = (title) => title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "picture";

/** @param {string} title @param {() => void} save */
export function saveButton(title, save) {
  const button = el("button", { type: "button", class: "bl-save", title: "Save as PNG", "aria-label": title }, "↓");
  button.onclick = save;
  return button;
}

/**
 * @param {import("./plot.js").Plot} plot @param {string} title
 * @param {string} agreement  What the card says of how true its picture is.
 * @param {import("./marks.js").Look} look
 */
export function savePlot({ box, plotData, shading, points, lines, showsScores }, title, agreement, look) {
  const plane = showsScores ? null : plotData.plane;
  const colouring = plane && look.marking?.colouring;
  const colours = colouring?.keys.map(([label, colour]) => ({ label: `${colouring.title}: ${label}`, colour, symbol: "circle" }));
  const review = plotData.review ? [{ label: plotData.review, colour: "", symbol: "" }] : [];
  const keys = [...plotData.classes, ...review, ...(colours ?? [])];
  const line = new RegExp(`\\S.{0,${Math.floor(box.width / 6)}}(?:, |$)|\\S+`, "gu");
  const notes = [...(plane && agreement ? [agreement] : []), ...(plane?.held?.match(line) ?? [])];
  const [left, top, foot] = [44, 28, 40 + NOTE_ROW * notes.length];
  const across = Math.max(1, Math.floor(box.width / (30 + 7 * Math.max(...keys.map(({ label }) => label.length)))));
  const height = box.height + top + foot + KEY_ROW * Math.ceil(keys.length / across) + 4;
  const canvas = el("canvas", { width: String((box.width + left + 12) * SCALE), height: String(height * SCALE) });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = look.paper;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.setTransform(SCALE, 0, 0, SCALE, left * SCALE, top * SCALE);
  for (const layer of [shading, points, lines]) if (!layer.hidden) context.drawImage(layer, 0, 0, box.width, box.height);
  Object.assign(context, { fillStyle: look.ink, font: "600 13px sans-serif" });
  context.fillText(title, 0, -9, box.width);
  context.font = "11px sans-serif";
  keys.forEach((style, i) => {
    const [x, y] = [((i % across) * box.width) / across, box.height + foot + KEY_ROW * Math.floor(i / across)];
    if (style === review[0]) hatch(context, x, y, 14, 14);
    else context.drawImage(classIcon(style), x, y, 14, 14);
    context.fillText(style.label, x + 17, y + 11, box.width / across - 20);
  });
  context.textAlign = "center";
  notes.forEach((note, i) => context.fillText(note, box.width / 2, box.height + 48 + NOTE_ROW * i, box.width));
  plane?.axes.forEach((axis, up) => {
    context.translate(0, up ? 0 : box.height);
    if (up) context.rotate(-Math.PI / 2);
    if (up) drawAxis(context, axis, box.height, [-6, -24]);
    else drawAxis(context, axis, box.width, [14, 31]);
  });
  el("a", { href: canvas.toDataURL("image/png"), download: `${fileName(title.split(",")[0])}.png` }).click();
}

/**
 * @param {CanvasRenderingContext2D} context @param {import("./types.js").Axis} axis @param {number} length
 * @param {[number, number]} rows  Where the two lines of text stand.
 */
function drawAxis(context, axis, length, rows) {
  if (axis.ends) {
    axis.ends.forEach((text, high) => {
      context.textAlign = high ? "right" : "left";
      if (text) context.fillText(high ? `${text} →` : `← ${text}`, high * length, rows[high], length);
    });
    return;
  }
  const room = axis.banded ? length / axis.ticks.length - 2 : length;
  for (const [place, text] of edgeTicks(axis)) context.fillText(text, along(axis, place) * length, rows[0], room);
  context.fillText(axis.title, length / 2, rows[1], length);
}
