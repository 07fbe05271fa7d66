// A card's confusion matrix as a heat map, for more classes than a table has room for.

import { el, pen, setText } from "./dom.js";
import { count, rowCount } from "./format.js";
import { HATCH, hatch } from "./hatching.js";

/** @typedef {import("./types.js").PlotData} PlotData */
/** @typedef {import("./marks.js").Look} Look */
/** @typedef {[actual: number, predicted: number]} Cell */

const [RIGHT, WRONG, REVIEWED] = ["125 138 160", "226 70 70", "91 91 214"]; // as .bl-right, .bl-wrong and .bl-reviewed in board.css
const STRIP = 4; // pixels, for the classes' colours along two edges
const [SMALLEST_NAMED, SMALLEST_COUNTED] = [8, 13]; // a cell's side, in pixels
const REACH = 4; // pixels within which the pointer is drawn to a cell that holds rows
const SHADES = "Red cells are mistakes, and the strongest red is the commonest. Grey cells are right answers, shaded by the class's recall.";
/** @type {Record<string, Cell>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class HeatMap {
  /** @param {PlotData} plotData @param {(actual: number, predicted: number) => void} [onCell] */
  constructor(plotData, onCell) {
    this.classes = plotData.classes;
    /** The answers, which are the classes and then any review. */
    this.columns = [...plotData.classes, ...(plotData.review ? [{ short: plotData.review, colour: HATCH }] : [])];
    this.onCell = onCell;
    /** @type {{counts: number[], byClass: import("./types.js").ByClass, look: Look} | undefined} */
    this.shown = undefined;
    /** @type {Cell | undefined} The one that is pointed at. */
    this.cell = undefined;
    this.grid = { left: 0, top: 0, side: 0 };
    this.canvas = el("canvas", { role: "img", tabindex: "0" });
    this.cursor = el("i", { hidden: "" });
    this.reading = el("p", { "aria-live": "off" });
    const { classHeading } = plotData;
    const caption = el("small", { title: SHADES }, classHeading ? el("b", {}, `${classHeading}: `) : "", "true ↓ predicted →");
    this.element = el("div", { class: "bl-heat" }, this.reading, el("div", {}, this.canvas, this.cursor), caption);
    this.describe(plotData);

    const { canvas } = this;
    canvas.onpointermove = (event) => this.point(this.cellUnder(event));
    canvas.onclick = (event) => {
      this.point(this.cellUnder(event));
      this.select();
    };
    canvas.onpointerleave = (event) => event.pointerType === "touch" || this.point(undefined);
    canvas.onfocus = () => (this.reading.ariaLive = "polite");
    canvas.onblur = () => {
      this.reading.ariaLive = "off";
      this.point(undefined);
    };
    canvas.onkeydown = (event) => this.pressed(event);
    canvas.addEventListener("contextrestored", () => this.paint());
    new ResizeObserver(() => this.paint()).observe(canvas);
  }

  /** @param {PlotData} plotData */
  describe({ rows }) {
    this.canvas.ariaLabel = `Confusion matrix on ${rows}. The arrow keys move between cells${this.onCell ? ", and Enter selects a cell's rows" : ""}.`;
  }

  /** @param {import("./types.js").Figures} figures @param {number} stop @param {Look} look */
  draw({ confusion, byClass }, stop, look) {
    if (!byClass || (byClass === this.shown?.byClass && look === this.shown.look)) return;
    this.shown = { counts: confusion[stop], byClass, look };
    this.paint();
  }

  /** @param {Cell} cell */
  rowsIn([actual, predicted]) {
    return this.shown?.counts[actual * this.columns.length + predicted] ?? 0;
  }

  /** The cell of the commonest mistake, if there is any. @returns {Cell | undefined} */
  get worst() {
    const place = this.shown?.byClass.mistakes[0];
    return place === undefined ? undefined : cellAt(place, this.classes.length);
  }

  paint() {
    const width = this.canvas.clientWidth;
    if (!this.shown || !width) return;
    const { look } = this.shown;
    const context = pen(this.canvas, { width, height: width });
    const margins = this.layOut(context, width, look);
    this.paintCells(context, this.shown);
    this.paintEdges(context, margins, look);
    this.point(this.cell);
  }

  /**
   * Places the grid, and gives the room that is left for names beside and above it. Small cells get no names.
   * @param {CanvasRenderingContext2D} context @param {number} width @param {Look} look
   */
  layOut(context, width, look) {
    const size = this.columns.length;
    const letter = Math.min(11 * look.zoom, Math.max(SMALLEST_NAMED, (0.8 * width) / size));
    context.font = `${letter}px sans-serif`;
    const longest = Math.max(...this.columns.map(({ short }) => context.measureText(short).width));
    const wanted = Math.min(longest + 4, width / 4);
    const room = Math.min(wanted, width - STRIP - size * SMALLEST_NAMED);
    const names = room >= Math.min(wanted, 40) ? room : 0;
    const side = (width - names - STRIP) / size;
    this.grid = { left: names + STRIP, top: names + STRIP, side };
    return { names, upright: longest < side };
  }

  /**
   * Mistakes have a scale of their own, on which a single row still shows, since the diagonal would drown them.
   * @param {CanvasRenderingContext2D} context @param {NonNullable<HeatMap["shown"]>} shown
   */
  paintCells(context, { counts, byClass, look }) {
    const [{ left, top, side }, size, { worst }] = [this.grid, this.classes.length, this];
    const [gap, most] = [Number(side >= SMALLEST_NAMED), worst ? this.rowsIn(worst) : 1];
    context.save();
    context.fillStyle = `rgb(${RIGHT} / 0.08)`;
    context.fillRect(left, top, size * side, size * side);
    if (this.columns.length > size) hatch(context, left + size * side, top, side, size * side);
    const found = look.marking?.found;
    if (found !== undefined) {
      context.fillStyle = "rgb(91 91 214 / 0.3)";
      context.fillRect(left, top + found * side, this.columns.length * side, side);
      context.fillRect(left + found * side, top, side, size * side);
    }
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    counts.forEach((rows, place) => {
      if (!rows) return;
      const [actual, predicted] = cellAt(place, this.columns.length);
      const [x, y] = [left + predicted * side, top + actual * side].map(Math.round);
      const [across, down] = [Math.round(left + (predicted + 1) * side) - x - gap, Math.round(top + (actual + 1) * side) - y - gap];
      context.globalAlpha = found === undefined || found === actual || found === predicted ? 1 : 0.35;
      context.fillStyle = actual === predicted ? `rgb(${RIGHT} / ${0.15 + 0.5 * Number(byClass.recall[actual])})` : `rgb(${WRONG} / ${0.3 + (0.7 * rows) / most})`;
      if (predicted === size) context.fillStyle = `color-mix(in srgb, rgb(${REVIEWED}) ${25 + (55 * rows) / byClass.rows[actual]}%, ${look.paper})`;
      context.fillRect(x, y, across, down);
      context.fillStyle = look.ink;
      if (side >= SMALLEST_COUNTED && context.measureText(count(rows)).width * 0.75 < side) context.fillText(count(rows), x + across / 2, y + down / 2 + 0.5, across - 1);
    });
    context.restore();
  }

  /** @param {CanvasRenderingContext2D} context @param {{names: number, upright: boolean}} margins @param {Look} look */
  paintEdges(context, { names, upright }, look) {
    const { left, top, side } = this.grid;
    context.textBaseline = "middle";
    this.columns.forEach(({ short, colour }, code) => {
      const hasRow = code < this.classes.length;
      context.fillStyle = colour;
      if (hasRow) context.fillRect(names, top + code * side, STRIP - 2, side);
      context.fillRect(left + code * side, names, side, STRIP - 2);
      if (!names) return;
      const [name, middle] = [fitted(context, short, names - 3), left + (code + 0.5) * side];
      Object.assign(context, { fillStyle: look.ink, textAlign: "right" });
      if (hasRow) context.fillText(name, names - 3, middle);
      context.save();
      context.translate(middle, upright ? names / 2 : names - 3);
      if (!upright) context.rotate(-Math.PI / 2);
      Object.assign(context, { textAlign: upright ? "center" : "left" }).fillText(name, 0, 0);
      context.restore();
    });
  }

  /** Cells may be too small to aim at, so an empty one gives way to a near one that holds rows. @param {MouseEvent} event @returns {Cell | undefined} */
  cellUnder({ offsetX, offsetY }) {
    const [{ left, top, side }, size] = [this.grid, this.columns.length];
    const [down, across] = [(offsetY - top) / side, (offsetX - left) / side];
    if (!(Math.min(down, across) >= 0 && down < this.classes.length && across < size)) return undefined;
    /** @type {Cell} */
    let nearest = [Math.floor(down), Math.floor(across)];
    if (this.rowsIn(nearest)) return nearest;
    let least = REACH;
    this.shown?.counts.forEach((rows, place) => {
      if (!rows) return;
      const cell = cellAt(place, size);
      const distance = side * Math.hypot(cell[0] + 0.5 - down, cell[1] + 0.5 - across);
      if (distance < least) [nearest, least] = [cell, distance];
    });
    return nearest;
  }

  /** Marks a cell and says what it counts. With none, it names the commonest mistake. @param {Cell | undefined} cell */
  point(cell) {
    this.cell = cell;
    this.cursor.hidden = !cell;
    this.canvas.style.cursor = cell && this.onCell && this.rowsIn(cell) ? "pointer" : "";
    const told = cell ?? this.worst;
    const [actual, predicted] = told?.map((code) => this.columns[code].short) ?? [];
    const answer = told?.[1] === this.classes.length ? "sent to review" : `predicted '${predicted}'`;
    setText(this.reading, told ? `${cell ? "" : "Most confused, "}${rowCount(this.rowsIn(told))}: true '${actual}', ${answer}` : "No mistakes.");
    if (!cell) return;
    const { left, top, side } = this.grid;
    Object.assign(this.cursor.style, { left: `${left + cell[1] * side}px`, top: `${top + cell[0] * side}px`, width: `${side}px`, height: `${side}px` });
  }

  select() {
    if (this.cell && this.rowsIn(this.cell)) this.onCell?.(...this.cell);
  }

  /** The first arrow goes to the class that was found, or else to the commonest mistake. @param {KeyboardEvent} event */
  pressed(event) {
    if (event.key === "Enter") this.select();
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    const found = this.shown?.look.marking?.found;
    /** @param {number} code @param {unknown[]} among */
    const within = (code, among) => Math.max(0, Math.min(among.length - 1, code));
    if (this.cell) this.point([within(this.cell[0] + step[0], this.classes), within(this.cell[1] + step[1], this.columns)]);
    else this.point(found === undefined ? (this.worst ?? [0, 0]) : [found, found]);
  }
}

/** The cell at a place in a flattened matrix of so many classes. @param {number} place @param {number} size @returns {Cell} */
export const cellAt = (place, size) => [Math.floor(place / size), place % size];

/** The text, cut short with an ellipsis if it is wider than the room. @param {CanvasRenderingContext2D} context @param {string} text @param {number} room */
function fitted(context, text, room) {
  if (context.measureText(text).width <= room) return text;
  const letters = [...text].slice(0, 60);
  while (letters.length > 1 && context.measureText(`${letters.join("")}…`).width > room) letters.pop();
  return `${letters.join("")}…`;
}
