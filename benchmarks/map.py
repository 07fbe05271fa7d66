"""What the map costs: its layout against the slowest default fit, and a knob's wait against that with a slice.

It runs on the Telco table in the folder that BOUNDARYLAB_CORPUS names, or else on the bundled breast cancer data.
Waits run from the change until every part of the board is ready to send, through real workers.
"""

import os
import time
from dataclasses import replace
from statistics import median

from boundarylab.core.board.payload import board
from boundarylab.core.comparison.running import open_workers, prepared, run
from boundarylab.core.data.sources import Files
from boundarylab.core.experiment.settings import Experiment, FeatureView
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.runtime.workers import Workers

from .pictures import tables

TELCO, BUNDLED = "Telco-Customer-Churn.csv", "breast_cancer"
KNOBS: dict[str, tuple[str, list[float]]] = {
    "logistic": ("C", [0.15 * step for step in range(1, 16)]),
    "knn": ("n_neighbors", [k for k in range(7, 23) if k != 15]),
    "svm": ("C", [0.15 * step for step in range(1, 16)]),
    "random_forest": ("n_estimators", [n for n in range(92, 108) if n != 100]),
}


def _wait(experiment: Experiment, files: Files, job_cache: JobCache, sent: set[str]) -> float:
    started = time.perf_counter()
    for key, part in board(run(experiment, files, job_cache)).parts.items():
        if key not in sent and not part.on_demand:
            part.encode(key)
            sent.add(key)
    return time.perf_counter() - started


def _layout(experiment: Experiment, files: Files, workers: Workers, repeats: int) -> dict[str, float]:
    layouts, fits = [], []
    for seed in range(repeats):
        seeded, job_cache = replace(experiment, seed=seed), JobCache(workers)
        alone = (replace(seeded, models=(entry,)) for entry in seeded.models)
        fits.append(max(run(each, files, job_cache).chosen.fit.result().seconds for each in alone))
        comparison, started = prepared(seeded, files, job_cache), time.perf_counter()
        assert comparison.pictures.layout is not None
        comparison.pictures.layout.result()
        layouts.append(time.perf_counter() - started)
    return {"seconds": median(layouts), "slowest_fit": median(fits), "ratio": median(layouts) / median(fits)}


def _knobs(experiment: Experiment, files: Files, workers: Workers, repeats: int) -> dict[str, object]:
    # A job cache each, or the second view would find the first one's fits.
    sides = [
        (replace(experiment, view=view), JobCache(workers), set[str]())
        for view in (FeatureView("map"), FeatureView("all"))
    ]
    for start, job_cache, sent in sides:
        _wait(start, files, job_cache, sent)
    figures: dict[str, object] = {}
    for entry in experiment.models:
        name, values = KNOBS[entry.spec.name]
        waits: tuple[list[float], list[float]] = ([], [])
        for turn, value in enumerate(values[:repeats]):
            for side in (turn % 2, 1 - turn % 2):  # each goes first by turns
                start, job_cache, sent = sides[side]
                waits[side].append(
                    _wait(start.tuning(entry.slot, entry.spec.changed({name: value})), files, job_cache, sent)
                )
        ratio = median(on_map / on_slice for on_map, on_slice in zip(*waits, strict=True))
        figures[entry.spec.name] = {"map": median(waits[0]), "slice": median(waits[1]), "ratio": ratio}
    return figures


def measure(quick: bool) -> dict[str, object]:
    corpus = None if quick else os.environ.get("BOUNDARYLAB_CORPUS")
    name, experiment, files = next(t for t in tables(corpus, JobCache()) if t[0] == (TELCO if corpus else BUNDLED))
    workers, repeats = open_workers(), 1 if quick else 15
    try:
        knobs = _knobs(experiment, files, workers, repeats)
        return {"table": name, "layout": _layout(experiment, files, workers, repeats), "knob": knobs}
    finally:
        workers.close()
