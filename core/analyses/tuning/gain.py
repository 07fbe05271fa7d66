"""Says when a change to a model is clearly better, which is the one standard for every answer on Tune."""

from ... import wording
from ...evaluation.metrics import METRICS
from ...evaluation.paired import LEVEL

LEAST_SHARE = 0.01  # of the way to a perfect score


def is_clear(metric: str, before: float, after: float, adjusted_p: float) -> bool:
    """Whether a score improved by more than luck would give, and by enough to matter.

    Two nearly equal models differ so steadily that a paired test alone would call a trifle clear.
    """
    gain, room = (before - after, before) if METRICS[metric].lower_is_better else (after - before, 1 - before)
    return adjusted_p < LEVEL and gain > LEAST_SHARE * abs(room)


def score_shown(metric: str, value: float | None) -> str:
    """A score with its metric's name, for the middle of a sentence, as in "AUC 0.85" or "log loss 0.41"."""
    title = METRICS[metric].title
    return f"{title if title.isupper() or metric == 'brier' else title.lower()} {wording.number(value)}"
