// One model's card. It keeps showing its last result, dimmed, until the next one arrives.

import { AgreementLine } from "./agreement.js";
import { answersAt, standing } from "./cut.js";
import { DifferenceLines } from "./difference.js";
import { el, setText, swatch } from "./dom.js";
import { sameItems } from "./equal.js";
import { menu } from "./fold.js";
import * as format from "./format.js";
import { HeatMap } from "./heatmap.js";
import { Headline, Matrix, longestName } from "./numbers.js";
import { PlaceLine } from "./places.js";
import { Plot } from "./plot.js";
import { scoreAt } from "./rowcard.js";
import { savePlot } from "./snapshot.js";
import { explain, term } from "./terms.js";

/** @typedef {import("./types.js").CardEntry} CardEntry */
/** @typedef {import("./types.js").Cut} Cut */
/** @typedef {import("./types.js").PlotData} PlotData */
/** @typedef {import("./types.js").ThresholdTable} ThresholdTable */
/** @typedef {import("./types.js").Surface} Surface */

const NOTICEABLE = 350; // milliseconds
const LONG_TITLE = 13; // letters that fit on one line of a small card
const PINNING = "Keep this card as it is now, to compare it with what you try next.";
const UNCALIBRATED = "These scores are squashed margins or votes, not probabilities. 0.5 is the model's own boundary.";

/** @param {CardEntry} entry @param {boolean} pinned */
function kindOf(entry, pinned) {
  if (pinned) return "pinned";
  return entry.best ? "best" : "model";
}

export class Card {
  /**
   * @param {CardEntry} entry
   * @param {PlotData} plotData
   * @param {Map<number, boolean>} turned  By slot: whether the user has asked for the scores, or for the picture.
   * @param {{hover: (spot: import("./plot.js").Spot | null, card: Card) => void, redraw: (card: Card) => void,
   *   pick?: (point: number) => void, retry?: () => void, cell?: (actual: number, predicted: number) => void,
   *   pin?: () => void, unpin?: () => void}} on  A card that is given `unpin` is a pinned one.
   */
  constructor(entry, plotData, turned, on) {
    this.entry = entry;
    /** @type {ThresholdTable | undefined} */
    this.thresholdTable = undefined;
    /** @type {Surface | undefined} */
    this.surface = undefined;
    /** @type {import("./types.js").Agreement | undefined} */
    this.agreement = undefined;
    /** @type {import("./types.js").Scores | undefined} */
    this.scores = undefined;
    /** @type {import("./types.js").Figures | undefined} Its numbers where it stands are these, at `stop`. */
    this.figures = undefined;
    this.stop = 0;
    /** @type {Cut | undefined} The one that it was last drawn at. */
    this.cut = undefined;
    this.patience = 0;
    this.stale = false;
    this.redraw = () => on.redraw(this);
    this.saved = () => {};
    this.plot = new Plot(plotData, (spot) => on.hover(spot, this), this.redraw, on.pick);
    const turn = () => {
      turned.set(entry.slot, !this.plot.showsScores);
      this.redraw();
    };
    this.agreementLine = plotData.plane && entry.surface ? new AgreementLine(plotData.plane, plotData.aboutAgreement, turn) : undefined;
    if (!this.agreementLine) this.plot.turn(true); // a column of scores has no regions
    this.turned = turned;
    this.pinned = Boolean(on.unpin);
    this.matrix = new (plotData.manyClasses ? HeatMap : Matrix)(plotData, on.cell);
    this.headline = new Headline(plotData, entry.best);
    this.title = el("h3");
    this.settings = el("span", { class: "bl-slot" });
    this.badge = el("span", { class: "bl-badge", hidden: "" }, term("uncalibrated", UNCALIBRATED));
    this.placeLine = new PlaceLine();
    this.noteMark = this.placeLine.element.appendChild(Object.assign(term("note"), { hidden: true }));
    this.notes = el("div", { class: "bl-notes" });
    this.message = el("p");
    const retry = el("button", { type: "button", hidden: !on.retry }, "Try again");
    retry.onclick = () => on.retry?.();
    this.failure = el("div", { class: "bl-failure", role: "alert", hidden: "" }, this.message, retry);
    this.plot.element.append(this.failure);
    this.enlarge = el("button", { type: "button", "aria-pressed": "false" }, "Enlarge");
    this.enlarge.onclick = () => {
      this.enlarge.ariaPressed = String(this.element.classList.toggle("bl-large"));
      this.element.scrollIntoView({ block: "nearest" });
    };
    const save = el("button", { type: "button" }, "Save as PNG");
    save.onclick = () => this.saved();
    const settings = el("span", { class: "bl-settings" }, this.settings);
    this.pin = on.unpin ? el("button", { type: "button", class: "bl-unpin" }, "Unpin") : explain(el("button", { type: "button", class: "bl-pin", hidden: !on.pin }, "Pin"), PINNING);
    const items = [...(on.unpin ? [] : [this.pin]), this.enlarge, ...(this.agreementLine ? [this.agreementLine.menuItem] : []), save];
    this.menu = menu(...items);
    this.pin.onclick = on.unpin ?? on.pin ?? null;
    this.difference = new DifferenceLines();
    this.saving = el("p", { class: "bl-saving bl-term" });
    this.since = el("p", { class: "bl-since" });
    const header = el("header", {}, swatch(entry), this.title, settings, this.badge, on.unpin ? this.pin : "", this.menu.element);
    this.numbers = el("div", { class: "bl-numbers" }, this.matrix.element, this.headline.element, this.headline.overall);
    this.numbers.classList.toggle("bl-stacked", plotData.classes.length > 2 || longestName(plotData) > 3 || Boolean(plotData.review));
    const kind = kindOf(entry, this.pinned);
    this.element = el(
      "section",
      { class: `bl-card bl-${kind}`, "data-testid": `${kind}-card`, "data-classes": plotData.classes.length === 2 ? "two" : "many" },
      header,
      this.placeLine.element,
      this.plot.element,
      this.agreementLine?.element ?? "",
      this.numbers,
      this.saving,
      this.difference.element,
      this.since,
      this.notes,
    );
  }

  /** Shows other points. Until its next threshold table arrives, it does not know which are mistakes. @param {PlotData} plotData */
  takePlotData(plotData) {
    Object.assign(this.plot, { plotData, still: [], pin: {} });
    this.matrix.describe(plotData);
    this.stale = true;
    this.redraw();
  }

  /**
   * Takes whichever of its parts have arrived, and says whether it must be drawn again.
   * @param {CardEntry} entry @param {Map<string, any>} parts
   */
  take(entry, parts) {
    this.entry = entry;
    setText(this.title, entry.title);
    this.title.title = entry.title;
    this.title.classList.toggle("bl-long-title", entry.title.length > LONG_TITLE);
    this.enlarge.ariaLabel = `Enlarge ${entry.title}`;
    this.menu.button.ariaLabel = `More for ${entry.title}`;
    this.pin.ariaLabel = `${this.pin.textContent} ${entry.title}`;
    /** @type {ThresholdTable | undefined} */
    const thresholdTable = parts.get(entry.thresholdTable);
    /** @type {Surface | undefined} */
    const surface = this.agreementLine && parts.get(entry.surface ?? "");
    const [agreement, scores] = [parts.get(entry.agreement ?? ""), parts.get(entry.scores ?? "")];
    this.scores = scores?.error ? undefined : scores;
    const pinArrived = [entry.difference, entry.ghost, entry.resamples].every((key) => !key || parts.has(key));
    this.wait(!thresholdTable || !pinArrived || Boolean(this.agreementLine && !(surface && agreement)));
    if (thresholdTable || !this.thresholdTable || this.element.matches(".bl-slow")) this.label();
    if (!thresholdTable) {
      this.failure.hidden = true;
      return false;
    }

    const [before, wasStale] = [this.drawnParts, this.stale];
    this.plot.resamples = parts.get(entry.resamples ?? "");
    this.plot.pin = { ghost: parts.get(entry.ghost ?? ""), difference: thresholdTable.error ? undefined : parts.get(entry.difference ?? "") };
    this.agreement = agreement?.error ? undefined : agreement;
    this.stale = false;
    this.thresholdTable = thresholdTable.error ? undefined : thresholdTable;
    if (surface || thresholdTable.error) this.surface = surface?.error ? undefined : surface;
    const error = thresholdTable.error ?? (surface?.error && `Its regions could not be drawn. ${surface.error}`);
    setText(this.message, error ?? "");
    this.failure.hidden = !error;
    this.badge.hidden = !this.thresholdTable?.uncalibrated;
    this.numbers.classList.toggle("bl-shown", Boolean(this.thresholdTable));
    setText(this.saving, this.thresholdTable?.saving?.short ?? "");
    explain(this.saving, this.thresholdTable?.saving?.full ?? "");
    const notes = [...(this.thresholdTable?.notes ?? [])];
    if (this.surface?.complete === false) notes.push("The regions are drawn coarsely, since it predicts slowly.");
    if (this.plot.resamples?.note) notes.push(this.plot.resamples.note);
    setText(this.notes, notes.join(" "));
    explain(this.noteMark, notes.join(" ")).hidden = !notes.length;
    return wasStale || !sameItems(before, this.drawnParts);
  }

  get drawnParts() {
    const { pin, resamples } = this.plot;
    return [this.thresholdTable, this.surface, this.agreement, pin.ghost, pin.difference, resamples];
  }

  /** It shows that it waits only if the wait is long enough to notice. @param {boolean} busy */
  wait(busy) {
    if (this.element.ariaBusy === String(busy)) return;
    this.element.ariaBusy = String(busy);
    this.element.classList.remove("bl-slow");
    clearTimeout(this.patience);
    if (!busy) return;
    this.patience = setTimeout(() => {
      this.element.classList.add("bl-slow");
      this.label();
    }, NOTICEABLE);
  }

  /** Names the settings. Until the last result is replaced or dimmed, its own stay beside it. */
  label() {
    const { settings } = this.entry;
    if (this.settings.title === settings) return;
    this.settings.title = settings;
    setText(this.settings, settings);
  }

  /** @param {import("./plot.js").Spot | null} spot */
  hover(spot) {
    this.plot.hover(spot, spot?.point === undefined ? undefined : this.answerFor(spot.point));
  }

  /** What the model says of a point, in words; nothing until the rows' scores have come. @param {number} point */
  answerFor(point) {
    const { scores, thresholdTable, cut } = this;
    const { plotData } = this.plot;
    if (!scores) return undefined;
    const hasThird = plotData.review || thresholdTable?.byRow; // otherwise the score and the slider tell the answer
    const answers = hasThird && thresholdTable && cut && !this.stale ? answersAt(thresholdTable, cut, plotData.twoClass) : [];
    return scoreAt(scores, plotData, point, answers[point - (plotData.plane?.train.x.length ?? 0)]);
  }

  /** Whether each row is decided by its own stakes where the card now stands. */
  get usesOwnStakes() {
    const { byRow, budgets = [], threshold } = this.thresholdTable ?? {};
    return Boolean(byRow && (budgets.length || this.cut?.upper === threshold));
  }

  /** The picture and the numbers, which can be drawn apart. */
  get halves() {
    return [this.plot.element, this.numbers];
  }

  /**
   * Converts between the slider's units and those of the card's stops, which hold minus the values of a turned raw score.
   * @param {number} threshold
   */
  inOwnUnits(threshold) {
    return this.thresholdTable?.negated ? 0 - threshold : threshold;
  }

  /**
   * @param {Cut} wanted  Under review, one with no lower threshold stands for the pair in force.
   * @param {import("./marks.js").Look} look
   * @param {object} how
   * @param {boolean} how.named  Whether the header gives the threshold, since it is not the slider's.
   * @param {(half: Element) => boolean} [how.due]  Which halves to draw now.
   * @param {boolean} [how.draft]  Coarser and quicker, during a drag.
   */
  draw(wanted, look, { named, due = () => true, draft = false }) {
    const { thresholdTable } = this;
    const { twoClass, positive } = this.plot.plotData;
    const { cut, stop, figures } = thresholdTable ? standing(thresholdTable, wanted, positive) : { cut: wanted, stop: 0, figures: undefined };
    Object.assign(this, { stop, figures }, thresholdTable && { cut });
    const negated = Boolean(thresholdTable?.negated);
    const average = this.usesOwnStakes ? " at average stakes" : "";
    const cutOff = this.cutText(cut.lower === undefined ? wanted : cut, "t =") + average;
    setText(this.settings, [named || negated ? cutOff : "", this.settings.title].join(" ").trim());
    if (this.agreementLine && due(this.plot.element)) {
      const scores = this.agreementLine.draw(this.agreement, stop, draft, this.turned.get(this.entry.slot));
      if (scores !== this.plot.showsScores) this.plot.turn(scores);
    }
    if (due(this.plot.element)) this.plot.draw(this.surface, this.stale ? undefined : thresholdTable, cut, look, draft);
    const at = twoClass ? `, ${this.cutText(cut, "threshold")}${average}` : "";
    this.saved = () => savePlot(this.plot, this.entry.title + at, this.agreementLine?.text.textContent ?? "", look);
    if (due(this.numbers)) this.difference.draw(this.plot.pin.difference, stop);
    if (!figures || !due(this.numbers)) return;
    this.saving.classList.toggle("bl-outdated", cut.upper !== thresholdTable?.threshold);
    this.matrix.draw(figures, stop, look);
    this.headline.draw(figures, stop);
  }

  /** A cut in the units of the card's own scores. @param {Cut} cut @param {string} name  What one threshold is called. */
  cutText({ upper, lower }, name) {
    if (lower !== undefined) return `review ${format.threshold(lower)}–${format.threshold(upper)}`;
    return `${this.thresholdTable?.negated ? "below" : name} ${format.threshold(this.inOwnUnits(upper))}`;
  }
}
