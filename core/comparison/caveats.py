"""Says what a reader must know about a comparison's decision and rows, so as not to misread its numbers."""

from ..evaluation.phrases import about_review, why_not_by_row
from .comparison import Comparison

NESTED = (
    "The rule's figures judge each fold at a threshold picked without its rows. The threshold that is shown, and that "
    "the model keeps, is picked from all the rows, so setting it by hand gives figures that flatter."
)


def caveats(comparison: Comparison) -> tuple[str, ...]:
    """Every caveat that holds for this comparison, as the board, the report and the commands list them."""
    found = [
        _about_prevalence(comparison),
        NESTED if comparison.nests else "",
        about_repeats(comparison),
        why_not_by_row(comparison.scorer),
        about_review(comparison.scorer, comparison.experiment.money.amount),
        _budget_covers_all(comparison),
        budget_in_sample(comparison),
        profit_of_whole(comparison),
        _about_scales(comparison),
    ]
    return tuple(filter(None, found))


def about_repeats(comparison: Comparison) -> str:
    """Says what a repeated cross-validation's figures are, or why it could not be repeated; otherwise empty."""
    split = comparison.problem.split
    if split.further_folds:
        return (
            f"The metrics are means over {split.repeats} repeats. Repeats add no rows, so the intervals are as "
            "wide as for one. Matrices, counts, charts and explanations show the first repeat, with each row once."
        )
    if comparison.experiment.split.repeats > 1 and split.mode == "cv" and split.in_time:
        return f"Folds in the order of {split.date} can be made in only one way, so they are not repeated."
    return ""


def budget_in_sample(comparison: Comparison) -> str:
    """Says what a budget in rows comes to in the matrices, where they count a sample; otherwise empty."""
    split, decision = comparison.problem.split, comparison.experiment.decision
    if not (comparison.scorer.budgeted and decision.top and split.stands_for > 1):
        return ""
    allowed = comparison.scorer.allows(split.scored)
    said = f"The matrices count {split.description}, so {decision.budget_text} of the whole are the top {allowed:,}"
    return f"{said} there." if allowed < len(split.scored) else ""


def profit_of_whole(comparison: Comparison) -> str:
    """Says which rows the profit covers, where the models are scored on a sample; otherwise empty."""
    split = comparison.problem.split
    if not (comparison.two_class and comparison.experiment.decision.earns and split.stands_for > 1):
        return ""
    return f"Profit is that of {split.whole_description.removesuffix(',')}."


def _about_prevalence(comparison: Comparison) -> str:
    if not comparison.two_class or (prevalence := comparison.experiment.decision.prevalence) is None:
        return ""
    return (
        f"Costs and threshold rules assume that {prevalence:.3g} of the rows are positive. The matrices and the other "
        "metrics count the rows as they are."
    )


def _budget_covers_all(comparison: Comparison) -> str:
    split, scorer = comparison.problem.split, comparison.scorer
    if scorer.budgeted and comparison.experiment.decision.top and scorer.allows(split.scored) == len(split.scored):
        return f"The budget covers all {split.description.removeprefix('a ')}, so every row is flagged."
    return ""


def _about_scales(comparison: Comparison) -> str:
    """Says where the columns of scores that are not probabilities are cut; empty if there are none."""
    if comparison.mixes_scales and comparison.experiment.decision.rule is None:
        return (
            "These scores are on different scales. Your threshold holds for those in whose range it lies, and the "
            "costs set the others'."
        )
    if comparison.on_own_scales:
        return (
            "Scores outside 0 to 1 are not probabilities. Each such column is cut where a logistic curve through "
            f"{'its rows' if comparison.problem.split.mode == 'given' else 'the training rows'} reaches the "
            "cheapest threshold."
        )
    return ""
