// One model's card. It keeps showing its last result, dimmed, until the next one arrives.

import { AgreementLine } from "./agreement.js";
import { el, setText, swatch } from "./dom.js";
import * as format from "./format.js";
import { stopAt } from "./lookup.js";
import { Headline, Matrix } from "./numbers.js";
import { Plot } from "./plot.js";
import { scoreAt } from "./rowcard.js";
import { saveButton, savePlot } from "./snapshot.js";

/** @typedef {import("./types.js").CardEntry} CardEntry */
/** @typedef {import("./types.js").Scene} Scene */
/** @typedef {import("./types.js").Sheet} Sheet */
/** @typedef {import("./types.js").Surface} Surface */

const NOTICEABLE = 350; // milliseconds
const UNCALIBRATED = "These scores are squashed margins or votes, not probabilities. 0.5 is the model's own boundary.";

export class Card {
  /**
   * @param {CardEntry} entry
   * @param {Scene} scene
   * @param {Map<number, boolean>} turned  By slot: whether the user has asked for the scores, or for the picture.
   * @param {{hover: (spot: import("./plot.js").Spot | null, card: Card) => void, redraw: (card: Card) => void,
   *   pick: (point: number) => void, retry?: () => void, cell?: (actual: number, predicted: number) => void}} on
   */
  constructor(entry, scene, turned, on) {
    this.entry = entry;
    /** @type {Sheet | undefined} */
    this.sheet = undefined;
    /** @type {Surface | undefined} */
    this.surface = undefined;
    /** @type {import("./types.js").Agreement | undefined} */
    this.agreement = undefined;
    /** @type {import("./types.js").Scores | undefined} */
    this.scores = undefined;
    this.stop = 0;
    this.patience = 0;
    this.stale = false;
    this.redraw = () => on.redraw(this);
    this.saved = () => {};
    this.plot = new Plot(scene, (spot) => on.hover(spot, this), this.redraw, on.pick);
    this.agreementLine =
      scene.plane &&
      new AgreementLine(scene.plane, () => {
        turned.set(entry.slot, !this.plot.showsScores);
        this.redraw();
      });
    this.turned = turned;
    this.matrix = new Matrix(scene, on.cell);
    this.headline = new Headline(scene, entry.best);
    this.title = el("h3");
    this.settings = el("span", { class: "bl-slot" });
    this.badge = el("span", { class: "bl-badge", title: UNCALIBRATED, hidden: "" }, "uncalibrated");
    this.notes = el("div", { class: "bl-notes" });
    this.message = el("p");
    const retry = el("button", { type: "button", ...(!on.retry && { hidden: "" }) }, "Try again");
    retry.onclick = () => on.retry?.();
    this.failure = el("div", { class: "bl-failure", role: "alert", hidden: "" }, this.message, retry);
    this.plot.element.append(this.failure);
    this.enlarge = el("button", { type: "button", class: "bl-tool", title: "Enlarge", "aria-pressed": "false" }, "⤢");
    this.enlarge.onclick = () => {
      this.enlarge.ariaPressed = String(this.element.classList.toggle("bl-large"));
      this.element.scrollIntoView({ block: "nearest" });
    };
    const save = saveButton("Save this picture as PNG", () => this.saved());
    const settings = el("span", { class: "bl-settings" }, this.settings);
    this.header = el("header", {}, swatch(entry), this.title, settings, this.badge, save, this.enlarge);
    this.numbers = el("div", { class: "bl-numbers" }, this.matrix.element, this.headline.element, this.headline.overall);
    this.element = el(
      "section",
      { class: "bl-card", "data-testid": entry.best ? "best-card" : "model-card" },
      this.header,
      this.agreementLine?.element ?? "",
      this.plot.element,
      this.numbers,
      this.notes,
    );
  }

  /** Shows other points. Until its next sheet arrives, it does not know which are mistakes. @param {Scene} scene */
  restage(scene) {
    Object.assign(this.plot, { scene, still: [] });
    this.matrix.describe(scene);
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
    this.enlarge.ariaLabel = `Enlarge ${entry.title}`;
    /** @type {[Sheet | undefined, Surface | undefined]} */
    const [sheet, surface] = [parts.get(entry.sheet), this.agreementLine ? parts.get(entry.surface ?? "") : undefined];
    const [agreement, scores] = [parts.get(entry.agreement ?? ""), parts.get(entry.scores ?? "")];
    this.scores = scores?.error ? undefined : scores;
    this.wait(!sheet || Boolean(this.agreementLine && !(surface && agreement)));
    if (sheet || !this.sheet || this.element.matches(".bl-slow")) this.label();
    if (!sheet) {
      this.failure.hidden = true;
      return false;
    }

    const before = [this.stale ? null : this.sheet, this.surface, this.agreement];
    this.agreement = agreement?.error ? undefined : agreement;
    this.stale = false;
    this.sheet = sheet.error ? undefined : sheet;
    if (surface || sheet.error) this.surface = surface?.error ? undefined : surface;
    const error = sheet.error ?? (surface?.error && `Its regions could not be drawn. ${surface.error}`);
    setText(this.message, error ?? "");
    this.failure.hidden = !error;
    this.badge.hidden = !this.sheet?.uncalibrated;
    this.numbers.classList.toggle("bl-shown", Boolean(this.sheet));
    const coarse = this.surface?.complete === false ? ["The regions are drawn coarsely, since it predicts slowly."] : [];
    setText(this.notes, [...(this.sheet?.notes ?? []), ...coarse].join(" "));
    return before[0] !== this.sheet || before[1] !== this.surface || before[2] !== this.agreement;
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
    if (this.settings.title !== settings) setText(this.settings, (this.settings.title = settings));
  }

  /** @param {import("./plot.js").Spot | null} spot */
  hover(spot) {
    this.plot.hover(spot, spot?.point === undefined ? undefined : this.scores && scoreAt(this.scores, this.plot.scene, spot.point));
  }

  /** The picture and the numbers, which can be drawn apart. */
  get halves() {
    return [this.plot.element, this.numbers];
  }

  /**
   * @param {number} threshold @param {import("./marks.js").Look} look @param {boolean} own
   * @param {(half: Element) => boolean} due @param {boolean} draft
   */
  draw(threshold, look, own, due, draft) {
    const { sheet } = this;
    setText(this.settings, [own ? `t = ${format.threshold(threshold)}` : "", this.settings.title].join(" ").trim());
    this.stop = stopAt(sheet?.stops ?? [], threshold);
    // Until a typed threshold's numbers arrive, picture and numbers both stay at the nearest stop.
    const shown = sheet?.stops[this.stop] ?? threshold;
    if (this.agreementLine && due(this.plot.element)) {
      const scores = this.agreementLine.draw(this.agreement, this.stop, draft, this.turned.get(this.entry.slot));
      if (scores !== this.plot.showsScores) this.plot.turn(scores);
    }
    if (due(this.plot.element)) this.plot.draw(this.surface, this.stale ? undefined : sheet, shown, look, draft);
    const at = this.plot.scene.twoClass ? `, threshold ${format.threshold(shown)}` : "";
    this.saved = () => savePlot(this.plot, this.entry.title + at, this.agreementLine?.text.textContent ?? "", look);
    if (!sheet || !due(this.numbers)) return;
    this.matrix.draw(sheet.confusion[this.stop]);
    this.headline.draw(sheet, this.stop);
  }
}
