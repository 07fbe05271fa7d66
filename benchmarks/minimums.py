"""How often a rule for a minimum precision or recall holds on fresh rows, and what its margin costs.

Each table goes through the product as an upload does. The model that would be saved then answers a large fresh sample
from the same generator, at its own threshold and at the one that has no margin.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from boundarylab.core.comparison.promise import promise_of
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import AXES, Generated
from boundarylab.core.data.shapes import SHAPES
from boundarylab.core.data.sources import Upload
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment.settings import Experiment, FeatureView, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache

TABLES, QUICK = {300: 240, 3000: 240}, 2  # by their rows
FRESH_ROWS = 20_000
LEVELS = (("recall", 0.8), ("recall", 0.9), ("precision", 0.6), ("precision", 0.8))
MODELS = ("logistic:polynomial=3", "qda", "knn", "tree", "random_forest:n_estimators=15", "xgboost:n_estimators=30")
SOURCE = Upload("simulated", "simulated")


def _sample(world: Generated, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Independent rows in a random order, so that the number of positives varies as it does in real data."""
    points, y = world.draw(rng.multinomial(rows, world.counts / world.rows), rng)
    frame = pd.DataFrame(points, columns=list(AXES)).assign(y=np.array(["no", "yes"])[y])
    return frame.iloc[rng.permutation(rows)].reset_index(drop=True)


def _on_fresh_rows(truth: np.ndarray, flagged: np.ndarray) -> dict[str, float]:
    caught = (truth & flagged).sum()
    return {"precision": caught / max(flagged.sum(), 1), "recall": caught / truth.sum()}


def _trial(rows: int, seed: int) -> Iterator[dict[str, object]]:
    """A record for each minimum that is asked of one model on one table."""
    rng, model = np.random.default_rng([rows, seed]), MODELS[seed % len(MODELS)]
    world = Generated.of(
        str(rng.choice(list(SHAPES))),
        rows=rows,
        balance=float(rng.choice([0.1, 0.25, 0.5])),
        noise=float(rng.choice([0.2, 0.35, 0.5])),
        label_noise=float(rng.choice([0, 0, 0.1])),
    )
    files, fresh, job_cache = {SOURCE.digest: _sample(world, rows, rng)}, _sample(world, FRESH_ROWS, rng), JobCache()
    models, truth, score = lineup([ModelSpec.parse(model)]), (fresh["y"] == "yes").to_numpy(), None
    experiment = Experiment(SOURCE, TargetSpec("y"), FeatureView("scores"), models=models, seed=seed)
    for metric, level in LEVELS:
        decision = Decision("yes", rule="recall" if metric == "recall" else "precision", level=level)
        board = run(replace(experiment, decision=decision), files, job_cache)
        about = {"rows": rows, "metric": metric, "model": model.partition(":")[0]}
        if (promise := promise_of(board, board.chosen)) is None or promise.margin is None:
            yield about | {"standing": "out_of_reach"}
            continue
        if score is None:
            score = board.chosen.fit.result().trained.probabilities(fresh[list(AXES)])[:, board.positive_index]
        cautious = _on_fresh_rows(truth, score > board.threshold_of(board.chosen))
        plain = _on_fresh_rows(truth, score > promise.margin.plain.threshold)
        other = "recall" if metric == "precision" else "precision"
        yield about | {
            "standing": "promised" if promise.margin.shown else "too_few_rows",  # even if the scored rows withdrew it
            "held": float(cautious[metric] >= level),
            "held_with_no_margin": float(plain[metric] >= level),
            "other": cautious[other],
            "other_with_no_margin": plain[other],
        }


def _summary(records: pd.DataFrame, other: str) -> dict[str, object]:
    """The shares that held are of the promises that were made. The refusals are counted apart."""
    made, too_few = (records[records["standing"] == standing] for standing in ("promised", "too_few_rows"))
    found: dict[str, object] = {"asked": len(records), "promised": len(made), "too_few_rows": len(too_few)}
    found["out_of_reach"] = int((records["standing"] == "out_of_reach").sum())
    if len(made):
        found |= {
            "held": float(made["held"].mean()),
            "held_with_no_margin": float(made["held_with_no_margin"].mean()),
            other: float(made["other"].mean()),
            f"{other}_with_no_margin": float(made["other_with_no_margin"].mean()),
            f"{other}_lost": float((made["other_with_no_margin"] - made["other"]).mean()),
            "held_by_model": {str(model): float(own["held"].mean()) for model, own in made.groupby("model")},
        }
    return found | ({"held_though_not_promised": float(too_few["held"].mean())} if len(too_few) else {})


def minimum_rules(quick: bool, first_seed: int = 0) -> dict[str, object]:
    """For each size of table and each metric, how often the promises held. It should be 88% at least."""
    seeds = {rows: range(first_seed, first_seed + (QUICK if quick else count)) for rows, count in TABLES.items()}
    records = pd.DataFrame([record for rows in seeds for seed in seeds[rows] for record in _trial(rows, seed)])
    return {
        f"{metric}_at_{rows}_rows": _summary(own, other="recall" if metric == "precision" else "precision")
        for (metric, rows), own in records.groupby(["metric", "rows"])
    }


def measure(quick: bool) -> dict[str, object]:
    with threadpool_limits(1):
        return minimum_rules(quick)
