"""Whether intervals for many classes, and a search's expected score, hold on fresh rows."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn import metrics

from boundarylab.core.analyses.tuning import search
from boundarylab.core.comparison.running import prepared
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.metrics import many_class
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.fitting.scheduling import start_fit
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache

SOURCE = Upload("simulated", "simulated")
WORLDS, SAMPLES, SEARCHES, TRIALS = 40, 15, 60, 20
FRESH_ROWS = 20_000


def _scored(
    counts: np.ndarray, centres: np.ndarray, learnt: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Rows around their classes' centres, scored by a model that has those a little wrong."""
    y = np.repeat(np.arange(len(counts)), counts)
    points = centres[y] + rng.normal(size=(len(y), centres.shape[1]))
    return y, softmax(points @ learnt.T - (learnt**2).sum(axis=1) / 2 + np.log(counts), axis=1)


def _fresh_values(y: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    said, truth = scores.argmax(axis=1), np.eye(scores.shape[1])[y]
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(y, said, average="macro", zero_division=0)
    return {
        "accuracy": metrics.accuracy_score(y, said),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "roc_auc": metrics.roc_auc_score(truth, scores),
        "average_precision": metrics.average_precision_score(truth, scores),
        "brier": metrics.brier_score_loss(y, scores, scale_by_half=False),
        "log_loss": metrics.log_loss(y, scores),
    }


def many_class_intervals(quick: bool) -> dict[str, object]:
    """How often each 95% interval that is shown holds the fresh value, with 4 to 40 scored rows in a class."""
    found: dict[str, object] = {}
    for classes in (3, 10, 30):
        held = []
        for seed in range(1 if quick else WORLDS):
            rng = np.random.default_rng([classes, seed])
            counts = np.rint(rng.choice([4, 12, 40]) * rng.choice([1, 3]) ** rng.random(classes)).astype(int)
            centres = rng.normal(0, rng.choice([0.4, 0.8, 1.3]), (classes, 8))
            world = (centres, centres + rng.normal(0, 0.25, centres.shape), rng)
            fresh = _fresh_values(*_scored(counts * (FRESH_ROWS // counts.sum()), *world))
            for _ in range(SAMPLES):
                estimates = many_class(*_scored(counts, *world)).estimates
                spans = {name: span for name in fresh if (span := estimates[name].interval)}
                held.append({name: float(low <= fresh[name] <= high) for name, (low, high) in spans.items()})
        found[f"{classes}_classes"] = pd.DataFrame(held).mean().to_dict()
    return found


def _searched(signal: float, seed: int) -> tuple[float, float]:
    """How far the best trial's own AUC, and the expected one, lie above that setting's on fresh rows."""
    rng = np.random.default_rng([seed, int(signal)])
    rows, name = int(rng.choice([120, 250, 500])), str(rng.choice(["knn", "tree", "logistic"]))
    frame = pd.DataFrame(rng.normal(size=(rows + FRESH_ROWS // 4, 6))).add_prefix("x")
    odds = signal * (frame["x0"] + frame["x1"] * frame["x2"])
    frame["y"] = np.where(rng.random(len(frame)) < expit(odds), "yes", "no")
    models, split = lineup([ModelSpec(name)]), Splitting("holdout")
    experiment = Experiment(SOURCE, TargetSpec("y"), split=split, models=models, seed=seed).deciding(positive="yes")
    board, fresh = prepared(experiment, {SOURCE.digest: frame[:rows]}, JobCache()), frame[rows:]
    *_, found = search.search(
        board, search.automatic(board, experiment.models, TRIALS), "roc_auc", JobCache(), Deadline(600)
    )
    best, expected = found.best(), found.expected()
    assert best and best.score and expected is not None
    scores = (
        start_fit(board.problem, best.candidate.spec, JobCache()).result().trained.probabilities(fresh.iloc[:, :-1])
    )
    real = metrics.roc_auc_score(fresh["y"] == "yes", scores[:, board.positive_index])
    return best.score.mean - real, expected - real


def search_expectation(quick: bool) -> dict[str, object]:
    found: dict[str, object] = {}
    for name, signal in {"noise": 0.0, "signal": 1.0}.items():
        own, expected = np.mean([_searched(signal, seed) for seed in range(1 if quick else SEARCHES)], axis=0)
        found[name] = {"best_less_fresh_auc": float(own), "expected_less_fresh_auc": float(expected)}
    return found
