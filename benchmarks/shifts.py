"""How often a shift is claimed and found, and how often a calibrated model's curve lies in its band."""

import numpy as np
import pandas as pd

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Upload
from boundarylab.core.evaluation.reliability import BAND, consistency_band, isotonic
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.problems.preparation import prepare
from boundarylab.core.runtime.jobs import JobCache

TRAINING, LATER = Upload("training", "training"), Upload("later", "later")
PAIRS, SHIFTED_PAIRS, MODELS = 1000, 200, 600


def _table(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Twelve columns: bell curves, a long tail, counts, gaps, and categories with rare levels."""
    frame = pd.DataFrame(rng.normal(size=(rows, 6))).add_prefix("x")
    return frame.assign(
        x6=rng.lognormal(size=rows),
        x7=rng.poisson(2, rows),
        x8=np.where(rng.random(rows) < 0.1, np.nan, rng.uniform(size=rows)),
        x9=rng.integers(0, 2, rows),
        plan=rng.choice(["basic", "plus", "gold"], rows, p=[0.7, 0.27, 0.03]),
        town=rng.zipf(1.6, rows).clip(max=40).astype(str).astype(object) + "th",
        y=np.where(rng.random(rows) < 1 / (1 + np.exp(-frame["x0"])), "yes", "no"),
    )


def _shifted_columns(seed: int, moved: str | None) -> list[str]:
    rng = np.random.default_rng([seed, moved is None])
    sizes = (1000, 1000) if moved else (int(rng.choice([300, 1000, 3000])), int(rng.choice([50, 300, 1000])))
    before, after = (_table(rows, rng) for rows in sizes)
    if moved:
        after[moved] += before[moved].std() / 2
    experiment = Experiment(TRAINING, TargetSpec("y")).tested_on(LATER)
    checks = prepare(experiment, {TRAINING.digest: before, LATER.digest: after}, JobCache()).checks
    return [name for check in checks if check.code == "shift" for name in check.columns]


def shifts(quick: bool) -> dict[str, object]:
    pairs, shifted = (3, 2) if quick else (PAIRS, SHIFTED_PAIRS)
    return {
        "unshifted_pairs": pairs,
        "claimed": float(np.mean([bool(_shifted_columns(seed, None)) for seed in range(pairs)])),
        "found": float(np.mean([f"x{s % 9}" in _shifted_columns(s, f"x{s % 9}") for s in range(shifted)])),
    }


def reliability_band(quick: bool) -> dict[str, object]:
    """The share of a calibrated model's rows at whose score its curve is inside the band."""
    found: dict[str, object] = {"says": BAND}
    for rows in (115, 1000, 10_000):
        inside = []
        for seed in range(2 if quick else MODELS):
            rng = np.random.default_rng([rows, seed])
            score = rng.beta(*[(1, 1), (2, 5), (0.6, 0.6)][seed % 3], rows)
            curve, (x, low, high) = isotonic(rng.random(rows) < score, score), consistency_band(score)
            below, above = (np.interp(curve.predicted, x, end) for end in (low, high))
            inside.append(np.mean((below <= curve.observed) & (curve.observed <= above)))
        found[f"{rows}_rows"] = float(np.mean(inside))
    return found
