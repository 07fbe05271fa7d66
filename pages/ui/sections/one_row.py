"""Why one row gets its answers, and what would change them."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.explaining import one_row, what_if
from boundarylab.core.analyses.explaining.one_row import Explanations, Row
from boundarylab.core.analyses.explaining.report import contribution_table
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.figures.explanations import contribution_figure
from boundarylab.core.workspace import focusing

from ..shared import display, rows, state
from ..shared.board import show_board
from ..shared.fields import field, one_of
from ..shared.text import plain
from .explaining import askable_models, class_choice


def show(comparison: Comparison, top: DeltaGenerator) -> None:
    def search(typed: str) -> None:
        if typed.strip():
            state.attempt(lambda work: focusing.pick_row(work, one_row.find_row(work.comparison, typed)))

    work = state.work()
    with top:
        asked = "Find a row"
        example = "Find an id, or type 'row 12'"
        field(
            st.text_input,
            asked,
            "",
            moved=search,
            key="find-row",
            placeholder=example,
            label_visibility="collapsed",
            width=260,
        )
    show_board(page="explain")
    if not (models := askable_models(comparison)):
        return
    focus = work.focus
    position = one_row.first_row(comparison, focus.selection) if focus.row is None else focus.row
    row = one_row.row_at(comparison, position, focus.changes)
    found = one_row.explain_row(comparison, models, row, work.job_cache)
    st.subheader(plain(row.heading))
    if focus.row is None:
        among = "selected" if focus.selection else comparison.problem.split.scored_name
        st.caption(f"Of the {among} rows, the models get this one most wrong. Click a point for another.")
    answers, (left, right) = st.container(key="row-answers"), st.columns([3, 2], gap="large")
    with right:
        _editor(comparison, row)
    with answers:
        if not display.long_work("row", found.jobs, "Asking the models"):
            return
        display.failures(each.contributions for each in found.each)
        if not found.done:
            return
        if found.caution:
            st.warning(plain(found.caution))
        code = class_choice(comparison, f"row-class-{position}", found.code)
        st.table(found.table(code).map(plain).rename(columns=plain), hide_index=True, border="horizontal")
    with left:
        _contributions(found, code)
    if not found.similar.error:
        st.subheader("The most similar training rows")
        rows.listed(found.similar_rows(), "similar")


def _contributions(found: Explanations, code: int) -> None:
    label, models = found.comparison.problem.dataset.shown_classes[code], [each.model for each in found.done]
    display.chart(contribution_figure(contribution_table(found, code), models, label), "contributions")
    error = max(each.contributions.result().errors[:, code].max(initial=0) for each in found.done)
    sampled = f" Each is sampled, to within about {2 * error:.2g}." if error else ""
    display.sentences([found.method + sampled], quiet=True)


def _editor(comparison: Comparison, row: Row) -> None:
    def change(name: str, typed: str) -> None:
        def edit(work: state.Session) -> None:
            focusing.change_row(work, row.position, name, what_if.typed_value(comparison, name, typed))

        state.attempt(edit)
        if refusal := state.work().refusal:  # the page's own line is out of sight from here
            st.toast(plain(refusal), icon=":material/error:")

    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown("**What if…**", width="content")
        st.button("Put back", "reset-row", on_click=focusing.reset_row, args=(state.work(),), disabled=not row.changes)
    with st.container(height=470, border=False), st.container(horizontal=True, gap="xsmall"):
        for index, cell in enumerate(what_if.editable(comparison, row)):
            label, key = plain(cell.name) + (" ✎" if cell.changed else ""), f"what-if-{index}"
            moved = lambda typed, name=cell.name: change(name, typed)  # noqa: E731
            if cell.levels:
                one_of(
                    st.selectbox,
                    label,
                    {each: each for each in cell.levels},
                    value=cell.text,
                    moved=moved,
                    key=key,
                    width=168,
                )
            elif cell.is_text:
                field(st.text_area, label, cell.text, moved=moved, key=key, width=344)
            else:
                field(st.text_input, label, cell.text, moved=moved, key=key, width=168)
