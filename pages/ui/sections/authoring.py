"""The form that makes a lesson of the user's own board."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from boundarylab.core.errors import InputError
from boundarylab.core.experiment.controls import control_titles
from boundarylab.core.lessons.authoring import LONGEST_LINE, LONGEST_TEXT, Draft, lesson_files, lines_of
from boundarylab.core.lessons.lesson import BOARD_PARTS, panels_of
from boundarylab.core.lessons.worked_examples import WorkedExample

from ..shared import display, state, wire
from ..shared.fields import field, one_of, some_of
from ..shared.text import plain

NAME = "+new"  # in the place of a lesson's


def _keeper(name: str) -> Callable[[Any], None]:
    return lambda value: state.own().choices.update({f"draft-{name}": value})


def _typed(widget: Callable[..., Any], label: str, name: str, most: int = LONGEST_LINE, **more: Any) -> str:
    """What is typed outlives a visit to the board."""
    value: str = state.own().choices.get(f"draft-{name}", "")
    field(widget, label, value, moved=_keeper(name), key=f"draft-{name}", max_chars=most, **more)
    return value


def _picked(label: str, name: str, titles: dict[Any, str], start: tuple[str, ...] = ()) -> list[str]:
    chosen = [own for own in state.own().choices.get(f"draft-{name}", start) if own in titles]
    some_of(label, titles, chosen, moved=_keeper(name), key=f"draft-{name}")
    return chosen


def form() -> None:
    work = state.own()
    experiment = work.comparison.experiment
    wire.status("Learn", lesson=NAME)
    st.header("Make this a lesson")
    models = ", ".join(entry.title for entry in experiment.models)
    st.caption(plain(f"It takes your board as it stands: {experiment.source.title}, with {models or 'no model'}."))
    words, parts = st.columns(2, gap="medium")
    with words:
        title = _typed(st.text_input, "Title", "title")
        introduction = _typed(st.text_area, "Introduction", "introduction", LONGEST_TEXT, height=70)
        question = _typed(st.text_input, "Question", "question")
        choices = lines_of(_typed(st.text_area, "Choices, one on each line", "choices", LONGEST_TEXT, height=100))
        answer = work.choices.get("draft-answer") if work.choices.get("draft-answer") in choices else None
        one_of(
            st.selectbox,
            "Right answer",
            {own: own for own in choices},
            value=answer,
            moved=_keeper("answer"),
            key="draft-answer",
        )
    with parts:
        figures = "; ".join(f"{{{entry.slot}.accuracy}} for {entry.title}" for entry in experiment.models)
        explained = plain(f"Markdown, shown after the guess. Figures are filled in: {figures}.")
        explanation = _typed(st.text_area, "What happened", "explanation", LONGEST_TEXT, help=explained)
        controls = _picked("Controls", "controls", control_titles(experiment, work.comparison.problem.dataset))
        show = _picked("Tabs", "show", {own.name: own.title for own in panels_of("", experiment)}, ("board",))
        board = _picked("Beside the cards", "board", BOARD_PARTS) if "board" in show else []
        _download(Draft(title, introduction, question, choices, answer, explanation, show, board, controls))


def _download(draft: Draft) -> None:
    work = state.own()
    try:
        lesson, packed = lesson_files(draft, work.comparison.experiment, work.files)
        working = WorkedExample.start(lesson, work.job_cache)
        display.finish("draft", *working.jobs)
        explanation = working.explanation(plain)
    except InputError as error:
        st.info(plain(error))
        return
    st.download_button("Download the lesson", packed, f"{draft.name}.zip", on_click="ignore", type="primary")
    data = " It holds your data." if lesson.files else ""
    st.caption(f"Unpack it, and run `boundarylab serve --lessons my-lessons`.{data}")
    if explanation:
        st.container(border=True).markdown(explanation)
