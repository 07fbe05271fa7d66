"""Why one row gets its answers, and what would change them."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.explaining import answers, one_row, what_if
from boundarylab.core.analyses.explaining.one_row import Explanations, Row
from boundarylab.core.analyses.explaining.report import contribution_table
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.figures.explanations import contribution_figure
from boundarylab.core.names import short_names
from boundarylab.core.workspace import focusing

from ..shared import display, rows, state
from ..shared.board import show_board
from ..shared.fields import field, one_of
from ..shared.text import plain
from .explaining import askable_models, class_choice, every_model, leading

EDITOR_HEIGHT = 300  # pixels; its fields scroll, so that their result stays in view above them


def show(comparison: Comparison, top: DeltaGenerator) -> None:
    """One row's answer with its reasons, beside the fields in which other values can be tried."""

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
    focus = work.focus
    every = every_model([model for model in comparison.models if model.estimator_spec is not None], top)
    answer = st.container(gap="xxsmall")
    selected = f" ({focus.selection.text})" if focus.selection else ""
    with st.expander(display.brief(f"Pick a row on the maps{selected}"), type="compact"):
        show_board(page="explain")
    with answer:
        if not (models := askable_models(comparison)):
            return
        lead = leading(comparison, models)
    position = one_row.first_row(comparison, focus.selection) if focus.row is None else focus.row
    row = one_row.row_at(comparison, position, focus.changes)
    found = one_row.explain_row(comparison, models if every else [lead], row, work.job_cache)
    left, right = st.columns([3, 2], gap="large")
    with right:
        result = _editor(comparison, row)
    with answer:
        if not display.long_work("row", found.jobs, "Asking the models" if every else "Asking the model"):
            return
        display.failures(each.contributions for each in found.each)
    if not found.done:
        return
    first = next((each for each in found.done if each.model is lead), found.done[0])
    with left:
        code = class_choice(comparison, f"row-class-{position}", replace(found, each=(first,)).code)
        _contributions(found, code)
    with answer:
        display.answer(answers.row_answer(found, first, code))
        among = "selected" if focus.selection else comparison.problem.split.scored_name
        why = f" Of the {among} rows, the models get this one most wrong." if focus.row is None else ""
        display.sentences([f"{row.heading}.{why}"], quiet=True)
    with result:
        display.sentences([answers.what_if(found, first, code)])
        if found.caution:
            st.warning(display.brief(found.caution))
    with st.expander("The figures behind the answer", expanded=every), st.container(key="row-answers"):
        st.table(
            found.table(code).map(display.brief).rename(columns=display.brief), hide_index=True, border="horizontal"
        )
        _method(found, code)
    if not found.similar.error:
        with st.expander("The most similar training rows"):
            rows.listed(found.similar_rows(), "similar")


def _contributions(found: Explanations, code: int) -> None:
    label, models = found.comparison.problem.dataset.shown_classes[code], [each.model for each in found.done]
    display.chart(contribution_figure(contribution_table(found, code), models, label), "contributions")


def _method(found: Explanations, code: int) -> None:
    error = max(each.contributions.result().errors[:, code].max(initial=0) for each in found.done)
    sampled = f" Each is sampled, to within about {2 * error:.2g}." if error else ""
    display.sentences([found.method + sampled], quiet=True)


def _editor(comparison: Comparison, row: Row) -> DeltaGenerator:
    """Shows the fields in which the row's values can be changed, and returns the place for their result."""

    def change(name: str, typed: str) -> None:
        def edit(work: state.Session) -> None:
            focusing.change_row(work, row.position, name, what_if.typed_value(comparison, name, typed))

        state.attempt(edit)
        if refusal := state.work().refusal:  # the page's own line is out of sight from here
            st.toast(plain(refusal), icon=":material/error:")

    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown("**What if…**", width="content")
        st.button("Put back", "reset-row", on_click=focusing.reset_row, args=(state.work(),), disabled=not row.changes)
    result = st.container(key="what-if-result")
    with st.container(height=EDITOR_HEIGHT, border=False), st.container(horizontal=True, gap="xsmall"):
        cells = what_if.editable(comparison, row)
        brief = short_names(cell.name for cell in cells)
        for index, cell in enumerate(cells):
            label, key = plain(brief[cell.name]) + (" ✎" if cell.changed else ""), f"what-if-{index}"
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
    return result
