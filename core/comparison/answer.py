"""The sentence that a board opens with: which model to use, how well it does, and why."""

from ..evaluation.intervals import Estimate
from ..wording import number
from .comparison import Comparison
from .model_run import ModelRun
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
    if not comparison.models[1:]:
        return f"{model.title} is the only model on the board{score and f', and has {score}'}."
    return recommended(comparison, score)


def _estimate(comparison: Comparison, model: ModelRun, metric: str) -> Estimate:
    """A model's ranking metric. It is kept, so that a change to another model does not measure this one again."""
    key = comparison.problem.key.then("ranking", model.fit.key, metric, comparison.two_class and comparison.positive)
    return comparison.job_cache.value(key, lambda: comparison.measures(model).estimates[metric])
