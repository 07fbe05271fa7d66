// The whole board. It is given a manifest, and redraws only what changed.

import { Breakdown } from "./breakdown.js";
import { Brush } from "./brush.js";
import { ClassTables } from "./byclass.js";
import { Card } from "./card.js";
import { Caveats } from "./caveats.js";
import { Charts } from "./charts.js";
import { Controls } from "./controls.js";
import { ViewWatcher, el, setChildren, setText } from "./dom.js";
import { sameJson } from "./equal.js";
import { FirstLook } from "./firstlook.js";
import { Fold } from "./fold.js";
import { stopAt } from "./lookup.js";
import { Marks } from "./marking.js";
import { Pins } from "./pins.js";
import { showPlaces } from "./places.js";
import { Pointer } from "./pointer.js";
import { Ranking } from "./ranking.js";
import { RecommendationLine } from "./recommendation.js";
import { SelectionBar, lasso, surrounds } from "./selection.js";
import { PartStore, drawnKeys, rowKeys } from "./store.js";
import { showMeanings } from "./terms.js";
import { ViewBar } from "./viewbar.js";

/** @typedef {import("./types.js").Manifest} Manifest */
/** @typedef {import("./types.js").PlotData} PlotData */
/**
 * @typedef {object} Host
 * @property {import("./store.js").FetchParts} fetchParts
 * @property {() => Promise<any>} loadPlotly
 * @property {(edit: import("./types.js").Edit) => void} [edit]
 */

const CHARTS_PAUSE = 600; // milliseconds

export class Board {
  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    this.parts = new PartStore(host.fetchParts);
    /** @type {Map<number, Card>} */
    this.cards = new Map();
    /** @type {Pins} */
    this.pins = new Pins(this);
    /** @type {{plotData: PlotData} | undefined} */
    this.shown = undefined;
    /** @type {Manifest | undefined} */
    this.manifest = undefined;
    /** @type {Map<number, boolean>} By slot: whether the user has turned a card to its scores, or to its picture. */
    this.turned = new Map();
    /** @type {import("./marks.js").Look} */
    this.look = { ink: "#000", paper: "#fff", zoom: 1 };
    this.drawnLook = this.look;
    /** @type {() => void} Fetches whatever the board now lacks. */
    this.again = () => {};
    this.frame = 0;
    this.chartsTimer = 0;
    this.controls = new Controls(() => this.moved(), host.edit);
    this.watcher = new ViewWatcher(() => {
      if (this.controls.busy) this.moved();
    });
    this.charts = new Charts(host.loadPlotly, host.edit && ((view) => host.edit?.({ view })));
    this.status = el("p", { class: "bl-warning", role: "status" });
    this.recommendationLine = new RecommendationLine(host.edit);
    this.viewBar = new ViewBar(host.edit && ((view) => this.editView(view)));
    /** @type {Pointer} */
    this.pointer = new Pointer(this);
    /** @type {Marks} */
    this.marks = new Marks(this);
    this.caveats = new Caveats(host.edit && (() => host.edit?.({ retry: true })));
    /** @type {Ranking} */
    this.ranking = new Ranking(this);
    this.classTables = new ClassTables(host.edit);
    const training = el("label", { class: "bl-training-switch" }, el("input", { type: "checkbox" }), "Training figures");
    training.onchange = () => this.element.classList.toggle("bl-with-training");
    this.viewFold = new Fold("View", this.viewBar.element, this.marks.switches, training);
    this.top = el("div", { class: "bl-top" }, this.marks.legend, this.viewFold.button, this.viewFold.panel, this.viewBar.held);
    this.grid = el("div", { class: "bl-cards" });
    // Under the breakdown by group, the maps wait until they are asked for, or until they have rows to light up.
    this.mapsFold = new Fold("The maps");
    this.mapsFold.button.classList.add("bl-maps");
    this.mapsFold.button.hidden = true;
    this.hadSelection = false;
    this.firstLook = new FirstLook();
    this.source = ""; // of the cards on show
    this.element = el("div", { class: "bl-board" });
    this.brush = new Brush(this.element, (edit) => host.edit?.(edit));
    /** @type {import("./types.js").Page} */
    this.page = "lesson";
    this.breakdown = new Breakdown((edit) => host.edit?.(edit), () => this.moved());
    this.selectionBar = new SelectionBar((edit) => host.edit?.(edit));
    this.grid.onpointerdown = (event) => {
      if (this.selects) lasso(event, (path) => this.selectWithin(path));
    };
    const above = [this.recommendationLine.element, this.controls.element, this.brush.element, this.status, this.breakdown.element, this.mapsFold.button, this.firstLook.element];
    this.element.append(...above, this.top, this.caveats.element, this.grid, this.classTables.element, this.charts.element, this.ranking.element, this.selectionBar.element, this.pointer.rowCard.element);
    showMeanings(this.element);
    this.costsWanted = false;
    for (const section of [this.charts.element, this.ranking.element]) this.watcher.observe(section);
    // A board may be shown before it is in the page, or before its styles have come.
    new ResizeObserver(() => this.readLook() && requestAnimationFrame(() => this.again())).observe(this.element);
  }

  /**
   * @param {import("./types.js").Page} page
   * @param {boolean} grouped  Whether it shows the breakdown by group.
   * @param {string[]} without  The parts that a lesson is not about.
   */
  setPage(page, grouped = false, without = []) {
    this.element.dataset.without = without.join(" ");
    this.page = page;
    this.breakdown.element.hidden = this.mapsFold.button.hidden = !grouped;
    this.element.dataset.page = page;
    this.element.classList.toggle("bl-brief", this.brief);
    // A lesson and a report show every figure that they may argue from.
    this.element.classList.toggle("bl-plain", page !== "lesson");
  }

  /** On the Explain page it has only its slider and small cards. */
  get brief() {
    return this.page === "explain";
  }

  /** @returns {import("./types.js").Recommendation | undefined} */
  get recommendation() {
    return this.parts.get(this.manifest?.recommendation ?? "");
  }

  /** The slot of the model that is decided on; null while that waits for the recommendation. */
  get chosen() {
    return this.manifest?.chosen ?? this.recommendation?.chosen ?? null;
  }

  /** Whether there is a page on which a row can be explained. */
  get explains() {
    return this.selects && (this.page === "compare" || this.brief);
  }

  /** Whether a click or a drag on a picture picks rows. */
  get selects() {
    return Boolean(this.host.edit && !this.brush.paint && this.pointer.plotData);
  }

  /** @param {number[][]} path */
  selectWithin(path) {
    const { x = [], y = [] } = this.pointer.plotData?.plane?.scored ?? {};
    const points = [...x.keys()].filter((i) => surrounds(path, x[i], y[i]));
    if (points.length) this.host.edit?.({ points, picture: this.manifest?.picture });
  }

  /**
   * @param {Manifest} manifest
   * @param {boolean} current  False while the server has yet to hear the latest edit, so its threshold is old news.
   * @param {import("./types.js").Paint | null} paint
   * @param {Promise<any[]>} [coming]  Parts that are on their way already.
   */
  async show(manifest, current = true, paint = null, coming = undefined) {
    this.readLook();
    this.brush.take(paint, this.look, current);
    if (current && !this.controls.busy) {
      const { controls } = this;
      const before = [controls.cut, controls.ruled, controls.budget];
      controls.take(manifest);
      if (!sameJson(before, [controls.cut, controls.ruled, controls.budget])) this.moved();
      // A lesson argues from any costs that it sets, and a report has them printed.
      const costsWanted = this.page === "lesson" && manifest.stops.length > 0 && !manifest.costIsError;
      if (costsWanted && !this.costsWanted) controls.fold.show(true);
      this.costsWanted = costsWanted;
      // Without a slider it is one small button, which needs no line of its own.
      const home = manifest.stops.length ? this.element : this.top;
      if (controls.element.parentNode !== home) home.insertBefore(controls.element, home === this.top ? this.viewFold.button : this.brush.element);
    }
    this.manifest = manifest;
    this.again = () => this.show(manifest, false, paint);
    const keys = [...drawnKeys(manifest), this.ranking.verdictKey];
    if (!this.breakdown.element.hidden) keys.push(manifest.breakdown);
    if (manifest.source !== this.source) keys.unshift(manifest.firstLook);
    this.parts.keepOnly([...keys, ...rowKeys(manifest)]);
    const draw = () => {
      if (current) this.viewBar.take(this.parts.get(manifest.view));
      this.render(manifest);
    };
    const fetched = this.parts.fetch(keys, draw, { report: (fault) => setText(this.status, fault), coming });
    draw();
    await fetched;
  }

  /** @param {Manifest} manifest */
  render(manifest) {
    /** @type {PlotData | undefined} */
    const plotData = this.parts.get(manifest.plotData);
    this.grid.ariaBusy = String(!plotData);
    this.firstLook.take(plotData ? undefined : this.parts.get(manifest.firstLook ?? ""), this.look);
    const advises = ["compare", "notebook"].includes(this.page) && Boolean(manifest.recommendation);
    this.recommendationLine.take(this.recommendation, manifest.source, advises);
    if (!plotData) return;
    this.source = manifest.source;
    const replotted = plotData !== this.shown?.plotData;
    const earlier = [...this.cards.values()];
    if (replotted) this.setPlotData(plotData);
    this.selectionBar.take(manifest, this.page);
    if (this.hadSelection !== Boolean(manifest.selection)) this.mapsFold.show((this.hadSelection = !this.hadSelection));
    this.element.classList.toggle("bl-narrowed", Boolean(manifest.narrowed));
    this.element.dataset.costs = manifest.costIsError ? "equal" : "own";
    this.marks.take(manifest, plotData, replotted);
    this.element.dataset.rankedBy = manifest.rankedBy;
    this.caveats.draw(manifest, plotData, this.controls.ruled);
    const redrawn = this.renderCards(manifest, plotData);
    const cards = [...this.cards.values()];
    for (const card of earlier) if (!cards.includes(card)) for (const half of card.halves) this.watcher.unobserve(half);
    for (const card of cards) for (const half of card.halves) this.watcher.observe(half);
    const picked = this.cards.get(this.chosen ?? NaN)?.thresholdTable?.threshold;
    if (this.controls.ruled && typeof picked === "number" && !manifest.ownScales && !manifest.byRow) this.controls.show(picked);
    this.listClasses();
    this.brush.dry();
    this.breakdown.take(this.parts.get(manifest.breakdown ?? ""));
    this.drawBreakdown();
    showPlaces(this.pins.among(this.cards), manifest.rankedBy, this.recommendation?.recommended);
    this.ranking.take(redrawn || earlier.length !== cards.length);
    const verdict = this.parts.get(manifest.verdict ?? "");
    if (verdict) this.recommendationLine.advise(verdict.warning ?? "");
    this.renderCharts(manifest, plotData);
  }

  /** Lets go of all that would outlive the board: its charts, and requests that it would retry for ever. */
  close() {
    this.parts.keepOnly([]);
    this.charts.close();
  }

  listClasses() {
    this.classTables.take(this.pins.among(this.cards), this.chosen, this.marks.found);
  }

  /** Says whether any live card was drawn again. @param {Manifest} manifest @param {PlotData} plotData */
  renderCards(manifest, plotData) {
    const restyled = this.look !== this.drawnLook;
    this.drawnLook = this.look;
    this.cards = new Map(manifest.cards.map((entry) => [entry.slot, this.cardFor(entry, plotData)]));
    this.pins.take(manifest.pins ?? [], restyled);
    const elements = this.pins.among(this.cards).map((card) => card.element);
    setChildren(this.grid, elements);
    this.grid.dataset.count = String(elements.length);
    const cards = [...this.cards.values()];
    const changed = cards.filter((card, i) => card.take(manifest.cards[i], this.parts) || restyled);
    // One model's answers decide which of the others' mistakes are ringed.
    const compared = this.marks.rightSomewhere();
    for (const card of cards) if (changed.includes(card) || card.plot.rightSomewhere !== compared) this.draw(card);
    this.marks.noteShown();
    this.element.classList.toggle("bl-has-own", cards.some((card) => card.surface?.ownBoundary.length));
    return changed.length > 0;
  }

  /** @param {Manifest} manifest @param {PlotData} plotData */
  renderCharts(manifest, plotData) {
    clearTimeout(this.chartsTimer);
    if (this.brief || this.element.matches('[data-without~="charts"]')) {
      this.charts.element.ariaBusy = "false";
      return;
    }
    const charts = this.parts.get(manifest.charts)?.charts;
    if (!charts) return;
    const cards = [...this.cards.values()];
    const draw = () => this.charts.draw(charts, cards, plotData, this.look, this.recommendation?.band);
    // While cards are still arriving, drawing the charts after each one would hold up the next.
    if (cards.every((card) => card.element.ariaBusy === "false")) draw();
    else this.chartsTimer = setTimeout(draw, CHARTS_PAUSE);
  }

  /** @param {PlotData} plotData */
  setPlotData(plotData) {
    // New points in the same frame, as in painting, leave the last regions showing until the next arrive.
    // Slow refits do not, or figures from other rows would be ranked beside the new ones.
    const slow = plotData.plane?.kind === "map";
    if (!this.shown || slow || frameOf(this.shown.plotData) !== frameOf(plotData)) this.cards.clear();
    if (this.shown?.plotData.plane?.kind !== plotData.plane?.kind || !sameJson(this.shown?.plotData.classes, plotData.classes)) this.turned.clear();
    this.shown = { plotData };
    for (const card of this.cards.values()) card.takePlotData(plotData);
    this.ranking.restart(plotData);
    this.pointer.hover(undefined);
  }

  /** @param {import("./types.js").ViewEdit} view */
  editView(view) {
    // Someone who moves a slice wants to see it move, however little it then agrees.
    if (view.held) {
      for (const [slot, card] of this.cards) if (!card.plot.showsScores) this.turned.set(slot, false);
    }
    this.host.edit?.({ view });
  }

  /** @param {import("./types.js").CardEntry} entry @param {PlotData} plotData */
  cardFor(entry, plotData) {
    const [{ edit }, kept] = [this.host, this.cards.get(entry.slot)];
    if (kept && Boolean(kept.entry.surface) === Boolean(entry.surface)) return kept;
    return new Card(entry, plotData, this.turned, {
      hover: (spot, card) => this.pointer.hover(spot ? [spot, card] : undefined),
      pick: (point) => this.pointer.pick(point),
      redraw: (card) => this.draw(card),
      cell: edit && ((actual, predicted) => edit({ cell: [entry.slot, actual, predicted] })),
      pin: edit && !entry.best && this.page !== "notebook" ? () => edit({ pin: entry.slot }) : undefined,
      retry: edit && (() => edit({ retry: true })),
    });
  }

  /** Takes the page's colours and type size, and says whether they have changed. Out of the page, it has none to take. */
  readLook() {
    const style = getComputedStyle(this.element);
    const look = { ink: style.color, paper: style.backgroundColor, zoom: Number(style.getPropertyValue("--zoom")) };
    const { marking, ...before } = this.look;
    if (!look.zoom || sameJson(look, before)) return false;
    this.look = { ...look, marking };
    return true;
  }

  /** @param {Card} card @param {(half: Element) => boolean} [due] */
  draw(card, due) {
    card.plot.rightSomewhere = this.marks.rightSomewhere();
    card.draw(this.cutOf(card), this.look, { named: this.ownThreshold(card) !== undefined, due, draft: this.controls.dragging });
    this.marks.noteShown();
  }

  /** Where a card is to stand. @param {Card} card @returns {import("./types.js").Cut} */
  cutOf(card) {
    const own = this.ownThreshold(card);
    return own === undefined ? { ...this.controls.cut, upper: card.inOwnUnits(this.controls.threshold) } : { upper: own };
  }

  /** The threshold that a budget, a rule or the rows' own stakes give this card; nothing where it follows the slider. @param {Card} card */
  ownThreshold(card) {
    const { budget, ruled, threshold } = this.controls;
    const { budgets = [], cutOffs = [], threshold: picked, scale } = card.thresholdTable ?? {};
    const budgeted = budgets.length > 0;
    // While the slider and the card's numbers are of different kinds, the card stays where it was.
    if (Boolean(budget) !== budgeted && card.cut) return card.cut.upper;
    if (budget) return cutOffs[stopAt(budgets, threshold)] ?? undefined;
    const offScale = scale && (threshold < scale[0] || threshold > scale[1]);
    return ruled || offScale ? (picked ?? undefined) : undefined;
  }

  drawBreakdown() {
    this.breakdown.draw(this.controls.ruled ? null : this.controls.cut, this.look, this.controls.busy);
  }

  /** While the slider is on the move, what is out of view waits. */
  moved() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      const resting = !this.controls.busy;
      /** @param {Element} element */
      const due = (element) => resting || this.watcher.sees(element);
      for (const card of this.cards.values()) this.draw(card, due);
      if (this.manifest && this.shown) this.caveats.draw(this.manifest, this.shown.plotData, this.controls.ruled);
      this.drawBreakdown();
      this.charts.element.classList.toggle("bl-asleep", this.controls.dragging && !due(this.charts.element));
      if (due(this.charts.element)) this.charts.mark();
      this.ranking.move(due(this.ranking.element), resting);
    });
  }
}

/** All that a card is built from. @param {PlotData} plotData */
function frameOf({ classes, label, review, twoClass, positive, rowsName, sizing, headline, plane }) {
  return JSON.stringify([classes, label, review, twoClass, positive, rowsName, sizing, headline, plane?.axes, plane?.tag]);
}
