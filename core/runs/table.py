"""The runs as a table, under the costs and threshold that are on the board now."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .. import wording
from ..comparison.comparison import Comparison
from ..comparison.focus import rows_key
from ..comparison.model_run import ModelRun
from ..data.sources import Upload
from ..evaluation.formulas import Answers, are_probabilities
from ..evaluation.metrics import METRICS
from ..evaluation.selection import expected_score
from ..experiment.runs import Marked, Run
from ..experiment.settings import Experiment
from ..models.labels import changes_shown
from .log import BY_RANKS, BY_THRESHOLD, RunLog, finished_models, metric_values, run_key

MANY_TRIES = 8
SHOWN = (*BY_RANKS, *BY_THRESHOLD)


@dataclass(frozen=True, eq=False)
class Row:
    """One run as the table shows it, judged under the board's costs where that is possible."""

    number: int | None  # None for a marked run that has left the log
    marked: Marked
    comparable: bool  # scored on the rows that the board is
    figures: dict[str, float | None]
    answers: Answers | None  # at the board's threshold, where its scores are still held
    on_board: bool

    @property
    def run(self) -> Run:
        """The run, without the user's name and star for it."""
        return self.marked.run

    @property
    def settings(self) -> str:
        """The model's settings by their keys, for a download; empty where the run has no spec."""
        spec = self.run.spec
        return spec.summary if spec else ""


@dataclass(frozen=True, eq=False)
class RunTable:
    """The logged and the marked runs, judged against the comparison that is on the board."""

    log: RunLog
    comparison: Comparison
    change: str
    marked: tuple[Marked, ...]

    def rows(self) -> list[Row]:
        """Logs the board's finished fits, and gives a row for each run, the latest first."""
        self.log.collect(self.comparison, self.change)
        marks, here = {each.run.key: each for each in self.marked}, rows_key(self.comparison)
        latest_first = sorted(self.log.entries(), key=lambda each: -each.number)
        found: list[tuple[int | None, Run, np.ndarray | None]]
        found = [(each.number, each.run, each.scores) for each in latest_first]
        logged = {run.key for _, run, _ in found}
        found += [(None, each.run, None) for each in self.marked if each.run.key not in logged]
        live = {run_key(model, here): model for model in finished_models(self.comparison)}
        rows = []
        for number, run, scores in found:
            marked = replace(marks.get(run.key, Marked(run)), run=run)
            values, answers = self._judged(run, scores, live.get(run.key)) if run.rows == here else (run.figures, None)
            rows.append(
                Row(
                    number,
                    marked,
                    comparable=run.rows == here,
                    figures=values,
                    answers=answers,
                    on_board=run.key in live,
                )
            )
        return rows

    def shown_rows(self) -> list[Row]:
        """The rows to show. An uploaded table's runs stand apart from all others, which come back with their data."""
        here = _uploaded(self.comparison.experiment)
        return [row for row in self.rows() if _uploaded(row.run.experiment) == here]

    def _judged(
        self, run: Run, scores: np.ndarray | None, live: ModelRun | None
    ) -> tuple[dict[str, float | None], Answers | None]:
        """A run's metrics and answers under the board's costs. A metric that cannot be had under them is None."""
        comparison, decision = self.comparison, self.comparison.experiment.decision
        as_then = run.experiment.decision == decision
        ruled = decision.learns_threshold and comparison.two_class
        values = run.figures if as_then else run.figures | dict.fromkeys(BY_THRESHOLD)
        if scores is None:
            return values, None
        rows = comparison.problem.split.scored
        at: Any = self.log.judged_at(run)
        if not ruled:
            at = np.array([[comparison.scorer.threshold_for(each, rows)] for each in scores])
        if decision.rule is None and live is not None:
            at = comparison.threshold_of(live)
        elif decision.rule is None and not are_probabilities(scores):  # the board's threshold is not on its scale
            at, ruled = self.log.judged_at(run), True
        y, thresholds = comparison.problem.dataset.y[rows], np.broadcast_to(at, scores.shape[:2])
        repeats = [comparison.scorer.answers(y, rows, *each) for each in zip(scores, thresholds, strict=True)]
        return values if ruled else values | metric_values(repeats, BY_THRESHOLD), repeats[0]

    def marked_now(self) -> list[Marked]:
        """The marked runs, each with its metrics under the board's costs where those are known."""
        found, decision, threshold = [], self.comparison.experiment.decision, self.comparison.scorer.threshold
        rows = {row.run.key: row for row in self.rows()}
        for row in (rows[each.run.key] for each in self.marked):
            run = row.run
            if (
                row.answers
                and decision.rule is None
                and are_probabilities(row.answers.scores)
                and decision_terms(run.experiment) == decision_terms(self.comparison.experiment)
            ):
                run = replace(
                    run,
                    experiment=replace(run.experiment, decision=decision),
                    figures=row.figures,
                    threshold=None if run.threshold is None else threshold,
                )
            found.append(replace(row.marked, run=run))
        return found

    def optimism(self, rows: list[Row], metric: str) -> str:
        """Says how far the best of many tries on the board's rows is likely to flatter; empty after few."""
        problem = self.comparison.problem
        tried = [(row.figures.get(metric), row.answers) for row in rows if row.answers]
        values, answers = [v for v, _ in tried if v is not None], [[a] for v, a in tried if a and v is not None]
        if len(values) < MANY_TRIES or problem.split.mode == "train":
            return ""
        best = min(values) if METRICS[metric].lower_is_better else max(values)
        expected = expected_score(answers, [problem.split.groups_of(problem.split.scored)], metric, problem.seed)
        gap, best_text, expected_text = map(wording.number, (round(abs(best - expected), 4), best, expected))
        return (
            f"{METRICS[metric].title}: the best of {len(values)} tries on these rows, {best_text}, is likely to "
            f"flatter by {gap}. On new rows, expect {expected_text}."
        )

    def payload(self) -> dict[str, Any]:
        """The table as the browser is sent it."""
        rows = self.shown_rows()
        return {
            "metrics": [
                {"name": name, "title": METRICS[name].title, "lower": METRICS[name].lower_is_better} for name in SHOWN
            ],
            "optimism": [text for metric in ("roc_auc", "cost") if (text := self.optimism(rows, metric))],
            "rows": [
                {
                    "run": row.run.key,
                    "number": row.number,
                    "name": row.marked.name,
                    "starred": row.marked.starred,
                    "title": row.run.title,
                    "settings": changes_shown(row.run.spec) if row.run.spec else "",
                    "change": row.run.change,
                    "scoredOn": row.run.scored_on,
                    "comparable": row.comparable,
                    "onBoard": row.on_board,
                    "figures": row.figures,
                    "thumbnail": row.run.thumbnail,
                }
                for row in rows
            ],
        }

    def frame(self) -> pd.DataFrame:
        """The table as a DataFrame for download, with the oldest run first."""
        records = [
            (
                row.number,
                row.marked.starred,
                row.marked.name,
                row.run.change,
                row.run.title,
                row.settings,
                row.run.scored_on,
                row.comparable,
                *map(row.figures.get, SHOWN),
            )
            for row in reversed(self.shown_rows())
        ]
        names = ["run", "starred", "name", "change", "model", "settings", "scored_on", "comparable", *SHOWN]
        return pd.DataFrame(records, columns=names).astype({"run": "Int64"})


def _uploaded(experiment: Experiment) -> str:
    """The digest of an experiment's file; empty for generated or bundled data."""
    return experiment.source.digest if isinstance(experiment.source, Upload) else ""


def decision_terms(experiment: Experiment) -> object:
    """What two experiments must share for a decision to mean the same: columns, classes, and rows to fit on."""
    source = experiment.source
    reading = source.reading if isinstance(source, Upload) else getattr(source, "classes", 0)
    return reading, replace(experiment.task, features=None, keep=(), left_out=()), experiment.split.mode == "given"
