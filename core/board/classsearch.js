// The search box that stands for the legend's classes when there are many.

import { el, setText } from "./dom.js";
import { count } from "./format.js";
import { classIcon } from "./marks.js";

let boxes = 0; // so that each list has an id of its own

/** Text as it is compared, so that "card arr" finds "Card_Arrival". @param {string} text */
const folded = (text) => text.toLowerCase().replace(/[\s_-]+/g, " ").trim();

export class ClassSearch {
  /** @param {import("./types.js").ClassStyle[]} classes @param {(code: number | undefined) => void} onFind */
  constructor(classes, onFind) {
    this.classes = classes;
    this.onFind = onFind;
    /** @type {number | undefined} The class that has been chosen. */
    this.found = undefined;
    /** @type {number[]} The classes that the list offers. */
    this.matches = [];
    this.active = 0; // a position among the matches
    const id = `bl-classes-${boxes++}`;
    this.options = classes.map((style, code) => {
      const option = el("span", { role: "option", id: `${id}-${code}` }, classIcon(style), style.short);
      option.onclick = () => this.choose(code);
      return option;
    });
    this.none = el("p", { class: "bl-quiet", role: "status" });
    this.list = el("div", { role: "listbox", id, "aria-label": "Classes", tabindex: "-1", hidden: "" }, ...this.options);
    this.list.onmousedown = (event) => event.preventDefault(); // the box keeps the focus
    const placeholder = `Find one of ${count(classes.length)} classes`;
    const roles = { role: "combobox", "aria-controls": id, "aria-expanded": "false", "aria-autocomplete": "list" };
    this.input = el("input", { type: "search", placeholder, "aria-label": "Find a class", autocomplete: "off", spellcheck: "false", ...roles });
    this.input.onclick = () => this.open();
    this.input.onblur = () => this.close();
    this.input.oninput = () => {
      if (this.found !== undefined) this.onFind((this.found = undefined));
      this.icon.replaceChildren();
      this.open();
    };
    this.input.onkeydown = (event) => this.pressed(event);
    this.icon = el("span");
    this.element = el("div", { class: "bl-search" }, this.input, this.icon, this.none, this.list);
  }

  /** Lists the classes whose names hold what is typed, and starts at one whose name it is, or else begins. */
  open() {
    const typed = this.found === undefined ? folded(this.input.value) : "";
    const names = this.classes.map(({ short }) => folded(short));
    this.matches = [...names.keys()].filter((code) => names[code].includes(typed));
    this.options.forEach((option, code) => (option.hidden = !this.matches.includes(code)));
    this.list.hidden = !this.matches.length;
    this.input.ariaExpanded = String(!this.list.hidden);
    setText(this.none, this.matches.length ? "" : "No class matches.");
    const named = this.classes.findIndex(({ short }) => short === this.input.value);
    const begun = names.findIndex((name) => name.startsWith(typed));
    const likeliest = [named, names.indexOf(typed), begun].find((code) => code >= 0) ?? -1;
    this.moveTo(Math.max(0, this.matches.indexOf(this.found ?? likeliest)));
  }

  close() {
    this.list.hidden = true;
    this.input.ariaExpanded = "false";
    this.input.removeAttribute("aria-activedescendant");
  }

  /** @param {number} position */
  moveTo(position) {
    this.active = position;
    const option = this.options[this.matches[position]];
    for (const each of this.options) each.ariaSelected = String(each === option);
    if (!option) return;
    this.input.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  }

  /** @param {number | undefined} code  With none, the box is emptied. */
  choose(code) {
    const style = code === undefined ? undefined : this.classes[code];
    this.found = code;
    this.input.value = style?.short ?? "";
    this.icon.replaceChildren(style ? classIcon(style) : "");
    setText(this.none, "");
    this.close();
    this.onFind(code);
  }

  /** @param {KeyboardEvent} event */
  pressed(event) {
    const [step, { length }] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], this.matches];
    if (event.isComposing) return;
    if (step && this.list.hidden) this.open();
    else if (step) this.moveTo((this.active + step + length) % length);
    else if (event.key === "Enter" && this.found === undefined && this.input.value && length) this.choose(this.matches[this.active]);
    else if (event.key === "Enter" && !this.list.hidden) this.choose(this.matches[this.active]);
    else if (event.key === "Escape") this.choose(undefined);
    else return;
    event.preventDefault();
  }
}
