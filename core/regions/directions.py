"""What the rows at each end of a map's or a projection's axis are like, in the words of the table."""

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, norm
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ..models.features import Feature
from ..wording import amount

MOST_NAMED, MOST_WORDS = 2, 4
WEAKEST = 0.2  # a smaller correlation is not seen in the picture
WEAKEST_WORD = 0.08  # a word is in few rows, so even a telling one correlates little
FALSE_SHARE = 0.01  # of the columns that pass as telling of the class, the share that may be noise
FALSE_SHARE_OF_WORDS = 0.05  # each word is in few rows, so a stricter bar would leave most texts with none


def tells_of_class(matrix: np.ndarray, features: list[Feature], y: np.ndarray, design_effect: float) -> np.ndarray:
    """Which columns go with some class by more than chance would give among so many (Benjamini and Hochberg, 1995).

    A map is laid out by models, which follow noise too, so going with an axis does not show that a column matters.
    """
    classes = y.max() + 1
    strongest = np.abs(_correlations(np.eye(classes, dtype=np.float32)[y], matrix)).max(axis=0)
    chances = 2 * norm.sf(strongest * np.sqrt(len(y) / max(design_effect, 1))) * (classes if classes > 2 else 1)
    allowed = [FALSE_SHARE_OF_WORDS if feature.word else FALSE_SHARE for feature in features]
    return false_discovery_control(chances.clip(0, 1)) < allowed


def _correlations(these: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The correlation of each column of `these` with each of `matrix`; 0 where either never varies."""
    centred, along = matrix - matrix.mean(axis=0), these - these.mean(axis=0)
    scale = np.outer(np.linalg.norm(along, axis=0), np.linalg.norm(centred, axis=0))
    return (along.T @ centred / np.where(scale > 1e-6, scale, np.inf)).round(5)


def directions(
    places: np.ndarray, matrix: np.ndarray, features: list[Feature], telling: np.ndarray
) -> list[tuple[str, str]]:
    """For each axis, its low end and its high end: the columns, levels and words that go most with going there.

    Only the `telling` columns are named. What names the first axis is left out of the second, or the two would often
    say the same.
    """
    correlations = _correlations(places, matrix) * telling
    named = []
    for with_axis in correlations:
        low, high = _described(-with_axis, matrix, features), _described(with_axis, matrix, features)
        named.append((", ".join(low.values()), ", ".join(high.values())))
        correlations[:, np.isin(np.abs(with_axis), [*low, *high])] = 0
    return named


def followed(places: np.ndarray, matrix: np.ndarray, features: list[Feature]) -> list[str]:
    """For each axis of a projection, the column, level or word that goes most with it, and an arrow for which way."""
    named = []
    for with_axis in _correlations(places, matrix):
        ends = {strength: f"← {text}" for strength, text in _described(-with_axis, matrix, features).items()}
        ends |= {strength: f"{text} →" for strength, text in _described(with_axis, matrix, features).items()}
        named.append(ends[max(ends)] if ends else "")
    return named


def with_codes_as_levels(
    matrix: np.ndarray, features: list[Feature], codes: pd.DataFrame
) -> tuple[np.ndarray, list[Feature]]:
    """Replaces each column of numbers that may be codes by a flag for each code, so that none is called higher."""
    kept = [at for at, feature in enumerate(features) if feature.name not in codes]
    flags = {
        f"{name} = {amount(code)}": (values == code).to_numpy()
        for name, values in codes.items()
        for code in values.dropna().unique()
    }
    named = [*(features[at] for at in kept), *(Feature(name, flag=True) for name in flags)]
    return np.column_stack([matrix[:, kept], *flags.values()]), named


def _described(correlations: np.ndarray, matrix: np.ndarray, features: list[Feature]) -> dict[float, str]:
    """The phrases for one end, by the strength of their correlation."""
    phrases: dict[float, str] = {}
    for index in np.argsort(-np.abs(correlations), kind="stable"):
        feature, strength = features[index], abs(float(correlations[index]))
        if strength < WEAKEST_WORD or len(phrases) >= (MOST_WORDS if feature.word else MOST_NAMED):
            break
        phrase = _phrase(feature, matrix[:, index], rising=correlations[index] > 0)
        if phrase and (feature.word or strength >= WEAKEST):
            phrases.setdefault(strength, phrase)  # columns that say the same thing are named once
    return phrases


def _phrase(feature: Feature, values: np.ndarray, rising: bool) -> str:
    """A level or a word counts by its presence alone: 'not fibre' says less than the level that is there instead."""
    if feature.word:
        word = feature.name[1:-1]
        empty = word in ENGLISH_STOP_WORDS or (word.isascii() and len(word) < 3)
        return feature.name if rising and not empty else ""
    if feature.flag:
        return feature.name if rising else ""
    if len(distinct := np.unique(values)) == 2:
        return f"{feature.name} = {amount(round(feature.unscaled(distinct[int(rising)]), 4))}"
    return f"{'higher' if rising else 'lower'} {feature.name}"
