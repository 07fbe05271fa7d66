"""What was read from the user's file, and the overrides for each guess."""

from dataclasses import replace
from typing import Any

import streamlit as st

from boundarylab.core.analyses.data_summary import case_sensitive_columns, changed_columns
from boundarylab.core.data.reading import sheets_in
from boundarylab.core.data.sources import Upload
from boundarylab.core.data.table import LATEST_RULES, Reading, Table
from boundarylab.core.experiment.edits import with_reading
from boundarylab.core.experiment.labels import DECIMALS, SEPARATORS
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.parameters import Integer

from ..shared import display, state
from ..shared.text import advice
from ..shared.widgets import action, bound, select, several

DATE_ORDERS = {"day": "Day first", "month": "Month first", "year": "Year first"}
HEADER_ROW = Integer(
    "Header row", 0, 10**6, label="", help="The line that holds the column names, counted from 1. 0 means none."
)


def what_was_read(source: Upload, table: Table | None) -> None:
    """Two folded panels: the reader's notes on the file, and the ways to overrule it."""
    with display.panel("What was read", source.reading.rules < LATEST_RULES):
        if table is not None:
            notes = [f"{len(table.frame):,} rows and {len(table.columns):,} columns.", *table.notes]
            with st.container(height=220 if len(notes) > 8 else "content", border=False):
                st.markdown("\n".join(f"- {advice(note)}" for note in notes))
            _spellings(source.reading, table)
        else:
            st.caption("Nothing yet.")
        if source.reading.rules < LATEST_RULES:
            st.caption("This experiment was saved by an earlier version, and its file is read as it was then.")
            action("Read it afresh", _read_afresh, "read-afresh")
    with display.panel("Change how it is read", table is None):
        _overrides(source, table)


def _read_afresh(experiment: Experiment) -> Experiment:
    """The experiment with its table, and any test file, read by the latest rules."""
    if test := experiment.split.test_file:
        test = replace(test, reading=replace(test.reading, rules=LATEST_RULES))
    return with_reading(replace(experiment, split=replace(experiment.split, test_file=test)), rules=LATEST_RULES)


def _spellings(given: Reading, table: Table) -> None:
    """The ways to undo what the notes above say of a column's labels and codes."""
    with st.grid(2, min_column_width=220):
        if changed := [*given.as_written, *changed_columns(table)]:
            several(
                "Keep as written",
                {name: name for name in changed},
                given.as_written,
                apply=lambda e, names: with_reading(e, as_written=tuple(names)),
                key="as-written",
                commit=state.propose,
                placeholder="Choose columns",
                help="Undoes the merging of their spellings, and keeps codes such as -999 as values.",
            )
        if apart := [*given.any_case, *case_sensitive_columns(table)]:
            several(
                "Ignore letter case in",
                {name: name for name in apart},
                given.any_case,
                apply=lambda e, names: with_reading(e, any_case=tuple(names)),
                key="any-case",
                commit=state.propose,
                placeholder="Choose columns",
            )


def _overrides(source: Upload, table: Table | None) -> None:
    given, used = source.reading, table.reading if table else Reading()

    def choice(label: str, name: str, titles: dict[Any, str]) -> None:
        guess = titles.get(getattr(used, name)) if getattr(given, name) is None else None
        options = {None: f"Guess ({guess})" if guess else "Guess"} | titles
        select(
            label,
            options,
            getattr(given, name),
            apply=lambda e, v: with_reading(e, **{name: v}),
            key=f"read-{name}",
            commit=state.propose,
        )

    bound(
        st.checkbox,
        "Skip unreadable rows",
        given.skip_unreadable,
        apply=lambda e, skip: with_reading(e, skip_unreadable=skip),
        key="read-skip",
        commit=state.propose,
        help="Rows whose cells do not match the columns. The notes then list their lines.",
    )
    with st.grid(3, min_column_width=150):
        choice("Separator", "separator", SEPARATORS)
        choice("Decimal mark", "decimal", DECIMALS)
        _date_order(given, used)
        bound(
            st.text_input,
            HEADER_ROW.name,
            "" if given.header_row is None else str(given.header_row),
            apply=lambda e, row: with_reading(e, header_row=HEADER_ROW.check(row) if row.strip() else None),
            key="read-header",
            commit=state.propose,
            placeholder=f"Guess ({used.header_row or 'none'})",
            help=HEADER_ROW.help,
        )
        bound(
            st.text_input,
            "Encoding",
            given.encoding or "",
            apply=lambda e, name: with_reading(e, encoding=name.strip() or None),
            key="read-encoding",
            commit=state.propose,
            placeholder=f"Guess ({used.encoding})" if used.encoding else "Guess",
            help="Such as utf-8, cp1252, utf-16 or shift_jis.",
        )
        bound(
            st.text_input,
            "Missing marks",
            ", ".join(given.missing or ()),
            apply=lambda e, text: with_reading(
                e, missing=tuple(m.strip() for m in text.split(",") if m.strip()) if text else None
            ),
            key="read-missing",
            commit=state.propose,
            placeholder="Guess (such as ?, NA)",
            help="Cells that mean 'no value', with commas between. A lone comma leaves only blank cells.",
        )


def sheet(source: Upload, table: Table | None) -> None:
    """The choice of a workbook's sheet, where it has more than one."""
    file = state.work().files[source.digest]
    sheets = table.unshaped.sheets if table else sheets_in(file.data, file.name)
    if len(sheets) > 1 or source.reading.sheet is not None:
        titles: dict[Any, str] = {name: f"Sheet: {name}" for name in sheets}
        used = table.unshaped.reading.sheet if table else source.reading.sheet
        select(
            "Sheet",
            titles if used in titles else {None: "Choose a sheet…"} | titles,
            used,
            apply=lambda e, name: with_reading(e, sheet=name),
            key="read-sheet",
            commit=state.propose,
            label_visibility="collapsed",
            width=240,
        )


def _date_order(given: Reading, used: Reading) -> None:
    """The choice of which part of a date such as 01/02/03 comes first."""
    guess = None if given.date_order or not used.date_order else DATE_ORDERS[used.date_order]
    select(
        "Date order",
        {None: f"Guess ({guess})" if guess else "Guess"} | DATE_ORDERS,
        given.date_order,
        apply=lambda e, first: with_reading(
            e, day_first={"day": True, "month": False}.get(first), year_first=first == "year"
        ),
        key="read-date-order",
        commit=state.propose,
    )
