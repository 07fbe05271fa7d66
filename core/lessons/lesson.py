"""Reading lessons from folders."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..data.sources import File
from ..errors import InputError, unknown
from ..export.stored import from_file
from ..study.controls import controls, with_settings
from ..study.experiment import Experiment
from ..study.inspection.views import VIEWS

BUILT_IN = Path(__file__).with_name("texts")
_PARTS = re.compile(
    r"\A\s*\+\+\+\s*\n(.*?)\n\+\+\+\s*\n(.*?)^#+ *What happened\s*$(.*)", re.DOTALL | re.MULTILINE | re.IGNORECASE
)

Trick = Literal["oversample before the split", "calibrate on training rows"]
Settings = dict[str, bool | int | float | str]


class Mistake(BaseModel):
    """A switch that does the wrong thing: by changing settings, or by a trick that only lessons have."""

    model_config = ConfigDict(extra="forbid")
    label: str
    set: Settings = {}
    trick: Trick | None = None


class Head(BaseModel):
    model_config = ConfigDict(extra="forbid")
    title: str
    question: str
    choices: list[str] = Field(min_length=2)
    answer: str
    show: list[str] = Field(default=["board"], min_length=1)  # "board", "SLOT.VIEW" or "SLOT.reliability"
    point: tuple[float, float] | None = None
    controls: list[str] = []
    mistake: Mistake | None = None
    variants: dict[str, Settings] = {}
    claims: list[str] = []


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str
    head: Head
    introduction: str
    explanation: str
    experiment: Experiment
    files: dict[str, File]


def read_lesson(path: Path) -> Lesson:
    """`NAME.md` with the `NAME.json` beside it. Raises InputError, naming the file and the fault."""
    try:
        if (parts := _PARTS.match(path.read_text(encoding="utf-8-sig"))) is None:
            raise InputError("It needs a head between two +++ lines, and a '## What happened' heading.")
        head = Head(**tomllib.loads(parts[1]))
        experiment, files = from_file(File.open(path.with_suffix(".json")).data)
        _check(head, experiment)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"Lesson '{path.name}': {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    except (ValueError, OSError) as error:
        raise InputError(f"Lesson '{path.name}': {error}") from None
    return Lesson(re.sub(r"^\d+-", "", path.stem), head, parts[2].strip(), parts[3].strip(), experiment, files)


def _check(head: Head, experiment: Experiment) -> None:
    if head.answer not in head.choices:
        raise unknown("choice", head.answer, head.choices)
    panels = ["board", *(f"{entry.slot}.{view}" for entry in experiment.models for view in entry.spec.classifier.views)]
    panels += [f"{entry.slot}.parts" for entry in experiment.models]
    for kind, names, known in (("panel", head.show, panels), ("control", head.controls, controls(experiment))):
        for name in names:
            if name not in known:
                raise unknown(kind, name, known)
    for settings in (*head.variants.values(), head.mistake.set if head.mistake else {}):
        with_settings(experiment, settings)


def read_lessons(*folders: Path) -> tuple[list[Lesson], list[str]]:
    """The lessons in order of file name, and what is wrong with any that cannot be read."""
    lessons, faults = dict[str, Lesson](), []
    for path in (path for folder in folders for path in sorted(folder.glob("*.md")) if path.stem.upper() != "README"):
        try:
            lesson = read_lesson(path)
            lessons.setdefault(lesson.name, lesson)
        except InputError as error:
            faults.append(str(error))
    return list(lessons.values()), faults


def panel_title(experiment: Experiment, panel: str) -> str:
    slot, _, view = panel.partition(".")
    return f"{experiment.entry(int(slot)).title}: {VIEWS[view].title}" if view else "The board"
