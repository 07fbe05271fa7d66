"""The columns that the models predict from, as a list to tick."""

from functools import partial

import streamlit as st

from boundarylab.core.data.table import Table
from boundarylab.core.experiment.edits import leaving_out
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.names import short_names
from boundarylab.core.problems.columns import columns_in_use, using

from ..shared import state
from ..shared.fields import field
from ..shared.text import plain
from ..shared.widgets import action, bound

MOST_SHOWN = 48


def ticks(table: Table) -> None:
    """A box for each column that could be a feature. Among many columns, a search narrows the list."""
    work = state.work()
    in_use = columns_in_use(work.drafted, table, None if work.draft else work.comparison.prepared)
    found = _searched(list(in_use)) if len(in_use) > MOST_SHOWN else list(in_use)
    places = {name: place for place, name in enumerate(in_use)}
    shown = short_names(in_use)
    with st.container(gap="xsmall", key="ticks"):
        for name in found[:MOST_SHOWN]:
            apply, key = partial(_ticking, [name]), f"column-{places[name]}"
            label, whole = plain(shown[name]), None if shown[name] == name else plain(name)
            bound(st.checkbox, label, in_use[name], apply=apply, key=key, commit=state.propose, wrap=True, help=whole)
    if len(found) > MOST_SHOWN:
        st.caption(f"And {len(found) - MOST_SHOWN:,} more. Search to find them.")
    if 1 < len(found) < len(in_use):
        with st.container(horizontal=True):
            unused, used = ([name for name in found if in_use[name] == on] for on in (False, True))
            action(f"Tick all {len(found):,}", partial(_ticking, unused, on=True), "tick-all", commit=state.propose)
            action("Untick them", partial(_ticking, used, on=False), "untick-all", commit=state.propose)


def _searched(names: list[str]) -> list[str]:
    choices = state.work().choices
    typed: str = choices.get("find-column", "")
    field(st.text_input, "Find a column", typed, moved=partial(choices.__setitem__, "find-column"), key="find-column")
    return [name for name in names if typed.strip().casefold() in name.casefold()]


def _ticking(names: list[str], experiment: Experiment, on: bool) -> Experiment:
    work = state.work()
    return (
        using(names, experiment, files=work.files, job_cache=work.job_cache) if on else leaving_out(names, experiment)
    )
