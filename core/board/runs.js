// The table of what was tried. It is fetched only while it is in view.

import { el, setChildren, setText } from "./dom.js";
import { Fold } from "./fold.js";
import { number } from "./format.js";
import { PartStore } from "./store.js";

/** @typedef {import("./types.js").Run} Run */
/** @typedef {{title: string, value: (run: Run) => string | number | null, ascending: boolean, scored?: boolean}} Column */

const ABOUT = "Every fit that you have seen. Those on the board's rows are judged at its present costs and threshold.";

export class Runs {
  /** @param {import("./board.js").Host} host */
  constructor(host) {
    this.host = host;
    this.wanted = this.shown = "";
    this.visible = false;
    this.parts = new PartStore(host.fetchParts);
    /** @type {import("./types.js").RunTable | undefined} */
    this.table = undefined;
    /** @type {Map<string, ReturnType<Runs["newRow"]>>} A row is kept, so that a name that is being typed stays. */
    this.rows = new Map();
    /** @type {Column[]} */
    this.columns = [];
    this.sorted = { by: 1, ascending: false };
    this.head = el("tr");
    this.body = el("tbody");
    this.optimism = el("p", { class: "bl-verdict" });
    this.link = el("a", { download: "runs.csv" }, "Download as CSV");
    const table = el("table", { "aria-label": "Runs" }, el("thead", {}, this.head), this.body);
    this.fold = new Fold("Runs", el("div", { class: "bl-scroll" }, table), this.optimism);
    this.saysMore = false; // than the leaderboard
    const header = el("header", {}, el("h3", {}, this.fold.button), el("span", { class: "bl-about" }, ABOUT), this.link);
    this.element = el("section", { class: "bl-runs" }, header, this.fold.panel);
    new IntersectionObserver((entries) => {
      this.visible = Boolean(entries.at(-1)?.isIntersecting);
      this.want(this.wanted);
    }).observe(this.element);
  }

  /** @param {string} key */
  async want(key) {
    this.wanted = key;
    this.parts.keepOnly([]);
    const { signal } = this.parts.fetching;
    const due = Boolean(this.visible && key && key !== this.shown);
    this.element.ariaBusy = String(due);
    if (!due) return;
    await this.parts.fetch([key], () => this.take(key, this.parts.get(key)));
    if (!signal.aborted) this.element.ariaBusy = "false";
  }

  /** @param {string} key @param {import("./types.js").RunTable} table */
  take(key, table) {
    [this.shown, this.table] = [key, table];
    if (!this.columns.length) this.setColumns(table);
    this.rows = new Map(table.rows.map((run) => [run.run, this.rows.get(run.run) ?? this.newRow(run, table)]));
    for (const run of table.rows) this.rows.get(run.run)?.fill(run);
    if (this.saysMore !== table.rows.some((run) => !run.onBoard || run.starred || run.name)) {
      this.saysMore = !this.saysMore;
      if (this.saysMore) this.fold.show(true);
    }
    setText(this.optimism, table.optimism.join("\n"));
    this.sort();
  }

  /** @param {import("./types.js").RunTable} table */
  setColumns({ metrics }) {
    this.columns = [
      { title: "Star", value: (run) => Number(run.starred), ascending: false },
      { title: "Run", value: (run) => run.number, ascending: false },
      { title: "Model", value: (run) => run.title, ascending: true },
      { title: "What changed", value: (run) => run.change, ascending: true },
      ...metrics.map(({ name, title, lower }) => ({ title, value: (/** @type {Run} */ run) => run.figures[name] ?? null, ascending: lower, scored: true })),
      { title: "Name", value: (run) => run.name || null, ascending: true },
    ];
    this.columns.forEach(({ title, ascending }, by) => {
      const button = el("button", { type: "button" }, title);
      button.onclick = () => {
        this.sorted = { by, ascending: this.sorted.by === by ? !this.sorted.ascending : ascending };
        this.sort();
      };
      this.head.append(el("th", { scope: "col" }, button));
    });
    this.head.append(el("th", { scope: "col", "aria-label": "Restore" }));
  }

  /** @param {Run} first @param {import("./types.js").RunTable} table */
  newRow(first, { metrics }) {
    /** @param {object} edit */
    const send = (edit) => this.host.edit?.({ run: first.run, ...edit });
    const [star, restore] = [el("button", { type: "button", class: "bl-star" }), el("button", { type: "button" })];
    const name = el("input", { type: "text", maxlength: "60", placeholder: "Name it" });
    const [count, picture, title, settings] = [el("td"), el("img", { alt: "" }), el("b"), el("small")];
    const [change, rows] = [el("span"), el("small", { class: "bl-other-rows" })];
    const figures = metrics.map(() => el("td", { class: "bl-figure" }));
    /** @param {boolean} on */
    const light = (on) => Object.assign(star, { ariaPressed: String(on), textContent: on ? "★" : "☆" });
    star.onclick = () => {
      light(star.ariaPressed !== "true");
      send({ starred: star.ariaPressed === "true" });
    };
    name.oninput = () => (name.dataset.typing = "yes");
    name.onchange = () => {
      delete name.dataset.typing;
      send({ name: name.value });
    };
    restore.onclick = () => send({ restore: true });
    const model = el("th", { scope: "row" }, el("div", {}, picture, el("div", {}, title, settings)));
    const element = el("tr", {}, el("td", {}, star), count, model, el("td", {}, change, rows), ...figures, el("td", {}, name), el("td", {}, restore));
    /** @param {Run} run */
    const fill = (run) => {
      const called = `run ${run.number ?? run.title}`;
      [star.ariaLabel, name.ariaLabel] = [`Star ${called}`, `Name of ${called}`];
      light(run.starred);
      if (!name.dataset.typing) name.value = run.name;
      if (run.thumbnail && picture.src !== run.thumbnail) picture.src = run.thumbnail;
      picture.style.visibility = run.thumbnail ? "" : "hidden";
      setText(count, String(run.number ?? ""));
      setText(title, run.title);
      setText(settings, run.settings);
      setText(change, run.change);
      setText(rows, run.comparable ? "" : `Not comparable: scored on ${run.scoredOn}`);
      metrics.forEach(({ name }, i) => setText(figures[i], typeof run.figures[name] === "number" ? number(run.figures[name]) : "–"));
      setText(restore, run.onBoard ? "On the board" : "Restore");
      restore.disabled = run.onBoard;
      element.classList.toggle("bl-quiet", !run.comparable);
    };
    return { element, fill };
  }

  /** By a score, the runs that are not comparable come last. */
  sort() {
    const { by, ascending } = this.sorted;
    const { value, scored } = this.columns[by];
    /** @param {Run} run */
    const tier = (run) => 2 * Number(scored === true && !run.comparable) + Number(value(run) === null);
    /** @param {any} a @param {any} b */
    const order = (a, b) => (a < b ? -1 : a > b ? 1 : 0) * (ascending ? 1 : -1);
    const runs = this.table?.rows.toSorted((a, b) => tier(a) - tier(b) || order(value(a), value(b))) ?? [];
    setChildren(this.body, runs.flatMap((run) => this.rows.get(run.run)?.element ?? []));
    const direction = ascending ? "ascending" : "descending";
    [...this.head.children].forEach((heading, i) => (heading.ariaSort = i === by ? direction : null));
  }
}
