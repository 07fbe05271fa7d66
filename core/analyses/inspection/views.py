"""Every view, by the name under which a classifier declares it."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...evaluation.scorer import Scorer
from ...fitting.fit import Fit
from ...fitting.scheduling import start_folds
from ...fitting.training import by_powerset
from ...models.spec import ModelSpec
from ...problems.problem import Problem
from ...problems.sizing import suited
from ...regions.picture import Picture
from ...runtime.jobs import Job, JobCache
from ...runtime.tasks import Priority
from ..explaining.listing import with_cells
from ..odds import ratios
from . import bayes, ensembles, linear, margins, nearby, odds, tree_diagram, trees
from .exhibit import Exhibit
from .inspected import InspectedModel, Probe


@dataclass(frozen=True)
class View:
    """One way of looking inside a model, and the controls that it needs."""

    title: str
    make: Callable[[InspectedModel], Exhibit] | None  # None for the odds ratios, which have a fit of their own
    probed: bool = False  # it explains one point
    step: str = ""  # what its step control counts
    needs_picture: bool = False
    judged: bool = False  # it gives errors on rows that the model did not see
    decides: bool = False  # it gives answers, which follow the threshold and the costs


def _plain_answer(inspected: InspectedModel) -> Exhibit:
    """The view of a model that declares no other."""
    return Exhibit(
        (f"The likeliest class at this point is '{inspected.likeliest}'.", inspected.spec.classifier.summary)
    )


VIEWS = {
    "neighbours": View("Neighbours", nearby.neighbours, probed=True),
    ratios.VIEW: View("Odds ratios", None),
    "weights": View("Weights", linear.weights, probed=True),
    "updates": View("Updates", linear.updates, step="Update"),
    "units": View("Hidden units", linear.units),
    "margins": View("Margins", margins.margins),
    "lift": View("The lift", margins.lift, step="Turn", needs_picture=True),
    "kernel": View("Kernel", margins.kernel, probed=True),
    "ellipses": View("Ellipses", bayes.ellipses),
    "factors": View("Factors", bayes.factors, probed=True),
    "telling": View("Most telling", bayes.telling),
    "diagram": View("Diagram", tree_diagram.diagram, probed=True, decides=True),
    "rules": View("Rules", trees.rules, decides=True),
    "pruning": View("Pruning", trees.pruning, step="Cut", judged=True),
    "resamples": View("Resamples", trees.resamples, step="Resample"),
    "members": View("Members", ensembles.members, step="Member", judged=True),
    "elbow": View("Elbow", ensembles.elbow, judged=True),
    "rounds": View("Rounds", ensembles.rounds, step="Round", judged=True),
    "votes": View("Votes", ensembles.votes, probed=True),
    "parts": View("Sub-models", ensembles.parts, probed=True, step="Picture"),
    "answer": View("Answer", _plain_answer, probed=True),
}


def views_of(comparison: Comparison, spec: ModelSpec) -> list[str]:
    """The names of the views that suit this model on this board."""
    many = len(comparison.problem.dataset.classes) > 2 or by_powerset(comparison.problem, spec)
    if many and spec["multiclass"] != "native" and not spec.members:
        return ["parts"]
    drawn = comparison.pictures.plot_data.kind != "scores"
    # Another package's classifier may name a view that this release lacks.
    declared = [name for name in suited(comparison.problem, spec).classifier.views if name in VIEWS]
    declared = [name for name in declared if name != ratios.VIEW or ratios.has_odds_ratios(comparison.problem, spec)]
    return [name for name in declared if drawn or not VIEWS[name].needs_picture] or ["answer"]


def inspect(
    comparison: Comparison, model: ModelRun, view: str, probe: Probe, step: int, job_cache: JobCache
) -> Job[Exhibit]:
    """Starts computing one view of a model, in a worker."""
    if view == ratios.VIEW:
        return odds.start_exhibit(comparison, model)
    probe = probe if VIEWS[view].probed else 0
    step = step if VIEWS[view].step else 0
    plot_data, scorer = comparison.pictures.plot_data, comparison.scorer
    key = model.fit.key.then(view, plot_data.key, comparison.pictures.question, scorer.positive_index, probe, step)
    threshold: float | Job[float] = 0.5
    if VIEWS[view].decides:
        key = key.then(scorer.decision, model.choice and model.choice.key)
        threshold = _threshold(comparison, model)
    folds = []
    if VIEWS[view].judged and comparison.problem.split.mode == "cv" and model.spec:
        folds = start_folds(comparison.problem, model.spec, job_cache, priority=Priority.NOW)
    arguments = (view, plot_data.problem, comparison.pictures.layout, scorer, model.fit, probe, step, threshold)
    job = job_cache.job(key, _exhibit, *arguments, *folds, fits=1 + len(folds))
    return job.then(key.then("named"), partial(_with_rows_named, comparison))


def _threshold(comparison: Comparison, model: ModelRun) -> float | Job[float]:
    """The model's threshold; or a job for it, where a rule may still be picking it."""
    if model.choice is None:
        return comparison.threshold_of(model)
    return model.choice.then(model.choice.key.then("threshold"), lambda choice: choice.threshold)


def _with_rows_named(comparison: Comparison, exhibit: Exhibit) -> Exhibit:
    """Puts each listed row's number and ids before its line of the table."""
    if exhibit.table is None or exhibit.rows is None:
        return exhibit
    positions = comparison.problem.dataset.features.index[exhibit.rows.clip(0)]
    names = with_cells(comparison, positions.unique(), {}, only_ids=True).loc[positions].reset_index(drop=True)
    names = names.astype("str").fillna("").mask(np.tile(exhibit.rows[:, None] < 0, names.shape[1]), "made up")
    names = names.set_axis(["Row", *names.columns[1:]], axis=1)
    return replace(exhibit, table=pd.concat([names, exhibit.table], axis=1))


def _exhibit(
    view: str,
    problem: Problem,
    picture: Picture | None,
    scorer: Scorer,
    fit: Fit,
    probe: Probe,
    step: int,
    threshold: float,
    *folds: Fit,
) -> Exhibit:
    make = VIEWS[view].make
    assert make is not None
    of_folds = tuple(fold.trained for fold in folds)
    inspected = InspectedModel(
        problem, picture, scorer, trained=fit.trained, probe=probe, step=step, folds=of_folds, threshold=threshold
    )
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        exhibit = make(inspected)
    if not VIEWS[view].probed:
        return exhibit
    return replace(exhibit, text=(*exhibit.text, inspected.answer), probe_scores=inspected.probe_scores)
