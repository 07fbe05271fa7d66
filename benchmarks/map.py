"""What the map costs: its layout against the slowest default fit, and a knob's wait against that with a slice.

It runs on the Telco table in the folder that BOUNDARYLAB_CORPUS names, or else on the bundled breast cancer data.
Waits run from the change until every part of the board is ready to send, through real workers.
"""

import os
import time
from dataclasses import replace
from statistics import median

from core.figures.board.payload import board
from core.study.comparison import prepared, run
from core.study.experiment import Experiment, View
from core.study.lab import Lab
from core.study.problem import Files
from core.study.workers import Processes

from .pictures import tables

TELCO, BUNDLED = "Telco-Customer-Churn.csv", "breast_cancer"
KNOBS: dict[str, tuple[str, list[float]]] = {
    "logistic": ("C", [0.15 * step for step in range(1, 16)]),
    "knn": ("n_neighbors", [k for k in range(7, 23) if k != 15]),
    "svm": ("C", [0.15 * step for step in range(1, 16)]),
    "random_forest": ("n_estimators", [n for n in range(92, 108) if n != 100]),
}


def _wait(experiment: Experiment, files: Files, lab: Lab, sent: set[str]) -> float:
    started = time.perf_counter()
    for key, part in board(run(experiment, files, lab)).parts.items():
        if key not in sent and not part.on_demand:
            part.encode(key)
            sent.add(key)
    return time.perf_counter() - started


def _layout(experiment: Experiment, files: Files, workers: Processes, repeats: int) -> dict[str, float]:
    layouts, fits = [], []
    for seed in range(repeats):
        seeded, lab = replace(experiment, seed=seed), Lab(workers)
        alone = (replace(seeded, models=(entry,)) for entry in seeded.models)
        fits.append(max(run(each, files, lab).chosen.fit.result().seconds for each in alone))
        comparison, started = prepared(seeded, files, lab), time.perf_counter()
        assert comparison.picture is not None
        comparison.picture.result()
        layouts.append(time.perf_counter() - started)
    return {"seconds": median(layouts), "slowest_fit": median(fits), "ratio": median(layouts) / median(fits)}


def _knobs(experiment: Experiment, files: Files, workers: Processes, repeats: int) -> dict[str, object]:
    # A lab each, or the second view would find the first one's fits.
    sides = [(replace(experiment, view=view), Lab(workers), set[str]()) for view in (View("map"), View("all"))]
    for start, lab, sent in sides:
        _wait(start, files, lab, sent)
    figures: dict[str, object] = {}
    for entry in experiment.models:
        name, values = KNOBS[entry.spec.name]
        waits: tuple[list[float], list[float]] = ([], [])
        for turn, value in enumerate(values[:repeats]):
            for side in (turn % 2, 1 - turn % 2):  # each goes first by turns
                start, lab, sent = sides[side]
                waits[side].append(_wait(start.tuning(entry.slot, entry.spec.changed({name: value})), files, lab, sent))
        ratio = median(on_map / on_slice for on_map, on_slice in zip(*waits, strict=True))
        figures[entry.spec.name] = {"map": median(waits[0]), "slice": median(waits[1]), "ratio": ratio}
    return figures


def measure(quick: bool) -> dict[str, object]:
    corpus = None if quick else os.environ.get("BOUNDARYLAB_CORPUS")
    name, experiment, files = next(t for t in tables(corpus, Lab()) if t[0] == (TELCO if corpus else BUNDLED))
    workers, repeats = Processes(), 1 if quick else 15
    try:
        knobs = _knobs(experiment, files, workers, repeats)
        return {"table": name, "layout": _layout(experiment, files, workers, repeats), "knob": knobs}
    finally:
        workers.close()
