// Colours a surface's pixels through a look-up table, and traces the boundary between them.

import { Contour } from "./contour.js";
import { HATCH, STRIPES_APART } from "./hatching.js";
import { countUpTo } from "./lookup.js";

/** @typedef {import("./types.js").PlotData} PlotData */
/** @typedef {import("./types.js").Cut} Cut */

const [FAINTEST, STRONGEST] = [0.1, 0.4];
const STRIPE_STRENGTH = 1.7;

/** @type {ImageData | undefined} Every card is coloured in here in turn, which keeps it in the processor's cache. */
let image;

/** @param {number} p */
const logOdds = (p) => Math.max(-30, Math.min(30, Math.log(p / (1 - p))));

/** A colour as the low three bytes of a little-endian pixel. @param {string} colour */
function packed(colour) {
  const value = parseInt(colour.slice(1), 16);
  return ((value & 255) << 16) | (value & 0xff00) | (value >> 16);
}

/** @param {number} colour @param {number} strength */
const tinted = (colour, strength) => colour | ((255 * (FAINTEST + (STRONGEST - FAINTEST) * strength)) << 24);

/** @param {Int32Array} pixels @param {Uint16Array} codes @param {Int32Array} table */
function colourIn(pixels, codes, table) {
  for (let at = 0; at < codes.length; at++) pixels[at] = table[codes[at]];
}

/**
 * For each pixel of a picture, the nearest code. Codes run from the bottom row up, and pixels from the top down.
 * @param {Uint16Array} codes @param {number} size @param {number} width @param {number} height
 * @param {{apart: number, shift: number}} [stripes]  The codes on diagonals so many pixels apart are raised by the shift.
 */
function sampled(codes, size, width, height, stripes) {
  /** @param {number} pixels */
  const nearest = (pixels) => Int32Array.from({ length: pixels }, (_, i) => Math.round(((i + 0.5) * (size - 1)) / pixels));
  const [columns, rows, picture] = [nearest(width), nearest(height), new Uint16Array(width * height)];
  for (let y = 0; y < height; y++) {
    const start = (size - 1 - rows[y]) * size;
    for (let x = 0; x < width; x++) picture[y * width + x] = codes[start + columns[x]];
    if (stripes) for (let x = stripes.apart - 1 - (y % stripes.apart); x < width; x += stripes.apart) picture[y * width + x] += stripes.shift;
  }
  return { width, height, codes: picture };
}

/** An image that is as opaque as a map's cover, which runs from the bottom row up. @param {number[]} cover */
function mask(cover) {
  const side = Math.sqrt(cover.length);
  const pixels = new ImageData(side, side);
  cover.forEach((alpha, at) => (pixels.data[4 * ((side - 1 - Math.floor(at / side)) * side + (at % side)) + 3] = alpha));
  const canvas = new OffscreenCanvas(side, side);
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return canvas;
}

export class Regions {
  /** @param {import("./types.js").Surface} surface @param {PlotData} plotData */
  constructor(surface, plotData) {
    this.surface = surface;
    this.plotData = plotData;
    this.size = Math.sqrt(surface.codes.length) | 0;
    this.contour = new Contour(surface.codes, this.size, surface.levels);
    this.odds = Float64Array.from(surface.levels ?? [], logOdds);
    this.codeCount = surface.levels?.length ?? 256 * (plotData.classes.length + 1);
    /** Each code's colour; then, under review, its colour on a stripe of the hatching. */
    this.table = new Int32Array(this.codeCount * (plotData.review ? 2 : 1));
    this.sides = new Uint8Array(this.codeCount).map((_, code) => code >> 8);
    /** @type {{box?: object, lines: Map<number, Float32Array[]>}} While one handle moves, the other's boundary is kept. */
    this.traced = { lines: new Map() };
    this.picture = sampled(surface.codes, this.size, 0, 0);
    this.cover = plotData.plane?.cover && mask(plotData.plane.cover);
  }

  /**
   * It colours no more pixels than the screen can show, and no more than the surface has.
   * @param {HTMLCanvasElement} canvas @param {{width: number, height: number}} box @param {Cut} cut
   * @param {boolean} draft  Half as many each way, unsmoothed. The boundary that is drawn over them stays sharp.
   */
  paint(canvas, box, cut, draft) {
    const { table, size } = this;
    const { codes } = this.surface;
    this.fillTable(cut);
    const sharp = [box.width, box.height].map((side) => Math.min(size, Math.round(side * devicePixelRatio) || 1));
    const [width, height] = draft ? sharp.map((pixels) => Math.ceil(pixels / 2)) : sharp;
    if (this.picture.width !== width || this.picture.height !== height) {
      const stripes = { apart: Math.max(3, Math.round((STRIPES_APART * width) / box.width)), shift: this.codeCount };
      this.picture = sampled(codes, size, width, height, table.length > this.codeCount ? stripes : undefined);
    }
    if (image?.width !== width || image.height !== height) image = new ImageData(width, height);
    colourIn(new Int32Array(image.data.buffer), this.picture.codes, table);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.classList.toggle("bl-draft", draft);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.putImageData(image, 0, 0);
    this.fade(context, { width, height });
  }

  /** Works out each code's colour. It is fainter near a boundary, and hatched where rows go to review. @param {Cut} cut */
  fillTable({ upper, lower = upper }) {
    const { table, odds, codeCount } = this;
    const { levels } = this.surface;
    const { classes, positive } = this.plotData;
    const colours = classes.map(({ colour }) => packed(colour));
    const [from, to] = levels ? [countUpTo(levels, lower), countUpTo(levels, upper)] : [256 * classes.length, codeCount];
    if (levels) {
      const [low, high] = [logOdds(lower), logOdds(upper)];
      for (let code = 0; code < codeCount; code++) {
        const distance = Math.abs(odds[code] - (code < from ? low : high));
        table[code] = tinted(colours[code < from ? 1 - positive : positive], distance / (distance + 1.5));
      }
    } else {
      for (let code = 0; code < from; code++) table[code] = tinted(colours[code >> 8], ((code & 255) / 255) ** 2);
    }
    table.fill(tinted(packed(HATCH), 0), from, to);
    table.copyWithin(codeCount, 0).fill(tinted(packed(HATCH), STRIPE_STRENGTH), codeCount + from, codeCount + to);
  }

  /**
   * On a map, fades all that has been drawn so far where there are no rows.
   * @param {CanvasRenderingContext2D} context @param {{width: number, height: number}} box
   */
  fade(context, { width, height }) {
    if (!this.cover) return;
    const side = this.cover.width - 1; // from the centre of its first pixel to that of its last
    context.globalCompositeOperation = "destination-in";
    context.drawImage(this.cover, 0.5, 0.5, side, side, 0, 0, width, height);
    context.globalCompositeOperation = "source-over";
  }

  /**
   * The lines between the answers, as x and y by turns, in the box's pixels.
   * @param {{width: number, height: number}} box @param {Cut} cut
   */
  boundary(box, { upper, lower = upper }) {
    const kept = box === this.traced.box ? this.traced.lines : undefined;
    const lines = new Map([...new Set([lower, upper])].map((at) => [at, kept?.get(at) ?? this.trace(box, at)]));
    this.traced = { box, lines };
    return [...lines.values()].flat();
  }

  /** @param {{width: number, height: number}} box @param {number} threshold */
  trace(box, threshold) {
    const { levels } = this.surface;
    if (levels) this.sides.fill(0).fill(1, countUpTo(levels, threshold));
    const [across, up] = [box.width / (this.size - 1), box.height / (this.size - 1)];
    const lines = this.contour.lines(this.sides, threshold);
    for (const line of lines) {
      for (let at = 0; at < line.length; at += 2) {
        line[at] *= across;
        line[at + 1] = box.height - line[at + 1] * up;
      }
    }
    return lines;
  }

  /**
   * The class that is read at a spot, and its probability; nothing where a map has faded out.
   * @param {number} x @param {number} y
   */
  at(x, y) {
    const { codes, levels } = this.surface;
    const cover = this.plotData.plane?.cover;
    const side = Math.sqrt(cover?.length ?? 0);
    if (cover && cover[Math.round(y * (side - 1)) * side + Math.round(x * (side - 1))] < 64) return undefined;
    const code = codes[Math.round(y * (this.size - 1)) * this.size + Math.round(x * (this.size - 1))];
    return levels ? { code: this.plotData.positive, p: levels[code] } : { code: code >> 8, p: (code & 255) / 255 };
  }
}
