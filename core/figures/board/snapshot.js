// A card's picture as a PNG file, with its title, axes and classes.

import { el } from "./dom.js";
import { classIcon } from "./marks.js";

const SCALE = 2;
const KEY_ROW = 18;

/** @param {string} title */
export const fileName = (title) => title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "picture";

/** @param {string} title @param {() => void} save */
export function saveButton(title, save) {
  const button = el("button", { type: "button", class: "bl-tool bl-save", title: "Save as PNG", "aria-label": title }, "↓");
  button.onclick = save;
  return button;
}

/** @param {import("./plot.js").Plot} plot @param {string} title @param {import("./marks.js").Look} look */
export function savePlot({ box, scene, shading, points, lines }, title, look) {
  const [left, top, foot] = [44, 28, 40 + 14 * Number(Boolean(scene.plane?.tag))];
  const across = Math.max(1, Math.floor(box.width / (30 + 7 * Math.max(...scene.classes.map(({ label }) => label.length)))));
  const height = box.height + top + foot + KEY_ROW * Math.ceil(scene.classes.length / across) + 4;
  const canvas = el("canvas", { width: String((box.width + left + 12) * SCALE), height: String(height * SCALE) });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = look.paper;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.setTransform(SCALE, 0, 0, SCALE, left * SCALE, top * SCALE);
  for (const layer of [shading, points, lines]) if (!layer.hidden) context.drawImage(layer, 0, 0, box.width, box.height);
  Object.assign(context, { fillStyle: look.ink, font: "600 13px sans-serif" });
  context.fillText(title, 0, -9, box.width);
  context.font = "11px sans-serif";
  scene.classes.forEach((style, i) => {
    const [x, y] = [((i % across) * box.width) / across, box.height + foot + KEY_ROW * Math.floor(i / across)];
    context.drawImage(classIcon(style), x, y, 14, 14);
    context.fillText(style.label, x + 17, y + 11, box.width / across - 20);
  });
  context.textAlign = "center";
  const kind = scene.plane?.tag;
  if (kind) context.fillText(`View: ${kind}, not the whole table`, box.width / 2, box.height + foot - 6, box.width);
  scene.plane?.axes.forEach(({ title, low, high, ticks }, up) => {
    context.translate(0, up ? 0 : box.height);
    if (up) context.rotate(-Math.PI / 2);
    const [length, rows] = up ? [box.height, [-6, -24]] : [box.width, [14, 31]];
    for (const [value, text] of ticks) context.fillText(text, ((value - low) / (high - low)) * length, rows[0]);
    context.fillText(title, length / 2, rows[1], length);
  });
  el("a", { href: canvas.toDataURL("image/png"), download: `${fileName(title.split(",")[0])}.png` }).click();
}
