// The bar above the cards: the slider, which is a threshold, a pair of them or a budget, and the folded costs.

import { Costs, costsInForce } from "./costs.js";
import { el, setText } from "./dom.js";
import { fill, numberField, typedNumber } from "./fields.js";
import { Fold } from "./fold.js";
import * as format from "./format.js";
import { stopAt } from "./lookup.js";
import { Slider } from "./slider.js";
import { explain, showMeanings, term } from "./terms.js";

/** @typedef {import("./types.js").Manifest} Manifest */
/** @typedef {import("./slider.js").Handle} Handle */

const READINGS = { threshold: "Threshold", share: "Top share", rows: "Top rows" };
const ABOVE = "A row is flagged as positive when its score is above the threshold. Lower it to miss fewer, and to raise more false alarms.";
const BELOW = "A row is flagged as positive when its score is below this number.";
const BUDGET = "Each model flags this many of the rows: those that it ranks highest.";
const PAIR = "Rows above the upper threshold are flagged, those up to the lower one are passed, and those between go to review.";

export class Controls {
  /**
   * @param {() => void} onMove  Also called when the slider comes to rest.
   * @param {((edit: import("./types.js").Edit) => void) | undefined} onEdit  Absent where no server listens.
   * @param {"costs" | "slider"} [only]  The half that stands by itself, on a page without cards.
   */
  constructor(onMove, onEdit, only = undefined) {
    this.onMove = onMove;
    this.onEdit = onEdit;
    this.only = only;
    /** @type {Manifest | undefined} */
    this.manifest = undefined;
    this.threshold = 0.5;
    /** @type {number | undefined} Under review, the threshold up to which rows are passed. */
    this.lower = undefined;
    /** Whether each card stands where a rule or the rows' own stakes put it. */
    this.ruled = false;
    /** @type {Manifest["budget"]} Under one, `threshold` is the share or the count of rows to flag. */
    this.budget = null;
    const readings = Object.entries(READINGS).filter(([value]) => !only || value !== "threshold");
    this.reading = el("select", { "aria-label": "What the slider sets" }, ...readings.map(([value, title]) => el("option", { value }, title)));
    this.reading.onchange = () => onEdit?.({ reading: this.reading.value });
    this.name = term("");
    this.rule = el("span", { class: "bl-badge", tabindex: "0", hidden: "" });
    this.slider = new Slider((handle, stop) => this.move(handle, this.stops[stop]), () => this.report(this.setByHand));
    this.typed = {
      lower: numberField({ class: "bl-typed", "aria-label": "Typed lower cut-off" }),
      upper: numberField({ class: "bl-typed", "aria-label": "Typed cut-off" }),
    };
    for (const handle of /** @type {const} */ (["lower", "upper"])) {
      this.typed[handle].onchange = () => this.takeTyped(handle);
      this.typed[handle].oninput = () => this.typed[handle].setCustomValidity("");
    }
    this.lowerEnd = el("span", {}, this.typed.lower, "and");
    this.ends = el("div", { class: "bl-typed-ends" }, this.typed.upper);
    this.costs = new Costs(onEdit && ((name, value) => this.reportCost(name, value)));
    this.apply = el("button", { type: "button" });
    this.apply.onclick = () => this.useCheapest();
    this.offer = el("span", {}, this.apply, " ", term("t*"));
    this.readingLabel = el("label", {}, "Slider sets");
    const { falseAlarm, miss, gain, reviewCost } = this.costs.labels;
    this.fold = new Fold("Costs");
    this.element = el("div", { class: "bl-controls", "data-only": only ?? false });
    if (only === "costs") this.element.append(falseAlarm, miss, gain);
    else if (only) this.element.append(this.name, this.reading, this.slider.element, this.ends);
    else {
      this.readingLabel.append(this.reading);
      this.fold.panel.append(falseAlarm, miss, gain, reviewCost, this.offer, this.readingLabel);
      this.element.append(this.name, this.slider.element, this.ends, this.rule, this.fold.button, this.fold.panel);
    }
    if (only) showMeanings(this.element);
  }

  get stops() {
    return this.manifest?.stops ?? [];
  }

  /** Whether the user is in the middle of a change that the server has not heard of. */
  get busy() {
    return this.slider.held || this.slider.pause !== 0;
  }

  /** Whether the pointer has moved the slider and still holds it. */
  get dragging() {
    return this.slider.held && this.slider.unreported;
  }

  /** @returns {import("./types.js").Cut} */
  get cut() {
    return { upper: this.threshold, lower: this.lower };
  }

  /** The edit that holds the handles where they are. It names both, or the server would choose the other anew. */
  get setByHand() {
    return { [this.budget ?? "threshold"]: this.threshold, ...(this.lower !== undefined && { lower: this.lower }) };
  }

  /** Whether the button gives each row its own threshold. Without a server, only a board that began so can return to it. */
  get offersOwnStakes() {
    return Boolean(this.manifest?.stakes && (this.onEdit || this.manifest.byRow));
  }

  /** @param {Handle} handle @param {number} threshold */
  move(handle, threshold) {
    this.setRuled(false);
    this.show(threshold, handle);
    this.onMove();
  }

  /** @param {boolean} ruled */
  setRuled(ruled) {
    this.ruled = ruled;
    this.rule.style.visibility = ruled ? "" : "hidden"; // it keeps its place, or the slider would stretch under the hand
    this.element.classList.toggle("bl-by-row", ruled && Boolean(this.manifest?.byRow));
  }

  /** @param {import("./types.js").Edit} edit */
  report(edit) {
    this.slider.reported();
    this.onMove();
    this.onEdit?.(edit);
  }

  /** @param {Handle} handle */
  takeTyped(handle) {
    const { stops, lower, threshold } = this;
    const [field, unit] = [this.typed[handle], this.budget === "share" ? 100 : 1];
    const typed = typedNumber(field);
    const value = typed === null ? null : Number((typed / unit).toPrecision(15));
    const [least, most] = this.budget ? [stops[0], Math.max(...stops)] : [Math.min(0, stops[0]), Math.max(1, ...stops)];
    const usable = value !== null && value >= least && (this.budget === "rows" ? Number.isInteger(value) : value <= most);
    field.setCustomValidity(usable ? "" : `Type a number from ${Number((unit * least).toPrecision(12))} to ${unit * most}.`);
    if (!field.reportValidity() || value === null) return;
    const wanted = this.onEdit ? value : stops[stopAt(stops, value)];
    // A threshold that is typed beyond the other takes it along.
    if (lower !== undefined && (handle === "lower" ? wanted > threshold : wanted < lower)) this.show(wanted, handle === "lower" ? "upper" : "lower");
    this.move(handle, wanted);
    this.report(this.setByHand);
  }

  /** @param {import("./costs.js").Name} name @param {number | string | null} value */
  reportCost(name, value) {
    if (name === "reviewCost") {
      // The cost of a review is given to learn which rows are worth one, so the handles go to the cheapest pair.
      this.onEdit?.({ reviewCost: value, ...(this.stops.length > 0 && { threshold: null }) });
    } else {
      // Beside the cards, a threshold at the cheapest stays where it is, and only the mark moves.
      const stays = !(this.only || this.ruled || this.budget);
      this.onEdit?.({ [name]: value, ...(stays && this.setByHand) });
    }
  }

  useCheapest() {
    if (!this.manifest) return;
    this.costs.flush(); // a tap need not take the focus, so a cost that has just been typed may not have been reported
    const { cheapest, costThreshold, byRow } = this.manifest;
    if (cheapest) this.show(cheapest[0], "lower");
    this.show(cheapest?.[1] ?? costThreshold);
    this.setRuled(byRow);
    this.report({ threshold: null });
  }

  /** @param {Manifest} manifest */
  take(manifest) {
    this.manifest = manifest;
    const { stops, costThreshold, cheapest, lower, byRow } = manifest;
    const paired = lower !== null;
    this.budget = manifest.budget;
    this.costs.take(manifest);
    this.element.hidden = !stops.length && Boolean(this.costs.labels.reviewCost.hidden);
    this.element.classList.toggle("bl-no-slider", !stops.length);
    setText(this.fold.button, costsInForce(manifest));
    for (const part of [this.name, this.slider.element, this.ends]) part.hidden = !stops.length;
    this.reading.value = this.budget ?? "threshold";
    this.readingLabel.hidden = !stops.length || paired || !this.onEdit; // a budget has no second handle
    if (this.only) [this.name.hidden, this.reading.hidden] = [Boolean(this.budget), !this.budget];
    const [name, meaning] = sliderWords(manifest);
    setText(explain(this.name, meaning), name);
    this.slider.inputs.upper.ariaLabel = paired ? "Upper threshold" : name;
    const marked = this.budget ? [] : [...new Set(cheapest ?? [costThreshold])];
    this.slider.layOut(stops.length, paired, marked.map((threshold) => stopAt(stops, threshold)));
    if (!paired) this.lowerEnd.remove();
    else if (!this.lowerEnd.isConnected) this.ends.prepend(this.lowerEnd);
    this.describeButton(manifest);
    setText(this.rule, manifest.rule ?? "");
    explain(this.rule, byRow ? "The slider shows the threshold for a row of average stakes. Move it to treat all rows alike." : "A rule picked the threshold. Move the slider to take over.");
    this.rule.hidden = !manifest.rule;
    this.setRuled(Boolean(manifest.rule));
    if (paired) this.show(lower, "lower");
    else this.lower = undefined;
    if (!manifest.rule || manifest.ownScales || byRow) this.show(manifest.threshold);
  }

  /** @param {Manifest} manifest */
  describeButton({ stops, cheapest, costThreshold, stakes, aboutCheapest }) {
    let [text, meaning] = [`Use the cheapest threshold, ${format.threshold(costThreshold)}`, ""];
    if (this.offersOwnStakes) {
      [text, meaning] = ["Use each row's own threshold", `Gives each row the answer that is expected to cost least, by its own ${stakes}.`];
    } else if (cheapest && cheapest[0] < cheapest[1]) {
      text = `Use the cheapest, ${cheapest.map(format.threshold).join(" and ")}`;
      meaning = "Gives each row the answer that is expected to cost least, if the model's probabilities are right.";
    } else if (cheapest) {
      text = `No review pays: use ${format.threshold(costThreshold)}`;
    }
    setText(explain(this.apply, meaning), text);
    explain(/** @type {HTMLElement} */ (this.offer.lastChild), aboutCheapest).hidden = Boolean(meaning);
    this.offer.hidden = Boolean(this.budget) || !stops.length;
  }

  /** @param {number} threshold @param {Handle} handle */
  show(threshold, handle = "upper") {
    const [field, name] = [this.typed[handle], /** @type {"lower" | "threshold"} */ (handle === "lower" ? "lower" : "threshold")];
    const typing = field.matches(":focus") && threshold === this[name];
    this[name] = threshold;
    const exact = String(threshold);
    const short = exact.length <= 8 || this.budget ? exact : format.threshold(threshold);
    const text = this.budget === "share" ? `${Number((100 * threshold).toPrecision(6))}%` : short;
    this.slider.show(handle, stopAt(this.stops, threshold), text);
    if (!typing) fill(field, text);
  }
}

/** What the slider is called, and what that means. @param {Manifest} manifest */
function sliderWords({ lower, budget, flagsBelow }) {
  if (lower !== null) return ["Review between", PAIR];
  if (budget) return [READINGS[budget], BUDGET];
  return flagsBelow ? ["Flag below", BELOW] : [READINGS.threshold, ABOVE];
}
