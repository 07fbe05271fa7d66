"""Whether the figures hold on new data, in simulations where the truth is known.

The product reports on one dataset; the same fitted model is then scored by plain NumPy and scikit-learn on a large
fresh sample from the same generator. Each section of the result comes from one function in `SECTIONS`.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import count, islice
from multiprocessing import get_context

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.paired_tests import COMPARED, paired_tests, ties_with_best
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import AXES, Generated
from boundarylab.core.data.shapes import SHAPES
from boundarylab.core.data.sources import Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache

from .claims import many_class_intervals, search_expectation
from .discoveries import segments_and_gaps
from .minimums import minimum_rules
from .pictures import agreement
from .shifts import reliability_band, shifts
from .verdicts import triage_leaks, triage_signal

DATASETS, BOARDS, QUICK = 1000, 1000, 6
FRESH_ROWS = 30_000
FEWEST_POSITIVES = 30
MODELS = (
    "logistic",
    "logistic:polynomial=3",
    "gaussian_nb",
    "lda",
    "qda",
    "knn",
    "tree",
    "linear_svm",
    "random_forest:n_estimators=15",
    "xgboost:n_estimators=30",
)
PRICES = ((1.0, 1.0), (3.0, 1.0), (1.0, 5.0), (1.0, 20.0), (5.0, 500.0))  # of a false alarm, and of a miss
COVERED = ("roc_auc", "accuracy", "brier", "cost")
SOURCE = Upload("simulated", "simulated")


def _run(frame: pd.DataFrame, experiment: Experiment, job_cache: JobCache) -> Comparison:
    return run(experiment, {SOURCE.digest: frame}, job_cache)


def _sample(world: Generated, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Independent rows, so that the number of positives varies as it does in real data."""
    points, y = world.draw(rng.multinomial(rows, world.counts / world.rows), rng)
    return pd.DataFrame(points, columns=list(AXES)).assign(y=np.array(["no", "yes"])[y])


def _trial(seed: int) -> Iterator[dict[str, object]]:
    """One record for each way of setting the threshold; none if too few positives are scored."""
    rng = np.random.default_rng(seed)
    balance, positives = rng.choice([0.03, 0.1, 0.25, 0.5]), rng.choice([33, 50, 100, 200])
    world = Generated.of(
        str(rng.choice(list(SHAPES))),
        rows=min(round(5 * positives / balance), 10_000),
        balance=float(balance),
        noise=float(rng.choice([0.2, 0.35, 0.5])),
        label_noise=float(rng.choice([0, 0, 0.1])),
    )
    false_alarm, miss = PRICES[rng.choice(len(PRICES))]
    spec, frame, job_cache = ModelSpec.parse(str(rng.choice(MODELS))), _sample(world, world.rows, rng), JobCache()
    decision = Decision("yes", false_alarm=false_alarm, miss=miss)
    experiment = Experiment(
        SOURCE, TargetSpec("y"), split=Splitting("holdout"), models=lineup([spec]), decision=decision, seed=seed
    )
    by_formula = _run(frame, experiment, job_cache)
    if by_formula.truth.sum() < FEWEST_POSITIVES:
        return
    fresh = _sample(world, FRESH_ROWS, rng)
    truth = (fresh["y"] == "yes").to_numpy()
    score = by_formula.chosen.fit.result().trained.probabilities(fresh[list(AXES)])[:, by_formula.positive_index]
    ranking = {"roc_auc": roc_auc_score(truth, score), "brier": np.mean((score - truth) ** 2)}
    by_rule = _run(frame, replace(experiment, decision=replace(decision, rule="cost")), job_cache)
    for way, comparison in (("cost_formula", by_formula), ("observed_cost", by_rule)):
        wrong = (score > comparison.threshold_of(comparison.chosen)) != truth
        real = ranking | {"accuracy": 1 - wrong.mean(), "cost": np.mean(wrong * np.where(truth, miss, false_alarm))}
        estimates = comparison.measures(comparison.chosen).estimates
        spans = {name: estimates[name].interval or (np.nan, np.nan) for name in COVERED}
        # Costs are in units of the cheaper of flagging everyone and no one, so that no one price list dominates.
        unit = min(false_alarm * (1 - balance), miss * balance)
        yield {name: low <= real[name] <= high for name, (low, high) in spans.items()} | {
            "way": way,
            "few_positives": comparison.truth.sum() < 50,
            "high_auc": real["roc_auc"] > 0.95,
            "reported": np.float64(estimates["cost"].value) / unit,
            "fresh": real["cost"] / unit,
        }


def _coverage(records: pd.DataFrame) -> dict[str, object]:
    return {"datasets": len(records)} | {name: float(records[name].mean()) for name in COVERED if len(records)}


def intervals(quick: bool) -> dict[str, object]:
    """How often the 95% intervals hold the fresh value, and the reported cost over the fresh one."""
    trials = islice(filter(None, (list(_trial(seed)) for seed in count())), QUICK if quick else DATASETS)
    records = pd.DataFrame([record for trial in trials for record in trial])
    return {
        str(way): {
            "coverage": _coverage(own),
            "coverage_under_50_positives": _coverage(own[own["few_positives"]]),
            "coverage_auc_over_0.95": _coverage(own[own["high_auc"]]),
            "reported_over_fresh_cost": float(own["reported"].mean() / own["fresh"].mean()),
        }
        for way, own in records.groupby("way")
    }


def _equal_models(seed: int) -> Comparison:
    """Four columns of scores that share a signal and add noise of one size, so that none is better than another."""
    rng = np.random.default_rng(seed)
    balance, positives = rng.choice([0.1, 0.25, 0.5]), rng.choice([FEWEST_POSITIVES, 60, 120])
    truth = np.arange(round(positives / balance)) < positives
    gap = rng.choice([0.8, 1.5, 2.5])
    seen = (rng.normal(size=len(truth)) + gap * truth)[:, None]
    seen = seen + rng.normal(0, rng.choice([0.2, 0.5, 1]), (len(truth), 4))
    scores = pd.DataFrame(expit(gap * (seen - gap / 2) + np.log(balance / (1 - balance))), columns=[*"abcd"])
    decision = Decision("yes", miss=float(rng.choice([1, 5, 20])))
    experiment = Experiment(SOURCE, TargetSpec("y", scores=tuple(scores)), decision=decision, seed=seed)
    return _run(scores.assign(y=np.where(truth, "yes", "no")), experiment, JobCache())


def false_winners(quick: bool) -> dict[str, object]:
    """How often one of some equally good models is called clearly ahead. It should be 5% at most."""
    boards = [paired_tests(_equal_models(seed)) for seed in range(QUICK if quick else BOARDS)]

    def rate(metric: str, models: int) -> float:
        pairs = [[c for c in board if c.metric == metric and c.b < models] for board in boards]
        return float(np.mean([bool(found and ties_with_best(found, metric)[2]) for found in pairs]))

    return {"boards": len(boards)} | {f"of_{n}_models": {name: rate(name, n) for name in COMPARED} for n in (2, 4)}


SECTIONS: tuple[Callable[[bool], dict[str, object]], ...] = (
    intervals,
    minimum_rules,
    false_winners,
    triage_signal,
    triage_leaks,
    agreement,
    many_class_intervals,
    search_expectation,
    segments_and_gaps,
    shifts,
    reliability_band,
)


def measure(quick: bool) -> dict[str, object]:
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=_one_thread) as pool:
        running = {section.__name__: pool.submit(section, quick) for section in SECTIONS}
        return {name: future.result() for name, future in running.items()}


def _one_thread() -> None:
    threadpool_limits(1)
