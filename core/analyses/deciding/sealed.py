"""Opens the sealed test, and says whether its result is clean. This is the only code that scores the test rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...comparison.reference_scores import column_scores
from ...comparison.saving import counts_catches
from ...data.sources import Files, Upload
from ...errors import InputError
from ...evaluation.applying import scorer_for
from ...evaluation.diagnostic import with_diagnostics
from ...evaluation.metrics import Measures
from ...evaluation.multilabel import with_labels
from ...evaluation.saving import Judged
from ...evaluation.scorer import Scorer
from ...experiment.openings import Opening, merged_openings
from ...experiment.settings import Experiment, Use
from ...fitting.fit import Fit, label_scores, scores_for
from ...fitting.scheduling import FULL_FITS
from ...fitting.training import EstimatorSpec
from ...problems.preparation import Prepared, prepare
from ...problems.problem import Problem
from ...problems.sizing import sized
from ...runtime.jobs import Job, JobCache
from ...runtime.tasks import Priority
from .identity import answers_digest, old_opening_of, opening_of, openings_on_table, same_scores


@dataclass(frozen=True)
class Seal:
    """How far the test rows are still untouched, for the model and threshold that are decided on."""

    rows: int
    openings: int  # on this data
    current: bool  # it was opened for just this model, with these rows flagged
    used: int = 0  # of its rows, under earlier splits
    all_rows_used: bool = False  # one of those sealed nothing

    @property
    def clean(self) -> bool:
        """Whether the test result for this model owes nothing to the test rows."""
        return not self.used and self.openings == (1 if self.current else 0)

    @property
    def account(self) -> str:
        """The state of the seal, in sentences for the user."""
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


def _earlier_uses(comparison: Comparison, files: Files, job_cache: JobCache) -> dict[Use, pd.Index]:
    """The sealed rows that each earlier split used, where there are any. Work on another target does not count."""
    now, found = comparison.prepared, {}
    sealed = now.problem.dataset.features.index[now.problem.split.test]
    for use in comparison.experiment.uses:
        if (then := _prepared(use, comparison.experiment, files, job_cache)) is None:
            found[use] = sealed
        elif _same_question(then, now) and len(rows := sealed.intersection(then.used_rows)):
            found[use] = rows
    return found


def _same_question(then: Prepared, now: Prepared) -> bool:
    """Whether they share a target on one sheet. It may have been renamed, and so is also known by its place."""
    places = [set(each.table.frame.columns.get_indexer(list(each.targets))) - {-1} for each in (then, now)]
    sheets = {then.as_read.reading.sheet, now.as_read.reading.sheet} - {None}
    return len(sheets) < 2 and bool(then.targets & now.targets or places[0] & places[1])


def _prepared(use: Use, experiment: Experiment, files: Files, job_cache: JobCache) -> Prepared | None:
    source = experiment.source
    if isinstance(source, Upload) and use.reading:
        source = replace(source, reading=use.reading)
    try:
        return prepare(Experiment(source, use.task, split=use.split, seed=use.seed), files, job_cache)
    except InputError:
        return None


def seal_of(comparison: Comparison, files: Files, job_cache: JobCache) -> Seal:
    """How far the test rows are still untouched, by the experiment's record. Call it once the model is fitted."""
    uses, openings = _earlier_uses(comparison, files, job_cache), openings_on_table(comparison)
    current = _current(comparison, openings, job_cache)
    return Seal(
        rows=comparison.test_rows,
        openings=len(openings) - len(current) + bool(current),
        current=bool(current),
        used=len(set().union(*uses.values())),
        all_rows_used=any(use.seals_nothing for use in uses),
    )


def _current(comparison: Comparison, openings: list[Opening], job_cache: JobCache) -> list[Opening]:
    """The openings at which the present model gave the test rows the answers that it gives them now."""
    if not openings or not comparison.test_rows or comparison.chosen.error:
        return []
    now, old, dataset = opening_of(comparison), old_opening_of(comparison), comparison.problem.dataset
    alike = [opening for opening in openings if same_scores(opening, now, dataset)]
    # The test rows are asked only by a model that has been opened on them already.
    answers = _answers(comparison, job_cache) if any(each.cut_off != now.cut_off for each in alike) else ""
    same = [each for each in alike if each.cut_off == now.cut_off or (answers and each.answers == answers)]
    return [*same, old] if old else same


def _answers(comparison: Comparison, job_cache: JobCache) -> str:
    """A digest of the decided model's answers for the test rows.

    It is empty if the model fails on them, and with many labels, where a cut-off moves the other labels' answers too.
    """
    model = comparison.chosen
    if comparison.problem.dataset.labels is not None:
        return ""
    problem, scorer = with_test(comparison)
    if (job := _test_scores(comparison, model, problem, job_cache)).error:
        return ""
    rows, scores = problem.split.test, job.result()
    threshold = _threshold_on_test(problem, scorer, scores, comparison.threshold_of(model))
    return answers_digest(scorer.answers(problem.dataset.y[rows], rows, scores, threshold).given)


def why_no_test(comparison: Comparison) -> str:
    """Why the comparison has no test to open; empty if it has one."""
    if comparison.test_rows:
        return ""
    return "No rows are sealed. Score on validation rows or by cross-validation, with a test share above 0."


def opened(comparison: Comparison) -> Experiment:
    """The experiment with the decided model's opening on its record. It waits for the test rows' scores.

    The model becomes the user's choice, so that no later recommendation takes the decision away from the tested one.
    """
    if reason := why_no_test(comparison) or comparison.chosen.error:
        raise InputError(reason)
    experiment, job_cache = replace(comparison.experiment, chosen=comparison.chosen.slot), comparison.job_cache
    if _current(comparison, openings_on_table(comparison), job_cache):
        return experiment
    opening = replace(opening_of(comparison), answers=_answers(comparison, job_cache))
    return replace(experiment, openings=merged_openings(experiment.openings, (opening,)))


def _test_scores(comparison: Comparison, model: ModelRun, problem: Problem, job_cache: JobCache) -> Job[np.ndarray]:
    key, rows = model.fit.key.then("test scores"), problem.split.test
    if model.is_column:
        table, positive = comparison.prepared.table, comparison.positive_index
        return Job.ready(key, column_scores(problem, table, column=model.name, positive=positive, rows=rows))
    return job_cache.job(key, scores_for, problem, model.fit, rows, **_scheduling(comparison))


def _scheduling(comparison: Comparison) -> dict[str, Any]:
    """A large table's test rows are all scored, which may take as long as a fit on every row."""
    if comparison.problem.split.drawn_from or comparison.problem.sizing == "full":
        return {"priority": Priority.LONG, "fits": FULL_FITS}
    return {"priority": Priority.FOLLOW_UP}


def sealed_measures(comparison: Comparison, model: ModelRun, job_cache: JobCache) -> Job[Measures]:
    """Starts measuring the board's own model and threshold on the test rows. Call it once the model is fitted."""
    threshold = comparison.threshold_of(model)
    key = model.fit.key.then("test", comparison.experiment.decision, threshold)
    problem, scorer = with_test(comparison)
    scores = _test_scores(comparison, model, problem, job_cache)
    if model.is_column:
        return Job.ready(key, _on_test(problem, scorer, scores.result(), threshold))
    arguments = (problem, scorer, model.estimator_spec, model.fit, scores, threshold)
    return job_cache.job(key, _measures, *arguments, **_scheduling(comparison))


def judged_on_test(comparison: Comparison) -> Judged:
    """The chosen model's answers for the test rows. Call it only once `sealed_measures` has scored them."""
    model, (problem, scorer) = comparison.chosen, with_test(comparison)
    y, rows = problem.dataset.y, problem.split.test
    scores = _test_scores(comparison, model, problem, comparison.job_cache).result()
    threshold = _threshold_on_test(problem, scorer, scores, comparison.threshold_of(model))
    answers = scorer.answers(y[rows], rows, scores, threshold)
    return Judged(scorer, problem.split, y, rows=rows, answers=answers, counts_catches=counts_catches(comparison))


def with_test(comparison: Comparison) -> tuple[Problem, Scorer]:
    """The board's problem and scorer with all the test rows, which a board on a sample lacks."""
    shown, prepared = comparison.problem, comparison.prepared
    if shown.split.drawn_from is None:
        return shown, comparison.scorer
    whole = sized(prepared.problem, prepared.table, shown.sizing, with_test=True)
    whole = replace(whole, dataset=whole.dataset.only(list(shown.dataset.features)), projection=shown.projection)
    return whole, scorer_for(comparison.experiment.decision, whole.dataset, whole.split, prepared.table, whole.seed)


def _threshold_on_test(problem: Problem, scorer: Scorer, scores: np.ndarray, threshold: float) -> float:
    """A budget is kept on the test rows too, so its cut-off is theirs."""
    return scorer.threshold_for(scores, problem.split.test) if scorer.budgeted else threshold


def _on_test(problem: Problem, scorer: Scorer, scores: np.ndarray, threshold: float) -> Measures:
    rows = problem.split.test
    y, at = problem.dataset.y[rows], _threshold_on_test(problem, scorer, scores, threshold)
    return with_diagnostics(scorer.measure(y, rows, scores, at), scorer, y, scores)


def _measures(
    problem: Problem, scorer: Scorer, spec: EstimatorSpec, fit: Fit, scores: np.ndarray, threshold: float
) -> Measures:
    rows, dataset = problem.split.test, problem.dataset
    measures = _on_test(problem, scorer, scores, threshold)
    if dataset.labels is None:
        return measures
    on_test = replace(problem, split=replace(problem.split, mode="holdout", scored=rows))
    return with_labels(measures, dataset.labels.on[rows], label_scores(on_test, spec, fit.trained, scores), threshold)
