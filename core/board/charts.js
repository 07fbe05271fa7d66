// The shared Plotly charts. The threshold's dots lie on an overlay, since restyling a chart takes many frames.

import { el, painted, setText } from "./dom.js";
import { sameItems } from "./equal.js";
import { number } from "./format.js";
import { entryAt } from "./lookup.js";
import { fileName, saveButton } from "./snapshot.js";
import { explain, term } from "./terms.js";

/** @typedef {import("./card.js").Card} Card */

export class Charts {
  /** @param {() => Promise<any>} loadPlotly @param {(view: import("./types.js").ViewEdit) => void} [onChoice] */
  constructor(loadPlotly, onChoice) {
    this.loadPlotly = loadPlotly;
    this.panels = [0, 1, 2, 3].map(() => new Panel(onChoice));
    this.element = el("div", { class: "bl-charts" }, ...this.panels.map((panel) => panel.element));
    /** @type {unknown[]} */
    this.shown = [];
    this.turn = 0;
    this.closed = false;
  }

  /**
   * @param {import("./types.js").Chart[]} charts @param {Card[]} cards
   * @param {import("./types.js").PlotData} plotData @param {import("./marks.js").Look} look
   * @param {object | null} [band]  The chosen model's band of chance, which lies behind the reliability curves.
   */
  async draw(charts, cards, plotData, look, band) {
    const showing = [charts, look, band, ...cards.map((card) => card.thresholdTable)];
    if (sameItems(showing, this.shown)) return;
    this.shown = showing;
    const turn = ++this.turn;
    this.element.ariaBusy = "true";
    await painted(); // the regions come first
    const plotly = await this.loadPlotly();
    if (turn !== this.turn || this.closed) return;
    const banded = charts.map((chart) => (band && chart.name === "reliability" ? { ...chart, guides: [...chart.guides, band] } : chart));
    await Promise.all(this.panels.map((panel, i) => panel.draw(plotly, banded[i], cards, plotData, look)));
    if (turn === this.turn) this.element.ariaBusy = "false";
  }

  mark() {
    for (const panel of this.panels) panel.mark();
  }

  /** Plotly listens to the window for each chart, which would keep the whole board alive after its page has gone. */
  async close() {
    this.closed = true;
    for (const panel of this.panels.filter(({ redraw }) => redraw)) {
      panel.redraw = undefined;
      (await this.loadPlotly()).purge(panel.graph);
    }
  }
}

class Panel {
  /** @param {(view: import("./types.js").ViewEdit) => void} [onChoice] */
  constructor(onChoice) {
    this.onChoice = onChoice;
    this.title = el("h3");
    this.choice = el("select", { "aria-label": "Chart", hidden: "" });
    this.rows = el("span", { class: "bl-settings" });
    this.ownStakes = el("span");
    /** @type {any} */
    this.graph = el("div", { class: "bl-graph" });
    this.overlay = el("div", { class: "bl-overlay" });
    this.beyond = el("span", { class: "bl-beyond" });
    this.saved = () => {};
    const save = saveButton("Save this chart as PNG", () => this.saved());
    const body = el("div", { class: "bl-chart-body" }, this.graph, this.overlay);
    this.element = el("section", { class: "bl-chart" }, el("header", {}, this.title, this.choice, this.rows, save), body);
    this.name = "";
    /** @type {[Card, HTMLElement][]} */
    this.dots = [];
    /** @type {(() => Promise<void>) | undefined} */
    this.redraw = undefined;
    this.size = { width: 0, height: 0 };
    new ResizeObserver(([{ contentRect }]) => {
      this.size = { width: contentRect.width, height: contentRect.height };
      if (contentRect.width) this.redraw?.();
    }).observe(body);
  }

  /**
   * @param {any} plotly @param {import("./types.js").Chart} chart @param {Card[]} cards
   * @param {import("./types.js").PlotData} plotData @param {import("./marks.js").Look} look
   */
  draw(plotly, chart, cards, plotData, look) {
    const drawn = cards.filter((card) => card.thresholdTable?.traces[chart.name]);
    const versus = plotData.twoClass || ["recall", "review"].includes(chart.name) ? "" : `${plotData.classes[plotData.positive].label} vs rest`;
    this.name = this.element.dataset.chart = chart.name;
    this.title.replaceChildren(term(chart.title, chart.help));
    this.title.dataset.help = chart.help;
    explain(this.choice, chart.help);
    const choosable = Boolean(this.onChoice && chart.options.length);
    this.title.hidden = choosable;
    this.choice.hidden = !choosable;
    this.choice.replaceChildren(...chart.options.map(([name, title]) => el("option", { selected: name === chart.option }, title)));
    this.choice.onchange = () => this.onChoice?.(chart.options[this.choice.selectedIndex][2]);
    this.rows.textContent = versus;
    this.dots = drawn.map((card) => [card, el("i", { class: "bl-dot", style: `background: ${card.entry.line.color}` })]);
    const note = chart.empty ? [el("p", {}, chart.empty)] : [];
    // The lines are of one threshold for all rows, so these dots need not lie on them.
    if (chart.name !== "review" && drawn.some((card) => card.thresholdTable?.markers[chart.name])) {
      if (plotData.review) this.rows.append(versus ? "; dots after review" : "dots after review");
      if (drawn.some((card) => card.thresholdTable?.byRow)) this.rows.append(this.ownStakes);
      setText(this.ownStakes, plotData.review ? ", at own stakes" : "dots at own stakes");
    }
    this.overlay.replaceChildren(...note, this.beyond, ...this.dots.map(([, dot]) => dot));
    const traces = [...chart.guides, ...drawn.map((card) => card.thresholdTable?.traces[chart.name])];
    this.saved = () => {
      const title = { text: [chart.title, versus, `on ${plotData.rowsName} rows`].filter(Boolean).join(", ") };
      const frame = { title, showlegend: true, legend: {}, margin: { t: 50 }, paper_bgcolor: look.paper, font: { color: look.ink } };
      const figure = { data: traces, layout: { ...structuredClone(chart.layout), ...frame } };
      plotly.downloadImage(figure, { format: "png", width: 720, height: 520, scale: 2, filename: fileName(chart.title) });
    };
    this.redraw = async () => {
      const layout = structuredClone(chart.layout);
      const font = { color: look.ink, size: 11 * look.zoom, family: getComputedStyle(this.element).fontFamily };
      const hoverlabel = { font, bgcolor: look.paper, bordercolor: look.ink };
      Object.assign(layout, this.size, { font, hoverlabel, paper_bgcolor: look.paper, showlegend: false, dragmode: false });
      // Measuring the labels draws the chart twice, and only class names vary in length.
      layout.xaxis.automargin = chart.name === "recall";
      layout.yaxis.automargin = false;
      for (const side of ["l", "b"]) layout.margin[side] *= look.zoom;
      await plotly.react(this.graph, structuredClone(traces), layout, { displayModeBar: false, doubleClick: false });
      this.mark();
    };
    return this.redraw();
  }

  mark() {
    const { xaxis, yaxis, margin, width, height } = this.graph.layout ?? {};
    const beyond = [];
    for (const [card, dot] of this.dots) {
      const [x, y] = [0, 1].map((i) => entryAt(card.figures?.markers[this.name]?.[i], card.stop));
      const placed = x !== null && y !== null && xaxis?.range && yaxis?.range;
      const outside = placed && (y < yaxis.range[0] || y > yaxis.range[1]);
      if (outside) beyond.push(`${card.entry.title}: ${number(y)}`.replaceAll(" ", "\u00a0"));
      dot.hidden = Boolean(!placed || outside);
      if (dot.hidden) continue;
      const left = margin.l + along(xaxis, Number(x)) * (width - margin.l - margin.r);
      dot.style.translate = `${left}px ${margin.t + (1 - along(yaxis, Number(y))) * (height - margin.t - margin.b)}px`;
    }
    this.ownStakes.classList.toggle("bl-outdated", !this.dots.some(([card]) => card.usesOwnStakes));
    setText(this.beyond, beyond.length ? `Off the chart are ${beyond.join("; ")}` : "");
  }
}

/** A value's share of an axis, held at the edge when it is out of range. @param {any} axis @param {number} value */
function along({ range: [low, high] }, value) {
  return Math.max(0, Math.min(1, (value - low) / (high - low)));
}
