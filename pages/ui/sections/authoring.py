"""The form that makes a lesson of the user's own board, or changes one that a class keeps."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import streamlit as st

from boundarylab.core.classroom import kept_lessons
from boundarylab.core.classroom.kept_lessons import KeptLesson
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.running import prepared
from boundarylab.core.data.sources import Files
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.controls import control_titles
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.lessons.authoring import LONGEST_LINE, LONGEST_TEXT, Draft, lesson_of, lesson_zip, lines_of
from boundarylab.core.lessons.lesson import BOARD_PARTS, Lesson, panels_of
from boundarylab.core.lessons.worked_examples import WorkedExample

from ..shared import classroom, display, state, wire
from ..shared.fields import field, one_of, some_of
from ..shared.text import plain
from . import lessons
from .lesson_words import tell_here

NAME = "+new"  # in the place of a lesson's
CHANGING = "changing"  # among the choices: the name of the class's lesson that is in the form
_EMPTY = Draft("", "", "", (), "", "")


class _Fields:
    """The form's values. They are among the user's choices, so they outlive a visit to the board."""

    def __init__(self, prefix: str, start: Draft) -> None:
        self.prefix, self.choices = prefix, state.own().choices
        self.start = asdict(start) | {"choices": "\n".join(start.choices), "own-board": False}

    def __getitem__(self, name: str) -> Any:
        return self.choices.get(self.prefix + name, self.start[name])

    def wiring(self, name: str) -> dict[str, Any]:
        """The arguments that tie a widget to this field."""
        return {
            "key": self.prefix + name,
            "moved": lambda value: state.own().choices.update({self.prefix + name: value}),
        }

    def text(self, widget: Callable[..., Any], label: str, name: str, most: int = LONGEST_LINE, **more: Any) -> None:
        """Draws a field of text."""
        field(widget, label, self[name], max_chars=most, **self.wiring(name), **more)

    def draft(self, options: dict[str, dict[Any, str]]) -> Draft:
        """What has been typed, with those of the picked options that are still on offer."""
        choices = lines_of(self["choices"])
        picked = {name: [own for own in self[name] if own in titles] for name, titles in options.items()}
        return Draft(
            title=self["title"],
            introduction=self["introduction"],
            question=self["question"],
            choices=choices,
            answer=self["answer"] if self["answer"] in choices else None,
            explanation=self["explanation"],
            show=picked["show"],
            board=picked["board"] if "board" in picked["show"] else [],
            controls=picked["controls"],
            later=[name for name in self["later"] if name in picked["show"][1:]],
        )


def form(kept: KeptLesson | None = None) -> None:
    """Draws the form for a new lesson, or for a change to the `kept` one."""
    work, name = state.own(), kept.lesson.name if kept else NAME
    fields = _Fields(f"change-{name}-", kept.draft) if kept else _Fields("draft-", _EMPTY)
    top = lessons.heading("Change the lesson" if kept else "Make this a lesson")
    buttons = top.container(horizontal=True, vertical_alignment="center", width="content")
    with top:  # the tabs come last, so that they do not move from under a click when the buttons appear
        previewing = display.tabs("Form", {"write": "Write", "preview": "Preview"}, "form-tab") == "preview"
    board, files = work.comparison, work.files
    if kept and not fields["own-board"]:
        board, files = prepared(kept.board.experiment, kept.board.files, work.job_cache), kept.board.files
    options = _options(board)
    draft, verdict = fields.draft(options), st.container()
    if not previewing:
        wire.status("Learn", lesson=name)
        _about(board.experiment, fields if kept else None)
        if kept and kept.sent:
            st.caption("A new question, choice, answer or table takes it away from students until you send it again.")
        _inputs(fields, draft, options, board.experiment)
    with verdict if previewing else st.container():
        lesson = _finished(draft, board.experiment, files, name)
    with buttons:
        if lesson:
            _ways_out(draft, lesson, fields, kept)
        if kept and st.button("Cancel", type="tertiary"):
            _end_change(fields)
            st.rerun()
    if previewing and lesson:
        st.caption("This is what students see. Make a guess for what follows it, and press **Ask again** to go back.")
        st.subheader(plain(lesson.head.title), anchor=False)
        lessons.body(lesson, tell_here, polled=False)
    elif previewing:
        wire.status("Learn", lesson=name)


def _options(board: Comparison) -> dict[str, dict[Any, str]]:
    """What the lists of the form offer for this board, by field."""
    return {
        "controls": control_titles(board.experiment, board.problem.dataset),
        "show": {panel.name: panel.title for panel in panels_of("", board.experiment)},
        "board": BOARD_PARTS,
    }


def _about(experiment: Experiment, changed: _Fields | None) -> None:
    """Says which board the lesson takes, and how it can reach students."""
    models = ", ".join(entry.title for entry in experiment.models) or "no model"
    whose = "keeps its own board" if changed and not changed["own-board"] else "takes your board as it stands"
    with st.container(horizontal=True, vertical_alignment="center"):
        data = " Whoever gets the lesson gets the whole table." if experiment.uploads else ""
        st.caption(plain(f"It {whose}: {experiment.source.title}, with {models}.{data}"), width="content")
        if changed:
            field(st.toggle, "Take my board instead", changed["own-board"], **changed.wiring("own-board"))
        elif classroom.seat() is None:
            label = "To send it to students, start a class and come back. What you type is kept."
            st.page_link(classroom.PAGE, label=label, icon=":material/groups:")


def _inputs(fields: _Fields, draft: Draft, options: dict[str, dict[Any, str]], experiment: Experiment) -> None:
    words, parts = st.columns(2, gap="medium")
    with words:
        fields.text(st.text_input, "Title", "title")
        fields.text(st.text_area, "Introduction", "introduction", LONGEST_TEXT, height=70)
        fields.text(st.text_input, "Question", "question")
        fields.text(st.text_area, "Choices, one on each line", "choices", LONGEST_TEXT, height=100)
        answers = {choice: choice for choice in draft.choices}
        one_of(st.selectbox, "Right answer", answers, value=draft.answer, **fields.wiring("answer"))
    with parts:
        figures = "; ".join(f"{{{entry.slot}.accuracy}} for {entry.title}" for entry in experiment.models)
        explained = plain(f"Shown after the guess. It takes **bold** and lists, and figures are filled in: {figures}.")
        fields.text(st.text_area, "What happened", "explanation", LONGEST_TEXT, help=explained)
        some_of("Controls", options["controls"], draft.controls, **fields.wiring("controls"))
        some_of("Tabs", options["show"], draft.show, **fields.wiring("show"))
        if others := {name: options["show"][name] for name in draft.show[1:]}:
            some_of("Tabs that wait for the guess", others, draft.later, **fields.wiring("later"))
        if "board" in draft.show:
            some_of("Beside the cards", options["board"], draft.board, **fields.wiring("board"))


def _finished(draft: Draft, experiment: Experiment, files: Files, name: str) -> Lesson | None:
    """The lesson, once it is whole and its numbers can be worked out. Until then, the page says what it lacks."""
    try:
        lesson = lesson_of(draft, experiment, files, name)
        working = WorkedExample.start(lesson, state.own().job_cache)
        display.finish("draft", *working.jobs)
        for text in (lesson.introduction, lesson.explanation):
            working.filled(text)
    except InputError as error:
        st.info(plain(error))
        return None
    return lesson


def _ways_out(draft: Draft, lesson: Lesson, fields: _Fields, kept: KeptLesson | None) -> None:
    """The buttons that keep a finished lesson with the class, and download it."""
    teaches = (seat := classroom.seat()) and seat.teaches
    if teaches and st.button("Save the change" if kept else "Keep with the class", type="primary"):
        done = "The lesson is changed." if kept else "The lesson is kept with the class."
        classroom.attempt(lambda: _keep(draft, lesson, fields, kept), done)
        st.rerun()
    st.download_button(
        "Download the lesson",
        lesson_zip(draft, lesson),
        f"{draft.name}.zip",
        help="Unpack it, and run `boundarylab serve --lessons my-lessons`.",
        on_click="ignore",
        type="tertiary" if teaches else "primary",
    )


def _keep(draft: Draft, lesson: Lesson, fields: _Fields, kept: KeptLesson | None) -> None:
    """Stores the lesson, empties the form, and goes to the lesson."""
    choices = state.own().choices
    if kept:
        classroom.call(kept_lessons.change, kept.lesson.name, draft, lesson.experiment, lesson.files)
        _end_change(fields)
    else:
        choices["lesson"] = classroom.call(kept_lessons.keep, draft, lesson.experiment, lesson.files)
        # The fields are emptied, and not removed, so that a draft on the disk is emptied too.
        empty = {name: value if isinstance(value, str) else list(value) for name, value in asdict(_EMPTY).items()}
        choices.update({fields.prefix + name: value for name, value in (empty | {"choices": ""}).items()})
    choices.pop("form-tab", None)
    choices.pop(f"guess-{lesson.name}", None)


def _end_change(fields: _Fields) -> None:
    for key in [CHANGING, "form-tab", *(fields.prefix + name for name in fields.start)]:
        state.own().choices.pop(key, None)
