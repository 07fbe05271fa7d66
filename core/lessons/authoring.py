"""Turns a board and a teacher's words into a lesson, and into its files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import tomli_w

from ..data.sources import File, Files
from ..errors import InputError
from ..experiment import stored
from ..experiment.settings import Experiment
from ..export.files import zipped
from .lesson import BUILT_IN, GALLERY, Lesson, parse_lesson

LONGEST_LINE, LONGEST_TEXT = 300, 5000


@dataclass(frozen=True)
class Draft:
    """What a teacher has typed and chosen for a lesson. Classes store these fields by name."""

    title: str
    introduction: str
    question: str
    choices: Sequence[str]
    answer: str | None
    explanation: str
    show: Sequence[str] = ("board",)
    board: Sequence[str] = ()
    controls: Sequence[str] = ()
    later: Sequence[str] = ()

    @property
    def name(self) -> str:
        """The name of the lesson's files, made from its title so that it replaces no built-in lesson."""
        name = re.sub(r"[\W_]+", "-", self.title.lower()).strip("-")[:50] or "lesson"
        taken = {GALLERY, "readme", *(path.stem.partition("-")[2] for path in BUILT_IN.glob("*.md"))}
        return f"my-{name}" if name in taken or name[0].isdigit() else name


def lines_of(text: str) -> list[str]:
    """The distinct lines of a text that are not blank, stripped and in order."""
    return list(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))


def lesson_of(draft: Draft, experiment: Experiment, files: Files, name: str = "") -> Lesson:
    """The lesson that a draft makes of an experiment. Raises InputError, saying what it lacks."""
    needs = {
        "a title": draft.title.strip(),
        "a question": draft.question.strip(),
        "two choices or more": draft.choices[1:],
        "the right answer": draft.answer,
        "something to show": draft.show,
    }
    if lacking := [what for what, given in needs.items() if not given]:
        raise InputError(f"The lesson still needs {', '.join(lacking)}.")
    if max(len(draft.introduction), len(draft.explanation)) > LONGEST_TEXT:
        raise InputError(f"The introduction and the explanation can each have {LONGEST_TEXT:,} characters at most.")
    data = {upload.digest: file for upload in experiment.uploads if isinstance(file := files[upload.digest], File)}
    experiment = replace(experiment, write_up=experiment.write_up.without_words)
    lesson = parse_lesson(name or draft.name, _text(draft), cases={"": experiment}, files=data)
    if lesson.introduction != draft.introduction.strip():
        raise InputError("The heading 'What happened' starts the explanation. Take it out of the introduction.")
    if lesson.unfilled:
        raise InputError(lesson.unfilled)
    return lesson


def lesson_zip(draft: Draft, lesson: Lesson) -> bytes:
    """A zip file of a folder for `--lessons`, which holds the lesson that was made of this draft."""
    stem, board = f"my-lessons/{draft.name}", stored.to_file(lesson.experiment, lesson.files)
    return zipped({f"{stem}.md": _text(draft).encode(), f"{stem}.json": board})


def _text(draft: Draft) -> str:
    """The lesson's `.md` file. It asks for the simple markup, since anyone can fill in the form."""
    head = {"title": draft.title.strip(), "question": draft.question.strip(), "answer": draft.answer}
    lists = {name: list(getattr(draft, name)) for name in ("choices", "show", "later", "board", "controls")}
    toml = tomli_w.dumps(head | lists | {"markup": "simple"})
    return f"+++\n{toml}+++\n{draft.introduction}\n\n## What happened\n\n{draft.explanation}\n"
