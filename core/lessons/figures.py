"""The numbers about one model that a lesson can name."""

from dataclasses import asdict
from functools import partial

import numpy as np

from ..analyses.variance import start_parts
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..evaluation.metrics import METRICS
from ..evaluation.multilabel import LABEL_METRICS
from ..evaluation.sweep import sweep

HALVINGS = 40
_COUNTS = {"caught": (1, 1), "missed": (1, 0), "false_alarms": (0, 1), "passed": (0, 0)}
_TITLES = {name: metric.title for name, metric in (METRICS | LABEL_METRICS).items()} | {
    "confidence": "Mean confidence",
    "hindsight_cost": "Cost where picked",
    "fresh_cost": "Cost on the other half",
}


def title_of(name: str) -> str:
    """The heading of a figure such as `training_accuracy`."""
    if name.startswith("training_"):
        return f"{title_of(name.removeprefix('training_'))} (training)"
    return _TITLES.get(name, name.replace("_", " ").capitalize())


def figures(comparison: Comparison, model: ModelRun, wanted: str) -> dict[str, float | None]:
    """The numbers about one model, by name. Those that are slow to compute are there only if one is `wanted`."""
    measures, fit = comparison.measures(model), model.fit.result()
    found: dict[str, float | None] = {name: estimate.value for name, estimate in measures.estimates.items()}
    found |= {"threshold": comparison.threshold_of(model), "confidence": float(fit.scores.max(axis=1).mean())}
    if comparison.two_class:
        confusion = comparison.scorer.negative_first(measures.confusion)
        found |= {name: int(confusion[cell]) for name, cell in _COUNTS.items()}
        if wanted in (costs := ("hindsight_cost", "fresh_cost")):
            # A whole class asks for these on every run, and the threshold in force makes no difference to them.
            key = model.fit.key.then("picked by eye", comparison.experiment.deciding(threshold=None))
            pick = partial(_picked_by_eye, comparison, fit.scores[:, comparison.positive_index])
            found |= zip(costs, comparison.job_cache.value(key, pick).tolist(), strict=True)
    if wanted in ("noise", "bias", "variance") and model.spec:
        found |= asdict(start_parts(comparison, model.spec).result())
    if wanted.startswith("training_"):
        training = comparison.scorer.measure(fit.train_y, fit.train_rows, fit.train_scores, found["threshold"])
        found |= {f"training_{name}": estimate.value for name, estimate in training.estimates.items()}
    return found


def _picked_by_eye(comparison: Comparison, score: np.ndarray) -> np.ndarray:
    """What the cheapest threshold for half of the scored rows costs there, and on the other half, on average."""
    truth, rows, rng = comparison.truth, comparison.problem.split.scored, np.random.default_rng(0)
    thresholds, costs = np.unique([0, *np.quantile(score, np.linspace(0, 1, 500))]), []
    for _ in range(HALVINGS // 2):
        order = np.lexsort((rng.random(len(truth)), truth))
        one, other = (
            sweep(truth[half], score[half], thresholds, comparison.scorer.row_costs(truth[half], rows[half])).cost[0]
            for half in (order[::2], order[1::2])
        )
        costs += [(one.min(), other[one.argmin()]), (other.min(), one[other.argmin()])]
    return np.asarray(np.mean(costs, axis=0))
