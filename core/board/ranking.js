// Keeps the leaderboard and its verdict in step with the cards and the slider.

import { el, painted } from "./dom.js";
import { Leaderboard } from "./leaderboard.js";

export class Ranking {
  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    this.element = el("div");
    /** @type {Leaderboard | undefined} */
    this.leaderboard = undefined;
  }

  /** That of the verdict on the metric by which the leaderboard is sorted. */
  get verdictKey() {
    const { manifest } = this.board;
    return manifest?.verdicts?.[this.leaderboard?.sorted.by ?? ""] ?? manifest?.verdict ?? "";
  }

  /** Starts a leaderboard for other rows or metrics. @param {import("./types.js").PlotData} plotData */
  restart(plotData) {
    const [{ board }, earlier] = [this, this.leaderboard];
    this.leaderboard = new Leaderboard(plotData, () => board.manifest?.sortedBy ?? "", () => board.again(), board.host.edit);
    if (earlier) this.leaderboard.follow(earlier);
    this.element.replaceChildren(this.leaderboard.element);
  }

  /** The leaderboard lets the regions be painted first, unless it would stand empty meanwhile. @param {boolean} changed  Whether any card has. */
  async take(changed) {
    const [{ board, leaderboard }, verdict] = [this, this.board.parts.get(this.verdictKey)];
    if (!leaderboard || (!changed && verdict === undefined)) return;
    if (leaderboard.rows.length) await painted();
    if (changed) leaderboard.take([...board.cards.values()]);
    leaderboard.judge(verdict);
    this.dimVerdict();
  }

  /** Follows the slider. The rows keep their order until it rests. @param {boolean} inView @param {boolean} resting */
  move(inView, resting) {
    if (inView) this.leaderboard?.draw();
    if (resting) this.leaderboard?.sort();
    this.dimVerdict();
  }

  /** The verdict was reached at the server's threshold, so it is not shown beside the figures of another. */
  dimVerdict() {
    const { controls, manifest, parts } = this.board;
    const { ruled, threshold, lower = null } = controls;
    const moved = !ruled && (threshold !== manifest?.threshold || lower !== manifest.lower || (manifest.byRow && !manifest.budget));
    this.leaderboard?.verdict.classList.toggle("bl-outdated", Boolean(moved && parts.get(this.verdictKey)?.moves));
  }
}
