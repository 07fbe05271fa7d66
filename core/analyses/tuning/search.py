"""Running many trials, and picking among them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import zip_longest
from typing import Any, TypeVar

import numpy as np

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.preface import preface_of
from ...comparison.question import Question, question_in_folds
from ...errors import InputError, counted
from ...evaluation.formulas import Answers, value_of
from ...evaluation.metrics import AT_THRESHOLD, METRICS
from ...evaluation.paired import bootstrap, delong
from ...evaluation.scorer import Scorer
from ...evaluation.selection import expected_score
from ...experiment.settings import Entry
from ...fitting.predictions import Predictions, Scored
from ...fitting.scheduling import start_trial
from ...models.spec import ModelSpec
from ...problems.problem import Problem
from ...runtime.background import Deadline
from ...runtime.jobs import JobCache
from .space import Grid, coarse_to_fine, flexibility, on_grid, scattered, searched
from .trials import Candidate, Score, Trial

T = TypeVar("T")

DEFAULT_METRIC = "roc_auc"
MOST_ROWS = 20_000
SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)


@dataclass(frozen=True, eq=False)
class Search:
    """A search as it stands: the settings to try, and the outcomes of those that have been tried.

    It keeps each trial's scores, so that other costs or another metric refit nothing.
    """

    whole: Problem
    problem: Problem  # the same, or a sample of its training rows, or some of its folds
    scorer: Scorer
    metric: str
    candidates: tuple[Candidate, ...]
    outcomes: tuple[Predictions | str | None, ...]  # in the same order: scores, an error, or None if not yet tried
    stopped: str = ""
    _known: dict[object, Any] = field(default_factory=dict)  # shared by all its stages

    def under(self, scorer: Scorer, metric: str) -> "Search":
        """The same trials, judged by other costs or another metric."""
        return replace(self, scorer=scorer, metric=metric)

    def _once(self, what: object, make: Callable[[], T]) -> T:
        if (key := (what, self.scorer.decision, self.scorer.positive_index, self.metric)) not in self._known:
            self._known[key] = make()
        return self._known[key]

    @cached_property
    def results(self) -> tuple[Trial | None, ...]:
        """Each candidate's trial, in the candidates' order, or None where it is untried."""
        return tuple(
            None if outcome is None else self._once(index, partial(self._trial, candidate, outcome))
            for index, (candidate, outcome) in enumerate(zip(self.candidates, self.outcomes, strict=True))
        )

    def _answers(self, folds: Sequence[Scored]) -> list[Answers]:
        y, scorer = self.problem.dataset.y, self.scorer
        return [
            scorer.answers(y[fold.rows], fold.rows, fold.scores, scorer.threshold_for(fold.scores, fold.rows))
            for fold in folds
        ]

    def _score(self, folds: Sequence[Scored]) -> Score | None:
        return Score.of(np.array([value_of(fold, self.metric) for fold in self._answers(folds)]))

    def _trial(self, candidate: Candidate, outcome: Predictions | str) -> Trial:
        if isinstance(outcome, str):
            return Trial(candidate, error=outcome)
        if (score := self._score(outcome.held_out)) is None:
            return Trial(candidate, error=f"{METRICS[self.metric].title} is undefined in every fold.")
        warnings = tuple(spec.classifier.not_converged for spec in (candidate.spec, *candidate.spec.members))
        unconverged = any(note.startswith(warnings) for note in outcome.notes)
        return Trial(candidate, score, self._score(outcome.training), rows=outcome.rows, unconverged=unconverged)

    def trial_of(self, spec: ModelSpec) -> Trial | None:
        """The trial of these very settings; None if they have not been tried."""
        return next((trial for trial in self.trials() if trial.candidate.spec == spec), None)

    def p_value(self, better: Trial, worse: Trial) -> float | None:
        """Tests one scored trial's lead over another, on the held-out rows of all the folds together.

        The p-value is not adjusted. It is 1 if those rows show no lead, and None if the metric has no paired test.
        """
        places = tuple(self.candidates.index(trial.candidate) for trial in (better, worse))
        return self._once(("p-value", places), lambda: self._p_value([self.outcomes[at] for at in places]))

    def _p_value(self, outcomes: Sequence[Predictions | str | None]) -> float | None:
        folds = [outcome.held_out for outcome in outcomes if isinstance(outcome, Predictions)]
        pair = [_joined(self._answers(each)) for each in folds]
        groups = self.problem.split.groups_of(np.concatenate([fold.rows for fold in folds[0]]))
        if self.metric == "roc_auc":
            tests = delong(pair, groups)
        else:
            worst = float(max(np.max(self.scorer.costs), *(each.costs.max() for each in pair)))
            tests = bootstrap(
                pair, self.problem.seed, groups, metrics=[self.metric], worst_cost=worst, with_intervals=False
            )
        if not tests:
            return None
        return tests[0].p_value if (tests[0].difference < 0) == METRICS[self.metric].lower_is_better else 1.0

    def expected(self, slot: int | None = None) -> float | None:
        """What the best trial should score on new rows. Its own score is too hopeful, since it was picked for it."""
        tried = [
            outcome.held_out
            for trial, outcome in zip(self.results, self.outcomes, strict=True)
            if trial and trial.score and slot in (None, trial.candidate.slot) and isinstance(outcome, Predictions)
        ]
        if not tried:
            return None
        groups = [self.problem.split.groups_of(fold.rows) for fold in tried[0]]
        return self._once(
            ("expected", slot, len(tried)),
            lambda: expected_score([self._answers(folds) for folds in tried], groups, self.metric, self.problem.seed),
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader must know of the scores: why the search stopped, and which rows and threshold gave them."""
        whole, split, scorer = self.whole, self.problem.split, self.scorer
        sample = f"a sample of {len(split.train):,} of the " if len(split.train) < len(whole.split.train) else ""
        notes = [self.stopped] if self.stopped else []
        rows = counted(len(whole.split.train), "training row")
        notes.append(f"Scores are means over {len(split.folds)} folds of {sample}{rows}.")
        if split.further_folds:
            notes.append(f"Those are the folds of the first repeat. The board takes means over all {split.repeats}.")
        if split.mode in ("cv", "train"):
            notes.append("The board scores on these same rows, so its figures flatter a setting that was found here.")
        if scorer.two_class and scorer.decision.rule and not scorer.budgeted and self.metric in AT_THRESHOLD:
            at = wording.threshold(scorer.threshold)
            notes.append(f"Trials are scored at the costs' threshold, {at}, not the rule's.")
        if whole.dataset.labels:
            notes.append(f"Trials are scored on the label '{whole.dataset.target}' alone.")
        return tuple(notes)

    @property
    def tried(self) -> int:
        """The number of candidates that have been tried."""
        return len(self.outcomes) - self.outcomes.count(None)

    @property
    def progress(self) -> float:
        """The share of the candidates that have been tried."""
        return self.tried / len(self.candidates)

    @property
    def so_far(self) -> str:
        """The words that must follow "best" or "simplest" while any candidate is untried; then empty."""
        if self.progress == 1:
            return ""
        return " of those tried" if self.stopped else " so far"

    @property
    def ended(self) -> bool:
        """Whether no more trials will come, because all are done or the search was cut short."""
        return self.progress == 1 or bool(self.stopped)

    def trials(self, slot: int | None = None) -> list[Trial]:
        """The trials so far, of the model in one slot or of all the models."""
        return [trial for trial in self.results if trial and slot in (None, trial.candidate.slot)]

    def merit(self, trial: Trial) -> float:
        """A trial's score, signed so that higher is better whatever the metric. A failed trial is the worst."""
        sign = -1 if METRICS[self.metric].lower_is_better else 1
        return -np.inf if trial.score is None else sign * trial.score.mean

    def best(self, slot: int | None = None) -> Trial | None:
        """The trial that scores best so far, of the model in one slot or of all the models."""
        return max((trial for trial in self.trials(slot) if trial.score), key=self.merit, default=None)

    def simplest(self, slot: int) -> Trial | None:
        """The smoothest setting that scores within one standard error of the best."""
        if (best := self.best(slot)) is None or best.score is None:
            return None
        near = [trial for trial in self.trials(slot) if self.merit(trial) >= self.merit(best) - best.score.error]
        return min(near, key=lambda t: (flexibility(t.candidate.spec, t.candidate.varied), -self.merit(t)))


def _joined(folds: Sequence[Answers]) -> Answers:
    parts = ("y", "predicted", "scores", "costs", *(() if folds[0].reviewed is None else ("reviewed",)))
    return Answers(*(np.concatenate([getattr(fold, part) for fold in folds]) for part in parts))


def grid(entry: Entry, values: Grid) -> list[Candidate]:
    """A candidate for every combination of the values, the last changing fastest, to be tried coarse to fine."""
    specs = on_grid(entry.spec, values)
    turns = coarse_to_fine([len(axis) for axis in values.values()])
    return [Candidate(entry.slot, spec, tuple(values), turn=turn) for spec, turn in zip(specs, turns, strict=True)]


def with_present(entry: Entry, candidates: Sequence[Candidate]) -> list[Candidate]:
    """A grid that tries the model's present settings first. If they lie off the grid, they are listed last."""
    if entry.spec not in [each.spec for each in candidates]:
        candidates = [*candidates, replace(candidates[0], spec=entry.spec)]
    return [replace(each, turn=-1) if each.spec == entry.spec else each for each in candidates]


def automatic(
    comparison: Comparison, entries: Sequence[Entry], most: int, held: Mapping[int, Collection[str]] | None = None
) -> list[Candidate]:
    """Picks up to `most` settings to try for each model, leaving alone those that are `held`.

    The models take turns, so that a short time limit is shared fairly.
    """
    each = []
    for entry in entries:
        parameters = searched(entry.spec, comparison.problem.dataset, (held or {}).get(entry.slot, ()))
        specs = scattered(entry.spec, parameters, most, comparison.problem.seed)
        each.append([Candidate(entry.slot, spec, tuple(p.name for p in parameters)) for spec in specs])
    return [candidate for turn in zip_longest(*each) for candidate in turn if candidate]


def learning_curve(entry: Entry) -> list[Candidate]:
    """Candidates that fit a model as it is on ever larger shares of the training rows."""
    return [Candidate(entry.slot, entry.spec, (), share) for share in SHARES]


def search_question(comparison: Comparison) -> Question:
    """The question that a search answers, which is judged inside the training rows. Without folds, the board's."""
    if not comparison.problem.split.folds:
        return preface_of(comparison).question
    problem = comparison.problem.thinned(MOST_ROWS)
    return question_in_folds(comparison.prepared, problem, comparison.scorer)


def search(
    comparison: Comparison, candidates: Sequence[Candidate], metric: str, job_cache: JobCache, deadline: Deadline
) -> Iterator[Search]:
    """Tries the candidates until the deadline passes, and yields the search as it stands after each trial.

    It sees the training rows only.
    """
    whole = comparison.problem
    if not whole.split.folds or not candidates:
        raise InputError("A search needs a model, and enough training rows to cross-validate it.")
    problem = whole.thinned(MOST_ROWS)

    outcomes: list[Predictions | str | None] = [None] * len(candidates)
    found = Search(whole, problem, comparison.scorer, metric, candidates=tuple(candidates), outcomes=tuple(outcomes))
    yield found
    in_turn = sorted(enumerate(candidates), key=lambda each: each[1].turn)
    shown = [entry.spec for entry in comparison.experiment.models] if problem is whole else []
    start = partial(start_trial, problem, job_cache=job_cache, reusing=True)
    jobs = (start(each.spec, each.share, on_board=each.spec in shown) for _, each in in_turn)
    for turn, job in deadline.each(jobs, job_cache.workers.width):
        outcomes[in_turn[turn][0]] = job.error or job.result()
        yield (found := replace(found, outcomes=tuple(outcomes)))
    if None in outcomes:
        yield replace(found, stopped=f"{deadline.reason} after {found.tried} of {counted(len(candidates), 'trial')}.")
