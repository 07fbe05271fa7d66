"""Asks which column to predict, where a new table has several likely targets."""

from functools import partial

import streamlit as st

from boundarylab.core.analyses.data_summary import values_of
from boundarylab.core.workspace.datasets import answer_target

from . import projects, sources, state
from .fields import one_of
from .text import plain


def for_target() -> None:
    """The likely targets, each with its values, and a list of the other columns."""
    work = state.work()
    if not work.likely_targets or (table := sources.table_of(work.drafted)) is None:
        return
    answer = partial(answer_target, work)
    with st.container(key="asking", width=760):
        st.header("What do you want to predict?")
        st.markdown(plain(f"{projects.name_of(work.drafted)} has more than one column that could be the target."))
        for index, name in enumerate(work.likely_targets):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(plain(name), f"likely-{index}", on_click=answer, args=(name,), width=240, wrap=True)
                st.markdown(plain(values_of(table, name)), width="stretch")
        others = {column.name: column.name for column in table.columns if column.name not in work.likely_targets}
        one_of(st.selectbox, "Another column", others, value=None, moved=answer, key="other-target", width=240)
        st.caption("If no column holds it yet, make one under Steps on the Data page, and then choose it here.")
