"""Puts a decision into one sentence: which model flags whom, what that catches, and what it saves."""

import numpy as np

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...comparison.saving import Saving, judged_on_board, saving_of, saving_on_board
from ...evaluation.saving import Judged
from .sealed import Seal, judged_on_test


def on_board(comparison: Comparison, model: ModelRun) -> str:
    """Says what a fitted model's decision comes to on the scored rows."""
    return _sentence(comparison, model, judged_on_board(comparison, model), saving=saving_on_board(comparison, model))


def on_test(comparison: Comparison) -> str:
    """Says what the chosen model's decision came to on the opened test rows."""
    judged = judged_on_test(comparison)
    said = _sentence(comparison, comparison.chosen, judged, saving=saving_of(judged, comparison.experiment.money))
    return f"On the {comparison.test_rows:,} test rows, {said}"


def described(comparison: Comparison, model: ModelRun) -> str:
    """A fitted model with the rows that it flags, as in "Logistic, flagging above 0.3"."""
    return f"{model.title}, flagging {comparison.flagging(model)}" if comparison.two_class else model.title


def to_hand_over(comparison: Comparison, model: ModelRun, seal: Seal | None) -> str:
    """Says what is handed over, and whether it has had its final test. `seal` is None where no rows are sealed."""
    said = f"You are handing over {described(comparison, model)}"
    if seal is None or not seal.current:
        return f"{said}; it has had no final test."
    return f"{said}; it has had its final test{'' if seal.clean else ', but on rows that were used before'}."


def _sentence(comparison: Comparison, model: ModelRun, judged: Judged, saving: Saving | None) -> str:
    decision, repeats, weight = comparison.experiment.decision, judged.repeats, judged.weight
    given, predicted = np.array([each.given for each in repeats]), np.array([each.predicted for each in repeats])

    def share(hits: np.ndarray, among: np.ndarray | bool = True) -> str:
        hits, among = np.broadcast_arrays(hits, among)
        return wording.percent(float(np.average(hits, weights=among * weight)))

    reviewed, helped = "", ""
    if judged.answers.reviewed is not None and (sent := np.array([each.reviewed for each in repeats])).any():
        has_band = comparison.two_class and not comparison.scorer.by_row
        band = " (from {} to {})".format(*map(wording.threshold, comparison.scorer.pair)) if has_band else ""
        reviewed, helped = f", sends {share(sent)}{band} to review", "with that help "
    if not comparison.two_class:
        answer = "likeliest" if decision.matrix is None else "least costly"
        said = f"{model.title} gives each row its {answer} class{reviewed}"
        said += f", and {helped}is right on {share(predicted == judged.answers.y)}"
        return f"{said}: it {_gain(saving)}." if saving else f"{said}."

    truth, flagged, which = judged.answers.y == 1, given == 1, comparison.flagging(model)
    if comparison.scorer.budgeted:
        said = f"{model.title} flags {which}"
    else:
        said = f"{model.title} flags the {share(flagged)} of rows that score {which.partition(', with review')[0]}"
    said += (" (set by hand)" if decision.by_hand else "") + reviewed
    if saving is None:
        return f"{said}, but these rows are all of one class, so they cannot show whether that is any good."
    said += f", and {helped}catches {share(predicted == 1, truth)} of '{comparison.scorer.shown_positive}'"
    if decision.prevalence is not None:
        said = f"{said} if they are {wording.percent(decision.prevalence)} of all rows"
    # With no costs, a rule or a threshold of the user's shows that they do not count all mistakes alike.
    if saving.unit == "mistakes" and (decision.rule or decision.by_hand) and flagged.any():
        return f"{said}: {share(truth, flagged)} of its flags are right."
    return f"{said}: it {_gain(saving)}."


def _gain(saving: Saving) -> str:
    """What the model does against the best rule without one, as in "saves about €300 on 1,000 cases against …"."""
    if not saving.total:
        return f"does no better than {saving.rule_text}"
    size, worse = saving.size(saving.total), saving.total < 0
    gain = {
        "costs": f"{'loses' if worse else 'saves'} about {size}",
        "mistakes": f"makes about {saving.signed(saving.total)}",
        "catches": f"catches about {size} {'fewer' if worse else 'more'}",
    }[saving.unit]
    against, luck = "against" if saving.unit == "costs" else "than", ", which could be luck" * saving.is_unclear
    return f"{gain} on {saving.volume_text} {against} {saving.rule_text}{luck}"
