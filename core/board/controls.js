// The bar above the cards: the slider, which is a threshold, a pair of them or a budget, and the costs.

import { Costs } from "./costs.js";
import { el, setText } from "./dom.js";
import { fill, numberField, typedNumber } from "./fields.js";
import * as format from "./format.js";
import { stopAt } from "./lookup.js";
import { Slider } from "./slider.js";

/** @typedef {import("./types.js").Manifest} Manifest */
/** @typedef {import("./slider.js").Handle} Handle */

const READINGS = { threshold: "Threshold", share: "Top share", rows: "Top rows" };
const EXPLAINED = "Flag the rows whose probability is above a threshold, or else the top so many, by each model's own ranking.";
const PAIR = "Rows above the upper threshold are flagged, those up to the lower one are passed, and those between go to review.";

export class Controls {
  /**
   * @param {() => void} onMove  Also called when the slider comes to rest.
   * @param {((edit: import("./types.js").Edit) => void) | undefined} onEdit  Absent where no server listens.
   * @param {boolean} followsCosts  Whether a threshold at t* moves with a new cost. Beside the cards it stays, and only the mark moves.
   */
  constructor(onMove, onEdit, followsCosts = false) {
    this.onMove = onMove;
    this.onEdit = onEdit;
    this.followsCosts = followsCosts;
    /** @type {Manifest | undefined} */
    this.manifest = undefined;
    this.threshold = 0.5;
    /** @type {number | undefined} Under review, the threshold up to which rows are passed. */
    this.lower = undefined;
    /** Whether each card stands where a rule or the rows' own stakes put it. */
    this.ruled = false;
    /** @type {Manifest["budget"]} Under one, `threshold` is the share or the count of rows to flag. */
    this.budget = null;
    const readings = Object.entries(READINGS).map(([value, title]) => el("option", { value }, title));
    this.reading = el("select", { "aria-label": "What the slider sets", ...(!onEdit && { disabled: "" }) }, ...readings);
    this.reading.onchange = () => onEdit?.({ reading: this.reading.value });
    this.rule = el("span", { class: "bl-badge", hidden: "" });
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
    const costs = el("div", { class: "bl-costs" }, this.rule, ...Object.values(this.costs.labels), this.apply);
    this.element = el("div", { class: "bl-controls" }, this.reading, this.slider.element, this.ends, costs);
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

  /** @param {import("./costs.js").Name} name @param {number | null} value */
  reportCost(name, value) {
    if (name === "reviewCost") {
      // The cost of a review is given to learn which rows are worth one, so the handles go to the cheapest pair.
      this.onEdit?.({ reviewCost: value, ...(this.stops.length > 0 && { threshold: null }) });
    } else {
      const stays = !(this.followsCosts || this.ruled || this.budget);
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
    this.element.classList.toggle("bl-two-lines", paired || (this.offersOwnStakes && !this.budget));
    for (const part of [this.reading, this.slider.element, this.ends]) part.hidden = !stops.length;
    this.reading.value = this.budget ?? "threshold";
    this.reading.title = paired ? PAIR : EXPLAINED;
    setText(this.reading.options[0], paired ? "Review between" : manifest.flagsBelow ? "Flag below" : READINGS.threshold);
    this.reading.disabled = paired || !this.onEdit; // a budget has no second handle
    this.slider.inputs.upper.ariaLabel = paired ? "Upper threshold" : this.reading.selectedOptions[0].text;
    const marked = this.budget ? [] : [...new Set(cheapest ?? [costThreshold])];
    this.slider.layOut(stops.length, paired, marked.map((threshold) => stopAt(stops, threshold)));
    if (!paired) this.lowerEnd.remove();
    else if (!this.lowerEnd.isConnected) this.ends.prepend(this.lowerEnd);
    this.describeButton(manifest);
    setText(this.rule, manifest.rule ?? "");
    this.rule.title = byRow ? "The slider shows those of a row of average stakes. Move it to treat all rows alike." : "A rule picked it. Move the slider to take over.";
    this.rule.hidden = !manifest.rule;
    this.setRuled(Boolean(manifest.rule));
    if (paired) this.show(lower, "lower");
    else this.lower = undefined;
    if (!manifest.rule || manifest.ownScales || byRow) this.show(manifest.threshold);
  }

  /** @param {Manifest} manifest */
  describeButton({ stops, cheapest, costThreshold, stakes }) {
    let text = `Use t* ${format.threshold(costThreshold)}`;
    let title = "t* = false alarm ÷ (false alarm + miss + gain): the cheapest cut-off, if the probabilities are calibrated";
    if (this.offersOwnStakes) {
      [text, title] = ["Use each row's own", `Gives each row the answer that is expected to cost least, by its own ${stakes}`];
    } else if (cheapest && cheapest[0] < cheapest[1]) {
      text = `Use the cheapest, ${cheapest.map(format.threshold).join(" and ")}`;
      title = "Gives each row the answer that is expected to cost least, if the probabilities are calibrated";
    } else if (cheapest) {
      text = `No review pays: use t* ${format.threshold(costThreshold)}`;
    }
    setText(this.apply, text);
    Object.assign(this.apply, { title, hidden: Boolean(this.budget) || !stops.length });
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
