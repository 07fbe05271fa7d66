"""The test rows. This is the only code that scores them."""

from dataclasses import dataclass, replace

from ...data.sources import Builtin, Upload
from ...errors import InputError, counted
from ...evaluation.metrics import Measures
from ...evaluation.multilabel import with_labels
from ..comparison import Comparison, Contender
from ..experiment import MOST_OPENINGS, Experiment
from ..fitting import Fit, label_scores
from ..judge import Judge
from ..lab import Job, Key
from ..problem import Problem
from ..training import Recipe
from ..workers import Urgency


@dataclass(frozen=True)
class Seal:
    openings: int  # on this data
    current: bool  # it was opened for just this model and threshold

    @property
    def warning(self) -> str:
        if self.openings > 1 or (self.openings and not self.current):
            since = "You have changed the model, threshold or split since. " * (not self.current)
            return (
                f"The test has been opened {counted(self.openings, 'time')}. {since}Choices made after seeing it are "
                "partly fitted to it, so its figure is no longer clean."
            )
        return ""


def _opening(comparison: Comparison) -> tuple[str, str]:
    """Short names for the data, and for all that its test figure depends on."""
    experiment, chosen = comparison.experiment, comparison.chosen
    source = experiment.source
    data = (
        source.digest
        if isinstance(source, Upload)
        else source
        if isinstance(source, Builtin)
        else (source, experiment.seed)
    )
    threshold = None if experiment.decision.rule else comparison.threshold
    choice = chosen.fit.key.then(replace(experiment.decision, threshold=threshold, positive=comparison.positive))
    return Key("", "").then(data).digest[:8], choice.digest[:8]


def seal_of(comparison: Comparison) -> Seal:
    opening = _opening(comparison)
    own = [other for other in comparison.experiment.openings if other[0] == opening[0]]
    return Seal(len(own), opening in own)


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


def sealed_measures(comparison: Comparison, contender: Contender) -> Job[Measures]:
    """The very model and threshold that the board shows, on the test rows. Call it once the model is fitted."""
    threshold = comparison.threshold_of(contender)
    key = contender.fit.key.then("test", comparison.experiment.decision, threshold)
    arguments = (comparison.problem, comparison.judge, contender.recipe, contender.fit, threshold)
    return comparison.lab.job(key, _measures, *arguments, urgency=Urgency.FOLLOW_UP)


def _measures(problem: Problem, judge: Judge, recipe: Recipe, fit: Fit, threshold: float) -> Measures:
    rows, trained, dataset = problem.split.test, fit.trained, problem.dataset
    scores = trained.probabilities(problem.rows(rows))
    measures = judge.measure(dataset.y[rows], rows, scores, threshold)
    if dataset.labels is None:
        return measures
    on_test = replace(problem, split=replace(problem.split, mode="holdout", scored=rows))
    return with_labels(measures, dataset.labels.on[rows], label_scores(on_test, recipe, trained, scores), threshold)
