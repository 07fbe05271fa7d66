"""Reading lessons from folders."""

import glob
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..analyses.inspection.inspected import Probe
from ..analyses.inspection.probes import typed_probe
from ..analyses.inspection.views import VIEWS
from ..comparison.comparison import Comparison
from ..data.sources import File
from ..errors import InputError, unknown
from ..experiment.controls import controls, with_settings
from ..experiment.settings import Experiment
from ..experiment.stored import from_file

BUILT_IN = Path(__file__).with_name("texts")
WRONG, GALLERY = "wrong", "gallery"
CHARTS = {"roc": "ROC", "pr": "Precision–recall", "reliability": "Reliability", "cost": "Cost"}
PLACEHOLDER = re.compile(r"\{(?![\d.]+\})(\w+\.[\w.]+|threshold)(?::\s+([^{}]+))?\}")  # a name, and any quoted words
_PARTS = re.compile(
    r"\A\s*\+\+\+\s*\n(.*?)\n\+\+\+\s*\n(.*?)^#+ *What happened\s*$(.*)", re.DOTALL | re.MULTILINE | re.IGNORECASE
)

LeakageDemo = Literal["oversample before the split", "calibrate on training rows"]
BoardPart = Literal["slider", "pictures", "charts", "leaderboard"]
BOARD_PARTS: dict[BoardPart, str] = {
    "slider": "Threshold and costs",
    "pictures": "Choice of picture",
    "charts": "Charts",
    "leaderboard": "Leaderboard",
}
Settings = dict[str, bool | int | float | str]


class Mistake(BaseModel):
    """A switch that does the wrong thing: by changing settings, or by a trick that only lessons have."""

    model_config = ConfigDict(extra="forbid")
    label: str
    set: Settings = {}
    trick: LeakageDemo | None = None


class Head(BaseModel):
    """The TOML at the top of a lesson's file: its question, what it shows, and the claims that it makes."""

    model_config = ConfigDict(extra="forbid")
    title: str
    question: str
    choices: list[str] = Field(min_length=2)
    answer: str
    show: list[str] = Field(default=["board"], min_length=1)  # "board", a chart or "SLOT.VIEW", after any "CASE."
    board: list[BoardPart] = list(BOARD_PARTS)  # what a board shows beside its cards
    later: list[str] = []  # the tabs that wait for the guess
    markup: Literal["markdown", "simple"] = "markdown"  # simple text has no images, links or formulas
    point: tuple[float, float] | None = None
    controls: list[str] = []
    mistake: Mistake | None = None
    variants: dict[str, Settings] = {}
    claims: list[str] = []


@dataclass(frozen=True)
class Panel:
    """One thing that a lesson can show: a board, a chart or a view of a model, for one of its cases."""

    title: str
    case: str
    view: str  # "board", a chart, or a view of the model in `slot`
    slot: int | None = None

    @property
    def name(self) -> str:
        """The name by which a lesson's `show` asks for this panel."""
        return ".".join(str(part) for part in (self.case, self.slot, self.view) if part not in ("", None))


@dataclass(frozen=True, eq=False)
class Lesson:
    """A lesson as read from its files: its head, its texts, its experiments and their data."""

    name: str
    head: Head
    introduction: str
    explanation: str
    cases: dict[str, Experiment]  # its own experiment has the empty name
    files: dict[str, File]

    @property
    def experiment(self) -> Experiment:
        """The lesson's main experiment, which its controls change."""
        return self.cases[""]

    @property
    def panels(self) -> dict[str, Panel]:
        """The panels that the lesson shows, by name. Raises InputError if it names an unknown one."""
        known = {panel.name: panel for case, experiment in self.cases.items() for panel in panels_of(case, experiment)}
        for name in self.head.show:
            if name not in known:
                raise unknown("panel", name, known)
        return {name: known[name] for name in self.head.show}

    @property
    def left_out(self) -> list[str]:
        """The parts of the board that the lesson hides."""
        return [part for part in BOARD_PARTS if part not in self.head.board]

    @property
    def unfilled(self) -> str:
        """What is wrong if a placeholder stands where none is filled in; empty if none does."""
        head = self.head
        found = PLACEHOLDER.search("\n".join([head.title, head.question, *head.choices]))
        return f"{found[0]} cannot stand in a title, a question or a choice. Move it to the text." if found else ""

    def tabs(self, guessed: bool) -> dict[str, Panel]:
        """The panels that are on offer before or after the guess, by name."""
        return {name: panel for name, panel in self.panels.items() if guessed or name not in self.head.later}

    def start(self, case: str, guessed: bool) -> Experiment:
        """The experiment that a case's tabs start from. Its resamples, with their chart, wait for the guess."""
        experiment = self.cases[case]
        return experiment if guessed else replace(experiment, view=replace(experiment.view, resamples=False))

    def controls(self, panel: Panel) -> list[str]:
        """The lesson's controls that change what this panel shows."""
        others = {str(entry.slot) for entry in self.experiment.models if panel.slot not in (None, entry.slot)}
        return [name for name in self.head.controls if not panel.case and name.partition(".")[0] not in others]

    def probe(self, comparison: Comparison) -> Probe:
        """The point or row that the lesson's views start at: its `point`, or else the first drawn row."""
        plane = comparison.pictures.plot_data.plane
        if self.head.point and plane and not plane.banded:
            return typed_probe(plane, self.head.point)
        return int(comparison.pictures.plot_data.drawn[0])


def panels_of(case: str, experiment: Experiment) -> Iterator[Panel]:
    """Every panel that can be shown for one case of a lesson."""
    data = f"{experiment.source.title}: " if case else ""
    for view, title in ({"board": "Board"} | CHARTS).items():
        yield Panel(data + title, case, view)
    for entry in experiment.models:
        model = f"{entry.title}: " if case or len(experiment.models) > 1 else ""
        for view in (*entry.spec.classifier.views, "parts"):
            yield Panel(model + VIEWS[view].title, case, view, entry.slot)


def read_lesson(path: Path) -> Lesson:
    """Reads a lesson from `NAME.md`, with `NAME.json` and any `NAME.CASE.json` beside it.

    Raises InputError, naming the file and the fault.
    """
    try:
        text = path.read_text(encoding="utf-8-sig")
        others = {other.name.removeprefix(f"{path.stem}.").removesuffix(".json"): other for other in _beside(path)}
        cases, files = {}, dict[str, File]()
        for case, other in ({"": path.with_suffix(".json")} | others).items():
            cases[case], case_files = from_file(File.open(other).data)
            files |= case_files
        return parse_lesson(re.sub(r"^\d+-", "", path.stem), text, cases=cases, files=files)
    except (ValueError, OSError) as error:
        raise InputError(f"Lesson '{path.name}': {error}") from None


def parse_lesson(name: str, text: str, cases: dict[str, Experiment], files: dict[str, File]) -> Lesson:
    """Makes a lesson of its text, with the head, and its experiments. Raises InputError, naming the fault."""
    if (parts := _PARTS.match(text)) is None:
        raise InputError("It needs a head between two +++ lines, and a '## What happened' heading.")
    try:
        head = Head(**tomllib.loads(parts[1]))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(str(error)) from None
    lesson = Lesson(name, head, introduction=parts[2].strip(), explanation=parts[3].strip(), cases=cases, files=files)
    _check(lesson)
    return lesson


def _beside(path: Path) -> list[Path]:
    """The experiment files of a lesson's further cases."""
    return sorted(path.parent.glob(f"{glob.escape(path.stem)}.*.json"))


def _check(lesson: Lesson) -> None:
    """Raises InputError if a lesson's head names something that its experiments lack, or contradicts itself."""
    head, experiment = lesson.head, lesson.experiment
    if lesson.name == GALLERY:
        raise InputError("That name belongs to the gallery. Rename the files.")
    if head.answer not in head.choices:
        raise unknown("choice", head.answer, head.choices)
    if all(panel.case for panel in lesson.panels.values()):
        raise InputError("It never shows its own experiment. Add 'board' to `show`.")
    for name in head.later:
        if name not in head.show:
            raise unknown("tab", name, head.show)
    if not lesson.tabs(guessed=False):
        raise InputError("Every tab waits for the guess. Take one out of `later`.")
    if taken := {WRONG, *lesson.cases} & {*head.variants} or {WRONG} & {*lesson.cases}:
        raise InputError(f"The name '{min(taken)}' is taken. Give that variant or case another.")
    for name in head.controls:
        if name not in (known := controls(experiment)):
            raise unknown("control", name, known)
    for settings in (*head.variants.values(), head.mistake.set if head.mistake else {}):
        with_settings(experiment, settings)


def read_lessons(*folders: Path) -> tuple[list[Lesson], list[str]]:
    """The lessons in order of file name, and what their author should know of any that is faulty or left out."""
    lessons, faults, paths = dict[str, Lesson](), [], dict[str, Path]()
    for path in (path for folder in folders for path in sorted(folder.glob("*.md")) if path.stem.upper() != "README"):
        try:
            lesson = read_lesson(path)
        except InputError as error:
            faults.append(str(error))
            continue
        if (first := paths.setdefault(lesson.name, path)) != path:
            faults.append(
                f"Lesson '{path.name}' is left out, since '{first.name}' is called '{lesson.name}' too. "
                "Give one of them another name after its number."
            )
            continue
        lessons[lesson.name] = lesson
        if lesson.unfilled:
            faults.append(f"Lesson '{path.name}': {lesson.unfilled}")
    return list(lessons.values()), faults
