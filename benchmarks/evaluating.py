"""How the processor time of `evaluate` grows with ten times the rows, for two columns of scores with no ties.

The baseline gives scikit-learn's values of the same metrics, with no intervals and no paired tests.
"""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn import metrics

from boundarylab.core import evaluate

ROWS, QUICK_ROWS = (50_000, 500_000), (200, 2000)
SCORES = ["strong", "weak"]


def _table(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2, rows))
    chance = expit(first + second)
    return pd.DataFrame({"strong": chance, "weak": expit(first), "outcome": (rng.random(rows) < chance).astype(int)})


def _plainly(frame: pd.DataFrame) -> None:
    for name in SCORES:
        for metric in (metrics.roc_auc_score, metrics.average_precision_score, metrics.brier_score_loss):
            metric(frame["outcome"], frame[name])
        metrics.log_loss(frame["outcome"], frame[name])
        for metric in (metrics.accuracy_score, metrics.precision_recall_fscore_support):
            metric(frame["outcome"], frame[name] > 0.5)


WAYS: dict[str, Callable[[pd.DataFrame], object]] = {
    "scikit_learn": _plainly,
    "leaderboard": lambda frame: evaluate(frame, "outcome", scores=SCORES).leaderboard(),
    "with_paired_tests": lambda frame: evaluate(frame, "outcome", scores=SCORES).to_dict(),
}


def _seconds(way: Callable[[pd.DataFrame], object], frame: pd.DataFrame) -> float:
    began = time.process_time()
    way(frame)
    return time.process_time() - began


def measure(quick: bool) -> dict[str, object]:
    sizes = QUICK_ROWS if quick else ROWS
    for way in WAYS.values():  # so that no import is timed
        way(_table(100))
    seconds = {name: [_seconds(way, _table(rows)) for rows in sizes] for name, way in WAYS.items()}
    plain = seconds["scikit_learn"][1]
    return {
        "rows": list(sizes),
        **{
            name: {"fewer_rows_cpu_seconds": few, "more_rows_cpu_seconds": many, "growth": many / few}
            for name, (few, many) in seconds.items()
        },
        "ratios": {name: plain / many for name, (_, many) in seconds.items() if name != "scikit_learn"},
    }
