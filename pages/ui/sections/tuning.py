"""Tune's searches: for better settings, and for whether more rows would help."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.tuning import outcome, search, space
from boundarylab.core.analyses.tuning.search import DEFAULT_METRIC, Search
from boundarylab.core.analyses.tuning.trials import Candidate, Trial
from boundarylab.core.analyses.tuning.verdict import verdict
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.evaluation.metrics import METRICS
from boundarylab.core.figures import tuning as figures
from boundarylab.core.figures.regions import regions_figure
from boundarylab.core.figures.thumbnails import model_thumbnail
from boundarylab.core.models.labels import settings_shown
from boundarylab.core.parameters import Parameter

from ..shared import display, state
from ..shared.text import plain
from .searching import Searching

CURVE_POINTS, MAP_SIDE, THUMBNAILS = 13, 7, 7
AUTOMATIC_TRIALS = 60
WAYS = {"curve": "One setting", "map": "Two settings", "automatic": "Automatic search"}


def settings(comparison: Comparison, model: ModelRun, question_place: DeltaGenerator) -> None:
    """The search for better settings. Unless the user says how, it covers all those that make the model smoother."""
    entry, dataset, results = comparison.experiment.entry(model.slot), comparison.problem.dataset, st.container()
    ways = {"automatic": ""} | WAYS if len(space.searched(entry.spec, dataset)) > 1 else WAYS
    offered, kind = space.tunable(entry.spec, dataset), entry.spec.name
    with st.expander("Search options", type="compact"), st.container(horizontal=True, vertical_alignment="bottom"):
        way = display.choice("Vary", ways, f"tune-how-{kind}", st.segmented_control, required=True, wrap=True)
        asked = Searching(comparison, model, _metric(), way, candidates=())
        if way == "automatic":
            seconds = display.choice("Time limit", {s: f"{s} s" for s in (20, 60, 180, 600)}, "tune-budget", width=120)
        else:
            axes = [_parameter("Setting" if way == "curve" else "Up", offered, f"tune-first-{kind}")]
            if way == "map":
                axes.append(_parameter("Across", [p for p in offered if p not in axes], f"tune-second-{kind}"))
    with results:
        if way == "automatic":
            asked = replace(asked, candidates=search.automatic(comparison, [entry], AUTOMATIC_TRIALS), seconds=seconds)
            picture = partial(_history, asked)
        else:
            values = {each.name: space.spaced(each, CURVE_POINTS if way == "curve" else MAP_SIDE) for each in axes}
            asked = replace(asked, candidates=search.with_present(entry, search.grid(entry, values)))
            picture = partial(_curve if way == "curve" else _heat, asked, axes, values)
        asked.show_question(question_place)
        asked.show("Search", outcome.plan(asked.candidates), partial(_answered, asked, picture))
        if way == "curve" and comparison.pictures.layout and (found := asked.ended):
            _thumbnails(comparison, found.candidates[: len(values[axes[0].name])])
    asked.await_score()


def more_rows(comparison: Comparison, model: ModelRun, question_place: DeltaGenerator) -> None:
    """The learning curve, and what it says about collecting more rows."""
    results, candidates = st.container(), search.learning_curve(comparison.experiment.entry(model.slot))
    with st.expander("Search options", type="compact"):
        asked = Searching(comparison, model, _metric(), "rows", candidates)

    def show(found: Search) -> None:
        said = outcome.more_rows(found) if found.progress == 1 else ""
        otherwise = "Too few of the fits ended to tell whether more rows would help." if found.ended else "Fitting…"
        display.answer(outcome.out_of_date(found, asked.entry) or said or otherwise)
        with st.container():
            asked.again_button()
        display.chart(figures.learning_figure(found), "learning")

    asked.show_question(question_place)
    with results:
        asked.show("Find out", "Fitting it on fewer rows shows whether more would help.", show)
    asked.await_score()


def _metric() -> str:
    titles = {DEFAULT_METRIC: ""} | {name: metric.title for name, metric in METRICS.items()}
    explained = "What the search aims for. Cost uses your two prices, at the threshold on the board."
    return display.choice("Metric", titles, "tune-metric", help=explained, width=170)


def _parameter(label: str, offered: Sequence[Parameter], key: str) -> Parameter:
    name = display.choice(label, {parameter.name: parameter.label for parameter in offered}, key, width=210)
    return next(parameter for parameter in offered if parameter.name == name)


def _answered(asked: Searching, picture: Callable[[Search], None], found: Search) -> None:
    """The answer with any button that follows it, then the picture, then the other trials that are worth a button."""
    said, best, simplest = verdict(found, asked.entry), found.best(), found.simplest(asked.model.slot)
    display.answer(said.text)
    with st.container(horizontal=True):  # buttons come and go in it, and the picture below is not drawn anew
        if said.use:
            _apply(f"Use the best{found.so_far}: {outcome.settings_shown(said.use)}", said.use, "best", primary=True)
        asked.again_button()
    picture(found)
    with st.container(horizontal=True):
        for word, trial in (("best", None if said.use else best), ("simplest", None if simplest is best else simplest)):
            if trial:
                label = f"Use the {word}{found.so_far}: {outcome.settings_shown(trial)} ({outcome.scored(trial)})"
                _apply(label, trial, word)
    display.sentences([outcome.expectation(found)], quiet=True)


def _apply(label: str, trial: Trial, key: str, primary: bool = False) -> None:
    """A button that puts this trial's settings on the board."""
    tried, present = trial.candidate, state.work().experiment.entry(trial.candidate.slot).spec
    there = present == tried.spec
    if st.button(
        plain(label),
        f"use-{key}",
        type="primary" if primary else "secondary",
        disabled=there or bool(tried.outdated_by(present)),
        icon=":material/check:" if there else None,
        wrap=True,
    ):
        state.change(lambda e: e.tuning(tried.slot, tried.spec))
        st.rerun()


def _history(asked: Searching, found: Search) -> None:
    display.chart(figures.history_figure(found, asked.entry), "history")
    with st.expander("Every trial", type="compact"):
        display.table(outcome.table(found, [asked.entry], outcome.settings_shown).drop(columns="Model"), 7)


def _curve(asked: Searching, axes: Sequence[Parameter], values: space.Grid, found: Search) -> None:
    display.chart(figures.curve_figure(found, axes[0], values[axes[0].name], asked.entry), "curve")


def _thumbnails(comparison: Comparison, candidates: Sequence[Candidate]) -> None:
    panel, stopped = st.expander("Boundaries along the curve", key="boundaries", type="compact", on_change="rerun"), []
    if not panel.open:
        return
    with panel:
        with st.grid(THUMBNAILS, min_column_width=100, gap="xsmall"):
            for candidate in candidates[:: 1 + (len(candidates) - 1) // THUMBNAILS]:
                with st.container():
                    with st.spinner("Drawing…"):
                        display.finish("preview", job := comparison.pictures.preview(candidate.spec))
                    told = settings_shown(candidate.spec, candidate.varied)
                    if job.error:
                        st.caption(plain(f"{told}: no picture"))
                        stopped += [job] * job.stopped
                    else:
                        agreement = comparison.pictures.agreement_line(job.result(), comparison.scorer.threshold)
                        image = model_thumbnail(comparison, job.result().surface)
                        caption = f"{plain(told)}  \n{agreement}".strip()
                        st.image(image, caption, width="stretch", alt=f"The model's regions with {told}")
        display.failures(stopped, "A picture could not be drawn")


def _heat(asked: Searching, axes: Sequence[Parameter], values: space.Grid, found: Search) -> None:
    choices, cell = state.work().choices, f"preview-{hash((asked.about, asked.metric))}"
    left, right = st.columns([3, 2], gap="medium")
    with left:
        figure = figures.heat_map(found, axes, [*values.values()])
        display.chart(figure, "heat", on_select=partial(_cell_clicked, cell), selection_mode="points")
    tried = {index: trial for index, trial in enumerate(found.results) if trial}
    if cell not in choices and asked.ended:
        choices[cell] = next((index for index, trial in tried.items() if trial is found.best()), 0)
    if choices.get(cell) in tried:
        with right:
            titles = {at: f"{outcome.settings_shown(trial)}: {outcome.scored(trial)}" for at, trial in tried.items()}
            _preview(asked.comparison, tried[display.choice("Cell", titles, cell, help="Or click one in the map.")])


def _cell_clicked(key: str) -> None:
    if "customdata" in (point := display.clicked("heat")):
        state.work().choices[key] = point["customdata"]


def _preview(comparison: Comparison, trial: Trial) -> None:
    if comparison.pictures.layout and (
        found := display.result("preview", comparison.pictures.preview(trial.candidate.spec))
    ):
        figure = regions_figure(comparison, found.surface, comparison.scorer.threshold)
        display.chart(figure.update_layout(height=380, showlegend=False), "cell-plane")
        st.caption(comparison.pictures.agreement_line(found, comparison.scorer.threshold))
    _apply("Use this cell", trial, "cell")
