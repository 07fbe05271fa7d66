"""Showing results: waiting for them, and putting figures, tables and sentences on the page."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import wait
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.names import LONGEST_NAME, short_names, with_short_names
from boundarylab.core.runtime.background import Background
from boundarylab.core.runtime.jobs import Job
from boundarylab.core.terms import terms_in
from boundarylab.core.workspace.inbox import retry

from . import state
from .fields import one_of
from .text import advice, plain

T = TypeVar("T")

POLL_SECONDS = 0.4
_TOOLS = {
    "displaylogo": False,
    "modeBarButtons": [["toImage"]],
    "toImageButtonOptions": {"filename": "boundarylab", "scale": 2},
}


def finish(name: str, *jobs: Job[Any]) -> None:
    """Waits for jobs. They are kept under `name`, so that a rerun does not cancel them and the next ones do."""
    state.work().held[name] = jobs
    while wait([job.future for job in jobs], timeout=0.1).not_done:
        state.work()  # reading the session lets Streamlit break in with the user's next change


def result(name: str, job: Job[T]) -> T | None:
    """Waits for a job. If it fails, the page says why."""
    place = st.empty()
    with st.spinner("Working…"):
        finish(name, job)
    return None if failures([job], place=place) else job.result()


def long_work(
    name: str, jobs: Sequence[Job[Any]], doing: str, meanwhile: Callable[[DeltaGenerator], None] = lambda _: None
) -> bool:
    """Waits for jobs, with their progress and a way to stop them. False if the user has.

    `meanwhile` is called whenever more of the jobs have ended, while others have not, and may show early results in
    the place that it is given. That place is emptied at the end.
    """
    work, place, early, keys = state.work(), st.empty(), st.empty(), [job.key for job in jobs]
    if work.choices.get(f"cancelled {name}") == keys:
        work.held.pop(name, None)
        place.button(
            "Cancelled. Start again", f"restart {name}", on_click=work.choices.pop, args=(f"cancelled {name}",)
        )
        return False
    work.held[name], futures = tuple(jobs), {job.future for job in jobs}
    if wait(futures, timeout=POLL_SECONDS).not_done:
        with place.container(horizontal=True, vertical_alignment="center"):
            st.button("Cancel", f"cancel {name}", on_click=work.choices.update, args=({f"cancelled {name}": keys},))
            bar, awaited = st.empty(), len(futures)
            with st.spinner(f"{doing}…", show_time=True):
                while left := wait(futures, timeout=0.2).not_done:
                    state.work()
                    if len(futures) > 1:
                        bar.progress(1 - len(left) / len(futures), width=240)
                    if len(left) < awaited:
                        awaited = len(left)
                        meanwhile(early)
        place.empty()
        early.empty()
    return True


def long_result(name: str, job: Job[T], doing: str) -> T | None:
    """As `result`, with the time that it has taken and a way to stop it."""
    return result(name, job) if long_work(name, [job], doing) else None


def failures(jobs: Iterable[Job[Any]], title: str = "", place: DeltaGenerator | None = None) -> bool:
    """Says why any of these jobs failed, and whether one did. Work that was cut short can be tried again.

    Give an empty `place` that was made before the wait, so that the last failure goes as soon as a new try begins.
    """
    if not (failed := [job for job in jobs if job.error]):
        return False
    with (place or st).container():
        for error in dict.fromkeys(job.error for job in failed):
            st.warning(plain(f"{title}: {error}" if title else str(error)))
        if stopped := [job.key for job in failed if job.stopped]:
            try_again(f"{title} {stopped[0].then(stopped).digest}")
    return True


def try_again(name: str) -> None:
    """A button that starts failed work afresh, and with it the search of this name, if there is one."""
    if st.button("Try again", f"again {name}"):
        state.work().searches.pop(name, None)
        retry(state.work())
        st.rerun()


def fitted(model: ModelRun, *others: Job[Any]) -> bool:
    """Waits for a model, and for any other jobs. If the model failed, the page says why."""
    place = st.empty()
    with st.spinner("Fitting…"):
        finish("fitted", *model.jobs, *others)
    return not failures(model.jobs, model.title, place)


def chosen(comparison: Comparison) -> ModelRun:
    """Waits until it is known which model is decided on. The user's next change breaks in."""
    with st.spinner("Fitting every model, to see which to recommend…"):
        finish("choosing", *comparison.choosing)
    return comparison.chosen


def follow(run: Background[T], show: Callable[[T], None], progress: Callable[[T], tuple[float, str]]) -> None:
    """Shows a long run's results as they come, with its progress and a way to stop it."""
    run.wait(0.15)
    polling = run.running

    @st.fragment(run_every=POLL_SECONDS if polling else None)
    def live() -> None:
        if polling and not run.running:
            st.rerun()
        latest, place = run.latest, st.empty()
        if polling:
            with place.container(horizontal=True, vertical_alignment="bottom", key="progress"):
                share, text = (0.0, "Starting…") if latest is None else progress(latest)
                st.progress(min(share, 1.0), plain(text))
                st.button("Cancel", on_click=run.cancel)
        elif run.error:
            place.warning(advice(run.error))
        if latest is not None:
            show(latest)

    live()


def chart(figure: go.Figure, key: str, **more: Any) -> None:
    st.plotly_chart(figure, key=key, config=_TOOLS, **more)


def clicked(key: str) -> dict[str, Any]:
    """The point of a chart that was last clicked; empty if none."""
    points = (st.session_state.get(key) or {}).get("selection", {}).get("points", [])
    return points[0] if points else {}


def table(frame: pd.DataFrame, most_rows: int = 10) -> None:
    st.dataframe(frame, hide_index=True, height="content" if len(frame) <= most_rows else 33 * (most_rows + 1) + 2)


def sentences(texts: Iterable[str], quiet: bool = False, apart: bool = False) -> None:
    """Shows sentences as plain text, with a mark that explains any terms in them."""
    said = [text for text in texts if text]
    if text := ("\n\n" if apart else "  \n").join(map(brief, said)):
        shown, whole = _long_names(), " ".join(said)
        names = [f"**{plain(shown[name])}:** {plain(name)}" for name in with_short_names(whole, shown)[1]]
        (st.caption if quiet else st.markdown)(text, help="\n\n".join(filter(None, [explained(whole), *names])) or None)


def brief(message: object) -> str:
    """A sentence as the app shows it: plain, and with the long names of columns and classes shortened."""
    return advice(with_short_names(str(message), _long_names())[0])


def _long_names() -> dict[str, str]:
    """The short form of each long name among the columns and the classes on the board."""
    comparison = state.work().comparison
    names = [*(column.name for column in comparison.prepared.table.columns), *comparison.classes]
    return short_names(name for name in names if len(name) > LONGEST_NAME)


def answer(text: str, key: str = "page") -> None:
    """Shows the sentence that a page opens with. A second one in the same run needs a key of its own."""
    with st.container(key=f"lead-{key}"):
        sentences([text])


def explained(text: str) -> str | None:
    """The explanation of each term in a text, as a widget's `help`; None if it has no terms."""
    return "\n\n".join(f"**{plain(term)}:** {plain(meaning)}" for term, meaning in terms_in(text).items()) or None


def panel(title: str, needed: bool) -> DeltaGenerator:
    """Opens when it is needed for the present data, and stays open once the user has mended that need."""
    choices, source = state.work().choices, state.work().drafted.source.title
    if needed:
        choices[f"opened-{title}"] = source
    return st.expander(title, expanded=choices.get(f"opened-{title}") == source)


def tabs(label: str, titles: dict[str, str], key: str) -> str:
    """A row of tabs of which only the chosen one is computed. A single one needs no tab."""
    if len(titles) == 1:
        return next(iter(titles))
    return choice(label, titles, key, st.segmented_control, required=True, wrap=True, label_visibility="collapsed")


def choice(label: str, titles: dict[T, str], key: str, widget: Callable[..., Any] = st.selectbox, **more: Any) -> T:
    """A choice that is no part of the experiment, but outlives a visit to another page. The first is the default."""
    work, choices = state.work(), state.work().choices

    def moved(given: T) -> None:
        choices[key], work.refusal = given, ""  # the user has gone on from whatever was refused

    if choices.get(key) not in titles:
        choices[key] = next(iter(titles))
    one_of(widget, label, titles, value=choices[key], moved=moved, key=key, **more)
    return choices[key]
