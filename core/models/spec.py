"""Defines a spec, which describes one model on the board by a classifier's name and all its settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..data.dataset import Dataset
from ..errors import FitError, InputError
from ..parameters import Parameter, Value, parse_spec, resolve, spell
from .classifier import Classifier
from .effort import Effort
from .members import NESTED, as_member
from .pooling import FEWEST_ROWS
from .registry import find_classifier, missing_classifier


@dataclass(frozen=True)
class ModelSpec:
    """Describes one unfitted model by a classifier's name and every setting.

    Making one checks them, or raises InputError.
    """

    name: str
    settings: tuple[tuple[str, Value], ...] = ()  # checked and filled in with defaults on creation
    large: bool = field(default=False, repr=False)  # it is fitted by its classifier's engine for large tables

    def __post_init__(self) -> None:
        if find_classifier(self.name) is None:
            raise missing_classifier(self.name)
        given = dict(self.settings)
        settings = resolve(self.classifier.all_parameters, given, self.name)
        if "calibration" not in {name.strip().casefold() for name in given}:
            settings["calibration"] = self._usual_calibration(settings["rebalance"])
        if members := [ModelSpec.parse(str(item).strip("()")) for item in settings.get("members") or ()]:  # type: ignore[union-attr]
            if any(member.members for member in members):
                raise InputError(NESTED)
            settings["members"] = tuple(map(as_member, members))
        object.__setattr__(self, "settings", tuple(settings.items()))

    @classmethod
    def parse(cls, text: str) -> "ModelSpec":
        """Reads a spec from text such as 'knn' or 'svm:kernel=poly,C=10'."""
        name, settings = parse_spec(text)
        return cls(name, tuple(settings.items()))

    @property
    def classifier(self) -> Classifier:
        """Finds the declaration that this spec gives settings to. Raises FitError on a worker that lacks it."""
        if (classifier := find_classifier(self.name)) is None:
            raise FitError(f"A worker has no model '{self.name}'. Install the package that adds it on every worker.")
        return classifier.when_large if self.large else classifier

    @property
    def packages(self) -> tuple[str, ...]:
        """Names the other packages that this model, or any of its members, comes from."""
        return tuple(dict.fromkeys(filter(None, (spec.classifier.package for spec in (self, *self.members)))))

    def __getitem__(self, name: str) -> Any:
        return dict(self.settings)[name]

    def changed(self, settings: Mapping[str, Value]) -> "ModelSpec":
        """Gives a copy of the spec with these settings changed.

        Unless the calibration has been chosen, it follows the rebalancing.
        """
        kept = dict(self.settings)
        if kept["calibration"] == self.default("calibration"):
            del kept["calibration"]
        return replace(self, settings=tuple((kept | dict(settings)).items()))

    def default(self, name: str) -> Value:
        """Gives the value that a setting takes if it is not given, which may depend on the other settings."""
        if name == "calibration":
            return self._usual_calibration(self["rebalance"])
        return next(parameter.default for parameter in self.classifier.all_parameters if parameter.name == name)

    def _usual_calibration(self, rebalance: Value) -> str:
        """The calibration that a model gets unless another is chosen.

        Rebalancing inflates the scores of rare classes, and t* needs probabilities.
        """
        return self.classifier.calibration if rebalance == "none" else "sigmoid"

    @property
    def members(self) -> tuple["ModelSpec", ...]:
        """Lists the models that vote in this one. It is empty unless this one is a vote."""
        items: Any = dict(self.settings).get("members", ())
        return tuple(ModelSpec.parse(item.strip("()")) for item in items)

    def with_members(self, change: Callable[["ModelSpec"], "ModelSpec"]) -> "ModelSpec":
        """Gives a copy with `change` applied to each member, or the same spec if it has none."""
        return self.changed({"members": tuple(as_member(change(m)) for m in self.members)}) if self.members else self

    @property
    def most_rows(self) -> int | None:
        """Gives the tightest limit on training rows that the model or any member declares, or None."""
        return min(filter(None, (spec.classifier.most_rows for spec in (self, *self.members))), default=None)

    @property
    def distorts(self) -> bool:
        """Says whether the model's probabilities are skewed, because it is rebalanced and not calibrated."""
        rebalanced = self["rebalance"] != "none" or any(member.distorts for member in self.members)
        return rebalanced and self["calibration"] == "none"

    @property
    def calibrates(self) -> bool:
        """Says whether the model, or any of its members, is calibrated."""
        return any(spec["calibration"] != "none" for spec in (self, *self.members))

    @property
    def holds_rows(self) -> bool:
        """Says whether training rows can be read out of the fitted model."""
        return any(spec.classifier.holds_rows(dict(spec.settings)) for spec in (self, *self.members))

    @property
    def has_small_leaves(self) -> bool:
        """Says whether the model has trees whose leaves may rest on very few rows, or on copies of one row."""
        for spec in (self, *self.members):
            rows = spec.classifier.smallest_leaf(dict(spec.settings))
            copies = {self["rebalance"], spec["rebalance"]} & {"oversample", "smote"}
            if rows is not None and (rows < FEWEST_ROWS or copies):
                return True
        return False

    def rescued(self, error: Exception, notes: list[str]) -> "ModelSpec":
        """Gives the spec with whatever it, or its members, declare as a cure for this error, and adds to `notes`."""
        rescue = self.classifier.rescue
        if rescue and isinstance(error, rescue.error):
            notes.append(rescue.note)
            return self.changed(rescue.settings)
        return self.with_members(lambda member: member.rescued(error, notes))

    def in_force(self, dataset: Dataset) -> list[Parameter]:
        """Lists the parameters that make a difference, with these settings and on this data."""
        idle = {
            "multiclass": len(dataset.classes) == 2,
            "multilabel": dataset.labels is None,
            "text": not dataset.columns.texts,
        }
        settings = dict(self.settings)
        return [p for p in self.classifier.all_parameters if p.applies(settings) and not idle.get(p.name)]

    def effort_on(self, dataset: Dataset) -> Effort:
        """Says how quick this model is, with the features that it takes from this data."""
        weighs = dataset.columns.texts and self["text"] != "counts"
        return (self.classifier.tfidf_effort if weighs else None) or self.classifier.effort

    def on(self, dataset: Dataset) -> "ModelSpec":
        """Gives the spec as it is shown for this data: where there is no text, it names no choice of text features."""
        return self if dataset.columns.texts else self._with_usual_text()

    def _with_usual_text(self) -> "ModelSpec":
        if self["text"] == self.default("text") and not self.members:  # a new spec would check every setting again
            return self
        return self.changed({"text": self.default("text")}).with_members(ModelSpec._with_usual_text)

    def for_digests(self, dataset: Dataset) -> str:
        """Writes the spec for a digest that is stored.

        Some were stored when every model counted words, so a model that does is written with no word of its `text`.
        """
        own = [self] if self["text"] != self.default("text") else self.members or [self]
        if dataset.columns.texts and any(spec["text"] != "counts" for spec in own):
            return self.in_full
        return str(self._with_usual_text())

    @property
    def summary(self) -> str:
        """Writes the settings in force that differ from the defaults, as in 'kernel=poly,C=10'."""
        return ",".join(f"{name}={spell(self[name])}" for name in self.telling_settings())

    def telling_settings(self, others: Sequence["ModelSpec"] = ()) -> list[str]:
        """Names the settings in force that differ from the defaults, or from those of another model of its kind."""
        settings, alike = dict(self.settings), [other for other in others if other.name == self.name]
        parameters = self.classifier.all_parameters
        defaults = {p.name: p.default for p in parameters} | {"calibration": self.default("calibration")}
        rivals = [defaults, *(dict(other.settings) for other in alike)]
        differing = {name for rival in rivals for name, value in settings.items() if value != rival[name]}
        return [p.name for p in parameters if p.name in differing and p.applies(settings)]

    @property
    def in_full(self) -> str:
        """Writes the spec with every setting spelt out."""
        return f"{self.name}:" + ",".join(f"{name}={spell(value)}" for name, value in self.settings)

    def __str__(self) -> str:
        return f"{self.name}:{self.summary}".rstrip(":")
