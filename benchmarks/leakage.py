"""Whether the default split gives the score of new entities, and leaves clean tables alone."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Upload
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.problems.preparation import prepare
from boundarylab.core.runtime.jobs import JobCache

SOURCE = Upload("simulated", "simulated")
TABLES, CLEAN_TABLES, FRESH_ENTITIES = 40, 60, 3000
# A heading, and how an entity's number is written.
IDS: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]] | None] = {
    "copies": None,
    "named_number": ("customer_id", lambda ids: 1000.0 + ids),
    "named_text": ("patient", lambda ids: np.char.mod("P%05d", ids)),
    "unnamed_number": ("v0", lambda ids: 1000.0 + ids * 7919 % 89_989),
    "unnamed_text": ("v0", lambda ids: np.char.mod("k%x", 4096 + ids * 7919 % 89_989)),
}


def _entities(kind: str, signal: float, seed: int, first: int, count: int) -> pd.DataFrame:
    """`seed` settles the world, and `first` which of its entities are drawn."""
    world, rng = np.random.default_rng(seed), np.random.default_rng([seed, first])
    width, each, noise, flips = (
        world.integers(3, 9),
        world.integers(2, 9),
        world.choice([0.1, 0.3, 0.6]),
        world.choice([0, 0.1]),
    )
    traits = rng.normal(size=(count, width))
    labels = rng.random(count) < expit(signal * (traits[:, 0] - traits[:, 1] / 2))
    ids = rng.permutation(np.repeat(np.arange(count), 1 + rng.poisson(each - 1, count)))
    frame, y = pd.DataFrame(traits[ids]).add_prefix("x"), labels[ids]
    if (own := IDS[kind]) is not None:
        frame += rng.normal(0, noise, frame.shape)
        frame.insert(0, own[0], own[1](first + ids))
        y = y ^ (rng.random(len(y)) < flips)
    return frame.round(3).assign(y=np.where(y, "yes", "no"))


def _gap(kind: str, signal: float, seed: int) -> tuple[float, bool]:
    """The AUC shown less the AUC on new entities, and whether the split kept groups together."""
    models = lineup([ModelSpec.parse("random_forest:n_estimators=40")])
    experiment = Experiment(SOURCE, TargetSpec("y"), models=models).deciding(positive="yes")
    board = run(experiment, {SOURCE.digest: _entities(kind, signal, seed, 0, 300)}, JobCache())
    fresh = _entities(kind, signal, seed, 300, FRESH_ENTITIES)
    scores = board.chosen.fit.result().trained.probabilities(fresh[board.problem.dataset.features.columns])
    shown = board.measures(board.chosen).estimates["roc_auc"].value
    return shown - roc_auc_score(
        fresh["y"] == "yes", scores[:, board.positive_index]
    ), board.problem.split.groups is not None


def repeated_rows(quick: bool) -> dict[str, object]:
    found: dict[str, object] = {}
    for number, (kind, (label, signal)) in enumerate(product(IDS, {"random": 0.0, "partly_real": 1.2}.items())):
        gaps, grouped = np.array([_gap(kind, signal, 1000 * number + seed) for seed in range(1 if quick else TABLES)]).T
        found[f"{kind}_{label}"] = {"shown_less_fresh_auc": float(gaps.mean()), "grouped": float(grouped.mean())}
    return found


def _clean(kind: str, seed: int) -> pd.DataFrame:
    """Independent rows."""
    rng = np.random.default_rng(seed)
    rows, width = int(rng.choice([300, 1000, 4000])), int(rng.integers(3, 10))
    shared = rng.normal(size=(rows, 1)) * rng.choice([0, 1])
    frame = pd.DataFrame(rng.normal(size=(rows, width)) + shared).add_prefix("x")
    odds = rng.choice([0, 0.7, 1.5]) * (frame["x0"] - frame["x1"]) + rng.choice([0, -2])
    if kind == "numbers":
        frame = frame.round(int(rng.integers(1, 4)))
    elif kind == "whole_numbers":
        frame = (frame * rng.choice([1, 10, 50], width)).round()
    elif kind == "few_levels":
        frame = frame.clip(-1, rng.choice([0, 2])).round().astype(int).astype(str).radd("l")
    else:
        count = rows // int(rng.choice([5, 10, 20]))
        level = rng.choice(count, rows, p=rng.dirichlet(np.full(count, rng.choice([1, 50]))))
        frame["shop" if kind == "named_category" else "c"] = np.char.mod("L%03d", level)
        frame["size"] = rng.normal(size=count).round(2)[level] if rng.random() < 0.3 else rng.normal(size=rows)
        odds += rng.choice([0.5, 1, 2]) * rng.normal(size=count)[level]
    return frame.assign(y=np.where(rng.random(rows) < expit(odds), "yes", "no"))


def false_findings(quick: bool) -> dict[str, object]:
    """The share of clean tables in which copies, an entity or a leak is found."""
    shares = {}
    for number, kind in enumerate(("numbers", "whole_numbers", "few_levels", "named_category", "unnamed_category")):
        tables = (_clean(kind, 1000 * number + seed) for seed in range(1 if quick else CLEAN_TABLES))
        found = [
            prepare(Experiment(SOURCE, TargetSpec("y")), {SOURCE.digest: table}, JobCache()).checks for table in tables
        ]
        shares[kind] = float(np.mean(list(map(bool, found))))
    return {"all": float(np.mean(list(shares.values()))), **shares}
