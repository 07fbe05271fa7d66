"""Reaches any one setting of an experiment by a name, such as 'all.scale', 'data.noise' or 'cost.miss'.

A name such as '1.n_neighbors' starts with a model's slot.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from ..data.dataset import Dataset
from ..errors import unknown
from ..models.members import Members
from ..parameters import Integer, Parameter, Real, Value
from .settings import Entry, Experiment

# fmt: off
_COSTS = (
    Real("false_alarm", 0.01, 10_000, log=True, label="A false alarm costs", help="Flagging a negative row."),
    Real("miss", 0.01, 10_000, log=True, label="A miss costs", help="Passing a positive row."),
    Real("threshold", 0, 1, below=(None,), label="Threshold", help="With none, it follows the costs."),
)
# fmt: on


@dataclass(frozen=True)
class Control:
    """One setting of an experiment: its declaration, its value, and the function that changes it."""

    parameter: Parameter
    value: Value
    apply: Callable[[Experiment, Value], Experiment]


def controls(experiment: Experiment, dataset: Dataset | None = None, exact: bool = False) -> dict[str, Control]:
    """The settings of an experiment that can be changed singly, by name.

    With a dataset, a model has only those that make a difference on it. If `exact`, calibration does not follow
    rebalancing.
    """
    found = {}
    for parameter in getattr(experiment.source, "knobs", ()):
        value = getattr(experiment.source, parameter.name)
        found[f"data.{parameter.name}"] = Control(parameter, value, partial(set_source, parameter.name))
    for entry in experiment.models:
        for declared in entry.spec.in_force(dataset) if dataset else entry.spec.classifier.all_parameters:
            if isinstance(declared, Members):
                continue
            parameter = _within_rows(declared, entry.spec[declared.name], dataset)
            value, titled = entry.spec[parameter.name], replace(parameter, label=f"{entry.title}: {parameter.label}")
            found[f"{entry.slot}.{parameter.name}"] = Control(
                titled, value, partial(_set_models, (entry,), parameter.name, exact)
            )
            if all(parameter.name in dict(other.spec.settings) for other in experiment.models):
                found.setdefault(
                    f"all.{parameter.name}",
                    Control(parameter, value, partial(_set_models, experiment.models, parameter.name, exact)),
                )
    for parameter in _COSTS:
        value = getattr(experiment.decision, parameter.name)
        found[f"cost.{parameter.name}"] = Control(parameter, value, partial(_set_cost, parameter.name))
    return found


def _within_rows(parameter: Parameter, value: Value, dataset: Dataset | None) -> Parameter:
    """A setting that counts rows, with a range that ends at the dataset's size, or at its value if that is larger."""
    if dataset and isinstance(parameter, Integer) and parameter.counts_rows and isinstance(value, int):
        return replace(parameter, high=min(parameter.high, max(len(dataset.y), value)))
    return parameter


def control_titles(experiment: Experiment, dataset: Dataset) -> dict[str, str]:
    """The title on screen of each control that makes a difference on this dataset, by name."""
    return {
        name: ("All models: " if name.startswith("all.") else "") + control.parameter.label
        for name, control in controls(experiment, dataset).items()
    }


def with_settings(experiment: Experiment, settings: Mapping[str, object]) -> Experiment:
    """The experiment with these controls set. Raises InputError for an unknown name or an unsuitable value."""
    for name, value in settings.items():
        if name not in (known := controls(experiment, exact=True)):
            raise unknown("control", name, known)
        experiment = known[name].apply(experiment, known[name].parameter.check(value))
    return experiment


def set_source(name: str, experiment: Experiment, value: Value) -> Experiment:
    """The experiment with one setting of its source of data changed, such as a generator's noise."""
    return replace(experiment, source=replace(experiment.source, **{name: value}))  # type: ignore[arg-type]


def _set_models(entries: tuple[Entry, ...], name: str, exact: bool, experiment: Experiment, value: Value) -> Experiment:
    for entry in entries:
        held = {"calibration": experiment.entry(entry.slot).spec["calibration"]} if exact else {}
        experiment = experiment.setting(entry.slot, held | {name: value})
    return experiment


def _set_cost(name: str, experiment: Experiment, value: Value) -> Experiment:
    return experiment.deciding(**{name: value})
