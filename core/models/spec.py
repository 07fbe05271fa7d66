"""One model on the board: a classifier's name and all its settings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..errors import unknown
from ..parameters import Value, parse_spec, resolve, spell
from .classifier import Classifier
from .registry import CLASSIFIERS


@dataclass(frozen=True)
class ModelSpec:
    name: str
    settings: tuple[tuple[str, Value], ...] = ()  # checked and filled in with defaults on creation

    def __post_init__(self) -> None:
        if self.name not in CLASSIFIERS:
            raise unknown("model", self.name, sorted(CLASSIFIERS))
        settings = resolve(self.classifier.all_parameters, dict(self.settings), self.name)
        object.__setattr__(self, "settings", tuple(settings.items()))

    @classmethod
    def parse(cls, text: str) -> "ModelSpec":
        """The spec for 'knn' or 'svm:kernel=poly,C=10'."""
        name, settings = parse_spec(text)
        return cls(name, tuple(settings.items()))

    @property
    def classifier(self) -> Classifier:
        return CLASSIFIERS[self.name]

    def __getitem__(self, name: str) -> Any:
        return dict(self.settings)[name]

    def changed(self, settings: Mapping[str, Value]) -> "ModelSpec":
        return replace(self, settings=tuple((dict(self.settings) | dict(settings)).items()))

    @property
    def summary(self) -> str:
        """The settings in force that differ from the defaults."""
        settings = dict(self.settings)
        return ",".join(
            f"{parameter.name}={spell(settings[parameter.name])}"
            for parameter in self.classifier.all_parameters
            if parameter.applies(settings) and settings[parameter.name] != parameter.default
        )

    def __str__(self) -> str:
        return f"{self.name}:{self.summary}".rstrip(":")
