"""Renaming columns and classes."""

from collections.abc import Callable, Sequence

import streamlit as st

from boundarylab.core.data.table import Table
from boundarylab.core.experiment.renaming import with_class_renamed, with_column_renamed
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.problems.preparation import target_column

from ..shared import display, state
from ..shared.widgets import bound


def renaming(table: Table) -> None:
    work = state.work()
    if work.draft:
        st.caption("Names can be changed once the data is on the board.")
        return
    names, target = [column.name for column in table.columns], target_column(work.experiment, table)
    _pair("Column", names, lambda e, old, new: with_column_renamed(e, old, new, target))
    dataset = work.comparison.prepared.problem.dataset
    if dataset.labels is None:
        _pair("Class", dataset.classes, lambda e, old, new: with_class_renamed(e, dataset.classes, old, new))


def _pair(what: str, names: Sequence[str], rename: Callable[[Experiment, str, str], Experiment]) -> None:
    left, right = st.columns(2)
    with left:  # by position, so that the choice outlasts the name
        at = display.choice(f"{what} to rename", dict(enumerate(names)), f"rename-{what}")
    with right:
        bound(
            st.text_input, f"{what} name", names[at], apply=lambda e, new: rename(e, names[at], new), key=f"name-{what}"
        )
