"""Running many trials, and picking among them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from ... import wording
from ...errors import InputError, counted
from ...evaluation.metrics import AT_THRESHOLD, METRICS
from ...models.spec import ModelSpec
from ..background import Budget
from ..comparison import Comparison
from ..experiment import Entry
from ..lab import Job
from ..workers import Urgency
from .space import Grid, flexibility, on_grid, scattered, searched
from .trials import Candidate, FoldScores, Score, Trial, cross_validate

DEFAULT_METRIC = "roc_auc"
MOST_ROWS = 20_000
SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)


@dataclass(frozen=True, eq=False)
class Search:
    metric: str
    candidates: tuple[Candidate, ...]
    results: tuple[Trial | None, ...]  # in the same order; None where it has not been tried
    notes: tuple[str, ...]

    @property
    def progress(self) -> float:
        return len(self.trials()) / len(self.candidates)

    def trials(self, slot: int | None = None) -> list[Trial]:
        return [trial for trial in self.results if trial and slot in (None, trial.candidate.slot)]

    def merit(self, trial: Trial) -> float:
        """Higher is better, whatever the metric."""
        sign = -1 if METRICS[self.metric].lower_is_better else 1
        return -np.inf if trial.score is None else sign * trial.score.mean

    def best(self, slot: int | None = None) -> Trial | None:
        return max((trial for trial in self.trials(slot) if trial.score), key=self.merit, default=None)

    def simplest(self, slot: int) -> Trial | None:
        """The smoothest setting that scores within one standard error of the best."""
        if (best := self.best(slot)) is None or best.score is None:
            return None
        near = [trial for trial in self.trials(slot) if self.merit(trial) >= self.merit(best) - best.score.error]
        return min(near, key=lambda t: (flexibility(t.candidate.spec, t.candidate.varied), -self.merit(t)))


def grid(entry: Entry, values: Grid) -> list[Candidate]:
    return [Candidate(entry.slot, spec, tuple(values)) for spec in on_grid(entry.spec, values)]


def automatic(
    comparison: Comparison, entries: Sequence[Entry], most: int, held: Mapping[int, Collection[str]] | None = None
) -> list[Candidate]:
    """Up to `most` settings for each model. The models take turns, so that a short budget is shared fairly."""
    each = []
    for entry in entries:
        parameters = searched(entry.spec, comparison.problem.dataset, (held or {}).get(entry.slot, ()))
        specs = scattered(entry.spec, parameters, most, comparison.problem.seed)
        each.append([Candidate(entry.slot, spec, tuple(p.name for p in parameters)) for spec in specs])
    return [candidate for turn in zip_longest(*each) for candidate in turn if candidate]


def learning_curve(entry: Entry) -> list[Candidate]:
    return [Candidate(entry.slot, entry.spec, (), share) for share in SHARES]


def search(comparison: Comparison, candidates: Sequence[Candidate], metric: str, budget: Budget) -> Iterator[Search]:
    """The search as it stands after each trial. It sees the training rows only."""
    whole, lab = comparison.problem, comparison.lab
    if not whole.split.folds or not candidates:
        raise InputError("A search needs a model, and enough training rows to cross-validate it.")
    problem, judge = whole.thinned(MOST_ROWS), comparison.judge
    rows, folds = len(problem.split.train), len(problem.split.folds)
    sample = f"a sample of {rows:,} of the " if problem is not whole else ""
    notes = [f"Scores are means over {folds} folds of {sample}{counted(len(whole.split.train), 'training row')}."]
    if whole.split.mode in ("cv", "train"):
        notes.append("The board scores on these same rows, so its figures flatter a setting that was found here.")
    if judge.two_class and judge.decision.rule and metric in AT_THRESHOLD:
        notes.append(
            f"Trials are scored at the costs' threshold, {wording.threshold(judge.threshold)}, not the rule's."
        )
    if whole.dataset.labels:
        notes.append(f"Trials are scored on the label '{whole.dataset.target}' alone.")

    def start(spec: ModelSpec, share: float) -> Job[FoldScores]:
        key = problem.key.then("trial", str(spec), judge.decision, judge.focus, share)
        return lab.job(key, cross_validate, problem, spec, judge, share, urgency=Urgency.BACKGROUND, fits=folds)

    results: list[Trial | None] = [None] * len(candidates)
    found = Search(metric, tuple(candidates), tuple(results), tuple(notes))
    yield found
    for index, job in budget.each((start(c.spec, c.share) for c in candidates), lab.workers.width):
        results[index] = _trial(candidates[index], job, metric)
        yield (found := replace(found, results=tuple(results)))
    if None in results:
        stopped = f"{budget.reason} after {len(found.trials())} of {counted(len(candidates), 'trial')}."
        yield replace(found, notes=(stopped, *notes))


def _trial(candidate: Candidate, job: Job[FoldScores], metric: str) -> Trial:
    if job.error:
        return Trial(candidate, error=job.error)
    scores = job.result()
    if (score := Score.of(scores.held_out[metric])) is None:
        return Trial(candidate, error=f"{METRICS[metric].title} is undefined in every fold.")
    return Trial(candidate, score, Score.of(scores.training[metric]), scores.rows)
