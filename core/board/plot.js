// A card's picture, in three layers: regions, points, and the lines that move with the threshold.

import { along, axisLabels } from "./axes.js";
import { answersAt, wronglyAnswered } from "./cut.js";
import { flippedPoints } from "./difference.js";
import { el, pen, setText } from "./dom.js";
import { sameItems } from "./equal.js";
import { number } from "./format.js";
import { drawHistograms } from "./histograms.js";
import { labelInside } from "./labels.js";
import { forgetPoints, pointAt, pointRadius, pointsLayer, recedes } from "./marks.js";
import { drawMistakes } from "./mistakes.js";
import { Regions } from "./regions.js";
import { strokeLines } from "./stroke.js";

/** @typedef {import("./types.js").PlotData} PlotData */
/** @typedef {import("./types.js").ThresholdTable} ThresholdTable */
/** @typedef {import("./types.js").Surface} Surface */
/** @typedef {import("./marks.js").Look} Look */
/** @typedef {{x: number, y: number, point?: number}} Spot  With the drawn point that lies there, if any. */

/** @type {Record<string, ["x" | "y", number]>} */
const ARROWS = { ArrowLeft: ["x", -1], ArrowRight: ["x", 1], ArrowDown: ["y", -1], ArrowUp: ["y", 1] };
const KEY_STEP = 0.03;
const PINNED = "#c026d3"; // as --pinned in board.css

export class Plot {
  /**
   * @param {PlotData} plotData @param {(spot: Spot | null) => void} onHover @param {() => void} onResize
   * @param {(point: number) => void} [onPick]
   */
  constructor(plotData, onHover, onResize, onPick) {
    this.plotData = plotData;
    this.showsScores = !plotData.plane;
    /** @type {Look | undefined} */
    this.look = undefined;
    this.shading = el("canvas", { class: "bl-regions" });
    this.points = el("canvas", { class: "bl-points" });
    this.lines = el("canvas", { class: "bl-lines" });
    this.reading = el("span");
    this.probe = el("div", { class: "bl-probe", hidden: "" }, this.reading);
    this.area = el("div", { class: "bl-area", role: "img", tabindex: "0" }, this.shading, this.points, this.lines, this.probe);
    this.element = el("div", { class: "bl-plot" }, this.area);
    this.box = { width: 0, height: 0 };
    /** @type {Regions | undefined} */
    this.regions = undefined;
    /** @type {unknown[]} What the still layer shows. */
    this.still = [];
    /** @type {(number[] | Float32Array)[]} What the lines' layer shows: the mistakes, the avoidable ones and the flipped points, then each boundary. */
    this.moving = [];
    /** @type {{ghost?: import("./types.js").Ghost, difference?: import("./types.js").Difference}} */
    this.pin = {};
    /** @type {import("./types.js").Resamples | undefined} */
    this.resamples = undefined;
    /** @type {Uint8Array | undefined} For each scored point, whether any model on the board gets it right. */
    this.rightSomewhere = undefined;

    plotData.plane?.axes.forEach((axis, which) => this.element.append(axisLabels(axis, which ? "y" : "x")));
    this.turn(this.showsScores);
    /** @param {Spot} spot */
    const pick = (spot) => {
      const point = this.snapped(spot)?.point;
      if (point !== undefined) onPick?.(point);
    };
    this.area.onpointermove = (event) => onHover(this.snapped(this.spot(event)));
    this.area.onclick = (event) => pick(this.spot(event));
    this.area.onpointerleave = this.area.onblur = () => onHover(null);
    const keyed = { x: 0.5, y: 0.5 };
    this.area.onkeydown = (event) => {
      const [axis, way] = ARROWS[event.key] ?? [];
      if (axis) keyed[axis] = Math.max(0, Math.min(1, keyed[axis] + way * KEY_STEP));
      else if (event.key === " ") this.area.dispatchEvent(new CustomEvent("dab", { bubbles: true, detail: keyed }));
      else if (event.key === "Enter") pick(keyed);
      else return;
      event.preventDefault();
      onHover(this.snapped(keyed));
    };
    // A browser may wipe its canvases, as when a laptop wakes.
    for (const canvas of [this.shading, this.points, this.lines]) {
      canvas.addEventListener("contextrestored", () => {
        this.still = [];
        forgetPoints();
        onResize();
      });
    }
    new ResizeObserver(([{ contentRect }]) => {
      if (!contentRect.width || (contentRect.width === this.box.width && contentRect.height === this.box.height)) return;
      this.box = { width: contentRect.width, height: contentRect.height };
      onResize();
    }).observe(this.area);
  }

  /** @param {MouseEvent} event @returns {Spot} */
  spot({ clientX, clientY }) {
    const { left, bottom, width, height } = this.area.getBoundingClientRect();
    const [x, y] = [(clientX - left) / width, (bottom - clientY) / height].map((v) => Math.max(0, Math.min(1, v)));
    return { x, y };
  }

  /** The spot, moved on to any point within reach. @param {Spot} spot @returns {Spot | null} */
  snapped(spot) {
    const { plane } = this.plotData;
    if (!plane || this.showsScores) return null;
    return (this.look && pointAt(plane, spot, this.box, this.look)) ?? spot;
  }

  /** Turns to the scores, or back to the picture. @param {boolean} scores */
  turn(scores) {
    this.showsScores = this.points.hidden = this.shading.hidden = scores;
    this.element.classList.toggle("bl-scores", scores);
    this.area.ariaLabel = scores ? "Scores by class" : "Decision regions. The arrow keys move a probe.";
    this.still = [];
  }

  /**
   * @param {Surface | undefined} surface @param {ThresholdTable | undefined} thresholdTable
   * @param {import("./types.js").Cut} cut @param {Look} look @param {boolean} draft
   */
  draw(surface, thresholdTable, cut, look, draft = false) {
    const { box, plotData } = this;
    if (!box.width) return;
    this.look = look;
    if (!plotData.plane || this.showsScores) {
      const context = pen(this.lines, box);
      if (thresholdTable) drawHistograms(this, context, thresholdTable, cut, look);
      return;
    }
    if (surface !== this.regions?.surface) this.regions = surface && new Regions(surface, plotData);
    const resamples = draft ? undefined : this.resamples; // they are traced at the threshold that was let go
    const still = [box, look, surface, devicePixelRatio, this.pin.ghost, resamples];
    const fresh = !sameItems(still, this.still);
    this.still = still;
    if (fresh) this.drawStill(plotData.plane, surface, look, resamples);
    this.shading.hidden = !this.regions;
    this.regions?.paint(this.shading, box, cut, draft);
    const boundary = this.regions?.boundary(box, cut) ?? [];
    const answers = thresholdTable ? answersAt(thresholdTable, cut, plotData.twoClass) : [];
    const wrong = look.marking?.mistakes !== false ? wronglyAnswered(answers, plotData, plotData.plane.scored.code) : [];
    const mistakes = look.marking?.selected ? wrong.filter((i) => look.marking?.selected?.has(i)) : wrong;
    const flipped = thresholdTable ? flippedPoints(this.pin.difference, answers) : [];
    const avoidable = mistakes.filter((i) => this.rightSomewhere?.[i]);
    const moving = [mistakes, avoidable, flipped, ...boundary];
    const unmoved = moving.length === this.moving.length && moving.every((list, i) => sameItems(list, this.moving[i]));
    if (unmoved && !fresh) return;
    this.moving = moving;
    this.drawMoving(plotData.plane, look, { boundary, mistakes, avoidable, flipped });
  }

  /**
   * @param {import("./types.js").Plane} plane @param {Look} look
   * @param {{boundary: Float32Array[], mistakes: number[], avoidable: number[], flipped: number[]}} marks
   */
  drawMoving(plane, look, { boundary, mistakes, avoidable, flipped }) {
    const { box } = this;
    const context = pen(this.lines, box);
    const { x, y } = plane.scored;
    const size = pointRadius(plane, box.width, look);
    const radius = size * (plane.crowded ? 1.2 : 1.45) + 1.3;
    // Selected rows are all at full strength, so only a ring can tell the mistakes among them.
    const ringed = !recedes(plane, look.marking) || look.marking?.selected;
    if (!ringed) drawMistakes(context, this, look, { mistakes, avoidable, radius: size });
    context.strokeStyle = look.ink;
    strokeLines(context, boundary, 1.5 * look.zoom);
    this.regions?.fade(context, box);
    if (ringed) {
      // Hundreds of full-strength rings would hide the points that they are about.
      context.lineWidth = look.zoom * Math.max(0.35, Math.min(1, box.width / ((plane.crowded ? 8 : 2) * mistakes.length)));
      for (const i of mistakes) {
        context.beginPath();
        context.arc(x[i] * box.width, (1 - y[i]) * box.height, radius, 0, 2 * Math.PI);
        context.stroke();
      }
    }
    Object.assign(context, { strokeStyle: PINNED, lineWidth: look.zoom * (flipped.length > 60 ? 0.9 : 1.5) });
    for (const i of flipped) context.strokeRect(x[i] * box.width - radius - 1, (1 - y[i]) * box.height - radius - 1, 2 * radius + 2, 2 * radius + 2);
    labelInside(context, plane, box, look);
  }

  /**
   * @param {import("./types.js").Plane} plane @param {Surface | undefined} surface @param {Look} look
   * @param {import("./types.js").Resamples | undefined} resamples
   */
  drawStill(plane, surface, look, resamples) {
    const { box } = this;
    const context = pen(this.points, box);
    /** @param {number[][][]} lines  Through places from 0 to 1. */
    const trace = (lines) => {
      context.beginPath();
      for (const line of lines) line.forEach(([x, y], i) => context[i ? "lineTo" : "moveTo"](x * box.width, (1 - y) * box.height));
    };
    context.save();
    Object.assign(context, { strokeStyle: look.ink, globalAlpha: 0.22, lineWidth: look.zoom });
    for (const lines of resamples?.boundaries ?? []) {
      trace(lines);
      context.stroke();
    }
    context.restore();
    context.drawImage(pointsLayer(this.plotData, plane, box, look), 0, 0, box.width, box.height);
    const [across, up] = plane.axes;
    context.beginPath();
    for (const line of surface?.ownBoundary ?? []) {
      line.forEach(([x, y], i) =>
        context[i ? "lineTo" : "moveTo"](along(across, x) * box.width, (1 - along(up, y)) * box.height),
      );
    }
    context.save();
    Object.assign(context, { strokeStyle: look.ink, globalAlpha: 0.5, lineWidth: 1 });
    context.setLineDash([3, 3]);
    context.stroke();
    trace(this.pin.ghost?.lines ?? []);
    Object.assign(context, { strokeStyle: PINNED, globalAlpha: 0.9, lineWidth: 1.6 * look.zoom });
    context.setLineDash([5, 3]);
    context.stroke();
    context.restore();
  }

  /** @param {Spot | null} spot @param {string} [score]  The model's own answer for the point that lies there. */
  hover(spot, score) {
    this.probe.hidden = !spot || this.showsScores;
    if (!spot) return;
    const { code, p } = this.regions?.at(spot.x, spot.y) ?? {};
    // With three or more classes, a pixel holds its probability only to 1 part in 255.
    const text = this.plotData.twoClass ? number(Number(p?.toFixed(6))) : p?.toFixed(2);
    // Away from the whole picture, the colour under a point need not be that row's answer.
    const read = code !== undefined && (spot.point === undefined || this.plotData.plane?.kind === "whole");
    const style = read && this.plotData.classes[code]; // the code after the classes' is that of review
    setText(this.reading, score ?? (style ? `P(${style.label}) ${text}` : read ? String(this.plotData.review) : ""));
    this.reading.hidden = !score && !read;
    const { width, height } = this.box;
    const left = spot.x * width;
    this.probe.style.translate = `${left}px ${(1 - spot.y) * height}px`;
    // The reading lies towards the middle. With a long class name it slides back from the edge, and then wraps.
    const across = spot.x > 0.5 ? `max(-100% - 9px, ${-left}px)` : `min(9px, ${width - left}px - 100%)`;
    const down = spot.y > 0.5 ? "7px" : "calc(-100% - 7px)";
    Object.assign(this.reading.style, { maxWidth: `${width}px`, translate: `${across} ${down}` });
  }
}
