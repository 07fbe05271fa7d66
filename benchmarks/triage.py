"""Triage from a file's bytes to its verdict, beside plain `cross_val_score` over the same models, one after another.

Each run has a new process, so that starting the workers counts and the memory is its own. The plain run scores the
same rows by the same methods, and does nothing else: no checks, no shuffled labels, no importances. On a large table
those rows are a sample, and the figures say how many.
"""

import contextlib
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
from scipy.special import expit
from sklearn.model_selection import cross_val_score

from boundarylab.core.analyses.triage.case import open_case
from boundarylab.core.analyses.triage.procedure import triage
from boundarylab.core.comparison.running import open_workers
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.fitting.training import planned
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.problems.sizing import suited
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache

SIZES, QUICK_SIZES = (2000, 20_000, 200_000), (400,)
BUDGET = 600  # long enough for nothing to be cut


def write_table(path: Path, rows: int) -> None:
    """Twelve columns, three of them categories and one with gaps. The boundary is curved."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 9)).round(4), columns=[f"x{index}" for index in range(9)])
    for name, levels in (("plan", 3), ("region", 8), ("channel", 4)):
        frame[name] = np.char.add(name, rng.integers(0, levels, rows).astype(str))
    odds = frame["x0"] + frame["x1"] * frame["x2"] + (frame["plan"] == "plan0") - 1.8
    frame["x3"] = frame["x3"].mask(rng.random(rows) < 0.1)
    frame.assign(y=np.where(rng.random(rows) < expit(odds), "yes", "no")).to_csv(path, index=False)


def _family_megabytes() -> float:
    """Pages that forked workers share are counted once, where the system can tell."""
    total = 0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 1e6


@contextlib.contextmanager
def _watched() -> Iterator[dict[str, Any]]:
    figures: dict[str, Any] = {"peak_megabytes": _family_megabytes()}
    over, started = threading.Event(), time.perf_counter()

    def watch() -> None:
        while not over.wait(0.25):
            figures["peak_megabytes"] = max(figures["peak_megabytes"], _family_megabytes())

    threading.Thread(target=watch, daemon=True).start()
    yield figures
    figures["seconds"] = time.perf_counter() - started
    over.set()


def _opened(path: Path) -> tuple[Experiment, dict[str, File]]:
    file = File.open(str(path))
    return Experiment(Upload(file.name, file.digest), TargetSpec("y"), split=Splitting("cv")), {file.digest: file}


def _product(path: Path) -> dict[str, Any]:
    with contextlib.closing(open_workers()) as workers, _watched() as figures:
        job_cache, budget = JobCache(workers), Deadline(BUDGET)
        for verdict in triage(open_case(*_opened(path), job_cache), job_cache, budget):
            figures.setdefault("first_findings_seconds", budget.used)
            if verdict.signal:
                figures.setdefault("signal_seconds", budget.used)
    if verdict.cuts or verdict.failed or verdict.importances is None:
        raise RuntimeError("Triage did not reach a whole verdict.")
    return figures | {"rows_used": len(verdict.case.rows), "models": [str(s.spec) for s in verdict.shortlist]}


def _plain(path: Path, models: list[str]) -> dict[str, Any]:
    problem = open_case(*_opened(path), JobCache()).problem
    rows = problem.split.train
    with _watched() as figures:
        for model in models:
            estimator = planned(problem, suited(problem, ModelSpec.parse(model)), rows, [], None).model
            cross_val_score(
                estimator, problem.rows(rows), problem.dataset.y[rows], scoring="roc_auc", error_score="raise"
            )
    return figures | {"rows_used": len(rows)}


def measure(quick: bool) -> dict[str, object]:
    figures: dict[str, object] = {}
    ratios = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        for rows in QUICK_SIZES if quick else SIZES:
            write_table(path := Path(folder, "table.csv"), rows)
            product = pool.submit(_product, path).result()
            plain = pool.submit(_plain, path, product["models"]).result()
            figures[f"{rows}_rows"] = {"triage": product, "cross_val_score": plain}
            ratios[f"{rows}_rows"] = plain["seconds"] / product["seconds"]
    return figures | {"ratios": ratios}
