"""Whether triage's verdicts are true, on simulated tables whose signal and leaks are known."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtri

from boundarylab.core.analyses.triage.case import open_case
from boundarylab.core.analyses.triage.procedure import triage
from boundarylab.core.analyses.triage.verdict import Verdict
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Upload
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache

SHUFFLED, WEAK, PLANTED, HONEST, QUICK = 300, 100, 40, 200, 2
SHARES = ((0.5, 0.5), (0.7, 0.3), (0.8, 0.2), (0.9, 0.1), (0.4, 0.3, 0.3), (0.6, 0.3, 0.1), (0.2,) * 5)
TWO_CLASS_SHARES = SHARES[:4]
SOURCE = Upload("simulated", "simulated")

Rng = np.random.Generator
Column = Callable[[np.ndarray, Rng], object]

# The first three keep all that a normal column says about the class; the others lose some of it.
KINDS: tuple[Column, ...] = (
    lambda z, rng: z,
    lambda z, rng: 50 + 10 * z,
    lambda z, rng: np.exp(z / 2),
    lambda z, rng: np.round(z).clip(0),
    lambda z, rng: np.where(rng.random(len(z)) < 0.2, np.nan, z),
    lambda z, rng: np.where(z > 0.5, "yes", "no"),
    lambda z, rng: np.array([*"abcdef"])[np.digitize(z, [-1, -0.5, 0, 0.5, 1])],
)
LEAKS: dict[str, Column] = {
    "numeric": lambda y, rng: y * rng.uniform(20, 30, len(y)) + rng.random(len(y)),
    "categorical": lambda y, rng: np.char.add("code ", (4 * y + rng.integers(0, 4, len(y))).astype(str)),
    "noisy_numeric": lambda y, rng: y + rng.normal(0, 0.22, len(y)),
    "noisy_copy": lambda y, rng: np.array([*"vwxyz"])[np.where(rng.random(len(y)) < 0.04, rng.permutation(y), y)],
    "missingness": lambda y, rng: np.where(y == y.max(), rng.normal(size=len(y)), np.nan),
    "relabelled_copy": lambda y, rng: np.array([*"vwxyz"])[y],
}


def table(rng: Rng, rows: int, width: int, shares: tuple[float, ...], auc: float) -> tuple[pd.DataFrame, np.ndarray]:
    """Features and class codes. The best possible model tells the first two classes apart with this AUC."""
    y = rng.permutation(np.searchsorted(np.cumsum(shares), (np.arange(rows) + 0.5) / rows))
    telling = int(rng.integers(1, min(width, 5) + 1))
    centres = rng.normal(size=(len(shares), telling))
    centres *= math.sqrt(2) * ndtri(auc) / np.linalg.norm(centres[0] - centres[1])
    # If the first two were drawn close together, that stretch throws the others far away.
    centres = (centres - centres[0]).clip(-6, 6)
    normal = rng.normal(size=(rows, width))
    normal[:, :telling] += centres[y]
    kinds = [KINDS[rng.integers(3 if index < telling else len(KINDS))] for index in range(width)]
    return pd.DataFrame({f"x{i}": kind(normal[:, i], rng) for i, kind in enumerate(kinds)}), y


def _any_table(rng: Rng, rows: list[int], widths: list[int], aucs: list[float]) -> tuple[pd.DataFrame, np.ndarray]:
    shares = SHARES[rng.integers(len(SHARES))]
    return table(rng, int(rng.choice(rows)), int(rng.choice(widths)), shares, float(rng.choice(aucs)))


def _verdict(features: pd.DataFrame, y: np.ndarray, until: Callable[[Verdict], object]) -> Verdict:
    job_cache, files = JobCache(), {SOURCE.digest: features.assign(y=np.array([*"ABCDE"])[y])}
    for verdict in triage(
        open_case(Experiment(SOURCE, TargetSpec("y")), files, job_cache), job_cache, Deadline(math.inf)
    ):
        if until(verdict):
            break
    return verdict


def _claims_signal(features: pd.DataFrame, y: np.ndarray) -> bool:
    found = _verdict(features, y, lambda verdict: verdict.signal).signal
    return found is not None and found.status == "found"


def _checked(features: pd.DataFrame, y: np.ndarray) -> Verdict:
    return _verdict(features, y, lambda verdict: verdict.shortlist)


def _share(trial: Callable[[Rng], bool], times: int, quick: bool) -> dict[str, object]:
    outcomes = [trial(np.random.default_rng([times, seed])) for seed in range(QUICK if quick else times)]
    return {"tables": len(outcomes), "share": float(np.mean(outcomes))}


def _shuffled(rng: Rng) -> bool:
    features, y = _any_table(rng, [40, 80, 150, 300, 600, 1500], [2, 5, 12, 30, 60], [0.9])
    return _claims_signal(features, rng.permutation(y))


def _weak(rng: Rng) -> bool:
    shares = TWO_CLASS_SHARES[rng.integers(len(TWO_CLASS_SHARES))]
    return _claims_signal(*table(rng, 1000, int(rng.choice([5, 10, 20])), shares, 0.7))


def triage_signal(quick: bool) -> dict[str, object]:
    """How often signal is claimed: at most 8% of the time with shuffled labels, and at least 95% where it is real."""
    return {"shuffled_labels": _share(_shuffled, SHUFFLED, quick), "true_auc_0.70": _share(_weak, WEAK, quick)}


def _plain_table(rng: Rng) -> tuple[pd.DataFrame, np.ndarray]:
    return _any_table(rng, [200, 500, 2000], [4, 12], [0.6, 0.75, 0.9])


def _catches(leak: Column) -> Callable[[Rng], bool]:
    def trial(rng: Rng) -> bool:
        features, y = _plain_table(rng)
        return "planted" in _checked(features.assign(planted=leak(y, rng)), y).left_out

    return trial


def _sorted_with_a_number(rng: Rng) -> bool:
    features, y = _plain_table(rng)
    order = np.argsort(y, kind="stable")
    verdict = _checked(features.iloc[order].assign(planted=1 + np.arange(len(y))), y[order])
    named = {name for finding in verdict.findings for name in finding.columns}
    return "planted" in named and ("planted" in verdict.left_out or "planted" not in verdict.case.features)


def _drifting(rng: Rng) -> bool:
    features, y = _plain_table(rng)
    order = np.argsort(y + rng.normal(0, 0.5, len(y)))
    return any(finding.code == "row_order" for finding in _checked(features.iloc[order], y[order]).findings)


def _accuses(aucs: list[float]) -> Callable[[Rng], bool]:
    def trial(rng: Rng) -> bool:
        verdict = _checked(*_any_table(rng, [60, 200, 500, 2000], [4, 12, 30], aucs))
        return any(finding.code in ("leak", "row_order") for finding in verdict.findings)

    return trial


def _accuses_easy(rng: Rng) -> bool:
    """Several measurements of one thing that tells the classes apart almost perfectly, as the sizes of a flower do."""
    features, y = _plain_table(rng)
    size = y * rng.uniform(3, 8) + rng.normal(size=len(y))
    measured = {f"m{i}": size + rng.normal(0, rng.uniform(0.3, 1.5), len(y)) for i in range(rng.integers(2, 6))}
    return bool(_checked(features.assign(**measured), y).leaks)


def _planted() -> Iterator[tuple[str, Callable[[Rng], bool]]]:
    yield from ((name, _catches(leak)) for name, leak in LEAKS.items())
    yield from (("running_number", _sorted_with_a_number), ("row_order", _drifting))


def triage_leaks(quick: bool) -> dict[str, object]:
    """How often a planted leak is caught, and how often a table without one is accused."""
    return {
        "caught": {name: _share(trial, PLANTED, quick) for name, trial in _planted()},
        "falsely_accused": {
            "ordinary_tables": _share(_accuses([0.6, 0.75, 0.9, 0.95]), HONEST, quick),
            "easy_tables": _share(_accuses_easy, HONEST, quick),
        },
    }
