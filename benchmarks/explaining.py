"""The time to explain one row, and the `explain` command's on a wide table, each beside the time to fit the models.

All of it goes through real workers.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
import psutil
from sklearn.datasets import make_classification

from boundarylab.core.analyses.explaining.one_row import explain_row, row_at
from boundarylab.core.comparison.running import open_workers, prepared, run
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.jobs import Job, JobCache

from .harness import ROOT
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


def _processor_seconds(*arguments: str) -> float:
    """Runs a command, and adds up the processor time of all its processes.

    They are watched as they run, since the system counts only those for which a parent has waited.
    """
    command, spent = [sys.executable, "-m", "boundarylab.core.cli", *arguments], dict[int, float]()
    variables = os.environ | {"PYTHONPATH": str(ROOT / ".clone")}
    process = psutil.Popen(command, env=variables, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for each in (process, *process.children(recursive=True)):
                spent[each.pid] = max(spent.get(each.pid, 0), sum(each.cpu_times()[:2]))
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{' '.join(command)} failed.")
    return sum(spent.values())


def _wide_table(rows: int, columns: int) -> dict[str, Any]:
    """Times `explain` beside `compare`, which reads the same table and fits the same models. 20 columns matter."""
    numbers, y = make_classification(rows, columns, n_informative=15, n_redundant=5, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "wide.csv"))
        pd.DataFrame(numbers.round(4)).add_prefix("x").assign(target=y).to_csv(path, index=False)
        seconds = {command: _processor_seconds(command, path) for command in ("compare", "explain")}
    ratio = seconds["explain"] / seconds["compare"]
    return {"rows": rows, "columns": columns, "processor seconds": seconds, "explain / compare": ratio}


def measure(quick: bool) -> dict[str, Any]:
    file, workers = _table(), open_workers()
    try:
        job_cache = JobCache(workers)
        _, *runs = [_once(file, seed, job_cache) for seed in range(2 if quick else 1 + REPEATS)]
    finally:
        workers.close()
    seconds = {name: median(each[name] for each in runs) for name in runs[0]}
    ratios = {name: median(each[name] / each["fit"] for each in runs) for name in ("contributions", "everything")}
    wide = _wide_table(300, 110) if quick else _wide_table(5000, 200)
    return {"ratios": ratios, "seconds": seconds, "table": file.name, "wide table": wide}
