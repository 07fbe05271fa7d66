"""The test rows. This is the only code that scores them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...comparison.reference_scores import column_scores
from ...data.sources import Files, Upload
from ...errors import InputError
from ...evaluation.metrics import Measures
from ...evaluation.multilabel import with_labels
from ...evaluation.scorer import Scorer, scorer_for
from ...experiment.old_openings import Resolved, old_choice_digest, old_table_digest
from ...experiment.settings import MOST_OPENINGS, Experiment, Use
from ...fitting.fit import Fit, label_scores
from ...fitting.predictions import FULL_FITS
from ...fitting.problem import Prepared, Problem, prepare
from ...fitting.sizing import sized
from ...fitting.training import EstimatorSpec
from ...runtime.jobs import Job, JobCache
from ...runtime.tasks import Priority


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
        return not self.used and self.openings == (1 if self.current else 0)

    @property
    def account(self) -> str:
        if self.clean and self.openings:
            return "Opened once, so these figures are clean: no choice was made on these rows."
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
    experiment, chosen, problem = comparison.experiment, comparison.chosen, comparison.problem
    resolved = Resolved(
        model=chosen.name if chosen.spec is None else str(chosen.spec),
        is_column=chosen.is_column,
        pair=tuple(problem.dataset.features) if problem.is_pair else (),
        projection=problem.projection,
        positive=comparison.positive,
        positive_index=comparison.positive_index,
        threshold=None if experiment.decision.rule else comparison.threshold,
    )
    return old_table_digest(experiment), old_choice_digest(experiment, resolved)


def _earlier_uses(comparison: Comparison, files: Files, job_cache: JobCache) -> dict[Use, pd.Index]:
    """The sealed rows that each earlier split used, where there are any. Work on another target does not count."""
    now, found = comparison.plot_data.prepared, {}
    sealed = now.problem.dataset.features.index[now.problem.split.test]
    for use in comparison.experiment.uses:
        if (then := _prepared(use, comparison.experiment, files, job_cache)) is None:
            found[use] = sealed
        elif then.targets & now.targets and len(rows := sealed.intersection(then.used_rows)):
            found[use] = rows
    return found


def _prepared(use: Use, experiment: Experiment, files: Files, job_cache: JobCache) -> Prepared | None:
    source = experiment.source
    if isinstance(source, Upload) and use.reading:
        source = replace(source, reading=use.reading)
    try:
        return prepare(Experiment(source, use.task, split=use.split, seed=use.seed), files, job_cache)
    except InputError:
        return None


def seal_of(comparison: Comparison, files: Files, job_cache: JobCache) -> Seal:
    opening, uses = _opening(comparison), _earlier_uses(comparison, files, job_cache)
    own = [other for other in comparison.experiment.openings if other[0] == opening[0]]
    return Seal(
        rows=comparison.test_rows,
        openings=len(own),
        current=opening in own,
        used=len(set().union(*uses.values())),
        all_rows_used=any(use.seals_nothing for use in uses),
    )


def why_no_test(comparison: Comparison) -> str:
    if comparison.test_rows:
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


def sealed_measures(comparison: Comparison, model: ModelRun, job_cache: JobCache) -> Job[Measures]:
    """The very model and threshold that the board shows, on the test rows. Call it once the model is fitted."""
    threshold = comparison.threshold_of(model)
    key = model.fit.key.then("test", comparison.experiment.decision, threshold)
    fits = FULL_FITS if comparison.problem.split.drawn_from or comparison.problem.sizing == "full" else 1
    problem, scorer = with_test(comparison)
    if model.is_column:
        rows, table = problem.split.test, comparison.plot_data.prepared.table
        scores = column_scores(problem, table, column=model.name, positive=scorer.positive_index, rows=rows)
        return Job.ready(key, _on_test(problem, scorer, scores, threshold))
    arguments = (problem, scorer, model.estimator_spec, model.fit, threshold)
    return job_cache.job(
        key, _measures, *arguments, priority=Priority.FOLLOW_UP if fits == 1 else Priority.LONG, fits=fits
    )


def with_test(comparison: Comparison) -> tuple[Problem, Scorer]:
    """A board on a sample lacks the test rows. They are all scored, however many they are."""
    shown, prepared = comparison.problem, comparison.plot_data.prepared
    if shown.split.drawn_from is None:
        return shown, comparison.scorer
    whole = sized(prepared.problem, prepared.table, shown.sizing, with_test=True)
    whole = replace(whole, dataset=whole.dataset.only(list(shown.dataset.features)), projection=shown.projection)
    return whole, scorer_for(comparison.experiment.decision, whole.dataset, whole.split, prepared.table, whole.seed)


def _on_test(problem: Problem, scorer: Scorer, scores: np.ndarray, threshold: float) -> Measures:
    """A budget is kept on the test rows too, so its cut-off is theirs."""
    rows = problem.split.test
    return scorer.measure(
        problem.dataset.y[rows], rows, scores, scorer.threshold_for(scores, rows) if scorer.budgeted else threshold
    )


def _measures(problem: Problem, scorer: Scorer, spec: EstimatorSpec, fit: Fit, threshold: float) -> Measures:
    rows, trained, dataset = problem.split.test, fit.trained, problem.dataset
    scores = trained.probabilities(problem.rows(rows))
    measures = _on_test(problem, scorer, scores, threshold)
    if dataset.labels is None:
        return measures
    on_test = replace(problem, split=replace(problem.split, mode="holdout", scored=rows))
    return with_labels(measures, dataset.labels.on[rows], label_scores(on_test, spec, trained, scores), threshold)
