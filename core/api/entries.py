"""The models that a Python caller names or brings, each with its title and its place on the board."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

from ..errors import InputError, listing
from ..experiment.settings import LONGEST_TITLE, MOST_MODELS, free_title
from ..fitting.own_models import label_text
from ..fitting.own_steps import kind_of
from ..models.registry import CLASSIFIERS
from ..models.spec import ModelSpec
from ..parameters import parse_spec


@dataclass(frozen=True, eq=False)
class Given:
    slot: int
    title: str
    model: Any  # a ModelSpec, the name of a column of scores, or an estimator
    fitted: bool = False  # the estimator is to be used as it is


def given_models(models: Any, frame: pd.DataFrame, all_fitted: bool = False) -> list[Given]:
    """A mapping gives the titles. With `all_fitted`, a string names a column, and never a classifier."""
    if isinstance(models, Mapping):
        titled = [(str(title).strip(), model) for title, model in models.items()]
    else:
        titled = [("", model) for model in (models if isinstance(models, list | tuple) else [models])]
    if len(titled) > MOST_MODELS:
        raise InputError(f"The board holds at most {MOST_MODELS} models. Remove one first.")
    found: list[Given] = []
    for slot, (title, model) in enumerate(titled):
        if isinstance(models, Mapping) and not 0 < len(title) <= LONGEST_TITLE:
            raise InputError(f"A model's name must have 1 to {LONGEST_TITLE} characters, and '{title}' does not.")
        model, fitted, usual = _model(model, frame, all_fitted)
        found.append(
            Given(slot, free_title(title or usual[:LONGEST_TITLE], [each.title for each in found]), model, fitted)
        )
    return found


def _model(model: Any, frame: pd.DataFrame, all_fitted: bool) -> tuple[Any, bool, str]:
    if isinstance(model, str):
        if all_fitted or (model in frame and parse_spec(model)[0] not in CLASSIFIERS):
            return model, False, model
        spec = ModelSpec.parse(model)
        return spec, False, spec.classifier.short or spec.classifier.title
    fitted = all_fitted or isinstance(model, FrozenEstimator)
    model = model.estimator if isinstance(model, FrozenEstimator) else model
    needs = ("predict_proba", "decision_function", "predict") if fitted else ("fit",)
    if isinstance(model, type) or not any(hasattr(model, name) for name in needs):
        other = "the name of a column of scores" if all_fitted else "a name such as 'knn'"
        raise InputError(f"{model!r:.200} is not a model. Give {other}, or a scikit-learn classifier.")
    if fitted and not hasattr(model, "classes_"):
        raise InputError(f"{kind_of(model)} has no classes_, so it is not a fitted classifier. Fit it, or use compare.")
    return model, fitted, kind_of(model)


def absent_classes(fitted: Sequence[Given], labels: pd.Series) -> tuple[str, ...]:
    """Those that a model knows and no row has. Raises InputError where its classes are other ones altogether."""
    present, absent = labels.dropna().unique().tolist(), list[str]()
    texts = set(map(label_text, present))
    for each in fitted:
        own = np.asarray(each.model.classes_).tolist()
        extra = [label_text(label) for label in own if label not in present and label_text(label) not in texts]
        if extra and len(own) - len(extra) < len(texts):
            raise InputError(
                f"The classes of {each.title} are {listing(map(repr, own))}, and those of '{labels.name}' are "
                f"{listing(map(repr, present))}. Give the labels that it was fitted on."
            )
        absent += extra
    return tuple(dict.fromkeys(absent))
