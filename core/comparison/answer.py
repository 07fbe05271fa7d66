"""The sentence that a board opens with: which model to use, how well it does, and why."""

import numpy as np

from ..evaluation.intervals import Estimate
from ..wording import number
from .comparison import Comparison
from .model_run import ModelRun
from .recommendation import WEAK_AUC
from .results import recommended


def ranking_metric(comparison: Comparison) -> str:
    """The metric that says how well a model does at first sight. No threshold and no cost may move it.

    Among three or more classes most AUCs are near 1, so accuracy tells the models apart better.
    """
    return "accuracy" if not comparison.two_class and comparison.cost_is_error else "roc_auc"


def leading_metric(comparison: Comparison) -> str:
    """The metric that the leaderboard opens sorted by: the cards' own, until the user gives costs or a budget."""
    first = comparison.headline[0]
    return ranking_metric(comparison) if first == "cost" and comparison.cost_is_error else first


def recommended_model(comparison: Comparison) -> ModelRun | None:
    """The model that the board recommends; None if none could be fitted. This waits for every fit."""
    if (found := comparison.recommendation) is None:
        return None
    return next(model for model in comparison.models if model.title == found.title)


def answer(comparison: Comparison) -> str:
    """Says which model is recommended, how well it does and why, and what is in doubt. This waits for every fit."""
    if (model := recommended_model(comparison)) is None:
        return "No model could be fitted. Each card says why."
    name = ranking_metric(comparison)
    value = None if model.error else _estimate(comparison, model, name).value
    score = "" if value is None else f"an {'AUC' if name == 'roc_auc' else name} of {number(value)}"
    score += score and _against_guessing(comparison, model, name)
    if comparison.models[1:]:
        said = [recommended(comparison, score), score and _unclear_lead(comparison, model, name)]
    else:
        said = [f"{model.title} is the only model on the board{score and f', and has {score}'}."]
    return " ".join(filter(None, [*said, score and _against_one_answer(comparison, model)]))


def _against_guessing(comparison: Comparison, model: ModelRun, metric: str) -> str:
    """The words that follow a score which is weak, or whose interval includes what guessing would score."""
    estimate, dataset = _estimate(comparison, model, metric), comparison.problem.dataset
    low = estimate.interval[0] if estimate.interval else np.inf
    if metric == "accuracy":
        sizes = np.bincount(dataset.y[comparison.problem.split.scored])
        commonest = dataset.shown_classes[sizes.argmax()]
        return f" (not shown to beat always answering '{commonest}')" if low <= sizes.max() / sizes.sum() else ""
    if low <= 0.5:
        return " (not shown to beat guessing)"
    return " (weak, as guessing scores 0.5)" if (estimate.value or 0) < WEAK_AUC else ""


def _unclear_lead(comparison: Comparison, model: ModelRun, metric: str) -> str:
    """Says why the model in first place is passed over, if its lead is within chance."""
    values = {each.title: _estimate(comparison, each, metric).value or 0 for each in comparison.fitted}
    first, found = max(values, key=values.__getitem__), comparison.recommendation
    if found and first in found.level_with and number(values[first]) != number(values[model.title]):
        return f"The lead of {first} could be luck."
    return ""


def _against_one_answer(comparison: Comparison, model: ModelRun) -> str:
    """Says so if, where all mistakes cost the same, the model makes more of them than one answer for every row would.

    It names its threshold, so that it stays true wherever the slider stands.
    """
    plain = comparison.two_class and comparison.cost_is_error and comparison.experiment.decision.rule is None
    if not plain or model.is_column or comparison.scorer.reviews:
        return ""
    truth, flagged = comparison.truth, model.fit.result().scores[:, comparison.positive_index] > 0.5
    if truth.all() or not truth.any() or (flagged != truth).sum() <= min(truth.sum(), (~truth).sum()):
        return ""
    whom = "everyone" if truth.mean() > 0.5 else "no one"
    return f"At a threshold of 0.5, {model.title} makes more mistakes than flagging {whom}."


def _estimate(comparison: Comparison, model: ModelRun, metric: str) -> Estimate:
    """A model's ranking metric. It is kept, so that a change to another model does not measure this one again."""
    key = comparison.problem.key.then("ranking", model.fit.key, metric, comparison.two_class and comparison.positive)
    return comparison.job_cache.value(key, lambda: comparison.measures(model).estimates[metric])
