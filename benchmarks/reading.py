"""Loading a fraud-like table of 285,000 rows and 31 columns, against `pandas.read_csv`.

Each reading runs in a new process, so that its peak memory is its own. The two readers take turns, and the best
time of each counts.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

from boundarylab.core.data.reading import read

ROWS, QUICK_ROWS = 285_000, 5_000
REPEATS = 3


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory: int  # the peak, above what the process held before reading
    shape: tuple[int, int]


def write_table(path: Path, rows: int) -> None:
    """Laid out like the well-known credit card table: quoted names and labels, and 15 digits for each component."""
    rng = np.random.default_rng(0)
    names = ["Time", *(f"V{index}" for index in range(1, 29)), "Amount", "Class"]
    values = np.column_stack(
        [
            np.sort(rng.integers(0, 172_800, rows)),
            rng.normal(size=(rows, 28)),
            rng.lognormal(3, 1.5, rows),
            rng.random(rows) < 0.0017,
        ]
    )
    header = ",".join(f'"{name}"' for name in names)
    np.savetxt(path, values, ["%d", *["%.15g"] * 28, "%.2f", '"%d"'], ",", header=header, comments="")


def _product(path: Path) -> pd.DataFrame:
    return read(path.read_bytes(), path.name).frame


def _peak_memory() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _cost(reader: Callable[[Path], pd.DataFrame], path: Path) -> Cost:
    held, start, cpu_start = psutil.Process().memory_info().rss, time.perf_counter(), time.process_time()
    frame = reader(path)
    return Cost(time.perf_counter() - start, time.process_time() - cpu_start, _peak_memory() - held, frame.shape)


def measure(quick: bool) -> dict[str, object]:
    rows = QUICK_ROWS if quick else ROWS
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        path = Path(folder) / "fraud.csv"
        pool.submit(write_table, path, rows).result()
        size = path.stat().st_size
        readers = (pd.read_csv, _product) * (1 if quick else REPEATS)
        costs = [pool.submit(_cost, reader, path).result() for reader in readers]
    if any(cost.shape != (rows, 31) for cost in costs):
        raise RuntimeError("A reader did not return the whole table.")
    baseline, product = (
        {
            "seconds": min(cost.seconds for cost in own),
            "cpu_seconds": min(cost.cpu_seconds for cost in own),
            "peak_megabytes": max(cost.memory for cost in own) / 1e6,
        }
        for own in (costs[::2], costs[1::2])
    )
    return {
        "rows": rows,
        "file_megabytes": size / 1e6,
        "pandas": baseline,
        "product": product,
        "time_over_pandas": product["seconds"] / baseline["seconds"],
        "memory_over_file": product["peak_megabytes"] * 1e6 / size,
        "ratios": {
            "time": baseline["seconds"] / product["seconds"],
            "cpu_time": baseline["cpu_seconds"] / product["cpu_seconds"],
            "memory": size / 1e6 / product["peak_megabytes"],
        },
    }
