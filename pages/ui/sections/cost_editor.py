"""The grid in which each mistake among three or more classes gets its cost."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from boundarylab.core.comparison.comparison import Comparison

from ..shared import matrix, state

Costs = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class _Grid:
    """Streamlit keeps the edits apart from the cells that a grid began with, and starts afresh under a new key."""

    classes: tuple[str, ...]
    start: Costs
    number: int

    @property
    def key(self) -> str:
        return f"costs-{self.number}"

    @property
    def shown(self) -> Costs:
        edits = st.session_state.get(self.key, {}).get("edited_rows", {})
        return tuple(
            tuple(edits.get(i, {}).get(str(j), cost) for j, cost in enumerate(row)) for i, row in enumerate(self.start)
        )


def _edited(grid: _Grid) -> None:
    state.change(lambda e: e.deciding(matrix=grid.shown))


def cost_editor(comparison: Comparison) -> None:
    """The grid stays while it shows the costs in force, so that the cursor does. After Undo or a refusal it is new."""
    classes, costs = comparison.classes, comparison.scorer.costs
    grid = st.session_state.get("cost-grid") or _Grid(classes, costs, 0)
    if (grid.classes, grid.shown) != (classes, costs):
        grid = _Grid(classes, costs, grid.number + 1)
    st.session_state["cost-grid"] = grid
    rows, headings = matrix.headings(classes)
    st.data_editor(
        pd.DataFrame(grid.start, index=rows).rename(columns=str),
        column_config={str(j): heading for j, heading in enumerate(headings)},
        key=grid.key,
        on_change=_edited,
        args=(grid,),
        disabled=["_index"],
    )
