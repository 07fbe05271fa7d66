"""Mounts the list of columns, in which each one's role, kind and name are seen and changed."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

import streamlit as st

from boundarylab.core.analyses.columns.listing import PAGE, Query
from boundarylab.core.analyses.columns.overview import overview
from boundarylab.core.data.sources import source_name
from boundarylab.core.data.table import Kind
from boundarylab.core.figures.columns import values_by_class
from boundarylab.core.figures.style import NEUTRAL, own_class_styles
from boundarylab.core.names import short_names
from boundarylab.core.workspace.column_edits import column_list

from . import display, state
from .assets import OUTBOX

_JS, _CSS = (Path(__file__).with_suffix(suffix).read_text(encoding="utf-8") for suffix in (".js", ".css"))


def opening() -> bool:
    """What the table is and which columns tell most, with a picture of the one that tells most of all.

    True if that picture names the classes' colours, so that the list need not.
    """
    work = state.work()
    found = overview(column_list(work))
    display.answer(found.text)
    if not found.strongest:
        return False
    display.chart(figure := values_by_class(found.strongest, own_class_styles(work.comparison)), "strongest-column")
    return bool(figure.layout.showlegend)


def section(legend: bool) -> None:
    """One page of the list. Its edits, and its searches too, come back through the browser's outbox."""
    work = state.work()
    listed, source = column_list(work), source_name(work.drafted.source)
    asked = work.choices.get(state.COLUMNS, {})
    query = Query(**asked["query"]) if asked.get("of") == source else Query()
    found = listed.found(query)
    query = replace(query, page=max(min(query.page, (len(found) - 1) // PAGE), 0))
    first = query.page * PAGE
    shown = short_names(column.name for column in listed.table.columns)
    data = {
        "outbox": OUTBOX,
        "heard": state.own().inbox.heard,
        "of": source,
        "query": asdict(query),
        "first": first,
        "found": len(found),
        "total": len(listed.table.columns),
        "ticks": [tick for tick in (False, True) if any(listed.uses[each.name].ticked is tick for each in found)],
        "lines": [asdict(listed.line(each)) | {"short": shown[each.name]} for each in found[first : first + PAGE]],
        "classes": listed.classes,
        "colours": [style.colour for style in own_class_styles(work.comparison)] if listed.classes else [NEUTRAL],
        "legend": legend,
        "kinds": get_args(Kind),
        "sampled": listed.sampled,
        "sealed": len(listed.sealed) > 0,
    }
    st.components.v2.component("column_list", js=_JS, css=_CSS, isolate_styles=False)(key="column-list", data=data)
