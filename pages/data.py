"""See what a table holds, choose its columns, and shape it."""

import streamlit as st

from boundarylab.core.analyses.data_summary import dataset_facts, preview
from boundarylab.core.data.labels import likely_labels
from boundarylab.core.data.sources import Upload
from boundarylab.core.names import short
from boundarylab.core.problems.preparation import target_column
from boundarylab.pages.ui.sections import names, question, reading, roles, steps
from boundarylab.pages.ui.shared import asking, column_list, datasets, display, messages, projects, sources, state
from boundarylab.pages.ui.shared.text import plain

work, draft = state.work(), state.work().drafted

with st.sidebar:
    datasets.picker()
    sources.uploader()
    with st.expander("Paste cells", type="compact"):
        sources.pasting()
    with st.expander("Your data", type="compact"):
        sources.own_data()

painted = work.comparison.prepared.table if draft.painting and not work.draft else None
table = None if work.blank else painted or sources.table_of(draft)
is_read = isinstance(draft.source, Upload) and draft.source.digest in work.files
has_legend = False

with st.container(gap="xsmall"):  # one block, so that the list below stays mounted whatever comes or goes here
    if not work.draft:
        question.line()
    with st.container(horizontal=True, vertical_alignment="center", key="data-title"):
        if work.draft:  # otherwise the dataset list is enough, since all the page is about one table
            st.header(plain(short(projects.name_of(draft), 80)), width="stretch")
        if isinstance(draft.source, Upload) and is_read:
            reading.sheet(draft.source, table)
        if work.draft and not work.blank:
            until = "you choose a target" if work.likely_targets else "this is mended"
            st.caption(plain(f"Until {until}, the board keeps {projects.name_of(work.experiment)}."), width="content")
    messages.show()
    asking.for_target()
    if table is not None and not work.draft:
        has_legend = column_list.opening()
    elif table is not None and not work.likely_targets:
        with st.container(width=480):
            roles.target(table)
            roles.regrouping(table)

if table is not None:
    column_list.section(legend=not has_legend)
    steps.section(table)
    with st.expander("First rows"):
        st.dataframe(preview(table, work.comparison), hide_index=True, height=250, placeholder="")
        if work.comparison.test_rows and not work.draft:
            st.caption("Without any that are sealed for the test.")
    with st.expander("Rows and classes"):
        if work.draft:
            roles.splitting(table)
        else:
            display.sentences(dataset_facts(work.comparison))
            names.classes(table)
    likely = likely_labels(table, target_column(draft, table) or "")
    with display.panel("Many labels, or scores made elsewhere", bool(draft.task.labels or draft.task.scores or likely)):
        roles.other_targets(table)
if isinstance(draft.source, Upload) and is_read:
    reading.what_was_read(draft.source, table and table.unshaped)
with st.expander("Generators and real datasets", expanded=not isinstance(draft.source, Upload)):
    sources.gallery()
