"""A confusion matrix whose cells select their rows, and list them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.comparison.results import matrix_caption
from boundarylab.core.errors import counted
from boundarylab.core.evaluation.by_class import MOST_ON_A_PAGE, confused_pairs
from boundarylab.core.models.stakes import review_label
from boundarylab.core.workspace import focusing

from . import rows, state
from .text import plain

MOST_BUTTONS_ACROSS = 5
HALF_PAGE = 460  # pixels, in a window of 1280
RIGHT, WRONG = "background-color: rgba(125, 138, 160, 0.2)", "background-color: rgba(226, 70, 70, 0.2)"


def is_wide(classes: Sequence[str]) -> bool:
    """Whether their matrix needs the page's whole width, unless it is compact."""
    return len(classes) > MOST_BUTTONS_ACROSS or len(classes) * max(map(len, classes)) > 60


def is_compact(confusion: np.ndarray, classes: Sequence[str]) -> bool:
    """Whether names and counts are so short that half a page holds them, as with the ten digits."""
    short = all(name.isascii() and len(name) <= 2 for name in classes)
    return short and (confusion.shape[1] + 1) * _column_width(confusion) <= HALF_PAGE


def _column_width(confusion: np.ndarray) -> int:
    return 16 + 8 * max(2, len(str(confusion.max())))


def headings(classes: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those of the rows, and of the columns. Where names have no room across, their rows' numbers stand for them."""
    if not (is_wide(classes) and max(map(len, classes)) > 3):
        return list(classes), list(classes)
    numbers = [f"{place}." for place in range(1, len(classes) + 1)]
    return [f"{number} {name}" for number, name in zip(numbers, classes, strict=True)], numbers


def _across(confusion: np.ndarray, classes: Sequence[str]) -> list[str]:
    """The headings of a matrix's columns, with one for any last column of reviewed rows."""
    across = headings(classes)[1]
    return [*across, review_label(classes)] if confusion.shape[1] > len(classes) else across


def caption(comparison: Comparison) -> str:
    """Says how to read what `counts_table` and `clickable` show."""
    return "The mistakes, commonest first" if len(comparison.classes) > MOST_ON_A_PAGE else matrix_caption(comparison)


def counts_table(confusion: np.ndarray, classes: Sequence[str], **selection: Any) -> Any:
    """Shows the counts of more classes than buttons have room for.

    Each count stands under its class, shaded as on a card. A matrix too large for the page becomes a list of mistakes.
    """
    if len(classes) > MOST_ON_A_PAGE:
        pairs = confused_pairs(confusion, classes)
        return st.dataframe(pairs, width="content", hide_index=True, **selection)
    down, across = headings(classes)[0], _across(confusion, classes)
    shades = np.where(confusion == 0, "", np.where(np.eye(len(classes), len(across)) == 1, RIGHT, WRONG))
    shades[:, len(classes) :] = ""  # a review is no mistake
    frame = pd.DataFrame(confusion, index=down, columns=across).style.apply(lambda _: shades, axis=None)
    width = _column_width(confusion) if is_compact(confusion, classes) else None
    columns = {name: st.column_config.Column(width=width, alignment="center") for name in across}
    columns |= {name: st.column_config.Column(alignment="center") for name in across[len(classes) :]}
    columns["_index"] = st.column_config.Column(width=width)
    return st.dataframe(frame, width="content", height="content", column_config=columns, **selection)


def _cell_at(confusion: np.ndarray, classes: Sequence[str], row: int, column: str) -> tuple[int, int] | None:
    """The true and the predicted class at a place in `counts_table`; None if its list has since become too short."""
    if len(classes) <= MOST_ON_A_PAGE:
        return row, _across(confusion, classes).index(column)
    places = confused_pairs(confusion, classes).index
    return divmod(int(places[row]), len(classes)) if row < len(places) else None


def _listed_cell(confusion: np.ndarray, classes: Sequence[str]) -> tuple[int, int] | None:
    """A button asks for the rows, since arrow keys also choose a cell, and a second click on it tells nothing."""
    above, key = st.container(), f"matrix-{hash(tuple(classes))}"
    event = counts_table(confusion, classes, key=key, on_select="rerun", selection_mode="single-cell")
    cell = next((_cell_at(confusion, classes, row, column) for row, column in event.selection["cells"]), None)
    count = int(confusion[cell]) if cell else 0
    label = f"List its {counted(count, 'row')}" if count else "List its rows"
    return cell if above.button(label, "list-cell", disabled=not count) else None


def clickable(comparison: Comparison, model: ModelRun) -> None:
    def list_rows(actual: int, said: int) -> None:
        state.attempt(lambda work: focusing.select_cell(work, model.slot, actual, said, of_all_rows=True))
        rows.list_selection()

    confusion, classes = comparison.measures(model).counts, comparison.classes
    st.caption(plain(f"{caption(comparison)}, on {comparison.problem.split.counted_description}. Click a count."))
    if len(classes) > MOST_BUTTONS_ACROSS:
        if cell := _listed_cell(confusion, classes):
            list_rows(*cell)
        return
    grid, answers = st.container(key="matrix-grid", gap="xsmall"), comparison.scorer.answer_names
    for column, label in zip(grid.columns(len(answers) + 1, gap="xsmall", wrap=False)[1:], answers, strict=True):
        column.caption(plain(label), text_alignment="center")
    for actual, label in enumerate(classes):
        heading, *columns = grid.columns(len(answers) + 1, gap="xsmall", vertical_alignment="center", wrap=False)
        heading.caption(plain(label), text_alignment="right")
        for said, column in enumerate(columns):
            kind = "review" if said == len(classes) else "right" if actual == said else "wrong"
            key = f"cell-{kind}-{actual}-{said}"
            if column.button(
                f"{confusion[actual, said]:,}", key, width="stretch", disabled=not confusion[actual, said]
            ):
                list_rows(actual, said)
