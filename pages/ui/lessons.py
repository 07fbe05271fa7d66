"""One lesson, and the gallery."""

from functools import partial

import streamlit as st

from core.errors import InputError
from core.figures.thumbnails import model_thumbnail
from core.lessons import gallery as grid
from core.lessons.lesson import BUILT_IN, Lesson, panel_title, read_lessons
from core.lessons.tricks import run_with
from core.lessons.working import Working
from core.study.comparison import prepared
from core.study.controls import controls, with_settings
from core.study.experiment import Experiment
from core.study.inspection.views import views_of
from core.study.preview import preview

from . import display, frame, state
from .board import show_board
from .exhibits import show_view
from .presenting import chosen_controls
from .server import lab, lesson_folders
from .text import plain

_built_in = read_lessons(BUILT_IN)
_pictures: dict[tuple[str, str], str] = {}  # the gallery is the same for everyone


def every_lesson() -> tuple[list[Lesson], list[str]]:
    """A teacher's own come first. They are read on every visit, so that an edit shows at once."""
    own, faults = read_lessons(*lesson_folders())
    return [*own, *(lesson for lesson in _built_in[0] if lesson.name not in {o.name for o in own})], faults + _built_in[
        1
    ]


def _open(experiment: Experiment) -> None:
    files = state.work().files
    state.leave_copy()
    state.work().files.update(files)
    state.change(lambda _: experiment)
    st.switch_page("pages/compare.py")


def _switch(lesson: Lesson) -> None:
    mistake, work, wrong = lesson.head.mistake, state.work(), st.session_state[f"mistake-{lesson.name}"]
    assert mistake is not None
    work.runner = partial(run_with, mistake.trick if wrong else None)
    work.choices["wrong"], right = wrong, controls(lesson.experiment)
    state.change(
        lambda e: with_settings(e, mistake.set if wrong else {name: right[name].value for name in mistake.set})
    )


def lesson(lesson: Lesson) -> None:
    head = lesson.head
    try:
        work = state.enter_copy((lesson.name, lesson.experiment), lesson.experiment, lesson.files)
    except InputError as error:
        st.error(plain(f"This lesson's experiment cannot be run. {error}"))
        return
    if head.point and "probe" not in work.choices:
        work.choices.update({"probed scene": work.comparison.scene.key, "probe": head.point})
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(plain(head.title), width="stretch")
        if st.button("Open on the board", icon=":material/arrow_forward:", type="tertiary"):
            _open(work.experiment)

    story, live = st.columns([2, 5], gap="medium")
    with story:
        st.markdown(lesson.introduction)
        with st.container(border=True):
            st.markdown(f"**Predict:** {head.question}")
            guess = st.radio("Your guess", head.choices, None, key=f"guess-{lesson.name}", label_visibility="collapsed")
        ending = st.container()
    with live:
        with st.container(horizontal=True, vertical_alignment="center"):
            chosen_controls(head.controls)
            if head.mistake:
                label = f"{plain(head.mistake.label)} :red-badge[wrong]"
                st.toggle(
                    label, work.choices.get("wrong", False), f"mistake-{lesson.name}", on_change=_switch, args=(lesson,)
                )
        frame.refusal()
        titles = {panel: plain(panel_title(work.experiment, panel)) for panel in head.show}
        _panel(display.tabs("Panel", titles, f"panel-{lesson.name}") if len(titles) > 1 else head.show[0])
    if guess:
        with ending:
            _ending(lesson, guess)


def _panel(panel: str) -> None:
    comparison, (slot, _, view) = state.work().comparison, panel.partition(".")
    if not view:
        show_board()
        return
    contender = next(rival for rival in comparison.rivals if rival.slot == int(slot))
    offered = views_of(comparison, comparison.experiment.entry(contender.slot).spec)
    show_view(comparison, contender, view if view in offered else offered[0])


def _ending(lesson: Lesson, guess: str) -> None:
    right = guess == lesson.head.answer
    st.markdown(
        ":green-badge[Right] Now try it." if right else f":orange-badge[Not quite] {lesson.head.answer}. Try it."
    )
    try:
        working = Working.start(lesson, lab())
        with st.spinner("Working out the numbers…"):
            display.finish("lesson", *working.jobs)
        st.markdown(working.explanation())
        if broken := [claim for claim in lesson.head.claims if not working.holds(claim)]:
            st.warning(plain(f"This lesson claims {broken[0]}, and its experiment says otherwise."))
    except InputError as error:
        st.warning(plain(f"This lesson's numbers cannot be worked out. {error}"))


def gallery() -> None:
    st.header("The gallery")
    st.caption("Each classifier with its default settings, on each shape. Click a picture to open it on the board.")
    rows = [grid.row(shape) for shape in grid.SHAPES]
    with st.container(key="gallery"):
        for column, entry in zip(st.columns(len(grid.MODELS), gap="xsmall", wrap=False), rows[0].models, strict=True):
            column.caption(entry.title, text_alignment="center")
        for shape, row in zip(grid.SHAPES, rows, strict=True):
            for column, entry in zip(st.columns(len(grid.MODELS), gap="xsmall", wrap=False), row.models, strict=True):
                title = f"{entry.title} on {row.source.title}"
                if column.button(title, f"picture-{shape}-{entry.spec.name}", help=title, width="stretch"):
                    _open(grid.cell(shape, entry.spec.name))
    for shape, row in zip(grid.SHAPES, rows, strict=True):
        comparison = prepared(row, {}, lab())
        jobs = {e.spec.name: preview(comparison, e.spec) for e in row.models if (shape, e.spec.name) not in _pictures}
        display.finish("gallery", *jobs.values())
        _pictures.update(
            {(shape, n): model_thumbnail(comparison, job.result()) for n, job in jobs.items() if not job.error}
        )
        rules = (
            f".st-key-picture-{s}-{name} button {{background-image: url({image})}}"
            for (s, name), image in list(_pictures.items())
            if s == shape
        )
        st.html(f"<style>{''.join(rules)}</style>")
