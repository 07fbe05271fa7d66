"""The parts of a paper's methods that say how scores became answers, and how the results were measured."""

from collections.abc import Iterator

from ... import wording
from ...analyses.deciding.threshold import cost_terms
from ...comparison.caveats import budget_in_sample
from ...comparison.comparison import Comparison
from ...comparison.promise import promise_of
from ...evaluation.minimum import REFIT
from ...evaluation.phrases import about_stakes

_AIMS = {"cost": "the lowest cost", "f1": "the highest F1", "youden": "the highest Youden's J"}
_MINIMUMS = {"precision": "positive predictive value", "recall": "sensitivity"}


def decision(comparison: Comparison) -> Iterator[str]:
    """The sentences on the rule that turns scores into answers."""
    scorer, chosen = comparison.scorer, comparison.experiment.decision
    if scorer.two_class:
        yield from _budget(comparison) if scorer.budgeted else _threshold(comparison)
        if chosen.prevalence is not None:
            yield (
                f"Costs and thresholds assume a prevalence of {chosen.prevalence:.3g}, whereas the predictive values "
                "are at the prevalence in the data."
            )
    elif scorer.matrix is None:
        yield "Each row was given its likeliest class."
    else:
        rows = "; ".join(", ".join(map(wording.amount, row)) for row in scorer.costs)
        yield (
            "Each row was given the class with the lowest expected cost. The cost matrix, with a row for each true "
            f"class and a column for each answer in the order {', '.join(scorer.classes)}, was ({rows})."
        )
    if chosen.review_cost is not None:
        if not scorer.two_class:
            unit = ", where each mistake costs 1" if scorer.matrix is None else ""
            price = comparison.experiment.money.amount(chosen.review_cost)
            yield f"A row went to review if that was cheaper, at {price} a review{unit}."
        yield (
            "We assumed that a person decides every reviewed row rightly, so sensitivity, specificity, predictive "
            "values and accuracy are those of the model and the person together."
        )


def _costs(comparison: Comparison) -> str:
    return cost_terms(comparison.experiment.decision, comparison.experiment.money)


def _budget(comparison: Comparison) -> Iterator[str]:
    """The sentences on a decision that flags a budget of rows."""
    scorer, chosen = comparison.scorer, comparison.experiment.decision
    yield (
        f"Each model called {chosen.budget_text} positive, ranked by {'expected value' if scorer.by_row else 'score'}, "
        "with ties broken at random."
    )
    yield budget_in_sample(comparison)
    if scorer.by_row or chosen.earns:
        yield f"We assumed that {_costs(comparison)}."


def _threshold(comparison: Comparison) -> Iterator[str]:
    """The sentences on where the threshold stood, and how it was set."""
    scorer, chosen, runs = comparison.scorer, comparison.experiment.decision, comparison.fitted
    costs = f"the lowest expected cost when {_costs(comparison)}"
    if scorer.by_row:
        yield f"Each row was given the answer with {costs}."
        yield about_stakes(scorer, comparison.problem.split.scored)
        return
    rules = {run.title: comparison.flagging(run) for run in runs}
    each = "; ".join(f"{rule} for {title}" for title, rule in rules.items())
    each = each if len(set(rules.values())) > 1 else rules[runs[0].title]
    yield f"A row was called positive if its score was {each}."
    if chosen.rule:
        yield from _rule(comparison)
    elif chosen.by_hand:
        yield "We set the threshold by hand. [Say why, and whether that was before the results were seen.]"
        if comparison.mixes_scales:
            yield f"A score whose range does not hold that threshold was cut for {costs}."
    else:
        yield f"For calibrated probabilities, that gives {costs}."
        if chosen.stake_columns:
            yield "The threshold rests on the mean amount among the positive training rows."
        if comparison.on_own_scales:
            rows = "the scored rows" if comparison.problem.split.mode == "given" else "the training rows"
            yield f"A score that is not a probability was cut where a logistic curve through {rows} reaches that point."


def _rule(comparison: Comparison) -> Iterator[str]:
    """The sentences on a rule that picked the threshold, and on any margin that it kept."""
    chosen, main = comparison.experiment.decision, comparison.chosen
    aim = _AIMS.get(str(chosen.rule)) or f"a {_MINIMUMS[str(chosen.rule)]} of at least {chosen.target:g}"
    aim += f" when {_costs(comparison)}" if chosen.rule == "cost" else ""
    whose = f"The threshold was picked for {main.title}" if comparison.shares_threshold else "Each threshold was picked"
    yield f"{whose} to give {aim}, from out-of-fold scores on the training rows."
    if promise := promise_of(comparison, main):
        sure = f"{100 * promise.confidence:.6g}% confidence"
        if promise.standing == "no_margin":
            yield "It has no margin, so on new rows that level may well be missed."
        else:
            yield f"It has a margin, from one-sided binomial tests, meant to keep that level on new rows with {sure}."
            yield f"Those tests divided the counts by {REFIT:g}, to allow for fitting the model again on all the rows."
        short = [
            run for run in comparison.fitted if (own := promise_of(comparison, run)) and own.standing == "too_few_rows"
        ]
        if short:
            names = ", ".join(run.title for run in short)
            yield f"The rows were too few to show this for {names}, so the nearest threshold was taken instead."
        if promise.standing == "refuted":
            yield f"However, the {promise.short_on}, which falls short of that level."
        if promise.standing == "later_rows":
            yield "That holds only while later rows stay like the earlier ones."
    if comparison.nests:
        yield (
            "Any threshold above comes from all the training rows. For the reported results, each fold was judged at a "
            "threshold that was picked without its rows (nested cross-validation)."
        )


def measures(comparison: Comparison) -> Iterator[str]:
    """The sentences on the measures and their intervals."""
    yield (
        "All intervals are 95% confidence intervals. Those of sensitivity, specificity, the predictive values and "
        "accuracy are Wilson's. That of the area under the ROC curve (AUC) is DeLong's, on the log-odds scale where "
        "few rows were ranked wrongly."
    )
    if comparison.problem.has_probabilities:
        yield (
            "The calibration slope is the coefficient of a logistic regression of the outcome on the log-odds of the "
            "predicted probability, and the calibration intercept is that regression's intercept with the slope held "
            "at 1. Both have Wald intervals. The Brier score's interval approximates the Bayesian bootstrap."
        )
    if not comparison.two_class:
        yield (
            "Each class was measured against all the others. Means over the classes are unweighted, and those of "
            "sensitivity and positive predictive value have bootstrap intervals."
        )
    if (effect := comparison.scorer.design_effect) > 1:
        yield f"Since rows come in groups, these intervals were widened for a design effect of {effect:.3g} (Kish)."
    if comparison.problem.split.mode not in ("given", "train"):
        yield "The intervals reflect the sampling of the scored rows, and not the variation from fitting again."
