// The choice of picture: its kind, its axes, the colour of its points, and the values that a slice holds.

import { el } from "./dom.js";
import { count } from "./format.js";
import { explain } from "./terms.js";

/** @typedef {import("./types.js").Choices} Choices */
/** @typedef {import("./types.js").ViewEdit} ViewEdit */

const NAMED_IN_SUMMARY = 12;

/**
 * @param {string} label @param {[string, string][]} options  Each value with its text.
 * @param {string} value @param {(value: string) => void} onChange
 */
function select(label, options, value, onChange) {
  const box = el("select", { "aria-label": label }, ...options.map(([value, text]) => el("option", { value }, text)));
  box.value = value;
  box.onchange = () => onChange(box.value);
  return el("label", {}, el("span", {}, label), box);
}

/** @param {string[]} names @returns {[string, string][]} */
const named = (names) => names.map((name) => [name, name]);

/** @param {string | number | null} value */
function spelt(value) {
  return typeof value === "number" ? String(Number(value.toPrecision(7))) : (value ?? "(missing)") || "(no words)";
}

export class ViewBar {
  /** @param {((view: ViewEdit) => void) | undefined} edit  Without it, a slice's held values can only be read. */
  constructor(edit) {
    this.edit = edit;
    this.shown = "";
    this.element = el("div", { class: "bl-view" });
    this.held = el("details", { class: "bl-held", hidden: "" });
  }

  /** Draws the choices in force. @param {Choices | undefined} choices */
  take(choices) {
    if (!choices) return;
    const text = JSON.stringify({ ...choices, key: "" });
    if (text === this.shown) return;
    this.shown = text;
    // In a notebook the board lies in a shadow root, and the document knows only that the focus is somewhere inside.
    const { activeElement } = /** @type {Document | ShadowRoot} */ (this.element.getRootNode());
    const focused = [this.element, this.held].some((part) => part.contains(activeElement ?? null));
    const label = focused ? activeElement?.ariaLabel : null;
    this.element.replaceChildren(...this.selects(choices));
    this.held.hidden = !choices.held.length;
    this.held.replaceChildren(...this.heldValues(choices));
    for (const part of [this.element, this.held]) {
      for (const field of part.querySelectorAll("select, input")) {
        if (label && field.ariaLabel === label) /** @type {HTMLElement} */ (field).focus({ preventScroll: true });
      }
    }
  }

  /** Sends a change. If it is refused, the next manifest puts the fields back. @param {ViewEdit} view */
  send(view) {
    this.shown = "";
    this.edit?.(view);
  }

  /** @param {Choices} choices */
  selects({ kind, kinds, axes, axis_columns, pairs, colour, colour_columns, resamples }) {
    if (!this.edit) return [];
    const fields = [];
    if (kinds.length > 1) {
      fields.push(select("Picture", kinds, kind, (kind) => this.send(["all", "pair"].includes(kind) ? { kind, axes } : { kind })));
    }
    if (axes && axis_columns.length) {
      ["Across", "Up"].forEach((label, which) => {
        const field = select(label, named(axis_columns), axes[which], (name) => {
          const other = name === axes[1 - which] ? axes[which] : axes[1 - which]; // choosing the other axis swaps them
          this.send({ axes: which ? [other, name] : [name, other] });
        });
        fields.push(field);
      });
    }
    if (pairs.length > 1) {
      const options = pairs.map((pair, i) => /** @type {[string, string]} */ ([String(i), pair.join(" and ")]));
      fields.push(select("Best pairs", [["", "Choose…"], ...options], "", (i) => i && this.send({ axes: pairs[Number(i)] })));
    }
    if (colour_columns.length) {
      const options = named(colour_columns);
      fields.push(select("Colour by", [["", "True class"], ...options], colour ?? "", (name) => this.send({ colour: name || null })));
    }
    if (resamples !== null) {
      const box = el("input", { type: "checkbox", "aria-label": "Resamples", checked: resamples });
      box.onchange = () => this.send({ resamples: box.checked });
      const label = el("label", {}, box, el("span", { class: "bl-term" }, resamples ? "Resamples (more below ↓)" : "Resamples"));
      fields.push(explain(label, "Draws each model's boundary on 20 resamples of the training rows, to show how much it varies."));
    }
    return fields;
  }

  /** @param {Choices} choices */
  heldValues({ held, held_columns, row, edited }) {
    const source = row === null ? "typical values" : `the values of row ${count(row + 1)}`;
    const listed = held.slice(0, NAMED_IN_SUMMARY).map(({ name, value }) => `${name} = ${spelt(value)}`);
    const more = held_columns > listed.length ? `, and ${count(held_columns - listed.length)} more` : "";
    const heading = el("b", {}, `Held at ${source}${edited.length ? ", edited" : ""}: `);
    const fields = held.map((column) => this.heldField(column, edited));
    const reset = el("button", { type: "button" }, "Back to typical values");
    reset.onclick = () => this.send({ row: null, held: [] });
    const hint = el("span", { class: "bl-quiet" }, "Click a point to pass the slice through its row.");
    const summary = el("summary", {}, heading, listed.join(", ") + more);
    const fieldset = el("fieldset", { disabled: !this.edit }, ...fields);
    if (!this.edit) return [summary, fieldset];
    const foot = el("p", {}, hint);
    if (row !== null || edited.length) foot.prepend(reset);
    return [summary, fieldset, foot];
  }

  /** @param {Choices["held"][number]} column @param {Choices["edited"]} edited */
  heldField({ name, value, levels }, edited) {
    /** @param {string | number} given */
    const hold = (given) => this.send({ held: [...edited.filter(([other]) => other !== name), [name, given]] });
    if (levels.length || value === null) {
      const options = named(value === null ? [spelt(null), ...levels] : levels);
      return select(name, options, spelt(value), (level) => levels.includes(level) && hold(level));
    }
    const numeric = typeof value === "number";
    const input = el("input", { "aria-label": name, type: numeric ? "number" : "text", step: "any" });
    input.value = input.defaultValue = numeric ? spelt(value) : value;
    input.onchange = () => {
      if (numeric && Number.isNaN(input.valueAsNumber)) input.value = input.defaultValue;
      else hold(numeric ? input.valueAsNumber : input.value);
    };
    return el("label", {}, el("span", { title: name }, name), input);
  }
}
