"""Choose or upload a dataset, and say what to predict from it."""

import streamlit as st

from boundarylab.core.analyses.data_summary import dataset_facts, preview
from boundarylab.core.data.labels import likely_labels
from boundarylab.core.data.sources import Upload
from boundarylab.core.problems.preparation import target_column
from boundarylab.pages.ui.sections import columns, names, question, reading, roles
from boundarylab.pages.ui.shared import asking, datasets, display, frame, sources, state
from boundarylab.pages.ui.shared.text import plain

work, draft = state.work(), state.work().drafted
uploaded = isinstance(draft.source, Upload)

sources.own_file()
with st.expander("Generators and real datasets", expanded=not uploaded):
    sources.gallery()
frame.refusal()
asking.for_target()

painted = work.comparison.prepared.table if draft.painting and not work.draft else None
table = None if work.blank else painted or sources.table_of(draft)
with st.container(horizontal=True, vertical_alignment="center"):
    st.header(plain(draft.source.title), width="stretch")
    if work.draft and not work.blank:
        st.caption(plain(f"Until this is mended, the board keeps {work.experiment.source.title}."), width="content")
    else:
        st.page_link("pages/compare.py", label="Open on the board", icon=":material/arrow_forward:")

if table is not None:
    left, right = st.columns([1, 2], gap="medium")
    with left:
        with st.container():  # or a control that comes or goes here would close the panels below
            roles.target(table)
            if not work.draft:
                datasets.positive_class()
            if not draft.fits_nothing:
                with st.expander("Columns to predict from"):
                    columns.ticks(table)
        likely = likely_labels(table, target_column(draft, table) or "")
        warned = bool(work.draft or work.comparison.problem.dataset.warnings)
        with display.panel("Cut, merge or drop classes", warned):
            roles.regrouping(table)
            if (target := target_column(draft, table)) and table.column(target).distinct < 3:
                st.caption("That takes a target with three or more values, since two classes must remain.")
        with display.panel(
            "Many labels, or scores made elsewhere", bool(draft.task.labels or draft.task.scores or likely)
        ):
            roles.other_targets(table)
        if uploaded:
            with st.expander("Rename columns and classes"):
                names.renaming(table)
        with st.expander("Split"):
            roles.splitting(table)
    with right:
        with st.container():
            if not work.draft:
                question.line(controls=False)
                st.markdown("  \n".join(plain(fact) for fact in dataset_facts(work.comparison)))
        st.dataframe(preview(table, work.comparison), hide_index=True, height=285, placeholder="")
        if work.comparison.test_rows and not work.draft:
            st.caption("The first rows, without any that are sealed for the test.")
if isinstance(draft.source, Upload) and draft.source.digest in work.files:
    with right if table is not None else st.container():
        reading.what_was_read(draft.source, table)

with st.sidebar:
    st.subheader("Data")
    datasets.picker()
    st.subheader("Your data")
    sources.own_data()
