"""Says which models the search for the best starts from, and how it varies one that has done well."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...data.dataset import Dataset
from ...models.spec import ModelSpec
from ...models.suiting import suited_models
from ...parameters import Parameter, Real, Value
from ..tuning.space import parameter_of, searched, spaced

STOPS = 13  # along each setting's range
STRIDE = 0.2  # the usual length of a move, as a share of the range

# These come straight after the linear model, since they are the quickest way to a good score on most tables.
_FIRST_FOR_COLUMNS = ("xgboost:n_estimators=150,learning_rate=0.07,max_depth=5,subsample=0.8",)
# These follow the models that suit the table. They differ from those, and from each other, so that they blend well.
_LATER_FOR_COLUMNS = (
    "logistic:C=0.1",
    "xgboost:n_estimators=300,learning_rate=0.04,max_depth=2,subsample=0.7",
    "random_forest:n_estimators=200,min_samples_leaf=3,max_features=0.3,criterion=entropy",
    "mlp:hidden_layer_sizes=64,activation=relu,alpha=0.03,max_iter=200",
    "xgboost:n_estimators=400,learning_rate=0.04,max_depth=8,subsample=0.7,reg_lambda=5",
    "svm:C=10",
    "knn:weights=distance,metric=manhattan",
    "lda:shrinkage=0.1",
)
_LATER_FOR_TEXT = ("multinomial_nb:text=words,alpha=0.1", "logistic:C=10", "logistic:text=words")


def starting_models(dataset: Dataset, on_board: Sequence[ModelSpec]) -> list[ModelSpec]:
    """The models to try before any is varied, the linear one first. They include those of the user's own board."""
    linear, *others = suited_models(dataset)
    first, later = ((), _LATER_FOR_TEXT) if dataset.columns.texts else (_FIRST_FOR_COLUMNS, _LATER_FOR_COLUMNS)
    own = [spec.on(dataset) for spec in on_board if spec.classifier.parameters and not spec.members]
    flexible_first = [*map(ModelSpec.parse, first), *sorted(others, key=lambda spec: -spec.classifier.complexity)]
    return list(dict.fromkeys([linear, *flexible_first, *own, *map(ModelSpec.parse, later)]))


def is_linear(spec: ModelSpec) -> bool:
    """Whether a model is a weighted sum of the columns, which is the simple model that the others must beat."""
    return spec.classifier.shortcut == "line" and spec["polynomial"] == 1


def least_seconds(spec: ModelSpec, classes: int) -> float:
    """Roughly how long a fit takes on even a few rows."""
    return spec.classifier.effort.seconds_for_a_class * (classes if classes > 2 else 1)


def varied(spec: ModelSpec, dataset: Dataset) -> list[Parameter]:
    """The settings of a model that the search moves, each with the range in which it does."""
    if not spec.classifier.varied:
        text = [parameter_of(spec, "text")] if dataset.columns.texts and spec.classifier.inputs != "levels" else []
        return [*searched(spec, dataset), *text]
    named = ((parameter_of(spec, name), span) for name, span in spec.classifier.varied.items())
    return [
        replace(parameter, search=span) if span and isinstance(parameter, Real) else parameter
        for parameter, span in named
        if parameter.applies(dict(spec.settings))
    ]


def neighbour(spec: ModelSpec, parameters: Sequence[Parameter], rng: np.random.Generator) -> ModelSpec:
    """The model with about half of these settings moved a little way, and at least one of them."""
    moved = rng.random(len(parameters)) < 0.4
    moved[rng.integers(len(parameters))] = True
    chosen = [parameter for parameter, moves in zip(parameters, moved, strict=True) if moves]
    return spec.changed({parameter.name: _moved(parameter, spec[parameter.name], rng) for parameter in chosen})


def _moved(parameter: Parameter, value: Value, rng: np.random.Generator) -> Value:
    """A value near this one. From a choice, or from a rule such as gamma's "scale", it is any of the range."""
    values = spaced(parameter, STOPS)
    if not (isinstance(parameter, Real) and isinstance(value, int | float)):
        return values[rng.integers(len(values))]
    place = int(np.argmin([abs(each - value) if isinstance(each, int | float) else np.inf for each in values]))
    stride = int(np.ceil(abs(rng.normal(0, STRIDE * len(values))))) * rng.choice([-1, 1])
    return values[int(np.clip(place + stride, 0, len(values) - 1))]
