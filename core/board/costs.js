// The boxes for the costs of the two mistakes, the gain, and the cost of a review.

import { el } from "./dom.js";
import { fill, numberField } from "./fields.js";
import { explain } from "./terms.js";

const NAMES = /** @type {const} */ (["falseAlarm", "miss", "gain", "reviewCost"]);
const REVIEW = "What it costs to have a person decide a row rightly. Give it, and doubtful rows get a third answer: review.";
const CURRENCY = String.raw`([A-Z]{0,2}\p{Sc}|\p{L}{2,3}\.?)?`;
const AMOUNT = new RegExp(String.raw`^${CURRENCY}\s*-?[.,]?\d[\d.,'’\s]*([eE][+-]?\d+)?${CURRENCY}$`, "u");

/** @typedef {typeof NAMES[number]} Name */

/** The box's focus explains its name, which so needs no stop of its own. @param {string} name @param {HTMLElement} field @param {string} meaning */
const label = (name, field, meaning) => explain(el("label", {}, el("span", { class: "bl-term" }, name), field), meaning);

/** Names the costs in force, for the button that hides their boxes. @param {import("./types.js").Manifest} manifest */
export function costsInForce({ stops, falseAlarm, miss, missColumn, gain, gainColumn, contact, reviewCost }) {
  if (!stops.length) return reviewCost === null ? "Review: off" : `A review costs ${reviewCost}`;
  const named = [`${contact ? "contact" : "false alarm"} ${falseAlarm}`];
  if (missColumn || miss || !contact) named.push(`miss ${missColumn ? `by '${missColumn}'` : miss}`);
  if (gainColumn || gain) named.push(`${contact ? "success" : "gain"} ${gainColumn ? `by '${gainColumn}'` : gain}`);
  if (reviewCost !== null) named.push(`review ${reviewCost}`);
  return `Costs: ${named.join(", ")}`;
}

export class Costs {
  /** @param {((name: Name, value: number | string | null) => void) | undefined} onChange  Absent where no server listens. */
  constructor(onChange) {
    this.editable = Boolean(onChange);
    this.typing = "";
    this.fields = { falseAlarm: numberField(), miss: numberField(), gain: numberField(), reviewCost: numberField({ placeholder: "off" }) };
    this.labels = {
      falseAlarm: label("", this.fields.falseAlarm, ""),
      miss: label("Miss", this.fields.miss, "What it costs to pass a row that is positive."),
      gain: label("", this.fields.gain, "What a positive row earns when it is caught."),
      reviewCost: label("", this.fields.reviewCost, REVIEW),
    };
    for (const name of NAMES) {
      const field = this.fields[name];
      field.disabled = !onChange;
      field.oninput = () => {
        // The same text typed again is no change, and no `change` event would end the typing.
        this.typing = field.value === field.defaultValue ? "" : name;
        field.setCustomValidity("");
      };
      field.onblur = () => {
        if (!field.validity.valid) this.typing = ""; // it stays marked, until the next change puts back the cost in force
      };
      field.onchange = () => {
        if (this.typing !== name) return;
        const text = field.value.trim();
        if (text && !AMOUNT.test(text)) {
          field.setCustomValidity(`“${field.value}” is not a number. Type one such as 0.5 or €1,200.`);
          return void field.reportValidity();
        }
        [this.typing, field.defaultValue] = ["", field.value];
        // The server reads a currency or the marks between thousands, or says why it cannot.
        onChange?.(name, String(Number(text)) === text ? Number(text) : text || null);
      };
    }
  }

  /** Reports a cost that has been typed in a box which still has the focus. */
  flush() {
    for (const name of NAMES) this.fields[name].dispatchEvent(new Event("change"));
  }

  /** With three or more classes, only the cost of a review is shown. @param {import("./types.js").Manifest} manifest */
  take(manifest) {
    const { fields, labels } = this;
    for (const name of NAMES) if (this.typing !== name) fill(fields[name], String(manifest[name] ?? ""));
    for (const [field, column] of /** @type {const} */ ([[fields.miss, manifest.missColumn], [fields.gain, manifest.gainColumn]])) {
      if (column) field.value = column;
      Object.assign(field, { readOnly: Boolean(column), title: column ?? "" });
    }
    const { falseAlarm, miss, gain, reviewCost } = labels;
    [falseAlarm.children[0].textContent, gain.children[0].textContent] = manifest.contact ? ["Contact", "Success"] : ["False alarm", "Gain per catch"];
    explain(falseAlarm, `What it costs to flag ${manifest.contact ? "any row" : "a row that is negative"}.`);
    falseAlarm.hidden = gain.hidden = !manifest.stops.length;
    miss.hidden = gain.hidden || (manifest.contact && !manifest.miss && !manifest.missColumn);
    reviewCost.children[0].textContent = gain.hidden ? "Cost of a review" : "Review";
    reviewCost.hidden = manifest.reviewCost === null && !(this.editable && manifest.offersReview);
  }
}
