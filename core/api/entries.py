"""Reads the models that a Python caller names or brings, and gives each its title and its place on the board."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator

from ..comparison.running import OwnEntry
from ..data.dataset import TargetSpec
from ..data.original import Original
from ..data.table import USABLE_KINDS
from ..errors import FitError, InputError, listing
from ..experiment.settings import LONGEST_TITLE, MOST_MODELS, free_title
from ..fitting.own_models import OwnModel, columns_of, label_text
from ..fitting.own_steps import kind_of
from ..models.registry import find_classifier, report_plugin_faults
from ..models.spec import ModelSpec
from ..parameters import parse_spec


@dataclass(frozen=True, eq=False)
class Given:
    """Holds one model as the caller gave it, with its title and its place on the board."""

    slot: int
    title: str
    model: Any  # a ModelSpec, the name of a column of scores, or an estimator
    fitted: bool = False  # the estimator is to be used as it is


def given_models(models: Any, frame: pd.DataFrame, all_fitted: bool = False) -> list[Given]:
    """Reads the `models` argument: one model, a list, or a mapping from titles. Raises InputError for a non-model.

    With `all_fitted`, a string names a column, and never a classifier.
    """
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
        title = free_title(title or usual[:LONGEST_TITLE], [each.title for each in found])
        found.append(Given(slot, title, model, fitted=fitted))
    return found


def _model(model: Any, frame: pd.DataFrame, all_fitted: bool) -> tuple[Any, bool, str]:
    """Reads one model, and gives it with whether it is fitted already, and with its usual title."""
    if isinstance(model, str):
        if all_fitted or (model in frame and not find_classifier(parse_spec(model)[0])):
            return model, False, model
        report_plugin_faults()
        spec = ModelSpec.parse(model)
        return spec, False, spec.classifier.short_title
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
    """Lists the classes that a fitted model knows and no row has.

    Raises InputError where a model's classes are other ones altogether.
    """
    present, absent = labels.dropna().unique().tolist(), list[str]()
    texts = set(map(label_text, present))
    for each in fitted:
        known = np.asarray(each.model.classes_).tolist()
        extra = [label_text(label) for label in known if label not in present and label_text(label) not in texts]
        if extra and len(known) - len(extra) < len(texts):
            raise InputError(
                f"The classes of {each.title} are {listing(map(repr, known))}, and those of '{labels.name}' are "
                f"{listing(map(repr, present))}. Give the labels that it was fitted on."
            )
        absent += extra
    return tuple(dict.fromkeys(absent))


def score_columns(given: Sequence[Given]) -> list[str]:
    """Names the columns of scores that were given as models."""
    return [each.model for each in given if isinstance(each.model, str)]


def features_of(fitted: Sequence[Given], original: Original, task: TargetSpec) -> tuple[str, ...]:
    """Names the columns that any of the fitted models takes, and whose differences between rows mean something."""
    table = original.table
    taken = {task.target, *(table.column(name).name for name in task.scores)}
    others, named = [name for name in table.unshaped.frame if name not in taken], _named(original, task.features)
    try:
        models = (OwnModel(each.model, original, fitted=True, features=named) for each in fitted)
        used = {name for model in models for name in columns_of(model, others)[0]} - taken
    except FitError as error:
        raise InputError(str(error)) from None
    if not used:
        raise InputError("The frame has none of the columns that the models were fitted on. Give it those.")
    telling = [
        column.name
        for column in table.columns
        if column.name in used and (column.kind in USABLE_KINDS or table.frame[column.name].dtype.kind in "fM")
    ]
    return tuple(telling or (name for name in others if name in used))


def own_entries(given: Sequence[Given], original: Original, features: tuple[str, ...] | None) -> tuple[OwnEntry, ...]:
    """Makes the board's entries for the caller's estimators and columns of scores.

    `features` are the columns that the caller named.
    """
    named, entries = _named(original, features), []
    for each in given:
        if isinstance(each.model, str):
            entries.append(OwnEntry(each.slot, each.title, original.table.column(each.model).name))
        elif not isinstance(each.model, ModelSpec):
            model = OwnModel(each.model, original, fitted=each.fitted, features=named)
            entries.append(OwnEntry(each.slot, each.title, model))
    return tuple(entries)


def _named(original: Original, features: tuple[str, ...] | None) -> tuple[str, ...] | None:
    """The columns that the caller named, as the table spells them."""
    return features and tuple(original.table.column(name).name for name in features)
