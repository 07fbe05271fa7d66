"""Finds columns that hold another model's predictions.

As features, they would make any model look as good as that one. A heading only raises the suspicion, since 'pAKT' is a
protein and 'score' may be an exam's.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ... import wording
from ...auc import auc
from ..reading.kinds import name_words
from .evidence import Evidence, Leak

_PLAIN = {"pred", "preds", "predicted", "prediction", "predictions", "proba", "yhat", "phat", "oof"}
_LIKELY = {"prob", "probs", "probability", "propensity", "likelihood", "risk", "score"}
_OTHERWISE = {"value", "val"}  # as in p_value
FEWEST_VALUES = 10
LEAST_AUC, WORTH_ASKING = 0.55, 0.85
CALIBRATED = 0.7  # of the gain in Brier score that the same values make once they are recalibrated


def named_as_predictions(frame: pd.DataFrame, targets: Sequence[str] = ()) -> list[str]:
    """The columns that may well be predictions, going by their headings and their range alone.

    From 0 to 100 there are many honest scores, so the heading must also say that it predicts one of the `targets`.
    """
    scales = {name: _scale(name, frame[name]) for name in frame}
    return [name for name, scale in scales.items() if scale == 1 or (scale and _says_so(name, targets))]


def find_predictions(evidence: Evidence) -> Iterator[Leak]:
    """The columns that are headed like predictions, and whose rows bear that out.

    They must rank the classes. Unless the heading says what is predicted, they must also be right as probabilities.
    """
    dataset = evidence.dataset
    for name in dataset.columns.numbers:
        if not (scale := _scale(name, evidence.features[name])):
            continue
        known = evidence.features[name].notna().to_numpy()
        values, y = evidence.features[name].to_numpy()[known] / scale, evidence.y[known]
        if len(codes := [code for code in evidence.judged if 0 < np.sum(y == code) < len(y)]) < 2:
            continue
        code = max(codes, key=lambda code: auc(y == code, values))
        ranking, fewest = auc(y == code, values), min(np.sum(y == code), np.sum(y != code))
        if ranking < max(LEAST_AUC, 0.5 + 2 * (6 * fewest) ** -0.5):  # two standard errors beyond chance
            continue
        alone = f"alone, it scores AUC {wording.number(ranking)}"
        many = len(np.unique(values)) >= FEWEST_VALUES
        # A mark out of 100 can match a pass rate by chance, but it seldom starts near 0.
        like_chances = many and (scale == 1 or np.quantile(values, 0.02) <= 0.1)
        if _says_so(name, [dataset.target, *dataset.classes]) and (many or _PLAIN & set(name_words(name))):
            yield Leak((name,), f"'{name}' looks like another model's prediction: {alone}.")
        elif like_chances and _is_calibrated(values, y == code, share=evidence.shares[code]):
            yield Leak((name,), f"'{name}' looks like another model's probability: it is calibrated, and {alone}.")
        elif many and ranking >= WORTH_ASKING and _LIKELY & set(name_words(name)):
            yield Leak((name,), f"'{name}' may be another model's prediction: {alone}.", doubtful=True)


def _scale(name: str, values: pd.Series) -> int:
    """What would stand for certainty in a column of predictions: 1 or 100. It is 0 for any other column."""
    words = name_words(name)
    suspect = "p" in words or not (_PLAIN | _LIKELY).isdisjoint(words)
    if not suspect or _OTHERWISE.intersection(words) or values.dtype.kind != "f" or not values.min() >= 0:
        return 0
    return next((scale for scale in (1, 100) if values.max() <= scale), 0)


def _says_so(name: str, outcomes: Sequence[str]) -> bool:
    """Whether a heading says that it predicts, or names one of the outcomes, as 'churn_score' does."""
    named = {word for outcome in outcomes for word in name_words(outcome) if len(word) > 2} - _LIKELY
    return not (_PLAIN | named).isdisjoint(name_words(name))


def _is_calibrated(values: np.ndarray, truth: np.ndarray, share: float) -> bool:
    """Whether the values are about right as probabilities of a class that has this share of the rows.

    A model that was fitted with balanced classes is right as though the share were a half, so that counts too.
    """
    tenths = pd.qcut(values, 10, labels=False, duplicates="drop")
    for prior in (share, 0.5):
        weights = np.where(truth, prior / truth.sum(), (1 - prior) / (~truth).sum())
        rates = (np.bincount(tenths, weights * truth) / np.maximum(np.bincount(tenths, weights), 1e-12))[tenths]
        guess, given, best = (weights @ (chances - truth) ** 2 for chances in (prior, values, rates))
        if guess - given >= CALIBRATED * (guess - best):
            return True
    return False
