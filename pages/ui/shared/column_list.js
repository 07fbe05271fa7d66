// The list of a table's columns. It shows what the server sends, and sends back the user's edits and searches.

/**
 * @typedef {{search: string, sort: string, descending: boolean, page: number}} Query
 * @typedef {{labels: string[], shares: number[][], stacked: boolean, summary: string, ends_in_gaps: boolean}} Chart
 * @typedef {{role: string, choices: string[], ticked: boolean | null, reason: string}} Use
 * @typedef {{key: string, name: string, short: string, kind: string, editable: boolean, origin: string, use: Use, gaps: number,
 *   alone: number | null, chart: Chart}} Line
 * @typedef {{outbox: string, heard: Record<string, number>, of: string, query: Query, first: number, found: number,
 *   total: number, ticks: boolean[], lines: Line[], classes: string[], colours: string[], kinds: string[],
 *   sampled: number | null, sealed: boolean, legend: boolean}} Listing
 */

const TYPING = 200; // milliseconds without a key, after which a search is sent
const MOST_NAMED = 6; // classes, in the legend and in a bar's tooltip
const ALONE = "AUC alone is how well a column tells the classes apart by itself: 0.5 is chance and 1 is perfect.";
const TICKED_OR_NOT = ["feature", "unused"]; // the roles that the tick sets
const NONE = "none";
const HEADINGS = [["name", "Column"], ["", "Values"], ["gaps", "Gaps"], ["alone", "AUC alone"], ["kind", "Kind"], ["role", "Role"]];
const GREATEST_FIRST = ["gaps", "alone"];

/** @type {typeof import("../../../core/board/dom.js")} */
let dom;
/** @type {WeakMap<HTMLElement, Promise<ColumnList>>} */
const mounted = new WeakMap();

const count = (/** @type {number} */ number) => number.toLocaleString("en");

/** Only none is 0%, and only all is 100%. @param {number} share */
function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

/** @param {HTMLSelectElement} select @param {string[]} options @param {string} value */
function offer(select, options, value) {
  if (String([...select.options].map((option) => option.value)) !== String(options)) {
    select.replaceChildren(...options.map((option) => new Option(option)));
  }
  if (select.value !== value) select.value = value;
}

/** The bars of a chart, each with a piece for every class in it. @param {Chart} chart @param {Listing} listing */
function bars({ labels, shares, stacked }, { classes, colours }) {
  const columns = labels.map((_, bar) => shares.map((row) => row[bar]));
  const sum = (/** @type {number[]} */ column) => column.reduce((a, b) => a + b, 0);
  const tallest = Math.max(...columns.map((column) => (stacked ? sum(column) : Math.max(...column))));
  return columns.map((column, bar) => {
    const byClass = classes.map((name, code) => `${percent(column[code])} of ${name}`);
    const title = labels[bar] && [labels[bar], ...(stacked ? [`${percent(sum(column))} of the rows`] : byClass)].join("\n");
    const pieces = column.flatMap((share, code) =>
      share || !stacked ? dom.el("i", { style: `height: ${(100 * share) / tallest}%; background: ${colours[code]}`, "data-some": share > 0 }) : []);
    return dom.el("span", { title }, ...pieces);
  });
}

/** One column's row, whose name opens the ways to change it. It lasts while its column is listed, so that the focus stays in it. */
class Row {
  /** @param {(change: object) => void} send */
  constructor(send) {
    const { el } = dom;
    this.tick = el("input", { type: "checkbox" });
    this.name = el("input", { type: "text", spellcheck: "false", autocomplete: "off" });
    this.opener = el("button", { type: "button", class: "bl-opener", "aria-expanded": "false" });
    this.whole = el("p");
    this.kindText = el("td");
    this.roleText = el("span");
    this.kind = el("select");
    this.role = el("select");
    this.chart = el("div", { class: "bl-bars", role: "img" });
    this.gapBar = el("div", { class: "bl-bars" });
    this.gapChart = el("div", { class: "bl-gap-chart", "aria-hidden": "true" }, this.gapBar, el("span", {}, "gaps"));
    this.summary = el("small");
    this.reason = el("small");
    this.origin = el("small");
    const labelled = (/** @type {string} */ text, /** @type {HTMLElement} */ control) => el("div", {}, el("small", {}, text), control);
    this.editor = el("td", { class: "bl-editor", hidden: "" }, this.whole, labelled("Name", this.name), labelled("Kind", this.kind), labelled("Special role", this.role));
    this.gaps = el("td", { "data-label": "Gaps" });
    this.alone = el("td", { "data-label": "AUC alone" });
    this.element = el("tr", {}, el("td", {}, this.tick), el("td", {}, this.opener, this.origin), el("td", {}, el("div", {}, this.chart, this.gapChart, this.summary)),
      this.gaps, this.alone, this.kindText, el("td", {}, this.roleText, this.reason), this.editor);
    this.drawn = "";
    this.typing = false;
    this.tick.onchange = () => send({ ticked: this.tick.checked });
    this.kind.onchange = () => send({ kind: this.kind.value });
    this.plainRole = ""; // the role that the column takes when it is given no special one
    this.role.onchange = () => send({ role: this.role.value === NONE ? this.plainRole : this.role.value });
    this.opener.onclick = () => {
      this.editor.hidden = !this.editor.hidden;
      this.opener.ariaExpanded = String(!this.editor.hidden);
    };
    this.name.oninput = () => (this.typing = true);
    const finish = () => {
      if (this.typing && this.name.value !== this.name.defaultValue) send({ name: this.name.value });
      this.typing = false;
    };
    this.name.onblur = finish;
    this.name.onkeydown = ({ key, isComposing }) => {
      if (key === "Escape") this.name.value = this.name.defaultValue;
      if ((key === "Escape" || key === "Enter") && !isComposing) finish();
    };
  }

  /** @param {Line} line @param {Listing} listing */
  show({ name, short, kind, editable, origin, use, gaps, alone, chart }, listing) {
    this.element.dataset.role = use.role;
    Object.assign(this.tick, { checked: Boolean(use.ticked), disabled: use.ticked === null, ariaLabel: `Predict from ${name}` });
    Object.assign(this.name, { defaultValue: name, readOnly: !editable, ariaLabel: `Name of ${name}` });
    if (!this.typing) this.name.value = name;
    offer(this.kind, listing.kinds, kind);
    const special = use.choices.filter((role) => !TICKED_OR_NOT.includes(role));
    this.plainRole = TICKED_OR_NOT.find((role) => use.choices.includes(role)) ?? "";
    offer(this.role, this.plainRole ? [NONE, ...special] : special, special.includes(use.role) ? use.role : NONE);
    Object.assign(this.opener, { ariaLabel: `Change ${name}`, title: short === name ? "" : name });
    dom.setText(this.opener, short);
    dom.setText(this.whole, short === name ? "" : name);
    dom.setText(this.kindText, kind);
    dom.setText(this.roleText, special.includes(use.role) ? use.role : "");
    Object.assign(this.kind, { disabled: !editable, ariaLabel: `Kind of ${name}` });
    this.role.ariaLabel = `Role of ${name}`;
    this.role.title = use.role === "target" ? "To predict another column, make that one the target." : "";
    dom.setText(this.origin, (this.origin.title = origin));
    dom.setText(this.reason, use.reason);
    dom.setText(this.gaps, gaps ? percent(gaps) : "");
    dom.setText(this.alone, alone === null ? "" : alone.toFixed(2));
    this.alone.style.setProperty("--skill", String(Math.max(2 * (alone ?? 0) - 1, 0)));
    const drawing = JSON.stringify([chart, listing.classes]);
    if (drawing === this.drawn) return;
    this.drawn = drawing;
    const drawn = bars(chart, listing);
    this.gapBar.replaceChildren(...(chart.ends_in_gaps ? drawn.splice(-1) : []));
    this.chart.replaceChildren(...drawn);
    for (const part of [this.chart, this.gapBar]) part.classList.toggle("bl-stacked", chart.stacked);
    this.chart.ariaLabel = `Values: ${chart.summary || "none"}`;
    this.summary.textContent = this.summary.title = chart.summary;
  }
}

class ColumnList {
  /** @param {any} outbox @param {Listing} listing */
  constructor(outbox, listing) {
    const { el } = dom;
    this.outbox = outbox;
    this.listing = listing;
    this.query = listing.query;
    this.sent = 0; // the number of the last message
    this.timer = 0; // of a search that has yet to be sent
    /** @type {Map<string, Row>} */
    this.rows = new Map();
    this.search = el("input", { type: "search", placeholder: "Find a column", "aria-label": "Find a column" });
    this.search.oninput = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.ask({}), TYPING);
    };
    this.all = el("input", { type: "checkbox", "aria-label": "Predict from all the columns found" });
    this.all.onchange = () => this.edit({ search: this.listing.query.search, ticked: this.all.checked });
    this.headings = HEADINGS.map(([sort, title]) => {
      const button = el("button", { type: "button" }, title);
      button.onclick = () => this.sortBy(sort);
      return el("th", { scope: "col" }, sort ? button : title);
    });
    this.body = el("tbody");
    this.legend = el("p", { class: "bl-classes" });
    this.note = el("small");
    this.range = el("span", { role: "status" });
    this.body.onkeydown = (event) => this.move(event);
    this.turners = ["Previous", "Next"].map((title, forward) => {
      const button = el("button", { type: "button" }, title);
      button.onclick = () => button.ariaDisabled === "true" || this.ask({ page: this.query.page + (forward ? 1 : -1) });
      return button;
    });
    const head = el("thead", {}, el("tr", {}, el("th", { scope: "col" }, this.all), ...this.headings));
    this.scroller = el("div", { class: "bl-lines" }, el("table", { "aria-label": "Columns" }, head, this.body));
    this.element = el("div", { class: "bl-columns" }, el("header", {}, el("h3", {}, "Columns"), this.legend, this.search),
      this.scroller, el("footer", {}, this.note, this.range, ...this.turners));
  }

  /** @param {object} message */
  send(message) {
    this.sent = this.outbox.send(message);
    this.element.ariaBusy = "true";
  }

  /** @param {{key?: string, search?: string, ticked?: boolean}} change */
  edit(change) {
    this.send({ column: { ...change, of: this.listing.of } });
  }

  /** Asks for other columns, from the first page unless another is given. @param {Partial<Query>} change */
  ask(change) {
    clearTimeout(this.timer);
    this.timer = 0;
    this.query = { ...this.query, search: this.search.value, page: 0, ...change };
    this.send({ listing: { query: this.query, of: this.listing.of } });
  }

  /** A heading sorts one way, then the other, and then gives back the table's own order. @param {string} sort */
  sortBy(sort) {
    const usual = GREATEST_FIRST.includes(sort);
    if (this.query.sort !== sort) this.ask({ sort, descending: usual });
    else this.ask(this.query.descending === usual ? { descending: !usual } : { sort: "file", descending: false });
  }

  /**
   * Up and Down go to the same control in another row. A key that would step through a closed drop-down opens it,
   * since each step would be an edit.
   * @param {KeyboardEvent} event
   */
  move(event) {
    const { key, target } = event;
    if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing || !(target instanceof HTMLElement)) return;
    if (key === "ArrowUp" || key === "ArrowDown") {
      event.preventDefault();
      if (target.closest(".bl-editor")) return target instanceof HTMLSelectElement ? target.showPicker?.() : undefined;
      const place = Number(target.closest("td")?.cellIndex) + 1;
      const controls = /** @type {HTMLElement[]} */ ([...this.body.querySelectorAll(`td:nth-child(${place}) > :is(input, button):enabled`)]);
      controls[controls.indexOf(target) + (key === "ArrowUp" ? -1 : 1)]?.focus();
    } else if (target instanceof HTMLSelectElement && /^(\S|Arrow.*|Page.*|Home|End)$/u.test(key)) {
      event.preventDefault();
      target.showPicker?.();
    }
  }

  /** Shows the server's list, unless that has yet to hear of an edit which the controls already show. @param {Listing} listing */
  show(listing) {
    if (!this.outbox.covers(listing.heard, this.sent)) return;
    const { query, lines, first, found, total } = listing;
    if (JSON.stringify([query, listing.of]) !== JSON.stringify([this.listing.query, this.listing.of])) this.scroller.scrollTop = 0;
    if (listing.of !== this.listing.of) this.rows.clear();
    this.listing = listing;
    this.query = query;
    this.element.ariaBusy = "false";
    if (!this.timer) this.search.value = query.search;
    this.showRows(listing);
    Object.assign(this.all, { checked: listing.ticks.includes(true), indeterminate: listing.ticks.length > 1, disabled: !listing.ticks.length });
    this.all.checked &&= !this.all.indeterminate;
    this.headings.forEach((heading, place) => {
      heading.ariaSort = HEADINGS[place][0] === query.sort ? (query.descending ? "descending" : "ascending") : null;
    });
    const paged = lines.length < found;
    const shown = paged ? `${count(first + 1)}–${count(first + lines.length)} of ${count(found)}` : `${count(found)} of ${count(total)}`;
    dom.setText(this.range, paged || found < total ? shown : `${count(total)} columns`);
    this.turners.forEach((button, forward) => {
      button.hidden = !paged;
      button.ariaDisabled = String(forward ? first + lines.length >= found : !first);
    });
    this.explain(listing);
  }

  /** @param {Listing} listing */
  showRows(listing) {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const cell = this.body.contains(focused) ? focused.closest("td") : null;
    const place = /** @type {HTMLTableRowElement | undefined} */ (cell?.parentElement)?.sectionRowIndex;
    this.rows = new Map(listing.lines.map((line) => {
      const row = this.rows.get(line.key) ?? new Row((change) => this.edit({ ...change, key: line.key }));
      row.show(line, listing);
      return [line.key, row];
    }));
    dom.setChildren(this.body, [...this.rows.values()].map((row) => row.element));
    if (!cell || place === undefined || document.activeElement === focused) return;
    const successor = this.body.rows[place]?.querySelector(cell.cellIndex ? ".bl-opener" : "input");
    /** @type {HTMLElement | undefined} */ (focused.isConnected ? focused : successor)?.focus();
  }

  /** The classes' colours, and which rows the figures come from. @param {Listing} listing */
  explain({ classes, colours, sampled, sealed, legend }) {
    const named = legend ? classes : [];
    const keys = named.slice(0, MOST_NAMED).map((name, code) =>
      dom.el("span", { title: name }, dom.el("i", { style: `background: ${colours[code]}` }), name));
    this.legend.replaceChildren(...keys, named.length > MOST_NAMED ? `and ${named.length - MOST_NAMED} more` : "");
    dom.setText(this.note, [
      "The models predict from the ticked columns. Click a name to change its name, kind or role.",
      classes.length ? ALONE : "The classes show once the data can be run.",
      sampled ? `Charts and AUCs use a sample of ${count(sampled)} rows.` : "",
      sealed ? "Sealed rows are left out." : "",
    ].filter(Boolean).join(" "));
  }
}

/** @param {HTMLElement} parent @param {Listing} listing */
async function create(parent, listing) {
  const address = new URL(`.${listing.outbox}`, location.href);
  const [{ outbox }, helpers] = await Promise.all([import(address.href), import(new URL("dom.js", address).href)]);
  dom = helpers;
  const list = new ColumnList(outbox, listing);
  parent.append(list.element);
  return list;
}

/** @param {{parentElement: HTMLElement, data: Listing}} component */
export default function mount({ parentElement, data }) {
  if (!mounted.has(parentElement)) mounted.set(parentElement, create(parentElement, data));
  mounted.get(parentElement)?.then((list) => list.show(data));
}
