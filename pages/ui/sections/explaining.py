"""The Explain page's groups and segments, and the parts that all its questions share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.explaining import answers, doubts, report
from boundarylab.core.analyses.explaining.conditions import to_stored
from boundarylab.core.analyses.explaining.groups import grouping, suggested_column
from boundarylab.core.analyses.explaining.one_row import NO_MODEL
from boundarylab.core.analyses.explaining.out_of_fold import start_scores_to_search
from boundarylab.core.analyses.explaining.segments import Segment, Segments, scored_rows_in, start_segments
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.errors import counted
from boundarylab.core.evaluation.metrics import NOT_PROBABILITIES
from boundarylab.core.export.spreadsheet import to_csv
from boundarylab.core.figures.explanations import segment_figure
from boundarylab.core.names import short_names
from boundarylab.core.workspace import focusing

from ..shared import display, rows, state
from ..shared.board import show_board
from ..shared.fields import field, one_of
from ..shared.text import plain
from ..shared.widgets import bound

MOST_OFFERED = 1000  # columns
_EVERY_MODEL = "every-model"


def fitted_models(comparison: Comparison) -> list[ModelRun]:
    """Waits for the board's models, and says why any has failed."""
    return [model for model in comparison.models if display.fitted(model)]


def askable_models(comparison: Comparison) -> list[ModelRun]:
    """Those that can answer for rows that the table does not hold. If there are none, the page says why."""
    if all(model.estimator_spec is None for model in comparison.models):
        st.info(f"{NO_MODEL} 'Where it fails' and 'By group' need none.")
        return []
    return [model for model in fitted_models(comparison) if model.estimator_spec is not None]


def leading(comparison: Comparison, models: Sequence[ModelRun]) -> ModelRun:
    """The model that the answer is about: the one that is decided on, or else the first of these."""
    chosen = display.chosen(comparison)
    return next((model for model in models if model.slot == chosen.slot), models[0])


def every_model(models: Sequence[ModelRun], top: DeltaGenerator) -> bool:
    """The box that asks for the other models too, and whether it is ticked. A single model needs none."""
    if not models[1:]:
        return False
    choices = state.work().choices
    with top:
        ticked = choices.get(_EVERY_MODEL, False)
        field(st.checkbox, "Every model", ticked, moved=partial(choices.__setitem__, _EVERY_MODEL), key=_EVERY_MODEL)
    return bool(ticked)


def class_choice(comparison: Comparison, key: str, default: int) -> int:
    """With three or more classes, the one whose probability is explained."""
    if comparison.two_class:
        return comparison.positive_index
    classes = comparison.scorer.shown_classes
    titles = {code: classes[code] for code in dict.fromkeys([default, *range(len(classes))])}
    return display.choice("Probability of", titles, key, width=220)


def groups(comparison: Comparison, top: DeltaGenerator) -> None:
    """The breakdown by group. Its answer is part of the board, so that it follows the slider."""
    work, columns = state.work(), comparison.prepared.table.frame.columns
    first, *second = work.focus.by or (suggested_column(comparison),)
    brief = short_names([*columns[:MOST_OFFERED], first, *second])
    names = {name: f"By {brief[name]}" for name in brief}
    others = {"": "And by nothing else"} | {name: f"And by {brief[name]}" for name in brief if name != first}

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


def segments(comparison: Comparison, top: DeltaGenerator) -> None:
    """Where the model does worst, with the maps on which those rows light up, and the labels that are in doubt."""
    work, every = state.work(), every_model(comparison.models, top)
    answer = st.container()
    with display.panel("The maps and the threshold", needed=bool(work.focus.selection)):
        show_board(page="explain")
    with answer:
        if not (models := fitted_models(comparison)):
            return
        out_of_fold = start_scores_to_search(comparison, models, work.job_cache)
        if not display.long_work("out of fold", out_of_fold, "Cross-validating on the training rows"):
            return
        search = start_segments(comparison, models, out_of_fold, work.job_cache)
        if found := display.long_result("segments", search, "Seeking the rows on which it does worst"):
            _worst(comparison, found, models, every)
    with st.expander("Labels that every model doubts"):
        if comparison.problem.has_raw_scores:
            st.info(NOT_PROBABILITIES)
        elif (doubted := doubts.doubted_rows(comparison, models, out_of_fold)).empty:
            st.caption("There are none.")
        else:
            display.sentences([f"{counted(len(doubted), 'row')}. {doubts.CAUTION}"], quiet=True)
            rows.listed(doubted, "doubted")


def _worst(comparison: Comparison, found: Segments, models: list[ModelRun], every: bool) -> None:
    place = models.index(lead := leading(comparison, models))
    display.answer(answers.worst_segment(found, place))
    if own := tuple(segment for segment in found.worst if segment.model == place):
        display.chart(segment_figure(own, lead), "segments")
    others = tuple(segment for segment in found.worst if every and segment.model != place)
    if own or others:
        in_use = bool(others or state.work().focus.selection or comparison.experiment.write_up.segments)
        with display.panel("Select these rows, or put them in the report", needed=in_use):
            _segment_list(comparison, found, (*own, *others))
    if every and models[1:]:
        st.subheader("Where one model beats another")
        _segment_list(comparison, found, found.wins)
        if not found.wins:
            st.caption("No such rows were confirmed.")
    display.sentences([found.method], quiet=True)


def _segment_list(comparison: Comparison, found: Segments, listed: tuple[Segment, ...]) -> None:
    def select(segment: Segment) -> None:
        state.attempt(lambda work: focusing.select(work, segment.rule, scored_rows_in(comparison, segment)))

    for index, segment in enumerate(listed):
        key = f"segment-{segment.beaten is None}-{index}"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"line-{key}"):
            st.button("Select", key, on_click=select, args=(segment,))
            model, figures = plain(found.titles[segment.model]), plain(found.figures(segment))
            st.markdown(f"{model}, where **{display.brief(segment.rule)}**  \n:gray[It is {figures}.]", width="stretch")
            rule = to_stored(segment.conditions)
            keep = lambda e, on, rule=rule: replace(e, write_up=e.write_up.keeping_segment(rule, on))  # noqa: E731
            bound(
                st.checkbox,
                "In the report",
                rule in comparison.experiment.write_up.segments,
                apply=keep,
                key=f"keep-{key}",
            )
