"""One model on the board: a classifier's name and all its settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..data.dataset import Dataset
from ..errors import FitError, InputError
from ..parameters import Parameter, Value, parse_spec, resolve, spell
from .classifier import Classifier
from .members import NESTED, as_member
from .pooling import FEWEST_ROWS
from .registry import find_classifier, missing_classifier


@dataclass(frozen=True)
class ModelSpec:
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
        """The spec for 'knn' or 'svm:kernel=poly,C=10'."""
        name, settings = parse_spec(text)
        return cls(name, tuple(settings.items()))

    @property
    def classifier(self) -> Classifier:
        """The declaration that this spec gives settings to. Raises FitError on a worker that lacks it."""
        if (classifier := find_classifier(self.name)) is None:
            raise FitError(f"A worker has no model '{self.name}'. Install the package that adds it on every worker.")
        return classifier.when_large if self.large else classifier

    @property
    def packages(self) -> tuple[str, ...]:
        """The other packages that this model, or any of its members, comes from."""
        return tuple(dict.fromkeys(filter(None, (spec.classifier.package for spec in (self, *self.members)))))

    def __getitem__(self, name: str) -> Any:
        return dict(self.settings)[name]

    def changed(self, settings: Mapping[str, Value]) -> "ModelSpec":
        """Unless the calibration has been chosen, it follows the rebalancing."""
        kept = dict(self.settings)
        if kept["calibration"] == self.default("calibration"):
            del kept["calibration"]
        return replace(self, settings=tuple((kept | dict(settings)).items()))

    def default(self, name: str) -> Value:
        """What a setting is, beside the others, if it is not given."""
        if name == "calibration":
            return self._usual_calibration(self["rebalance"])
        return next(parameter.default for parameter in self.classifier.all_parameters if parameter.name == name)

    def _usual_calibration(self, rebalance: Value) -> str:
        """Rebalancing inflates the scores of rare classes, and t* needs probabilities."""
        return self.classifier.calibration if rebalance == "none" else "sigmoid"

    @property
    def members(self) -> tuple["ModelSpec", ...]:
        """The models that this one is a committee of, if it is one."""
        items: Any = dict(self.settings).get("members", ())
        return tuple(ModelSpec.parse(item.strip("()")) for item in items)

    def with_members(self, change: Callable[["ModelSpec"], "ModelSpec"]) -> "ModelSpec":
        return self.changed({"members": tuple(as_member(change(m)) for m in self.members)}) if self.members else self

    @property
    def most_rows(self) -> int | None:
        return min(filter(None, (spec.classifier.most_rows for spec in (self, *self.members))), default=None)

    @property
    def distorts(self) -> bool:
        """Whether it is rebalanced, and not calibrated afterwards on the real class balance."""
        rebalanced = self["rebalance"] != "none" or any(member.distorts for member in self.members)
        return rebalanced and self["calibration"] == "none"

    @property
    def calibrates(self) -> bool:
        return any(spec["calibration"] != "none" for spec in (self, *self.members))

    @property
    def holds_rows(self) -> bool:
        """Whether training rows can be read out of the fitted model."""
        return any(spec.classifier.holds_rows(dict(spec.settings)) for spec in (self, *self.members))

    @property
    def has_small_leaves(self) -> bool:
        """Whether it has trees in which a leaf may rest on very few training rows, or on the copies of one."""
        for spec in (self, *self.members):
            rows = spec.classifier.smallest_leaf(dict(spec.settings))
            copies = {self["rebalance"], spec["rebalance"]} & {"oversample", "smote"}
            if rows is not None and (rows < FEWEST_ROWS or copies):
                return True
        return False

    def rescued(self, error: Exception, notes: list[str]) -> "ModelSpec":
        """The spec with whatever it, or its members, declare as a cure for this error."""
        rescue = self.classifier.rescue
        if rescue and isinstance(error, rescue.error):
            notes.append(rescue.note)
            return self.changed(rescue.settings)
        return self.with_members(lambda member: member.rescued(error, notes))

    def in_force(self, dataset: Dataset) -> list[Parameter]:
        """The parameters that make a difference, with these settings and on this data."""
        idle = {"multiclass": len(dataset.classes) == 2, "multilabel": dataset.labels is None}
        settings = dict(self.settings)
        return [p for p in self.classifier.all_parameters if p.applies(settings) and not idle.get(p.name)]

    @property
    def summary(self) -> str:
        """The settings in force that differ from the defaults."""
        return self.summary_among(())

    def summary_among(self, others: Sequence["ModelSpec"]) -> str:
        """Also those in which another model of its kind differs from it."""
        settings, alike = dict(self.settings), [other for other in others if other.name == self.name]
        return ",".join(
            f"{own.name}={spell(settings[own.name])}"
            for own in self.classifier.all_parameters
            if own.applies(settings)
            and any(settings[own.name] != value for value in (self.default(own.name), *(o[own.name] for o in alike)))
        )

    @property
    def in_full(self) -> str:
        """The spec with every setting spelt out."""
        return f"{self.name}:" + ",".join(f"{name}={spell(value)}" for name, value in self.settings)

    def __str__(self) -> str:
        return f"{self.name}:{self.summary}".rstrip(":")
