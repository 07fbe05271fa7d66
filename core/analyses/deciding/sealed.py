"""The test rows. This is the only code that scores them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.comparison import Comparison, ModelRun
from ...errors import InputError
from ...evaluation.metrics import AT_THRESHOLD, Measures
from ...evaluation.multilabel import with_labels
from ...evaluation.scorer import Scorer
from ...experiment.settings import MOST_OPENINGS, Experiment
from ...fitting.fit import Fit, label_scores
from ...fitting.problem import Files, Problem
from ...fitting.training import EstimatorSpec
from ...runtime.jobs import Job
from ...runtime.workers import Priority
from ...workspace.record import data_name, earlier_uses
from .threshold import with_interval


@dataclass(frozen=True)
class Seal:
    rows: int
    openings: int  # on this data
    current: bool  # it was opened for just this model and threshold
    used: int = 0  # of its rows, under earlier splits
    all_rows_used: bool = False  # one of those sealed nothing

    @property
    def clean(self) -> bool:
        """Whether the figure for this model owes nothing to the test rows."""
        return not self.used and self.openings == self.current

    @property
    def account(self) -> str:
        if self.clean and self.openings:
            return "Opened once, so these figures are clean. They stop being so if you tune further."
        if self.clean:
            return (
                f"{self.rows:,} rows have had no part in any fit, search or choice. Open them once, when you are done."
            )
        reasons = []
        if self.used:
            when = "all the rows were in use" if self.all_rows_used else "the rows were split another way"
            reasons.append(
                f"{self.used:,} of the {self.rows:,} test rows fitted or scored models earlier, when {when}."
            )
        if self.openings:
            reasons.append(f"The test has been opened {'once' if self.openings == 1 else f'{self.openings} times'}.")
        if self.openings and not self.current:
            reasons.append("You have changed the model, threshold or split since.")
        return " ".join([*reasons, "Your choices are partly fitted to those rows, so its figure is no longer clean."])


def _opening(comparison: Comparison) -> tuple[str, str]:
    """Short names for the data, and for all that its test figure depends on."""
    experiment, chosen = comparison.experiment, comparison.chosen
    threshold = None if experiment.decision.rule else comparison.threshold
    choice = chosen.fit.key.then(replace(experiment.decision, threshold=threshold, positive=comparison.positive))
    return data_name(experiment), choice.digest[:8]


def seal_of(comparison: Comparison, files: Files) -> Seal:
    opening, uses = _opening(comparison), earlier_uses(comparison, files)
    own = [other for other in comparison.experiment.openings if other[0] == opening[0]]
    return Seal(
        rows=len(comparison.problem.split.test),
        openings=len(own),
        current=opening in own,
        used=len(set().union(*uses.values())),
        all_rows_used=any(use.split.mode == "train" or use.task.scores or not use.split.test for use in uses),
    )


def why_no_test(comparison: Comparison) -> str:
    if len(comparison.problem.split.test):
        return ""
    return "No rows are sealed. Score on validation rows or by cross-validation, with a test share above 0."


def opened(comparison: Comparison) -> Experiment:
    """The experiment with one more opening on its record."""
    if reason := why_no_test(comparison):
        raise InputError(reason)
    experiment = comparison.experiment
    return replace(
        experiment, openings=tuple(dict.fromkeys([*experiment.openings, _opening(comparison)]))[-MOST_OPENINGS:]
    )


def sealed_measures(comparison: Comparison, model: ModelRun) -> Job[Measures]:
    """The very model and threshold that the board shows, on the test rows. Call it once the model is fitted."""
    threshold = comparison.threshold_of(model)
    key = model.fit.key.then("test", comparison.experiment.decision, threshold)
    arguments = (comparison.problem, comparison.scorer, model.estimator_spec, model.fit, threshold)
    return comparison.job_cache.job(key, _measures, *arguments, priority=Priority.FOLLOW_UP)


def trivial_measures(comparison: Comparison) -> dict[str, Measures]:
    """What the test rows come to with no model. Only the metrics of a decision mean anything here."""
    problem, scorer = comparison.problem, comparison.scorer
    y, rows, classes = problem.dataset.y, problem.split.test, len(problem.dataset.classes)
    shares = np.tile(np.bincount(y[problem.split.train], minlength=classes) / len(problem.split.train), (len(rows), 1))
    thresholds = {"Flag everyone": -1, "Flag no one": 1} if scorer.two_class else {"One class for all": 0}
    found = {name: scorer.measure(y[rows], rows, shares, threshold) for name, threshold in thresholds.items()}
    return {name: replace(own, estimates={m: own.estimates[m] for m in AT_THRESHOLD}) for name, own in found.items()}


def result_table(comparison: Comparison, test: Measures) -> pd.DataFrame:
    """The test's figures, beside those of no model and those on the board."""
    columns = {"Metric": [comparison.metrics[name].title for name in test.estimates]}
    columns["Test, with 95% interval"] = [with_interval(estimate) for estimate in test.estimates.values()]
    board = {comparison.problem.split.scored_name.capitalize(): comparison.measures(comparison.chosen)}
    for title, other in (trivial_measures(comparison) | board).items():
        columns[title] = [
            wording.number(other.estimates[m].value) if m in other.estimates else "" for m in test.estimates
        ]
    return pd.DataFrame(columns)


def _measures(problem: Problem, scorer: Scorer, estimator_spec: EstimatorSpec, fit: Fit, threshold: float) -> Measures:
    rows, trained, dataset = problem.split.test, fit.trained, problem.dataset
    scores = trained.probabilities(problem.rows(rows))
    measures = scorer.measure(dataset.y[rows], rows, scores, threshold)
    if dataset.labels is None:
        return measures
    on_test = replace(problem, split=replace(problem.split, mode="holdout", scored=rows))
    return with_labels(
        measures, dataset.labels.on[rows], label_scores(on_test, estimator_spec, trained, scores), threshold
    )
