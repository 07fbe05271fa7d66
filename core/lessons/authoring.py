"""Turns a board and a teacher's words into the files of a lesson."""

import io
import re
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import tomli_w

from ..data.sources import Files
from ..errors import InputError
from ..experiment import stored
from ..experiment.settings import Experiment
from .lesson import BUILT_IN, GALLERY, Lesson, read_lesson

LONGEST_LINE, LONGEST_TEXT = 300, 5000


@dataclass(frozen=True)
class Draft:
    """What a teacher has typed and chosen for a new lesson."""

    title: str
    introduction: str
    question: str
    choices: Sequence[str]
    answer: str | None
    explanation: str
    show: Sequence[str] = ("board",)
    board: Sequence[str] = ()
    controls: Sequence[str] = ()

    @property
    def name(self) -> str:
        """The name of the lesson's files, made from its title so that it replaces no built-in lesson."""
        name = re.sub(r"[\W_]+", "-", self.title.lower()).strip("-")[:50] or "lesson"
        taken = {GALLERY, "readme", *(path.stem.partition("-")[2] for path in BUILT_IN.glob("*.md"))}
        return f"my-{name}" if name in taken or name[0].isdigit() else name


def lines_of(text: str) -> list[str]:
    """The distinct lines of a text that are not blank, stripped and in order."""
    return list(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))


def lesson_files(draft: Draft, experiment: Experiment, files: Files) -> tuple[Lesson, bytes]:
    """The lesson as it will be read, and a zip file of a folder for `--lessons`."""
    needs = {
        "a title": draft.title.strip(),
        "a question": draft.question.strip(),
        "two choices or more": draft.choices[1:],
        "the right answer": draft.answer,
        "something to show": draft.show,
    }
    if lacking := [what for what, given in needs.items() if not given]:
        raise InputError(f"The lesson still needs {', '.join(lacking)}.")
    head = {"title": draft.title.strip(), "question": draft.question.strip(), "answer": draft.answer}
    lists = {name: list(getattr(draft, name)) for name in ("choices", "show", "board", "controls")}
    text = f"+++\n{tomli_w.dumps(head | lists)}+++\n{draft.introduction}\n\n## What happened\n\n{draft.explanation}\n"
    file = stored.to_file(replace(experiment, write_up=experiment.write_up.without_words), files)
    made = {f"{draft.name}.md": text.encode(), f"{draft.name}.json": file}
    with tempfile.TemporaryDirectory() as folder:
        for name, data in made.items():
            Path(folder, name).write_bytes(data)
        lesson = read_lesson(Path(folder, f"{draft.name}.md"))
    if lesson.introduction != draft.introduction.strip():
        raise InputError("The heading 'What happened' starts the explanation. Take it out of the introduction.")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in made.items():
            archive.writestr(f"my-lessons/{name}", data)
    return lesson, packed.getvalue()
