"""Surfaces of 401 × 401 pixels against predicting every pixel with the same fitted pipeline, in processor time.

`ratios` compares like with like: each side starts from the fitted pipeline and ends with a grid of probabilities.
`ratios_with_packing` charges the product alone for the rest of a worker's job: unpickling, quantising and compressing.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import geometric_mean, median
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from boundarylab.core.comparison.running import run
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.evaluation.sweep import STOPS
from boundarylab.core.experiment.settings import Experiment, FeatureView, lineup
from boundarylab.core.models.registry import CLASSIFIERS
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.regions.surface import model_grid, model_surface
from boundarylab.core.runtime.jobs import JobCache

T = TypeVar("T")

TREES = ("tree", "random_forest")
DATASETS = {
    "moons": Experiment(Generated()),
    "spirals": Experiment(Generated("spirals")),
    "fraud": Experiment(Generated("fraud", rows=2000, balance=0.02)),
    "iris_pair": Experiment(
        Builtin("iris"), view=FeatureView("pair"), decision=Decision("versicolor", against_rest=True)
    ),
    "breast_cancer_pca": Experiment(Builtin("breast_cancer"), view=FeatureView("pca")),
    "breast_cancer_slice": Experiment(Builtin("breast_cancer"), view=FeatureView("all")),
}


@dataclass(frozen=True)
class Trial:
    model: str
    dataset: str
    product: float  # seconds for the grid
    job: float  # and for all of a worker's job
    every_pixel: float  # seconds for `predict_proba` alone
    wrong: float  # the share of pixels on the wrong side, at the slider's stop where it is largest


def measure(quick: bool) -> dict[str, Any]:
    datasets, repeats = (list(DATASETS)[:1], 1) if quick else (list(DATASETS), 3)
    with threadpool_limits(1):  # as in the workers
        trials = [trial(model, dataset, repeats) for dataset in datasets for model in CLASSIFIERS]
    groups = {"trees": [t for t in trials if t.model in TREES], "others": [t for t in trials if t.model not in TREES]}
    return {
        "ratios": {name: _ratio(group) for name, group in groups.items()},
        "ratios_with_packing": {name: geometric_mean(t.every_pixel / t.job for t in g) for name, g in groups.items()},
        "worst_share_wrong": {name: max(t.wrong for t in group) for name, group in groups.items()},
        "models": {name: _summary([t for t in trials if t.model == name]) for name in CLASSIFIERS},
        "datasets": datasets,
    }


def trial(model: str, dataset: str, repeats: int) -> Trial:
    comparison = run(replace(DATASETS[dataset], models=lineup([ModelSpec.parse(model)])), {}, JobCache())
    fit, plane = comparison.runs[0].fit.result(), comparison.pictures.plot_data.plane
    assert plane is not None
    trained, question = fit.trained, comparison.pictures.question
    pipeline, rows = trained.model, plane.rows(plane.grid())
    every_pixel, exact = _timed(lambda: pipeline.predict_proba(rows)[:, comparison.positive_index], repeats)
    product, _ = _timed(lambda: model_grid(trained, plane, question), repeats)
    job, surface = _timed(lambda: model_surface(fit, plane, question), repeats)
    assert surface.levels is not None
    return Trial(model, dataset, product, job, every_pixel, worst_share(surface.levels[surface.codes].ravel(), exact))


def worst_share(drawn: np.ndarray, exact: np.ndarray) -> float:
    """A pixel is wrong at every stop that lies between its drawn value and its true one."""
    first, last = (np.searchsorted(STOPS, end(drawn, exact)) for end in (np.minimum, np.maximum))
    changes = np.bincount(first, minlength=len(STOPS) + 1) - np.bincount(last, minlength=len(STOPS) + 1)
    return float(changes.cumsum().max() / len(exact))


def _timed(work: Callable[[], T], repeats: int) -> tuple[float, T]:
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return median(seconds), result


def _ratio(trials: list[Trial]) -> float:
    return geometric_mean(t.every_pixel / t.product for t in trials)


def _summary(trials: list[Trial]) -> dict[str, float]:
    return {
        "ratio": _ratio(trials),
        "product_ms": 1000 * geometric_mean(t.product for t in trials),
        "job_ms": 1000 * geometric_mean(t.job for t in trials),
        "every_pixel_ms": 1000 * geometric_mean(t.every_pixel for t in trials),
        "worst_share_wrong": max(t.wrong for t in trials),
    }
