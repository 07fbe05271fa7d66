"""Fits one model with each kind of calibration, or of rebalancing, so that the kinds can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...comparison.running import with_runs
from ...evaluation.formulas import are_probabilities
from ...evaluation.metrics import METRICS
from ...evaluation.reliability import chance_ece
from ...evaluation.scorer import Scorer
from ...fitting.fit import Fit
from ...fitting.scheduling import start_fit
from ...models.rebalancing import NO_WEIGHTS
from ...problems.problem import Problem
from ...regions.picture import Picture
from ...runtime.jobs import Job, JobCache
from ..inspection.exhibit import Marks
from ..inspection.inspected import InspectedModel, thinned

CALIBRATIONS = {"none": "None", "sigmoid": "Platt", "isotonic": "Isotonic"}
REBALANCINGS = {
    "none": "None",
    "weights": "Class weights",
    "oversample": "Oversampling",
    "undersample": "Undersampling",
    "smote": "SMOTE",
}
MOST_MARKS = 1200


def variants(
    comparison: Comparison, model: ModelRun, name: str, titles: dict[str, str], job_cache: JobCache
) -> Comparison:
    """The model with each value of one setting, as a board of its own. A rule picks each one's threshold anew."""
    if model.spec is None:
        return replace(comparison, runs=(model,))
    specs = {title: model.spec.changed({name: value}) for value, title in titles.items()}
    alone = replace(comparison, experiment=comparison.experiment.deciding(shared=False))
    jobs = {title: start_fit(comparison.problem, spec, job_cache) for title, spec in specs.items()}
    runs = [
        ModelRun(slot, spec.name, title, estimator_spec=spec, fit=jobs[title])
        for slot, (title, spec) in enumerate(specs.items())
    ]
    return with_runs(alone, runs, job_cache)


def variant_table(board: Comparison, metrics: Sequence[str]) -> pd.DataFrame:
    """A table of these metrics for each variant on a board that `variants` made."""
    rows = []
    for variant in board.runs:
        if variant.error or NO_WEIGHTS in variant.notes:
            rows.append([variant.title, *[""] * len(metrics), variant.error or "This model takes no weights."])
            continue
        estimates, score = board.measures(variant).estimates, variant.fit.result().scores
        said = score[:, board.positive_index] if board.two_class else score.max(axis=1)
        note = f"Mean score {wording.number(said.mean())}" if board.two_class else ""
        if "ece" in metrics and are_probabilities(said):
            note = f"ECE {wording.number(chance_ece(said))} if perfect"
        rows.append([variant.title, *(wording.number(estimates[name].value) for name in metrics), note])
    titles = (METRICS[name].title if name in METRICS else name.capitalize() for name in metrics)
    table = pd.DataFrame(rows, columns=[" ", *titles, "Note"])
    return table if table["Note"].any() else table.drop(columns="Note")


@dataclass(frozen=True, eq=False)
class Resampling:
    """The rows that rebalancing added or removed, as marks for the picture and as a sentence."""

    marks: tuple[Marks, ...]
    text: str


def resampling(comparison: Comparison, model: ModelRun, job_cache: JobCache) -> Job[Resampling]:
    """Starts working out which rows the model's rebalancing added or removed."""
    key = model.fit.key.then("resampling", comparison.pictures.plot_data.key)
    return job_cache.job(key, _resampling, comparison.scorer, comparison.problem, comparison.pictures.layout, model.fit)


def _resampling(scorer: Scorer, problem: Problem, picture: Picture, fit: Fit) -> Resampling:
    """The rows that the model's own sampler added or removed."""
    inspected = InspectedModel(problem, picture, scorer, fit.trained, probe=0, step=0)
    if (sampler := inspected.pipeline.named_steps.get("rebalance")) is None:
        return Resampling(
            (), "It adds and removes no rows." if not inspected.spec.members else "Each member resamples for itself."
        )
    rows, (matrix, y) = inspected.trained.rows, inspected.training
    if len(y) < len(rows):
        gone = np.delete(rows, sampler.sample_indices_)
        drawn = np.intersect1d(gone, picture.placed)
        marks = Marks("Removed", picture.at(thinned(drawn, MOST_MARKS)), "x-thin-open", size=7)
        return Resampling((marks,), f"It removed {len(gone):,} of the {len(rows):,} training rows.")
    added = len(y) - len(rows)
    if hasattr(sampler, "sample_indices_"):
        copied, times = np.unique(sampler.sample_indices_[len(rows) :], return_counts=True)
        shown = thinned(np.arange(len(copied)), MOST_MARKS)
        marks = Marks("Copied", picture.at(rows[copied[shown]]), size=(8 + 2 * np.sqrt(times[shown])).clip(max=30))
        return Resampling(
            (marks,), f"It added {added:,} copies of {len(copied):,} rows. A larger ring means more copies."
        )
    text = f"It invented {added:,} rows, each on the line between two of the same class."
    if inspected.spec.classifier.inputs == "counts":
        return Resampling((), f"{text} They are made of bins, so they have no place in the picture.")
    owners = inspected.trained.codes[np.unique(y[len(rows) :])]
    owner = int(owners[0]) if len(owners) == 1 else None
    invented = inspected.places(matrix[len(rows) :: 1 + added // MOST_MARKS], invented=True)
    if inspected.plane is None:
        text += " Each is marked on the training row most like it."
    return Resampling((Marks("Invented", invented, "cross-thin-open", size=6, owner=owner),), text)
