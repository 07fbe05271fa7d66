// The slider, which is a threshold or a budget, with the costs and the gain. A drag stays in the browser; only its end is reported.

import { el, setText } from "./dom.js";
import * as format from "./format.js";
import { stopAt } from "./lookup.js";

/** @typedef {import("./types.js").Manifest} Manifest */

const KEY_PAUSE = 250;
const COSTS = /** @type {const} */ (["falseAlarm", "miss", "gain"]);
const READINGS = { threshold: "Threshold", share: "Top share", rows: "Top rows" };

export class Controls {
  /**
   * @param {() => void} onMove  Also called when the slider comes to rest.
   * @param {((edit: import("./types.js").Edit) => void) | undefined} onEdit  Absent where no server listens.
   * @param {boolean} followsCosts  Whether a threshold at t* moves with a new cost. Beside the cards it stays, and only the mark moves.
   */
  constructor(onMove, onEdit, followsCosts = false) {
    /** @type {Manifest | undefined} */
    this.manifest = undefined;
    this.threshold = 0.5;
    this.held = false;
    this.unreported = false;
    /** Whether each card stands at the threshold that a rule picked for it. */
    this.ruled = false;
    /** @type {Manifest["budget"]} Under one, `threshold` is the share or the count of rows to flag. */
    this.budget = null;
    this.typing = "";
    this.pause = 0;
    const explained = "Flag the rows whose probability is above a threshold, or else the top so many, by each model's own ranking.";
    const readings = Object.entries(READINGS).map(([value, title]) => el("option", { value }, title));
    this.reading = el("select", { "aria-label": "What the slider sets", title: explained, ...(!onEdit && { disabled: "" }) }, ...readings);
    this.reading.onchange = () => onEdit?.({ reading: this.reading.value });
    this.rule = el("span", { class: "bl-badge", title: "A rule picked it. Move the slider to take over.", hidden: "" });
    this.slider = el("input", { type: "range", min: "0", step: "1", "aria-label": "Threshold" });
    this.mark = el("span", { class: "bl-mark", "aria-hidden": "true" }, "t*");
    this.typed = el("input", { type: "text", inputmode: "decimal", class: "bl-typed", "aria-label": "Typed cut-off" });
    this.falseAlarm = el("input", { type: "text", inputmode: "decimal" });
    this.miss = el("input", { type: "text", inputmode: "decimal" });
    this.gain = el("input", { type: "text", inputmode: "decimal" });
    this.labels = {
      falseAlarm: el("label", {}, el("span"), this.falseAlarm),
      miss: el("label", { title: "The cost of passing a positive row" }, el("span", {}, "Miss"), this.miss),
      gain: el("label", { title: "What a caught positive earns" }, el("span"), this.gain),
    };
    this.apply = el("button", {
      type: "button",
      title: "t* = false alarm ÷ (false alarm + miss + gain): the cheapest cut-off, if the probabilities are calibrated",
    });
    this.element = el(
      "div",
      { class: "bl-controls" },
      this.reading,
      el("div", { class: "bl-track" }, this.slider, this.mark),
      el("div", {}, this.typed),
      this.rule,
      ...Object.values(this.labels),
      this.apply,
    );

    /** @param {number} threshold */
    const move = (threshold) => {
      [this.unreported, this.ruled] = [true, false];
      this.rule.style.visibility = "hidden"; // it keeps its place, or the slider would stretch under the hand
      this.show(threshold);
      onMove();
    };
    /** @param {number | null} threshold */
    const report = (threshold) => {
      clearTimeout(this.pause);
      [this.pause, this.unreported] = [0, false];
      onMove();
      onEdit?.({ [this.budget ?? "threshold"]: threshold });
    };
    const stops = () => this.manifest?.stops ?? [];

    this.slider.oninput = () => move(stops()[this.slider.valueAsNumber]);
    this.slider.onpointerdown = () => (this.held = true);
    this.slider.onpointerup = this.slider.onpointercancel = () => {
      this.held = false;
      if (this.unreported) report(this.threshold);
    };
    this.slider.onchange = () => {
      clearTimeout(this.pause);
      if (!this.unreported) return;
      this.pause = setTimeout(() => (this.held ? (this.pause = 0) : report(this.threshold)), KEY_PAUSE);
    };
    // An Undo must find the last arrow key's step among the edits, so Ctrl or a click elsewhere ends the pause.
    const reportNow = () => this.pause && !this.held && report(this.threshold);
    this.slider.onblur = reportNow;
    this.slider.onkeydown = ({ key }) => void (["Control", "Meta"].includes(key) && reportNow());
    this.typed.onchange = () => {
      const [typed, unit] = [typedNumber(this.typed), this.budget === "share" ? 100 : 1];
      const value = typed === null ? null : Number((typed / unit).toPrecision(15));
      const [least, most] = this.budget ? [stops()[0], Math.max(...stops())] : [Math.min(0, stops()[0]), Math.max(1, ...stops())];
      const usable = value !== null && value >= least && (this.budget === "rows" ? Number.isInteger(value) : value <= most);
      this.typed.setCustomValidity(usable ? "" : `Type a number from ${Number((unit * least).toPrecision(12))} to ${unit * most}.`);
      if (!this.typed.reportValidity() || value === null) return;
      move(onEdit ? value : stops()[stopAt(stops(), value)]);
      report(this.threshold);
    };
    this.typed.oninput = () => this.typed.setCustomValidity("");
    for (const name of COSTS) {
      this[name].disabled = !onEdit;
      this[name].oninput = () => {
        // The same text typed again is no change, and no `change` event would end the typing.
        this.typing = this[name].value === this[name].defaultValue ? "" : name;
        this[name].setCustomValidity("");
      };
      this[name].onblur = () => {
        if (!this[name].validity.valid) this.typing = ""; // it stays marked, until the next change puts back the cost in force
      };
      this[name].onchange = () => {
        if (this.typing !== name) return;
        if (this[name].value.trim() && typedNumber(this[name]) === null) {
          this[name].setCustomValidity(`“${this[name].value}” is not a number. Type one such as 5 or 0.5.`);
          return void this[name].reportValidity();
        }
        [this.typing, this[name].defaultValue] = ["", this[name].value];
        const stays = !(followsCosts || this.ruled || this.budget);
        onEdit?.({ [name]: typedNumber(this[name]), ...(stays && { threshold: this.threshold }) });
      };
    }
    this.apply.onclick = () => {
      // A tap need not take the focus, so a cost that has just been typed may not have been reported.
      for (const name of COSTS) this[name].dispatchEvent(new Event("change"));
      move(this.manifest?.costThreshold ?? 0.5);
      report(null);
    };
  }

  /** Whether the user is in the middle of a change that the server has not heard of. */
  get busy() {
    return this.held || this.pause !== 0;
  }

  /** Whether the pointer has moved the slider and still holds it. */
  get dragging() {
    return this.held && this.unreported;
  }

  /** @param {Manifest} manifest */
  take(manifest) {
    this.manifest = manifest;
    const { stops, costThreshold } = manifest;
    this.element.hidden = !stops.length;
    this.slider.max = String(stops.length - 1);
    this.mark.style.setProperty("--at", String(stopAt(stops, costThreshold) / (stops.length - 1)));
    setText(this.apply, `Use t* ${format.threshold(costThreshold)}`);
    for (const name of COSTS) if (this.typing !== name) fill(this[name], String(manifest[name]));
    for (const [field, column] of /** @type {const} */ ([[this.miss, manifest.missColumn], [this.gain, manifest.gainColumn]])) {
      if (column) field.value = column;
      Object.assign(field, { readOnly: Boolean(column), title: column ?? "" });
    }
    const { falseAlarm, miss, gain } = this.labels;
    [falseAlarm.children[0].textContent, gain.children[0].textContent] = manifest.contact ? ["Contact", "Success"] : ["False alarm", "Gain"];
    falseAlarm.title = `The cost of flagging ${manifest.contact ? "any" : "a negative"} row`;
    miss.hidden = manifest.contact && !manifest.miss && !manifest.missColumn;
    this.budget = manifest.budget;
    this.reading.value = this.budget ?? "threshold";
    setText(this.reading.options[0], manifest.flagsBelow ? "Flag below" : READINGS.threshold);
    this.slider.ariaLabel = this.reading.selectedOptions[0].text;
    this.apply.hidden = this.mark.hidden = Boolean(this.budget);
    setText(this.rule, manifest.rule ?? "");
    [this.ruled, this.rule.hidden, this.rule.style.visibility] = [Boolean(manifest.rule), !manifest.rule, ""];
    if (!manifest.rule || manifest.ownScales) this.show(manifest.threshold);
  }

  /** @param {number} threshold */
  show(threshold) {
    const typing = this.typed.matches(":focus") && threshold === this.threshold;
    const exact = String(threshold);
    this.threshold = threshold;
    const stop = stopAt(this.manifest?.stops ?? [], threshold);
    if (this.slider.valueAsNumber !== stop) this.slider.valueAsNumber = stop;
    const short = exact.length <= 8 || this.budget ? exact : format.threshold(threshold);
    this.slider.ariaValueText = this.budget === "share" ? `${Number((100 * threshold).toPrecision(6))}%` : short;
    if (!typing) fill(this.typed, this.slider.ariaValueText);
  }
}

/** @param {HTMLInputElement} field @param {string} text */
function fill(field, text) {
  field.value = field.defaultValue = text;
  if (!field.validity.valid) field.setCustomValidity("");
}

/** A point or a comma may mark the decimals; 1,000 is a thousand. @param {HTMLInputElement} field */
function typedNumber(field) {
  const text = field.value.replace(/ |%$/g, "");
  const grouped = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text);
  const value = Number(grouped ? text.replaceAll(",", "") : text.replace(",", "."));
  return text && Number.isFinite(value) ? value : null;
}
