"""The fits that a user has seen. Each keeps its scores, so that it can be judged again under other costs."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from cachetools import LRUCache

from ..comparison.comparison import Comparison
from ..comparison.focus import rows_key
from ..comparison.model_run import ModelRun
from ..comparison.paired_tests import answers_of
from ..evaluation.formulas import Answers, value_of
from ..evaluation.intervals import mean_of_defined
from ..experiment.runs import Run
from ..experiment.settings import Experiment
from ..figures.style import class_styles
from ..figures.thumbnails import run_thumbnail
from ..runtime.jobs import Key

MOST_RUNS = 200
MOST_SCORE_BYTES = 32 * 2**20
BY_RANKS, BY_THRESHOLD = ("roc_auc", "average_precision", "brier"), ("cost", "accuracy", "f1")


def metric_values(repeats: Sequence[Answers], names: Iterable[str]) -> dict[str, float | None]:
    """The named metrics as means over the answers of each repeat, with None for any that is undefined."""
    values = {name: float(mean_of_defined([value_of(answers, name) for answers in repeats])) for name in names}
    return {name: value if np.isfinite(value) else None for name, value in values.items()}


def run_key(model: ModelRun, rows: str) -> str:
    """Identifies a run by its scored rows, its model and its scores.

    A fit that gives the same scores again, as after a renaming, is no new try.
    """
    scores = hashlib.blake2b(np.array(model.fit.result().scores_by_repeat).tobytes()).hexdigest()
    return Key("", "").then(rows, str(model.spec or model.slot), scores).digest[:16]


def finished_models(comparison: Comparison) -> list[ModelRun]:
    """The comparison's models whose jobs have all finished without error by now."""
    return [model for model in comparison.models if all(job.future.done() for job in model.jobs) and not model.error]


def alone(comparison: Comparison, model: ModelRun) -> Experiment:
    """The experiment with this model, and no other but one whose threshold it takes."""
    experiment = comparison.experiment
    chosen = comparison.chosen if comparison.shares_threshold else model
    models = tuple(entry for entry in experiment.models if entry.slot in (model.slot, chosen.slot))
    return replace(experiment, models=models, chosen=chosen.slot, best_possible=False)


@dataclass(frozen=True, eq=False)
class Logged:
    """All that the log holds about one run."""

    number: int
    run: Run
    scores: np.ndarray | None = None
    judged_at: np.ndarray | None = None


class RunLog:
    """One user's most recent runs, with their scores for as long as those fit in memory."""

    def __init__(self) -> None:
        self._runs: dict[str, tuple[int, Run]] = {}  # each with its number; the one last seen comes last
        self._scores: LRUCache[str, np.ndarray] = LRUCache(MOST_SCORE_BYTES, getsizeof=lambda scores: scores.nbytes)
        self._judged_at: dict[str, np.ndarray] = {}  # each row's threshold, for the runs that nested folds judged
        self._count = 0
        self._lock = threading.Lock()

    def copy(self) -> "RunLog":
        """A log with the same runs, which changes independently of this one."""
        other = RunLog()
        with self._lock:
            other._runs, other._count = dict(self._runs), self._count
            other._scores.update(self._scores)
            other._judged_at = dict(self._judged_at)
        return other

    @property
    def size(self) -> int:
        """Roughly how many bytes the log holds."""
        return int(self._scores.currsize) + 10_000 * len(self._runs) + sum(at.nbytes for at in self._judged_at.values())

    def collect(self, comparison: Comparison, change: str) -> None:
        """Takes in those of the board's fits that have ended well. `change` is the edit that started them."""
        done = finished_models(comparison)
        rows = rows_key(comparison) if done else ""
        with self._lock:
            for model in done:
                repeats = comparison.each_repeat(model)
                key, scores = run_key(model, rows), np.array([run.fit.result().scores for _, run in repeats])
                earlier = self._runs[key][1] if key in self._runs else None
                self._keep(_run(key, rows, comparison, model, change=change, earlier=earlier))
                if scores.nbytes <= MOST_SCORE_BYTES:
                    self._scores[key] = scores
                self._judged_at.pop(key, None)
                if comparison.nests:
                    scored = comparison.problem.split.scored
                    self._judged_at[key] = np.array([each.judged_at(run, scored) for each, run in repeats])

    def take(self, runs: Iterable[Run]) -> None:
        """Takes in runs from a file, which come without their scores."""
        with self._lock:
            for run in runs:
                if run.key not in self._runs:
                    self._keep(run)

    def entries(self) -> list[Logged]:
        """All that is held about each run. The run last seen comes last."""
        with self._lock:
            return [Logged(*each, self._scores.get(key), self._judged_at.get(key)) for key, each in self._runs.items()]

    def extend(self, entries: Sequence[Logged]) -> None:
        """Takes in runs from another log. They keep their numbers, unless this log has runs with such numbers."""
        with self._lock:
            taken = {number for number, _ in self._runs.values()}
            clash = any(each.number in taken for each in entries)
            shift = self._count + 1 - min(each.number for each in entries) if clash else 0
            for each in entries:
                self._runs[each.run.key] = (each.number + shift, each.run)
                self._count = max(self._count, each.number + shift)
                if each.scores is not None and each.scores.nbytes <= MOST_SCORE_BYTES:
                    self._scores[each.run.key] = each.scores
                if each.judged_at is not None:
                    self._judged_at[each.run.key] = each.judged_at
            for key in [*self._runs][:-MOST_RUNS]:
                self._drop(key)

    def remove(self, unwanted: Callable[[Run], bool]) -> None:
        """Lets go of the runs for which `unwanted` is true."""
        with self._lock:
            for key in [key for key, (_, run) in self._runs.items() if unwanted(run)]:
                self._drop(key)

    def judged_at(self, run: Run) -> float | np.ndarray:
        """The threshold that a run was last judged at, or under nested folds each scored row's in each repeat."""
        with self._lock:
            return self._judged_at.get(run.key, run.threshold or 0.0)

    def _keep(self, run: Run) -> None:
        if run.key in self._runs:
            number = self._runs.pop(run.key)[0]
        else:
            number = self._count = self._count + 1
        self._runs[run.key] = (number, run)
        if len(self._runs) > MOST_RUNS:
            self._drop(next(iter(self._runs)))

    def _drop(self, key: str) -> None:
        for held in (self._runs, self._scores, self._judged_at):
            held.pop(key, None)


def _run(key: str, rows: str, comparison: Comparison, model: ModelRun, change: str, earlier: Run | None) -> Run:
    """The record of a fitted model. Where it was logged `earlier`, only the metrics that have changed are computed."""
    threshold = comparison.threshold_of(model) if comparison.two_class else None
    answers = (answers_of(each, run) for each, run in comparison.each_repeat(model))
    if earlier is None:
        values = metric_values([*answers], BY_RANKS + BY_THRESHOLD)
    elif (earlier.experiment.decision, earlier.threshold) != (comparison.experiment.decision, threshold):
        values = earlier.figures | metric_values([*answers], BY_THRESHOLD)
    else:
        values = earlier.figures
    asked = f"for {comparison.problem.dataset.target}" + (f" = {comparison.positive}" if comparison.two_class else "")
    return Run(
        key=key,
        experiment=alone(comparison, model),
        slot=model.slot,
        title=model.title,
        change=earlier.change if earlier else change,
        rows=rows,
        scored_on=f"{comparison.experiment.source.title}, {comparison.problem.split.description}, {asked}",
        figures=values,
        threshold=threshold,
        thumbnail=(earlier and earlier.thumbnail) or _thumbnail(comparison, model),
    )


@dataclass(frozen=True)
class _Thumbnail:
    address: str


def _thumbnail(comparison: Comparison, model: ModelRun) -> str:
    """A run's small picture, or "" if its regions are not ready. All who make the same run share one drawing."""
    if comparison.pictures.layout is None or model.is_column:
        return ""
    surface, threshold = comparison.pictures.surface(model), comparison.threshold_of(model)
    if not surface.succeeded:
        return ""
    colours, cuts = [style.colour for style in class_styles(comparison)], comparison.pictures.cuts(threshold)
    key = surface.key.then("thumbnail", cuts, colours, comparison.scorer.positive_first)
    drawn = comparison.job_cache.value(key, lambda: _Thumbnail(run_thumbnail(comparison, surface.result(), threshold)))
    return drawn.address
