"""Says what each column of a model's matrix means in the user's table."""

import copy
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

from ..wording import amount
from .pooling import Pooled
from .projection import Reprojected
from .text import Tfidf

_LEVELS = {"infrequent_sklearn": "(other)", "nan": "(missing)"}


@dataclass(frozen=True)
class Feature:
    """Describes one column of a model's matrix in the user's terms.

    The user's value is `shift + scale ×` the model's.
    """

    name: str
    shift: float = 0.0
    scale: float = 1.0
    levels: tuple[str, ...] = ()  # where the value is a code for one of these
    flag: bool = False  # where it is 1 if `name` holds, and 0 if not
    word: bool = False  # where it counts or weighs a word, a pair of words or a part of a word
    part: bool = False  # where it is such a part

    def unscaled(self, value: float) -> float:
        """Turns a value of the model's matrix back into the user's units."""
        original = self.shift + self.scale * float(value)
        return 0.0 if abs(original) < 1e-12 * abs(self.shift) else original  # a zero comes back with rounding error


def features_of(encoder: BaseEstimator, numbers: tuple[str, ...]) -> list[Feature]:
    """Describes each column that a fitted encoder puts out, in order. `numbers` names the table's numeric columns."""
    if isinstance(encoder, Reprojected | Pooled):
        encoder = encoder.encoder_
    if isinstance(encoder, Pipeline):
        return _numbers(encoder, numbers)
    assert isinstance(encoder, ColumnTransformer)
    found: list[Feature] = []
    for role, part, columns in encoder.transformers_:
        if role == "shares":
            classes = len(part[0].classes_)
            ends = [""] if classes == 2 else [f" in class {code + 1}" for code in range(classes)]
            found += _numbers(part, tuple(f"{name}'s rate{end}" for name in columns for end in ends))
        elif isinstance(part, Pipeline):
            found += _numbers(part, numbers)
        elif isinstance(part, OneHotEncoder):
            named = copy.copy(part).set_params(feature_name_combiner=lambda name, level: f"{name} = {_level(level)}")
            found += [Feature(name, flag=True) for name in named.get_feature_names_out()]
        elif isinstance(part, OrdinalEncoder):
            for name, levels, rare in zip(columns, part.categories_, part.infrequent_categories_, strict=True):
                common = [level for level in levels if isinstance(level, str) and (rare is None or level not in rare)]
                found.append(Feature(name, levels=(*common, "(other)", "(missing)")))
        elif not isinstance(part, str):
            found += _terms(part, place=f" in {columns}" if "words1" in encoder.named_transformers_ else "")
    return found


def weighted_texts(encoder: BaseEstimator) -> list[tuple[Tfidf, slice]]:
    """Finds the steps of a fitted encoder that weigh a text by TF-IDF, each with its columns in the matrix."""
    if isinstance(encoder, Reprojected | Pooled):
        encoder = encoder.encoder_
    steps = encoder.transformers_ if isinstance(encoder, ColumnTransformer) else []
    return [(step, encoder.output_indices_[role]) for role, step, _ in steps if isinstance(step, Tfidf)]


def _terms(step: BaseEstimator, place: str) -> list[Feature]:
    """Describes the columns that a text step puts out: words, pairs of words and runs of characters.

    A run of characters means nothing to a reader, so it is named by the commonest word that holds it.
    """
    names, holders = step.get_feature_names_out(), []
    if isinstance(step, Tfidf) and step.runs_:
        commonness = 1 / step.idf_[: len(step.words_), None]
        holders = np.ravel(step.runs_by_word().sign().multiply(commonness).tocsc().argmax(axis=0)).tolist()
    found = [Feature(f"“{term}”{place}", word=True) for term in names[: len(names) - len(holders)]]
    return found + [Feature(f"part of “{names[at]}”{place}", word=True, part=True) for at in holders]


def _level(level: object) -> str:
    return _LEVELS.get(str(level), str(level))


def _numbers(steps: Pipeline, names: tuple[str, ...]) -> list[Feature]:
    """Describes the columns that the numeric steps put out, after any scaling, products and bins."""
    shift, scale = np.zeros(len(names)), np.ones(len(names))
    if scaler := steps.named_steps.get("scale"):
        shift, one = scaler.inverse_transform(np.array([shift, scale]))
        scale = one - shift
    found = [Feature(*each) for each in zip(names, shift.tolist(), scale.tolist(), strict=True)]
    if polynomial := steps.named_steps.get("polynomial"):
        products = polynomial.get_feature_names_out(list(names))[len(names) :]
        found += [Feature(f"{product} (scaled)" if scaler else product) for product in products]
    binner = steps.named_steps.get("bin")
    if binner is None or binner.counts_:
        return found
    each_bin = zip(found, binner.cuts_, strict=True)
    return [Feature(text, flag=True) for feature, cuts in each_bin for text in ranges(feature, cuts, feature.name)]


def _cut_text(feature: Feature, cut: float) -> str:
    """Writes a cut in the user's units. It is rounded down, or a cut at 2019.5 would read as taking in 2020."""
    if not (value := feature.unscaled(cut)):
        return "0"
    step = min(1.0, 10.0 ** (math.floor(math.log10(abs(value))) - 3))
    noise = 2e-7 * max(abs(value), abs(feature.shift))  # trees cut in single precision
    return amount(step * math.floor(value / step + min(noise / step, 0.25)))


def ranges(feature: Feature, cuts: np.ndarray, name: str = "") -> list[str]:
    """Names the ranges that the cuts make, in the user's units: 'age ≤ 30', 'age 30 to 45', 'age > 45'."""
    ends = [_cut_text(feature, cut) for cut in cuts]
    if not ends:
        return [f"{name} any".strip()]
    middle = [f"{low} to {high}" for low, high in pairwise(ends)]
    return [f"{name} {text}".strip() for text in (f"≤ {ends[0]}", *middle, f"> {ends[-1]}")]
