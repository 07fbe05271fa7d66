// The chosen model's metrics in each group, as dots with intervals that follow the slider. The rest come on request.

import { stopOf } from "./cut.js";
import { ViewWatcher, el, pen, setText } from "./dom.js";
import { count, number } from "./format.js";
import { term } from "./terms.js";

/** @typedef {import("./types.js").Breakdown} Figures */
/** @typedef {import("./marks.js").Look} Look */

const [STEPS, UNDEFINED] = [60000, 65535]; // as in focusing.py
const [VALUE, LOW, HIGH, MARK] = [0, 1, 2, 3];
const MARKS = ["", "▲", "▼", ""];
const TOO_FEW = 3; // the last of the marks
const [LINE, TEXT, PAD] = [13, 54, 8]; // pixels: for each model, for a figure beside its dot, and between metrics
const KEY = "Lines are 95% intervals. ▲ and ▼ mark gaps from the other rows that are beyond chance; faint dots rest on too few rows. Click a group to select it.";

/** As `figure_text` in Python. @param {string} metric @param {number | null} value */
function figureText(metric, value) {
  if (value === null) return "–";
  if (metric === "calibration") return (value < 0 ? "−" : "+") + Math.abs(value).toFixed(3);
  return metric === "cost" ? number(value) : `${(100 * value + 1e-9).toFixed(1)}%`;
}

/** @param {string} metric @param {number} reach */
function scaleText(metric, reach) {
  if (metric === "calibration") return `−${reach} to +${reach}`;
  return metric === "cost" ? `0 to ${reach}` : `0 to ${Math.round(100 * reach)}%`;
}

/** The least of 1, 2 and 5 times a power of ten that is no less. @param {number} value */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return Number((unit * ([1, 2, 5].find((times) => times * unit >= value) ?? 10)).toPrecision(1));
}

export class Breakdown {
  /** @param {(edit: import("./types.js").Edit) => void} send @param {() => void} onResize */
  constructor(send, onResize) {
    this.send = send;
    /** @type {Figures | undefined} */
    this.figures = undefined;
    /** @type {HTMLCanvasElement[]} */
    this.canvases = [];
    /** @type {HTMLElement[]} */
    this.scales = [];
    /** @type {number[]} Where each metric's axis ends. During a drag they only grow. */
    this.reach = [];
    /** @type {number[]} Each model's place among the stops. */
    this.at = [];
    /** @type {{models: number[], metrics: number[]}} The positions of those that are on show. */
    this.shown = { models: [], metrics: [] };
    this.width = 0;
    this.answer = el("p", { class: "bl-gap", tabindex: "0" });
    this.everyModel = el("input", { type: "checkbox" });
    this.further = el("input", { type: "checkbox" });
    for (const box of [this.everyModel, this.further]) {
      box.onchange = () => {
        if (this.figures) this.layOut(this.figures);
        onResize();
      };
    }
    this.header = el("header");
    this.words = el("p", { class: "bl-gaps" });
    this.rows = el("div", { class: "bl-groups" });
    const key = el("details", {}, el("summary", {}, "How to read this, and every gap in words"), el("p", { class: "bl-quiet" }, KEY), this.words);
    this.element = el("section", { class: "bl-breakdown", hidden: "" }, this.answer, this.header, el("div", { class: "bl-scroll" }, this.rows), key);
    this.watcher = new ViewWatcher();
    this.sizer = new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width && contentRect.width !== this.width) onResize();
      this.width = contentRect.width;
    });
  }

  /** @param {Figures | undefined} figures  Until the next arrive, the last stay, dimmed. */
  take(figures) {
    this.element.ariaBusy = String(!figures && !this.element.hidden);
    if (!figures || figures === this.figures) return;
    this.figures = figures.error ? undefined : figures;
    if (!figures.error) return this.layOut(figures);
    for (const observer of [this.watcher, this.sizer]) observer.disconnect();
    for (const part of [this.header, this.rows, this.words]) part.replaceChildren();
    setText(this.answer, figures.error);
  }

  /** Makes a line for each group, with room for the models and metrics that are asked for. @param {Figures} figures */
  layOut(figures) {
    for (const observer of [this.watcher, this.sizer]) observer.disconnect();
    const { by, groups } = figures;
    this.shown = {
      models: this.everyModel.checked ? [...figures.models.keys()] : [figures.chosen],
      metrics: [...figures.metrics.keys()].filter((metric) => this.further.checked || figures.metrics[metric].main),
    };
    const [models, metrics] = [this.shown.models.map((model) => figures.models[model]), this.shown.metrics.map((metric) => figures.metrics[metric])];
    const keys = models.map(({ title, colour }) => el("span", {}, el("i", { class: "bl-key bl-key-scored", style: `color: ${colour}` }), title));
    const boxes = [el("label", { hidden: figures.models.length < 2 }, this.everyModel, "Every model"), el("label", {}, this.further, "Further metrics")];
    const focused = [this.everyModel, this.further].find((box) => box === document.activeElement);
    this.header.replaceChildren(el("h3", {}, figures.title), el("div", { class: "bl-legend" }, ...(keys.length > 1 ? keys : []), ...boxes));
    focused?.focus();
    this.scales = metrics.map(() => el("small", { class: "bl-slot" }));
    const headings = el("div", { class: "bl-metrics" }, ...metrics.map(({ title, help }, i) => el("div", {}, el("b", {}, term(title, help)), this.scales[i])));
    const height = `height: calc(${this.height}px * var(--zoom))`;
    this.canvases = groups.map(() => el("canvas", { role: "img", style: height }));
    const labels = groups.map(({ label, rows, share, small }, group) => {
      const whole = group === groups.length - 1;
      const about = [`${count(rows)} row${rows === 1 ? "" : "s"}`];
      if (small) about.push("too few");
      else if (share) about.push(share);
      const button = el("button", { type: "button", title: label, disabled: whole }, el("b", {}, label), el("small", {}, about.join(" · ")));
      button.onclick = () => this.send({ group, by });
      return button;
    });
    this.canvases.forEach((canvas, group) => {
      this.watcher.observe(canvas);
      canvas.onclick = () => labels[group].click();
      canvas.onpointermove = ({ offsetX, offsetY }) => {
        const [model, metric] = [(offsetY / canvas.clientHeight) * models.length, (offsetX / this.width) * metrics.length].map(Math.floor);
        canvas.title = models[model] && metrics[metric] ? `${models[model].title}: ${this.described(group, this.shown.models[model], this.shown.metrics[metric])}` : "";
      };
    });
    this.sizer.observe(headings);
    this.rows.style.setProperty("--metrics", String(metrics.length));
    this.rows.replaceChildren(el("div"), headings, ...labels.flatMap((label, group) => [label, this.canvases[group]]));
  }

  get height() {
    return Math.max(34, LINE * this.shown.models.length + 6);
  }

  /** @param {number} layer @param {number} group @param {number} model @param {number} metric */
  code(layer, group, model, metric) {
    const { codes, groups, models, metrics, stops } = /** @type {Figures} */ (this.figures);
    return codes[(((layer * groups.length + group) * models.length + model) * metrics.length + metric) * stops.length + this.at[model]];
  }

  /** @param {number} layer @param {number} group @param {number} model @param {number} metric */
  value(layer, group, model, metric) {
    const [code, [low, high]] = [this.code(layer, group, model, metric), /** @type {Figures} */ (this.figures).metrics[metric].span];
    return code === UNDEFINED ? null : low + ((high - low) * code) / STEPS;
  }

  /** @param {number} group @param {number} model @param {number} metric */
  described(group, model, metric) {
    const { name, title } = /** @type {Figures} */ (this.figures).metrics[metric];
    const [value, low, high] = [VALUE, LOW, HIGH].map((layer) => figureText(name, this.value(layer, group, model, metric)));
    return value === "–" ? `${title} undefined` : `${title} ${value} (${low} to ${high})`;
  }

  /** @param {import("./types.js").Cut | null} cut  Null leaves each model where a rule or the rows' stakes put it. @param {Look} look @param {boolean} dragging */
  draw(cut, look, dragging) {
    const { figures } = this;
    if (!figures || this.element.hidden || !this.width) return;
    const { groups, models, metrics } = figures;
    const at = cut && stopOf(figures, cut);
    this.element.classList.toggle("bl-behind", at === -1); // once both handles have moved, its figures are on their way
    if (at === -1) return;
    this.at = models.map(({ stop }) => at ?? stop);
    setText(this.words, (at === null ? figures.ownSentences : figures.sentences[at]).join("\n"));
    setText(this.answer, figures.answers[this.at[figures.chosen]]);
    this.shown.metrics.forEach((metric, across) => {
      const { name } = metrics[metric];
      const judged = groups.flatMap((_, group) => this.shown.models.map((model) => (this.code(MARK, group, model, metric) === TOO_FEW ? 0 : Math.abs(this.value(VALUE, group, model, metric) ?? 0))));
      const wanted = roundUp(1.1 * Math.max(...judged) || 1);
      this.reach[metric] = Math.max(name === "cost" ? wanted : Math.min(1, Math.max(wanted, 0.05)), dragging ? (this.reach[metric] ?? 0) : 0);
      setText(this.scales[across], scaleText(name, this.reach[metric]));
    });
    this.canvases.forEach((canvas, group) => {
      if (!dragging || this.watcher.sees(canvas)) this.drawGroup(figures, group, look);
      if (dragging) return;
      const lines = this.shown.models.map((model) => `${models[model].title}: ${this.shown.metrics.map((metric) => this.described(group, model, metric)).join(", ")}.`);
      canvas.ariaLabel = `${groups[group].label}. ${lines.join(" ")}`;
    });
  }

  /** @param {Figures} figures @param {number} group @param {Look} look */
  drawGroup({ groups, models, metrics }, group, { ink, zoom }) {
    const [height, across] = [this.height * zoom, this.width / this.shown.metrics.length];
    const context = pen(this.canvases[group], { width: this.width, height });
    const track = across - (TEXT + PAD) * zoom;
    Object.assign(context, { font: `${10.5 * zoom}px sans-serif`, textAlign: "right", textBaseline: "middle" });
    this.shown.metrics.forEach((metric, column) => {
      const { name } = metrics[metric];
      const [left, reach] = [column * across + 4, this.reach[metric]];
      const least = name === "calibration" ? -reach : 0;
      /** @param {number} value */
      const place = (value) => left + track * Math.max(0, Math.min(1, (value - least) / (reach - least)));
      Object.assign(context, { fillStyle: ink, globalAlpha: 0.045 });
      context.fillRect(left, 0, track, height);
      context.globalAlpha = 0.25;
      context.fillRect(Math.round(place(0)), 0, 1, height);
      this.shown.models.forEach((model, line) => {
        const y = height / 2 + (line + 0.5 - this.shown.models.length / 2) * LINE * zoom;
        const [value, low, high] = [VALUE, LOW, HIGH].map((layer) => this.value(layer, group, model, metric));
        const mark = group < groups.length - 1 ? this.code(MARK, group, model, metric) : 0;
        Object.assign(context, { fillStyle: models[model].colour, globalAlpha: mark === TOO_FEW ? 0.35 : 1 });
        if (low !== null && high !== null) context.fillRect(place(low), y - 0.75, place(high) - place(low), 1.5);
        context.beginPath();
        const beyond = value !== null && Math.abs(value) > reach * 1.001 ? Math.sign(value) : 0;
        if (value !== null && !beyond) context.arc(place(value), y, 3.2 * zoom, 0, 2 * Math.PI);
        // An arrowhead stands for a dot that lies off the scale.
        for (const [along, down] of beyond ? [[5, 0], [-2, -4], [-2, 4]] : []) context.lineTo(place(Number(value)) + beyond * along, y + down);
        context.fill();
        Object.assign(context, { fillStyle: ink, globalAlpha: mark === TOO_FEW ? 0.4 : mark ? 1 : 0.72 });
        context.fillText(MARKS[mark] + figureText(name, value), left + track + (TEXT - 4) * zoom, y, (TEXT - 8) * zoom);
      });
    });
  }
}
