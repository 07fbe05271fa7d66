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
from ...fitting.scheduling import fit_key, start_fit
from ...models.labels import declaration, value_shown
from ...models.rebalancing import NO_WEIGHTS
from ...models.spec import ModelSpec
from ...parameters import Value
from ...problems.problem import Problem
from ...regions.picture import Picture
from ...runtime.jobs import Job, JobCache, Key
from ..inspection.exhibit import Marks
from ..inspection.inspected import InspectedModel, thinned

MOST_MARKS = 1200
_HEADINGS = {"chance_ece": "ECE by luck", "mean_score": "Mean score"}


def titles(model: ModelRun, setting: str) -> dict[Value, str]:
    """The title of each kind of calibration, or of rebalancing, by its value. The simplest comes first."""
    assert model.spec is not None
    parameter = declaration(model.spec, setting)
    return {value: (shown := parameter.shown(value))[0].upper() + shown[1:] for value in parameter.stops()}


def in_use(model: ModelRun, setting: str) -> str:
    """Says which kind of calibration, or of rebalancing, a model has now."""
    assert model.spec is not None
    if model.spec[setting] == "none":
        return f"{model.title} uses no {declaration(model.spec, setting).label.lower()}."
    return f"{model.title} uses {value_shown(model.spec, setting)}{' calibration' * (setting == 'calibration')}."


def _specs(model: ModelRun, setting: str) -> dict[str, ModelSpec]:
    assert model.spec is not None
    return {title: model.spec.changed({setting: value}) for value, title in titles(model, setting).items()}


def key(comparison: Comparison, model: ModelRun, setting: str) -> Key:
    """Names a model's variants, whichever of them is in use."""
    return comparison.problem.key.then("variants", [spec.in_full for spec in _specs(model, setting).values()])


def are_fitted(comparison: Comparison, model: ModelRun, setting: str) -> bool:
    """Whether every variant has been fitted already. It starts nothing."""
    jobs = (comparison.job_cache.find(fit_key(comparison.problem, spec)) for spec in _specs(model, setting).values())
    return all(job and job.succeeded for job in jobs)


def variants(comparison: Comparison, model: ModelRun, setting: str) -> Comparison:
    """The model with each value of one setting, as a board of its own. A rule picks each one's threshold anew."""
    problem, job_cache = comparison.problem, comparison.job_cache
    runs = [
        ModelRun(slot, spec.name, title, estimator_spec=spec, fit=start_fit(problem, spec, job_cache))
        for slot, (title, spec) in enumerate(_specs(model, setting).items())
    ]
    return with_runs(replace(comparison, experiment=comparison.experiment.deciding(shared=False)), runs, job_cache)


def confidence(board: Comparison, model: ModelRun) -> np.ndarray:
    """The scores by which calibration is judged: the positive class's, or with many classes the likeliest one's."""
    scores = model.fit.result().scores
    return scores[:, board.positive_index] if board.two_class else scores.max(axis=1)


def why_unscored(variant: ModelRun) -> str:
    """Says why a variant has no scores of its own; empty if it has."""
    if variant.error:
        return f"{variant.title}: {variant.error}"
    is_idle = NO_WEIGHTS in variant.notes and variant.title == titles(variant, "rebalance")["weights"]
    return NO_WEIGHTS if is_idle else ""


def variant_table(board: Comparison, metrics: Sequence[str]) -> pd.DataFrame:
    """A table of these metrics for each scored variant on a board that `variants` made."""
    rows = [
        [variant.title, *(wording.number(_measure(board, variant, name)) for name in metrics)]
        for variant in board.runs
        if not why_unscored(variant)
    ]
    heads = (METRICS[name].title if name in METRICS else _HEADINGS.get(name, name.capitalize()) for name in metrics)
    return pd.DataFrame(rows, columns=[" ", *heads])


def _measure(board: Comparison, variant: ModelRun, name: str) -> float | None:
    """One of a variant's metrics, or one of the two measures of its scores that only these tables show."""
    if name == "chance_ece":
        said = confidence(board, variant)
        return chance_ece(said) if are_probabilities(said) else None
    if name == "mean_score":
        return float(confidence(board, variant).mean())
    return board.measures(variant).estimates[name].value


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
