"""A lesson's worked numbers and claims, computed from its own experiment.

A figure is named `[VARIANT.]SLOT.METRIC`, or `[VARIANT.]threshold`. The mistake is the variant called `wrong`.
"""

import re
from dataclasses import dataclass
from typing import Any

from .. import wording
from ..errors import InputError, unknown
from ..study.comparison import Comparison
from ..study.controls import with_settings
from ..study.lab import Job, Lab
from .lesson import Lesson
from .tricks import run_with

_FIGURE = re.compile(r"\{([\w.]+)\}")
_CLAIM = re.compile(r"\s*([\w.]+)\s*([<>=])\s*([\w.]+)\s*([+-]\s*[\d.]+)?\s*")
_COUNTS = {"caught": (1, 1), "missed": (1, 0), "false_alarms": (0, 1), "passed": (0, 0)}


@dataclass(frozen=True, eq=False)
class Working:
    lesson: Lesson
    variants: dict[str, Comparison]

    @classmethod
    def start(cls, lesson: Lesson, lab: Lab) -> "Working":
        ways: dict[str, Any] = {"": (None, {})} | {name: (None, own) for name, own in lesson.head.variants.items()}
        if mistake := lesson.head.mistake:
            ways["wrong"] = (mistake.trick, mistake.set)
        runs = {
            name: run_with(t, with_settings(lesson.experiment, s), lesson.files, lab) for name, (t, s) in ways.items()
        }
        return cls(lesson, runs)

    @property
    def jobs(self) -> list[Job[Any]]:
        return [job for variant in self.variants.values() for contender in variant.contenders for job in contender.jobs]

    def figure(self, name: str) -> float | None:
        parts = name.split(".")
        comparison = self.variants[parts.pop(0) if parts[0] in self.variants else ""]
        if parts == ["threshold"]:
            return comparison.threshold
        slots = {"best" if c.slot < 0 else str(c.slot): c for c in comparison.contenders}
        if len(parts) != 2 or parts[0] not in slots:
            raise unknown("figure", name, (f"{slot}.accuracy" for slot in slots))
        contender, metric = slots[parts[0]], parts[1]
        if contender.error:
            raise InputError(f"{contender.title} failed. {contender.error}")
        measures, fit = comparison.measures(contender), contender.fit.result()
        figures: dict[str, float | None] = {name: estimate.value for name, estimate in measures.estimates.items()}
        figures["threshold"] = comparison.threshold_of(contender)
        if comparison.two_class:
            confusion = measures.confusion[::-1, ::-1] if comparison.judge.positive_first else measures.confusion
            figures |= {name: int(confusion[cell]) for name, cell in _COUNTS.items()}
        if metric.startswith("training_"):
            training = comparison.judge.measure(fit.train_y, fit.train_rows, fit.train_scores, figures["threshold"])
            figures |= {f"training_{name}": estimate.value for name, estimate in training.estimates.items()}
        if metric not in figures:
            raise unknown("figure", metric, figures)
        return figures[metric]

    def explanation(self) -> str:
        def worked(match: re.Match[str]) -> str:
            value = self.figure(match[1])
            if isinstance(value, int):
                return f"{value:,}"
            return wording.threshold(value) if value and match[1].endswith("threshold") else wording.number(value)

        return _FIGURE.sub(worked, self.lesson.explanation)

    def holds(self, claim: str) -> bool:
        """'wrong.0.accuracy < 0.accuracy - 0.1'. An equals sign allows for rounding to three decimals."""
        if (parts := _CLAIM.fullmatch(claim)) is None:
            raise InputError(f"The claim '{claim}' must compare two figures or numbers, as in '0.accuracy > 0.9'.")
        left, right = (
            float(side) if re.fullmatch(r"[\d.]+", side) else self.figure(side) for side in parts.group(1, 3)
        )
        if left is None or right is None:
            return False
        gap = left - right - float((parts[4] or "0").replace(" ", ""))
        return {"<": gap < 0, ">": gap > 0, "=": abs(gap) < 0.0005}[parts[2]]
