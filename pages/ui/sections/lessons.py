"""One lesson, and the gallery."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.inspection.views import views_of
from boundarylab.core.classroom import sending
from boundarylab.core.classroom.polls import Poll
from boundarylab.core.comparison.running import prepared
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.controls import controls, with_settings
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.figures.curves import chart_figure
from boundarylab.core.figures.thumbnails import model_thumbnail
from boundarylab.core.lessons import gallery as grid
from boundarylab.core.lessons.leakage_demos import run_with
from boundarylab.core.lessons.lesson import BUILT_IN, CHARTS, GALLERY, Lesson, Mistake, Panel, read_lessons

from ..shared import classroom, display, messages, state, wire
from ..shared.board import show_board
from ..shared.fields import field, one_of
from ..shared.presenting import chosen_controls
from ..shared.server import lesson_folders
from ..shared.text import plain
from .exhibits import show_view
from .lesson_words import Tell, Words, tell_host

SEND = "Send everyone to this lesson"
_COMPACT = """<style>
[data-testid="stMainBlockContainer"] [data-testid="stVerticalBlock"] { gap: 0.5rem; }
[data-testid="stMainBlockContainer"] h2 { padding: 0.3rem 0 1rem; }
.st-key-explanation { padding: 0.3rem 0.2rem; }
[data-testid="stColumn"] [data-testid="stMarkdown"] :is(p, li) { font-size: 0.93rem; line-height: 1.45; }
.st-key-board .bl-card:not(.bl-large) .bl-plot { --height: min(92cqw, 100vh - 470px); }
.st-key-board .bl-controls { column-gap: 8px; font-size: 1em; }
.st-key-board .bl-track { flex-basis: 70px; }
.st-key-figures :is(th, td) { padding: 0.1rem 0.45rem; vertical-align: bottom; }
.st-key-figures :is(th, td) p { font-size: 0.85rem; line-height: 1.3; word-break: normal; overflow-wrap: normal; }
.st-key-figures tbody tr > :first-child p { min-width: 7.5rem; }
.st-key-figures tbody tr:first-child p { font-weight: 700; }
/* On a phone a wide table is turned, so that each figure has a line. */
@media (max-width: 640px) {
  .st-key-figures table:has(th:nth-child(5)) {
    display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, 1fr);
    :is(thead, tbody) { display: contents; }
    tr { display: grid; grid-row: 1 / span 40; grid-template-rows: subgrid; }
    :is(th, td) { min-width: 0; max-width: none; border: 0; text-align: left !important; }
    tbody tr > :first-child p { min-width: 0; }
  }
}
</style>"""
_built_in = read_lessons(BUILT_IN)
_pictures: dict[tuple[str, str], str] = {}  # the gallery is the same for everyone


def every_lesson() -> tuple[list[Lesson], list[str]]:
    """The server's lessons, and what its host should know of them.

    The host's own come first. They are read on every visit, so that an edit shows at once.
    """
    own, faults = read_lessons(*lesson_folders())
    built_in, broken = _built_in
    names = {lesson.name for lesson in own}
    faults += [
        f"Your lesson '{lesson.name}' replaces the built-in '{lesson.head.title}'. To have both, rename yours."
        for lesson in built_in
        if lesson.name in names
    ]
    return [*own, *(lesson for lesson in built_in if lesson.name not in names)], faults + broken


def _open(experiment: Experiment) -> None:
    files, own = state.work().files, state.own()
    state.leave_copy()
    own.files = own.files | {upload.digest: files[upload.digest] for upload in experiment.uploads}
    own.open(experiment, "open from Learn")
    st.switch_page("pages/compare.py")


def heading(title: str) -> DeltaGenerator:
    """Draws a lesson's title, and gives the row that holds it, for buttons."""
    st.html(_COMPACT)
    top = st.container(horizontal=True, vertical_alignment="center")
    top.header(plain(title), width="stretch")
    return top


def lesson(lesson: Lesson, following: Lesson | None) -> None:
    """Draws one of the server's lessons."""
    top = heading(lesson.head.title)
    if (seat := classroom.seat()) and seat.teaches:
        with top:
            classroom.button(SEND, sending.to_lesson, lesson, done="The lesson is sent.")
    body(lesson, tell_host, top=top, following=following)


def body(
    lesson: Lesson, tell: Tell, top: DeltaGenerator | None = None, following: Lesson | None = None, polled: bool = True
) -> None:
    """Draws a lesson below its title. Unless it is `polled`, its question is never the class's."""
    words, poll = Words(lesson, tell), classroom.poll_of(lesson.name) if polled else None
    words.introduction()
    story, live = st.columns([5, 11], gap="small")
    with story, st.container(border=True):
        guessed = bool(_question(lesson, poll))
    with live:
        panels = lesson.tabs(guessed)
        titles = {name: plain(panel.title) for name, panel in panels.items()}
        with st.container():  # it keeps its place when there are no tabs, so that what follows is not mounted again
            panel = panels[display.tabs("Panel", titles, f"panel-{lesson.name}")]
        try:
            work = state.enter_copy((lesson.name, panel.case), lesson.start(panel.case, guessed), lesson.files)
        except InputError as error:
            words.fault(f"Its experiment cannot be run. {error}", "This lesson's experiment cannot be run.")
            return
        finally:
            wire.status("Learn", lesson=lesson.name)
        if top and top.button("Open in Compare", icon=":material/arrow_forward:", type="tertiary"):
            _open(work.experiment)
        with st.container(horizontal=True, vertical_alignment="center"):
            chosen_controls(lesson.controls(panel), exact=True)
            if lesson.head.mistake and not panel.case:
                _switch(lesson, lesson.head.mistake)
        messages.show()
        figures = st.container(key="figures")
        _panel(lesson, panel, guessed)
    if not guessed:
        return
    with story:
        explained, choices = words.explanation(), state.own().choices
        with st.container(horizontal=True, vertical_alignment="center"):
            if following:
                onward = ({"lesson": following.name},)
                st.button("Next", help=plain(following.head.title), on_click=choices.update, args=onward)
            if not poll:
                st.button("Ask again", on_click=choices.pop, args=(f"guess-{lesson.name}", None), type="tertiary")
    if explained:
        with figures:
            words.figures(panel.case)


def _question(lesson: Lesson, poll: Poll | None) -> str | None:
    """The guess outlives a visit to another lesson. Once it is made, the choices give way to the explanation."""
    head, choices, key = lesson.head, state.own().choices, f"guess-{lesson.name}"
    st.markdown(f"**Predict:** {plain(poll.text if poll else head.question)}")
    if poll:  # the explanation waits for the teacher
        classroom.show_poll(poll)
        if poll.mine:
            choices[key] = poll.mine
        return (poll.mine or head.answer) if poll.revealed else None
    if (guess := choices.get(key)) not in head.choices:
        remember = lambda given: choices.update({key: given})  # noqa: E731
        titles = {choice: plain(choice) for choice in head.choices}
        one_of(st.radio, "Your guess", titles, value=None, moved=remember, key=key, label_visibility="collapsed")
        st.caption("Start by choosing one.")
        return None
    if guess == head.answer:
        st.markdown(f":green-badge[Right] {plain(head.answer)}. Try it!")
    else:
        st.markdown(
            f":orange-badge[Not quite] You said: {plain(guess)}.  \nThe answer: **{plain(head.answer)}**. Try it!"
        )
    return guess


def _switch(lesson: Lesson, mistake: Mistake) -> None:
    work = state.work()

    def flipped(wrong: bool) -> None:
        work.choices["wrong"] = wrong
        work.runner, right = partial(run_with, mistake.trick if wrong else None), controls(lesson.experiment)
        state.change(lambda e: with_settings(e, mistake.set if wrong else {n: right[n].value for n in mistake.set}))

    # A slider can make or undo the same mistake, so the switch follows the experiment.
    made = with_settings(work.experiment, mistake.set) == work.experiment
    on = work.choices.get("wrong", False) if mistake.trick else made
    field(st.toggle, f"{plain(mistake.label)} :red-badge[wrong]", on, moved=flipped, key=f"mistake-{lesson.name}")


def _panel(lesson: Lesson, panel: Panel, guessed: bool) -> None:
    work = state.work()
    comparison = work.comparison
    if panel.view == "board":
        show_board(without=lesson.left_out)
    elif panel.view in CHARTS:
        with st.spinner("Fitting…"):
            display.finish("chart", *(job for model in comparison.runs for job in model.jobs))
        display.chart(chart_figure(comparison, panel.view).update_layout(height=440), "lesson-chart")
    else:
        if work.choices.get("probed plot") != comparison.pictures.plot_data.key:
            work.choices.update({"probed plot": comparison.pictures.plot_data.key, "probe": lesson.probe(comparison)})
        model = next(model_run for model_run in comparison.models if model_run.slot == panel.slot)
        offered = views_of(comparison, comparison.experiment.entry(model.slot).spec)
        view = panel.view if panel.view in offered else offered[0]
        show_view(comparison, model, view, lesson=True, working=guessed or not comparison.pictures.layout)


def gallery() -> None:
    wire.status("Learn", lesson=GALLERY)
    st.header("The gallery")
    st.caption("Each classifier with its default settings, on each shape. Click a picture to open it on the board.")
    rows = [grid.row(shape) for shape in grid.SHAPES]
    with st.container(key="gallery"):
        for shape, row in zip(grid.SHAPES, rows, strict=True):
            st.markdown(f"**{row.source.title}**")
            with st.grid(len(grid.MODELS), min_column_width=76, gap="xsmall", key=f"shape-{shape}"):
                for entry in row.models:
                    title, key = f"{entry.title} on {row.source.title}", f"picture-{shape}-{entry.spec.name}"
                    with st.container():
                        if st.button(title, key, width="stretch"):
                            _open(grid.cell(shape, entry.spec.name))
                        st.caption(entry.title, text_alignment="center")
    for shape, row in zip(grid.SHAPES, rows, strict=True):
        comparison = prepared(row, {}, state.work().job_cache)
        wanted = [entry.spec for entry in row.models if (shape, entry.spec.name) not in _pictures]
        jobs = {spec.name: comparison.pictures.preview(spec) for spec in wanted}
        display.finish("gallery", *jobs.values())
        for name, job in jobs.items():
            if not job.error:
                _pictures[shape, name] = model_thumbnail(comparison, job.result().surface)
        rules = (
            f".st-key-picture-{s}-{name} button {{background-image: url({image})}}"
            for (s, name), image in list(_pictures.items())
            if s == shape
        )
        st.html(f"<style>{''.join(rules)}</style>")
