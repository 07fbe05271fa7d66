// Colours a surface's pixels through a look-up table, and draws the boundary between them.

import { blockRanges, traceBoundary } from "./contour.js";
import { countUpTo } from "./lookup.js";

/** @typedef {import("./types.js").Scene} Scene */

const [FAINTEST, STRONGEST] = [0.1, 0.4];

/** @param {number} p */
const logOdds = (p) => Math.max(-30, Math.min(30, Math.log(p / (1 - p))));

/** A colour as the low three bytes of a little-endian pixel. @param {string} colour */
function packed(colour) {
  const value = parseInt(colour.slice(1), 16);
  return ((value & 255) << 16) | (value & 0xff00) | (value >> 16);
}

/** @param {number} colour @param {number} strength */
const tinted = (colour, strength) => colour | ((255 * (FAINTEST + (STRONGEST - FAINTEST) * strength)) << 24);

export class Regions {
  /** @param {import("./types.js").Surface} surface @param {Scene} scene */
  constructor(surface, scene) {
    this.surface = surface;
    this.scene = scene;
    this.size = Math.sqrt(surface.codes.length);
    this.blocks = blockRanges(surface.codes, this.size);
    this.image = new ImageData(this.size, this.size);
    this.odds = Float64Array.from(surface.levels ?? [], logOdds);
    this.table = new Int32Array(surface.levels?.length ?? 256 * scene.classes.length);
  }

  /** @param {HTMLCanvasElement} canvas @param {number} threshold */
  paint(canvas, threshold) {
    const { table, size, odds } = this;
    const { codes, levels } = this.surface;
    const colours = this.scene.classes.map(({ colour }) => packed(colour));
    if (levels) {
      const [cut, centre] = [countUpTo(levels, threshold), logOdds(threshold)];
      for (let code = 0; code < table.length; code++) {
        const distance = Math.abs(odds[code] - centre);
        const owner = code >= cut ? this.scene.positive : 1 - this.scene.positive;
        table[code] = tinted(colours[owner], distance / (distance + 1.5));
      }
    } else {
      for (let code = 0; code < table.length; code++) table[code] = tinted(colours[code >> 8], ((code & 255) / 255) ** 2);
    }
    const pixels = new Int32Array(this.image.data.buffer);
    for (let row = 0; row < size; row++) {
      const shift = (size - 1 - 2 * row) * size;
      for (let at = row * size, end = at + size; at < end; at++) pixels[at + shift] = table[codes[at]];
    }
    if (canvas.width !== size) Object.assign(canvas, { width: size, height: size });
    canvas.getContext("2d")?.putImageData(this.image, 0, 0);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {{width: number, height: number}} box
   * @param {number} threshold
   */
  trace(context, box, threshold) {
    const { codes, levels } = this.surface;
    const blank = new Uint8Array(this.table.length);
    const sides = levels ? blank.fill(1, countUpTo(levels, threshold)) : blank.map((_, code) => code >> 8);
    /** @type {(from: number, to: number) => number} */
    const crossing = levels ? (from, to) => (threshold - levels[from]) / (levels[to] - levels[from]) : () => 0.5;
    traceBoundary(context, box, codes, this.blocks, sides, crossing);
  }

  /**
   * The class that is read at a spot, and its probability.
   * @param {number} x @param {number} y
   */
  at(x, y) {
    const { codes, levels } = this.surface;
    const code = codes[Math.round(y * (this.size - 1)) * this.size + Math.round(x * (this.size - 1))];
    return levels ? { code: this.scene.positive, p: levels[code] } : { code: code >> 8, p: (code & 255) / 255 };
  }
}
