// A card's picture, in three layers: regions, points, and the lines that move with the threshold.

import { el, pen, setText } from "./dom.js";
import { number } from "./format.js";
import { drawHistograms } from "./histograms.js";
import { forgetPoints, pointRadius, pointsLayer } from "./marks.js";
import { Regions } from "./regions.js";
import { strokeLines } from "./stroke.js";

/** @typedef {import("./types.js").Scene} Scene */
/** @typedef {import("./types.js").Sheet} Sheet */
/** @typedef {import("./types.js").Surface} Surface */
/** @typedef {import("./marks.js").Look} Look */
/** @typedef {{x: number, y: number}} Spot */

/** @type {Record<string, ["x" | "y", number]>} */
const ARROWS = { ArrowLeft: ["x", -1], ArrowRight: ["x", 1], ArrowDown: ["y", -1], ArrowUp: ["y", 1] };
const KEY_STEP = 0.03;

export class Plot {
  /** @param {Scene} scene @param {(spot: Spot | null) => void} onHover @param {() => void} onResize */
  constructor(scene, onHover, onResize) {
    this.scene = scene;
    this.shading = el("canvas", { class: "bl-regions" });
    this.points = el("canvas", { class: "bl-points" });
    this.lines = el("canvas", { class: "bl-lines" });
    this.reading = el("span");
    this.probe = el("div", { class: "bl-probe", hidden: "" }, this.reading);
    this.area = el("div", { class: "bl-area", role: "img", tabindex: "0" }, this.shading, this.points, this.lines, this.probe);
    this.area.ariaLabel = scene.plane ? "Decision regions. The arrow keys move a probe." : "Scores by class";
    this.element = el("div", { class: "bl-plot" }, this.area);
    this.box = { width: 0, height: 0 };
    /** @type {Regions | undefined} */
    this.regions = undefined;
    /** @type {unknown[]} What the still layer shows. */
    this.still = [];
    /** @type {(number[] | Float32Array)[]} What the lines' layer shows: the ringed points, then each boundary. */
    this.moving = [];

    scene.plane?.axes.forEach((axis, which) => this.element.append(axisLabels(axis, which ? "y" : "x")));
    if (scene.plane?.tag) this.area.append(el("span", { class: "bl-tag", title: scene.caption }, scene.plane.tag));
    this.area.onpointermove = (event) => onHover(this.spot(event));
    this.area.onpointerleave = this.area.onblur = () => onHover(null);
    const keyed = { x: 0.5, y: 0.5 };
    this.area.onkeydown = (event) => {
      const [axis, way] = ARROWS[event.key] ?? [];
      if (axis) keyed[axis] = Math.max(0, Math.min(1, keyed[axis] + way * KEY_STEP));
      else if (event.key === " ") this.area.dispatchEvent(new CustomEvent("dab", { bubbles: true, detail: keyed }));
      else return;
      event.preventDefault();
      onHover(keyed);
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

  /** @param {PointerEvent} event @returns {Spot} */
  spot({ clientX, clientY }) {
    const { left, bottom, width, height } = this.area.getBoundingClientRect();
    const [x, y] = [(clientX - left) / width, (bottom - clientY) / height].map((v) => Math.max(0, Math.min(1, v)));
    return { x, y };
  }

  /**
   * @param {Surface | undefined} surface @param {Sheet | undefined} sheet
   * @param {number} threshold @param {Look} look @param {boolean} draft
   */
  draw(surface, sheet, threshold, look, draft = false) {
    const { box, scene } = this;
    if (!box.width) return;
    if (!scene.plane) {
      const context = pen(this.lines, box);
      if (sheet?.histograms) drawHistograms(this, context, sheet.histograms, threshold, look);
      return;
    }
    if (surface !== this.regions?.surface) this.regions = surface && new Regions(surface, scene);
    const fresh = [box, look, surface, devicePixelRatio].some((part, i) => part !== this.still[i]);
    if (fresh) this.drawStill(scene.plane, surface, look);
    this.shading.hidden = !this.regions;
    this.regions?.paint(this.shading, box, threshold, draft);
    const boundary = this.regions?.boundary(box, threshold) ?? [];
    const mistakes = sheet ? wronglyAnswered(scene, scene.plane, sheet, threshold) : [];
    if (!fresh && alike([mistakes, ...boundary], this.moving)) return;
    this.moving = [mistakes, ...boundary];
    const context = pen(this.lines, box);
    context.strokeStyle = look.ink;
    strokeLines(context, boundary, 1.5 * look.zoom);
    const { x, y } = scene.plane.scored;
    const radius = pointRadius(scene.plane, box.width, look) * 1.45 + 1.3;
    // Hundreds of full-strength rings would hide the points that they are about.
    context.lineWidth = look.zoom * Math.max(0.35, Math.min(1, box.width / (2 * mistakes.length)));
    for (const i of mistakes) {
      context.beginPath();
      context.arc(x[i] * box.width, (1 - y[i]) * box.height, radius, 0, 2 * Math.PI);
      context.stroke();
    }
  }

  /** @param {import("./types.js").Plane} plane @param {Surface | undefined} surface @param {Look} look */
  drawStill(plane, surface, look) {
    const { box } = this;
    this.still = [box, look, surface, devicePixelRatio];
    const context = pen(this.points, box);
    context.drawImage(pointsLayer(this.scene, plane, box, look), 0, 0, box.width, box.height);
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
    context.restore();
  }

  /** @param {Spot | null} spot */
  hover(spot) {
    this.probe.hidden = !spot || !this.scene.plane;
    if (!spot) return;
    const { code, p } = this.regions?.at(spot.x, spot.y) ?? {};
    // With three or more classes, a pixel holds its probability only to 1 part in 255.
    const text = this.scene.twoClass ? number(Number(p?.toFixed(6))) : p?.toFixed(2);
    this.reading.hidden = code === undefined;
    if (code !== undefined) setText(this.reading, `P(${this.scene.classes[code].label}) ${text}`);
    this.probe.style.translate = `${spot.x * this.box.width}px ${(1 - spot.y) * this.box.height}px`;
    this.reading.style.translate = `${spot.x > 0.5 ? "calc(-100% - 9px)" : "9px"} ${spot.y > 0.5 ? "7px" : "-26px"}`;
  }
}

/** @param {(number[] | Float32Array)[]} lists @param {(number[] | Float32Array)[]} others */
function alike(lists, others) {
  const sized = lists.length === others.length && lists.every((list, i) => list.length === others[i].length);
  return sized && lists.every((list, i) => list.every((value, at) => value === others[i][at]));
}

/** @param {import("./types.js").Axis} axis @param {number} value */
function along({ low, high }, value) {
  return (value - low) / (high - low);
}

/** @param {import("./types.js").Axis} axis @param {"x" | "y"} name */
function axisLabels(axis, name) {
  const side = name === "x" ? "left" : "bottom";
  const ticks = axis.ticks.map(([value, text]) => el("span", { style: `${side}: ${100 * along(axis, value)}%` }, text));
  return el("div", { class: `bl-axis bl-${name}` }, el("b", { title: axis.title }, axis.title), ...ticks);
}

/** @param {Scene} scene @param {import("./types.js").Plane} plane @param {Sheet} sheet @param {number} threshold */
function wronglyAnswered({ twoClass, positive }, { scored }, { answers }, threshold) {
  const wrong = [];
  for (let i = 0; i < answers.length; i++) {
    const mistaken = twoClass ? answers[i] > threshold !== (scored.code[i] === positive) : answers[i] !== scored.code[i];
    if (mistaken) wrong.push(i);
  }
  return wrong;
}
