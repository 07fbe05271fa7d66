"""Renaming classes."""

import streamlit as st

from boundarylab.core.data.sources import Upload
from boundarylab.core.data.table import Table
from boundarylab.core.experiment.renaming import with_class_renamed

from ..shared import display, state
from ..shared.widgets import bound


def classes(table: Table) -> None:
    """A new name for any class of an upload, and a word on where the classes themselves are changed."""
    work = state.work()
    dataset = work.comparison.prepared.problem.dataset
    if dataset.labels is not None:
        return
    if table.column(dataset.target).distinct < 3:
        st.caption("Cutting, merging or dropping takes a target with three or more values, since two must remain.")
    else:
        st.caption("To cut, merge or drop classes, click the target in the question above.")
    if not isinstance(work.experiment.source, Upload):
        return
    left, right = st.columns(2)
    with left:  # by position, so that the choice outlasts the name
        old = dataset.classes[display.choice("Class to rename", dict(enumerate(dataset.classes)), "rename-Class")]
    with right:
        bound(
            st.text_input,
            "Class name",
            old,
            apply=lambda e, new: with_class_renamed(e, dataset.classes, old, new),
            key="name-Class",
        )
