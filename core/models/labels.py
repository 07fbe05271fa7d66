"""Writes a model's settings for the screen, in the words of their widgets. Specs, JSON and scripts use the keys."""

from collections.abc import Iterable, Sequence

from ..parameters import Parameter
from .spec import ModelSpec


def declaration(spec: ModelSpec, name: str) -> Parameter:
    """The parameter that a model has under this key."""
    return next(parameter for parameter in spec.classifier.all_parameters if parameter.name == name)


def value_shown(spec: ModelSpec, name: str) -> str:
    """The value of one of a model's settings, as its widget shows it."""
    if name == "members":
        return " + ".join(map(model_shown, spec.members))
    return declaration(spec, name).shown(spec[name])


def settings_shown(spec: ModelSpec, names: Iterable[str]) -> str:
    """The named settings of a model, as in "Depth = 3, Calibration = Platt"."""
    return ", ".join(f"{declaration(spec, name).label} = {value_shown(spec, name)}" for name in names)


def changes_shown(spec: ModelSpec, among: Sequence[ModelSpec] = ()) -> str:
    """The settings in which a model differs from the defaults, or from another of its kind `among` these."""
    return settings_shown(spec, spec.telling_settings(among))


def model_shown(spec: ModelSpec) -> str:
    """A model's kind with any settings that differ from the defaults, as in "k-NN (Neighbours k = 3)"."""
    changes = changes_shown(spec)
    return spec.classifier.short_title + (f" ({changes})" if changes else "")
