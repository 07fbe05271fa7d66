"""The time to explain one row in the four default models, beside the time to fit them. Both go through real workers."""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from boundarylab.core.analyses.explaining.one_row import explain_row, row_at
from boundarylab.core.comparison.running import open_workers, prepared, run
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.jobs import Job, JobCache

from .large_tables import mixed

REPEATS = 9


def _table() -> File:
    if corpus := os.environ.get("BOUNDARYLAB_CORPUS"):
        return File.open(str(Path(corpus, "files", "Telco-Customer-Churn.csv")))
    return File("mixed.csv", mixed(7000).to_csv(index=False).encode())


def _seconds(start: Callable[[], Sequence[Job[Any]]]) -> float:
    began = time.perf_counter()
    for job in start():
        job.result()
    return time.perf_counter() - began


def _once(file: File, seed: int, job_cache: JobCache) -> dict[str, float]:
    """With a new seed, nothing is cached but the table."""
    experiment, files = Experiment(Upload(file.name, file.digest), seed=seed), {file.digest: file}
    problem = prepared(experiment, files, job_cache).problem
    fit = _seconds(lambda: [model.fit for model in run(experiment, files, job_cache).models])
    comparison = run(experiment, files, job_cache)
    row = row_at(comparison, int(problem.dataset.features.index[problem.split.scored[seed]]))
    began = time.perf_counter()
    found = explain_row(comparison, comparison.models, row, job_cache)
    _seconds(lambda: [each.contributions for each in found.each])
    contributions = time.perf_counter() - began
    _seconds(lambda: found.jobs)
    return {"fit": fit, "contributions": contributions, "everything": time.perf_counter() - began}


def measure(quick: bool) -> dict[str, Any]:
    file, workers = _table(), open_workers()
    try:
        job_cache = JobCache(workers)
        _, *runs = [_once(file, seed, job_cache) for seed in range(2 if quick else 1 + REPEATS)]
    finally:
        workers.close()
    seconds = {name: median(each[name] for each in runs) for name in runs[0]}
    ratios = {name: median(each[name] / each["fit"] for each in runs) for name in ("contributions", "everything")}
    return {"ratios": ratios, "seconds": seconds, "table": file.name}
