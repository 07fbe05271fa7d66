"""A lesson's worked numbers and claims, computed from its own experiment.

A number is named `[VARIANT.]SLOT.METRIC`, `[VARIANT.]CONTROL` or `[VARIANT.]threshold`. A quote is named
`[VARIANT.]SLOT.VIEW: WORDS`. The mistake is the variant called `wrong`, and each case is a variant too.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .. import wording
from ..analyses.inspection.exhibit import Exhibit
from ..analyses.inspection.views import inspect, views_of
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..comparison.running import run
from ..errors import InputError, unknown
from ..experiment.controls import controls, with_settings
from ..runtime.jobs import Job, JobCache
from .figures import figures
from .leakage_demos import run_with
from .lesson import PLACEHOLDER, WRONG, Lesson

_QUOTED = re.compile(r"(?:^|\{)(\w+\.[\w.]+):\s", re.MULTILINE)  # a view, in claims
_HELD = re.compile("\ue000(\\d+)\ue001")  # a placeholder's number, between two private characters
_SAYS = re.compile(r"([\w.]+):\s+(.+)")
_SIDE = r"([\w.]+|\{[^{}]+\})"
_COMPARES = re.compile(rf"{_SIDE}\s*([<>=])\s*{_SIDE}\s*([+-]\s*\d*\.?\d+)?")
_NUMBER = re.compile(r"−?\d[\d,]*(\.\d+)?|\.\d+")


@dataclass(frozen=True, eq=False)
class WorkedExample:
    """A lesson with all its variants running, from which its numbers, quotes and claims are worked out."""

    lesson: Lesson
    variants: dict[str, Comparison]
    job_cache: JobCache
    _figures: dict[tuple[Comparison, int], dict[str, float | None]] = field(default_factory=dict)  # by slot

    @classmethod
    def start(cls, lesson: Lesson, job_cache: JobCache) -> "WorkedExample":
        """Starts the fits of the lesson's experiment, its cases, its variants and its mistake."""
        experiments = lesson.cases | {
            name: with_settings(lesson.experiment, settings) for name, settings in lesson.head.variants.items()
        }
        runs = {name: run(experiment, lesson.files, job_cache) for name, experiment in experiments.items()}
        if mistake := lesson.head.mistake:
            mistaken = with_settings(lesson.experiment, mistake.set)
            runs[WRONG] = run_with(mistake.trick, mistaken, lesson.files, job_cache)
        return cls(lesson, runs, job_cache)

    @property
    def jobs(self) -> list[Job[Any]]:
        """The jobs for every variant's models, and for the views that the lesson quotes."""
        fits = [job for variant in self.variants.values() for model in variant.runs for job in model.jobs]
        return [*fits, *self._exhibits.values()]

    @cached_property
    def quoted(self) -> list[tuple[str, str]]:
        """The figures that the explanation quotes, in order: each one's variant, and its name within that variant."""
        names = dict.fromkeys(name for name, words in PLACEHOLDER.findall(self.lesson.explanation) if not words)
        split = map(self._split, names)
        return [(variant, rest) for variant, rest in split if rest not in controls(self.variants[variant].experiment)]

    def filled(self, text: str, escape: Callable[[str], str] = str, prose: Callable[[str], str] = str) -> str:
        """One of the lesson's texts, with its placeholders filled in.

        The author's words go through `prose`. What fills a placeholder can hold the data's, and goes through `escape`.
        """
        values: list[str] = []

        def held(match: re.Match[str]) -> str:
            values.append(escape(self.quote(match[1], match[2]) if match[2] else self._written(match[1])))
            return f"\ue000{len(values) - 1}\ue001"

        return _HELD.sub(lambda match: values[int(match[1])], prose(PLACEHOLDER.sub(held, text.replace("\ue000", ""))))

    def figure(self, name: str) -> float | None:
        """The number that a name such as `wrong.0.accuracy` stands for; None if it is undefined."""
        return self._figure(*self._variant(name))

    def written_figure(self, comparison: Comparison, name: str) -> str:
        """A figure of any comparison, such as `0.accuracy` or `threshold`, as a lesson's text writes it."""
        value = self._figure(comparison, name)
        if value is not None and name.endswith("threshold"):
            return wording.threshold(value)
        return f"{value:,}" if isinstance(value, int) else wording.number(value)

    def model_of(self, comparison: Comparison, name: str) -> tuple[ModelRun, str]:
        """The model that a name such as `0.accuracy` starts with, and the rest of the name."""
        slot, _, last = name.partition(".")
        slots = {"best" if model.slot < 0 else str(model.slot): model for model in comparison.runs}
        if slot not in slots:
            raise unknown("slot or variant", slot, [*slots, *filter(None, self.variants)])
        return slots[slot], last

    def quote(self, name: str, words: str) -> str:
        """The sentence of a view that holds these words."""
        words = " ".join(words.split())
        for sentence in re.split(r"(?<=\.) ", self._said(name)):
            if self._bare(name, words) in self._bare(name, sentence):
                return sentence
        raise InputError(f"No sentence of '{name}' holds '{words}'. Copy a few words from that view.")

    def holds(self, claim: str) -> bool:
        """Whether a claim is true, such as 'wrong.0.accuracy < 0.accuracy - 0.1' or '0.rules: 5 leaves'.

        An equals sign allows for rounding.
        """
        if says := _SAYS.fullmatch(claim):
            return self._bare(says[1], says[2]) in self._bare(says[1], self._said(says[1]))
        if (parts := _COMPARES.fullmatch(claim.strip())) is None:
            raise InputError(f"The claim '{claim}' must compare two figures or numbers, as in '0.accuracy > 0.9'.")
        left, right = self._side(parts[1]), self._side(parts[3])
        if left is None or right is None:
            return False
        gap = left - right - float((parts[4] or "0").replace(" ", ""))
        return {"<": gap < 0, ">": gap > 0, "=": abs(gap) < 0.0005}[parts[2]]

    def _side(self, side: str) -> float | None:
        """The number that one side of a claim stands for. A quote stands for the first number after its words."""
        if (quoted := PLACEHOLDER.fullmatch(side)) and quoted[2]:
            name, words = quoted[1], quoted[2]
            number = _NUMBER.search(self._bare(name, self.quote(name, words)).partition(self._bare(name, words))[2])
        elif not (number := _NUMBER.fullmatch(side)):
            return self.figure(side.strip("{}"))
        return float(number[0].replace(",", "").replace("−", "-")) if number else None

    def _bare(self, name: str, text: str) -> str:
        """A text with its classes as plain labels, so that a lesson may quote 'play: no' with or without the target."""
        dataset = self._variant(name)[0].problem.dataset
        for shown, label in zip(dataset.shown_classes, dataset.classes, strict=True):
            text = text.replace(shown, label)
        return text.replace("'", "")

    def _written(self, name: str) -> str:
        comparison, rest = self._variant(name)
        if control := controls(comparison.experiment).get(rest):
            return control.parameter.shown(control.value)
        return self.written_figure(comparison, rest)

    def _figure(self, comparison: Comparison, name: str) -> float | None:
        if name == "threshold":
            return comparison.threshold
        model, metric = self.model_of(comparison, name)
        if model.error:
            raise InputError(f"{model.title} failed. {model.error}")
        known = self._figures.setdefault((comparison, model.slot), {})
        if metric not in known:
            known |= figures(comparison, model, metric)
        if metric not in known:
            raise unknown("figure", metric, known)
        return known[metric]

    def _split(self, name: str) -> tuple[str, str]:
        """The variant that a name starts with, or else the empty name, and the rest."""
        first, _, rest = name.partition(".")
        return (first, rest) if first in self.variants else ("", name)

    def _variant(self, name: str) -> tuple[Comparison, str]:
        variant, rest = self._split(name)
        return self.variants[variant], rest

    @cached_property
    def _exhibits(self) -> dict[str, Job[Exhibit]]:
        lesson = self.lesson
        names = [name for name, words in PLACEHOLDER.findall(f"{lesson.introduction} {lesson.explanation}") if words]
        return {name: self._exhibit(name) for name in (*names, *_QUOTED.findall("\n".join(lesson.head.claims)))}

    def _exhibit(self, name: str) -> Job[Exhibit]:
        comparison, rest = self._variant(name)
        model, view = self.model_of(comparison, rest)
        if view not in (offered := views_of(comparison, model.spec) if model.spec else []):
            raise unknown("view", view, offered)
        return inspect(comparison, model, view, probe=self.lesson.probe(comparison), step=0, job_cache=self.job_cache)

    def _said(self, name: str) -> str:
        job = self._exhibits.get(name) or self._exhibit(name)
        if job.error:
            raise InputError(f"The view '{name}' failed. {job.error}")
        return " ".join(job.result().text)
