"""The Explain page's groups, segments, importances and effects."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.explaining import doubts, effects, importance, report, word_reliance
from boundarylab.core.analyses.explaining.conditions import to_stored
from boundarylab.core.analyses.explaining.groups import grouping, suggested_column
from boundarylab.core.analyses.explaining.one_row import NO_MODEL
from boundarylab.core.analyses.explaining.out_of_fold import start_scores_to_search
from boundarylab.core.analyses.explaining.segments import (
    Segment,
    Segments,
    scored_rows_in,
    start_segments,
)
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.errors import counted, listing
from boundarylab.core.evaluation.metrics import NOT_PROBABILITIES
from boundarylab.core.export.spreadsheet import to_csv
from boundarylab.core.figures.explanations import effect_figure, importance_chart, word_figure
from boundarylab.core.runtime.jobs import Job
from boundarylab.core.workspace import focusing

from ..shared import display, rows, state
from ..shared.board import show_board
from ..shared.fields import one_of
from ..shared.text import plain
from ..shared.widgets import bound

MOST_OFFERED = 1000  # columns

Weighing = dict[ModelRun, list[Job[pd.DataFrame]]]


def fitted_models(comparison: Comparison) -> list[ModelRun]:
    """Waits for the board's models, and says why any has failed."""
    return [model for model in comparison.models if display.fitted(model)]


def askable_models(comparison: Comparison) -> list[ModelRun]:
    """Those that can answer for rows that the table does not hold. If there are none, the page says why."""
    if all(model.estimator_spec is None for model in comparison.models):
        st.info(f"{NO_MODEL} Groups and segments work.")
        return []
    return [model for model in fitted_models(comparison) if model.estimator_spec is not None]


def class_choice(comparison: Comparison, key: str, default: int) -> int:
    """With three or more classes, the one whose probability is explained."""
    if comparison.two_class:
        return comparison.positive_index
    classes = comparison.scorer.shown_classes
    titles = {code: classes[code] for code in dict.fromkeys([default, *range(len(classes))])}
    return display.choice("Probability of", titles, key, width=220)


def groups(comparison: Comparison, top: DeltaGenerator) -> None:
    work, columns = state.work(), comparison.prepared.table.frame.columns
    first, *second = work.focus.by or (suggested_column(comparison),)
    names = {name: f"By {name}" for name in dict.fromkeys([*columns[:MOST_OFFERED], first, *second])}
    others = {"": "And by nothing else"} | {name: f"And by {name}" for name in names if name != first}

    def by(*chosen: str) -> None:
        focusing.break_down_by(work, list(dict.fromkeys(filter(None, chosen))))

    def table() -> bytes:
        return to_csv(report.group_table(report.at_thresholds(comparison, grouping(comparison, [first, *second]))))

    look = {"width": 190, "label_visibility": "collapsed"}
    with top:
        one_of(
            st.selectbox, "Break down by", names, value=first, moved=lambda name: by(name, *second), key="by", **look
        )
        one_of(st.selectbox, "And by", others, value="".join(second), moved=partial(by, first), key="and-by", **look)
        shown = (first, *second)
        keep = lambda e, on: replace(e, write_up=e.write_up.keeping_breakdown(shown, on))  # noqa: E731
        bound(
            st.checkbox, "In the report", shown in work.experiment.write_up.breakdowns, apply=keep, key="keep-breakdown"
        )
    show_board(page="explain", grouped=True)
    if fitted_models(comparison):
        st.download_button("Groups as CSV", table, "groups.csv", on_click="ignore", icon=":material/download:")


def segments(comparison: Comparison, _: DeltaGenerator) -> None:
    show_board(page="explain")
    if not (models := fitted_models(comparison)):
        return
    job_cache = state.work().job_cache
    out_of_fold = start_scores_to_search(comparison, models, job_cache)
    if not display.long_work("out of fold", out_of_fold, "Cross-validating on the training rows"):
        return
    search = start_segments(comparison, models, out_of_fold, job_cache)
    if found := display.long_result("segments", search, "Seeking segments"):
        st.subheader("Where each model does worst")
        _segment_list(comparison, found, found.worst, "No segment is confirmed to be worse than the other rows.")
        if len(models) > 1:
            st.subheader("Where one model beats another")
            _segment_list(comparison, found, found.wins, "No such segment is confirmed.")
        display.sentences([found.method], quiet=True)

    st.subheader("Labels that every model doubts")
    if comparison.problem.has_raw_scores:
        st.info(NOT_PROBABILITIES)
    elif (doubted := doubts.doubted_rows(comparison, models, out_of_fold)).empty:
        st.caption("There are none.")
    else:
        display.sentences([f"{counted(len(doubted), 'row')}. {doubts.CAUTION}"], quiet=True)
        rows.listed(doubted, "doubted")


def _segment_list(comparison: Comparison, found: Segments, listed: tuple[Segment, ...], nothing: str) -> None:
    def select(segment: Segment) -> None:
        state.attempt(lambda work: focusing.select(work, segment.rule, scored_rows_in(comparison, segment)))

    if not listed:
        st.caption(nothing)
    for index, segment in enumerate(listed):
        key = f"segment-{segment.beaten is None}-{index}"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"line-{key}"):
            st.button("Select", key, on_click=select, args=(segment,))
            model, figures = plain(found.titles[segment.model]), plain(found.figures(segment))
            st.markdown(f"{model}, where **{plain(segment.rule)}**  \n:gray[It is {figures}.]", width="stretch")
            rule = to_stored(segment.conditions)
            keep = lambda e, on, rule=rule: replace(e, write_up=e.write_up.keeping_segment(rule, on))  # noqa: E731
            bound(
                st.checkbox,
                "In the report",
                rule in comparison.experiment.write_up.segments,
                apply=keep,
                key=f"keep-{key}",
            )


def _words(words: list[word_reliance.ReliedOn], models: list[ModelRun]) -> None:
    st.subheader("Words")
    if words:
        display.chart(word_figure(word_reliance.word_table(words, models), models), "words")
        display.sentences([word_reliance.METHOD], quiet=True)
    else:
        st.info("No word that several rows share was found to move a probability.")


def _weighed(jobs: Weighing) -> dict[ModelRun, pd.DataFrame]:
    """The importances of each model whose jobs have all ended, if it has any."""
    ended = {model: started for model, started in jobs.items() if all(job.future.done() for job in started)}
    return {model: found for model, started in ended.items() if len(found := importance.importances(started))}


def _early_importances(comparison: Comparison, jobs: Weighing, drawn: set[int], place: DeltaGenerator) -> None:
    """Shows the models that are weighed already, unless as many have been `drawn`. It names those still to come."""
    waiting = [model.title for model, started in jobs.items() if not all(job.future.done() for job in started)]
    if not waiting or not (found := _weighed(jobs)) or len(found) in drawn:
        return
    drawn.add(len(found))
    with place.container(), st.columns(2, gap="large")[0]:
        st.subheader("Importance so far")
        display.sentences([f"Still to come: {listing(waiting)}. The columns that are listed may change."])
        display.chart(importance_chart(found, importance.ranked(list(found.values()))), f"early-{len(found)}")
        display.sentences([importance.account(comparison)], quiet=True)


def reliance(comparison: Comparison, _: DeltaGenerator) -> None:
    job_cache, dataset = state.work().job_cache, comparison.problem.dataset
    asked = [model for model in comparison.models if model.estimator_spec is not None]  # fitted or not
    jobs = {model: importance.start_importances(comparison, model, job_cache) for model in asked}
    removals = {model.slot: word_reliance.start_removals(comparison, model, job_cache) for model in jobs}
    every = [job for started in (*jobs.values(), *removals.values()) for job in started]
    meanwhile = partial(_early_importances, comparison, jobs, set())
    if not display.long_work("importances", every, "Shuffling columns", meanwhile):
        return
    jobs = {model: jobs[model] for model in askable_models(comparison)}
    removals = {model.slot: removals[model.slot] for model in jobs}
    if not jobs:
        return
    display.failures([job for started in (*jobs.values(), *removals.values()) for job in started])
    found = _weighed(jobs)
    names = importance.ranked(list(found.values())) if found else list(dataset.features)[:MOST_OFFERED]
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Importance")
        if found:
            display.chart(importance_chart(found, names), "importance")
            display.sentences([importance.account(comparison)], quiet=True)
        else:
            st.info("The scored rows hold only one class, so there is no AUC to lose.")
    names = [name for name in names if name not in dataset.columns.texts]  # a text has no scale to move along
    if dataset.columns.texts:
        with left if names else right:
            _words(word_reliance.relied_on(comparison, removals), list(jobs))
    if not names:
        return
    with right:
        st.subheader("Effect")
        with st.container(horizontal=True):
            name = display.choice("Column", {name: name for name in names}, "effect-column", width=260)
            code = class_choice(comparison, "effect-class", comparison.positive_index)
        curves = {model: effects.start_effect(comparison, model, name, job_cache) for model in jobs}
        if not display.long_work("effects", list(curves.values()), "Moving rows a step at a time"):
            return
        display.failures(curves.values())
        if done := {model: job.result() for model, job in curves.items() if not job.error}:
            first = next(iter(done.values()))
            if first.known.any():
                display.chart(effect_figure(comparison, done, code), "effect")
            display.sentences([effects.effect_note(first), effects.METHOD], quiet=True)
