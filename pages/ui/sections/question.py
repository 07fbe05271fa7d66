"""The sentence above every result, whose parts open the controls that change them."""

from collections.abc import Callable

import streamlit as st

from boundarylab.core.comparison.preface import preface_of
from boundarylab.core.comparison.question import Part, Phrase, Question
from boundarylab.core.data.table import Table
from boundarylab.core.names import short
from boundarylab.core.workspace.shelf import same_source

from ..shared import datasets, display, findings, sources, state
from ..shared.text import advice, plain
from . import columns, roles


def line(question: Question | None = None, controls: bool = True) -> None:
    """The board's question, or the one given, and the count of things to check.

    It keeps its place when there is nothing to say, so that a board below it does not remount.
    """
    work = state.work()
    with st.container(key="question-place", gap="xsmall"):
        if work.blank or work.likely_targets:
            return
        preface = preface_of(work.comparison)
        question = question or preface.question
        if work.draft and not same_source(work.drafted, work.experiment):
            _other_data(question, controls)
            return
        table = (sources.table_of(work.drafted) if work.draft else None) or work.comparison.prepared.as_read
        with st.container(key="question"):
            for phrase in _joined(question, controls):
                if phrase.part:
                    with st.popover(plain(short(phrase.text)), key=f"part-{phrase.part}", type="tertiary", wrap=True):
                        _CONTROLS[phrase.part](table)
                else:
                    st.markdown(_with_spaces(phrase.text))
            if not work.draft:
                findings.panel(preface.to_check)


def _other_data(question: Question, controls: bool) -> None:
    """Data that cannot be run yet is set up here, while the board keeps the data that it had."""
    work = state.work()
    if controls and (table := sources.table_of(work.drafted)):
        with st.container(border=True, width=480):
            st.markdown(plain(f"What do you want to predict from {work.drafted.source.title}?"))
            roles.target(table)
            roles.regrouping(table)
    if controls:
        st.markdown(plain(f"Meanwhile the board keeps {work.experiment.source.title}. {question}"))


def _joined(question: Question, controls: bool) -> list[Phrase]:
    """The phrases, with one stretch of text between each two controls, so that each control keeps its place."""
    joined = [Phrase("")]
    for phrase in question.phrases:
        if phrase.part and controls:
            joined += [phrase, Phrase("")]
        else:
            joined[-1] = Phrase(joined[-1].text + phrase.text)
    return joined


def _with_spaces(text: str) -> str:
    """Markdown drops the spaces at either end of a text, unless they are written as entities."""
    return "&#32;" * text.startswith(" ") + display.brief(text) + "&#32;" * text.endswith(" ")


def _target(table: Table) -> None:
    work = state.work()
    roles.target(table)
    with st.container():
        if work.draft:
            st.warning(advice(work.fault))
    if work.drafted.task.labels:
        roles.other_targets(table, place="question-")
    else:
        roles.regrouping(table)
    if work.draft:
        label = plain(f"Go back to '{work.comparison.problem.dataset.target}'")
        st.button(label, "go-back", on_click=_give_up_draft, type="tertiary", wrap=True)


def _give_up_draft() -> None:
    work = state.work()
    work.open(work.experiment)


def _columns(table: Table) -> None:
    draft = state.work().drafted
    if draft.task.scores and not draft.task.labels:
        roles.other_targets(table, place="question-")
    if not draft.fits_nothing:
        st.caption("The models predict from the columns that are ticked.")
        columns.ticks(table)


def _split(table: Table) -> None:
    roles.splitting(table)
    if datasets.seed_is_with_split():
        datasets.seed()


_CONTROLS: dict[Part, Callable[[Table], None]] = {
    "target": _target,
    "positive": lambda _: datasets.positive_class(),
    "columns": _columns,
    "split": _split,
}
