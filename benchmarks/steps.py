"""Five steps on a large table, through the product's own path, beside the same in plain pandas."""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
import pandas as pd

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Upload
from boundarylab.core.data.steps import Step
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.problems.loading import load_table, shaped_table
from boundarylab.core.runtime.jobs import JobCache

from .large_tables import mixed

STEPS = (
    Step("`category 0` == 'level a' and `number 0` > -2"),
    Step("date(year, month, day)", "arrival"),
    Step("max(`number 1`, 0) * (`number 2` + `number 3`)", "value"),
    Step("bands(`number 4`, -1, 1)", "band"),
    Step("recode(`category 7`, {('level a', 'level b'): 'first', 'level c': 'second'}, 'other')", "sort"),
)


def in_pandas(frame: pd.DataFrame) -> pd.DataFrame:
    """The same steps as an analyst would write them, with the filter first."""
    rows = frame[(frame["category 0"] == "level a") & (frame["number 0"] > -2)]
    bands = ["under -1", "-1 to under 1", "1 or more"]
    return rows.assign(
        arrival=pd.to_datetime(rows[["year", "month", "day"]], errors="coerce"),
        value=rows["number 1"].clip(lower=0) * (rows["number 2"] + rows["number 3"]),
        band=pd.cut(rows["number 4"], [-np.inf, -1, 1, np.inf], right=False, labels=bands),
        sort=rows["category 7"].map({"level a": "first", "level b": "first", "level c": "second"}).fillna("other"),
    )


def measure(quick: bool) -> dict[str, float]:
    """The seconds that each takes on a table that has been read, and their ratio.

    The product's time includes describing every column of the rows that are kept, which pandas does not do.
    """
    rows, rng = 7000 if quick else 700_000, np.random.default_rng(0)
    parts = {"year": (2015, 2020), "month": (1, 13), "day": (1, 29)}
    files = {"rows": mixed(rows).assign(**{name: rng.integers(*ends, rows) for name, ends in parts.items()})}
    source, job_cache = Upload("rows", "rows"), JobCache()
    table = load_table(source, 0, files, job_cache)

    def in_product(turn: int) -> pd.DataFrame:
        steps = (Step(STEPS[0].formula + " " * turn), *STEPS[1:])  # other text, so that nothing is cached
        return shaped_table(Experiment(source, TargetSpec(steps=steps)), files, job_cache).frame

    ours, theirs = shaped_table(Experiment(source, TargetSpec(steps=STEPS)), files, job_cache), in_pandas(table.frame)
    for name in ("arrival", "value", "sort"):
        assert (ours.kept_rows.frame[name] == theirs[name]).all(), f"The two ways differ in '{name}'."
    waits = [(_seconds(in_product, turn), _seconds(in_pandas, table.frame)) for turn in range(1, 6)]
    product, pandas = (median(each) for each in zip(*waits, strict=True))
    return {"ratio": product / pandas, "product_s": product, "pandas_s": pandas}


def _seconds(work: Callable[..., object], argument: object) -> float:
    started = time.perf_counter()
    work(argument)
    return time.perf_counter() - started
