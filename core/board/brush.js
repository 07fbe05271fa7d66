// Painting, on any card or on a blank pad. A stroke is sent when it ends.

import { el } from "./dom.js";
import { sameJson } from "./equal.js";
import { classIcon } from "./marks.js";
import { Plot } from "./plot.js";

/** @typedef {import("./types.js").Paint} Paint */

const SPACING = 0.035; // between points, as a share of the picture
const SCATTER = 0.05;

export class Brush {
  /** @param {HTMLElement} board @param {(edit: import("./types.js").Edit) => void} send */
  constructor(board, send) {
    this.board = board;
    this.send = send;
    /** @type {Paint | null} */
    this.paint = null;
    /** @type {number | null} The class in hand, or null for the eraser. */
    this.code = 0;
    this.unheard = false;
    this.tools = el("div", { class: "bl-tools", role: "toolbar", "aria-label": "Painting" });
    this.pad = el("div", { class: "bl-pad" });
    this.element = el("div", { class: "bl-brush", hidden: "" }, this.tools, this.pad);
    board.addEventListener("pointerdown", (event) => this.begin(event));
    board.addEventListener("dab", (event) => {
      const { x, y } = /** @type {CustomEvent} */ (event).detail;
      if (this.paint && !/** @type {Element} */ (event.target).closest(".bl-pinned")) this.finish({ stroke: { code: this.code, spots: [[x, y]] } });
    });
  }

  /** @param {Paint | null} paint @param {import("./marks.js").Look} look @param {boolean} current */
  take(paint, look, current) {
    const before = this.paint;
    this.paint = paint;
    this.element.hidden = !paint;
    this.board.classList.toggle("bl-painting", Boolean(paint));
    this.board.classList.toggle("bl-blank", Boolean(paint?.blank));
    this.unheard = this.unheard && !current;
    if (!paint) return;
    if (!sameJson(before?.classes, paint.classes)) this.setTools(paint);
    if (paint.blank && !sameJson(before?.blank, paint.blank)) this.setPad(paint.blank, look);
  }

  /** @param {Paint} paint */
  setTools({ classes }) {
    const tools = [...classes.map((style) => [classIcon(style), style.label]), ["Eraser"]].map((label, i) => {
      const button = el("button", { type: "button", "aria-pressed": String(!i) }, ...label);
      button.onclick = () => {
        this.code = i < classes.length ? i : null;
        for (const tool of tools) tool.ariaPressed = String(tool === button);
      };
      return button;
    });
    const clear = el("button", { type: "button" }, "Clear");
    clear.onclick = () => this.finish({ clear: true });
    this.code = 0;
    const hint = el("span", { class: "bl-quiet" }, "Click or drag on any picture. By keyboard: arrows, then space.");
    this.tools.replaceChildren(el("b", {}, "Paint"), ...tools, clear, hint);
  }

  /** @param {import("./types.js").PlotData} plotData @param {import("./marks.js").Look} look */
  setPad(plotData, look) {
    const redraw = () => plot.draw(undefined, undefined, { upper: 0.5 }, look);
    /** @type {Plot} */
    const plot = new Plot(plotData, (spot) => plot.hover(spot), redraw);
    this.pad.replaceChildren(el("p", {}, plotData.caption), plot.element);
  }

  /** @param {PointerEvent} event */
  begin(event) {
    const area = /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest(".bl-area:not(.bl-pinned *)"));
    if (!this.paint || !area || event.button || !event.isPrimary) return;
    event.preventDefault();
    const [{ left, bottom, width, height }, { code }] = [area.getBoundingClientRect(), this];
    const look = code === null ? `--size: ${200 * this.paint.eraser}%` : `background: ${this.paint.classes[code].colour}`;
    const wet = area.appendChild(el("div", { class: code === null ? "bl-wet bl-rubbed" : "bl-wet" }));
    /** @type {number[][]} */
    const spots = [];
    /** @param {PointerEvent} at */
    const place = (at) => [(at.clientX - left) / width, (bottom - at.clientY) / height];
    /** @param {number[]} spot */
    const dab = ([x, y]) => {
      if (Math.max(Math.abs(x - 0.5), Math.abs(y - 0.5)) > 0.5) return;
      spots.push([x, y]);
      wet.append(el("i", { style: `left: ${100 * x}%; bottom: ${100 * y}%; ${look}` }));
    };
    let last = place(event);
    dab(last);
    const stroke = new AbortController();
    /** @param {PointerEvent} at */
    const move = (at) => {
      const to = place(at);
      for (let far; at.isPrimary && (far = Math.hypot(to[0] - last[0], to[1] - last[1])) >= SPACING; ) {
        last = last.map((from, i) => from + ((to[i] - from) * SPACING) / far);
        dab(last.map((v) => (code === null ? v : v + SCATTER * (Math.random() - Math.random()))));
      }
    };
    const end = () => {
      stroke.abort();
      wet.classList.add("bl-drying");
      if (spots.length) this.finish({ stroke: { code, spots } });
    };
    addEventListener("pointermove", move, { signal: stroke.signal });
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, end, { signal: stroke.signal });
  }

  /** @param {import("./types.js").Edit} edit */
  finish(edit) {
    this.unheard = true;
    this.send(edit);
  }

  /** Wipes the marks of finished strokes, once the picture under them has caught up. */
  dry() {
    if (!this.unheard) for (const marks of this.board.querySelectorAll(".bl-drying")) marks.remove();
  }
}
