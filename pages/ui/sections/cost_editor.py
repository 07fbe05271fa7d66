"""Gives each mistake among three or more classes its cost: in a grid, or by a form if the classes are many."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.results import matrix_caption
from boundarylab.core.evaluation.by_class import are_many
from boundarylab.core.evaluation.mistake_costs import ANY, Costs, priced, unusual_costs

from ..shared import matrix, state
from ..shared.text import plain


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
    """Shows the costs in force, and takes changes to them."""
    if are_many(comparison.classes):
        _form(comparison.classes, comparison.scorer.costs)
    else:
        st.caption(plain(f"{matrix_caption(comparison)}."))
        _grid(comparison.classes, comparison.scorer.costs)


def _form(classes: tuple[str, ...], costs: Costs) -> None:
    """Sets one kind of mistake at a time, and lists those that have been set."""

    def submitted() -> None:
        true, predicted, cost = (st.session_state[f"mistake-{name}"] for name in ("true", "predicted", "cost"))
        codes = [None if name is None else classes.index(name) for name in (true, predicted)]
        state.change(lambda e: e.deciding(matrix=priced(costs, codes[0], codes[1], cost=cost)))

    with st.form("mistake", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox("True class", classes, index=None, placeholder=ANY, key="mistake-true")
        st.selectbox("Predicted class", classes, index=None, placeholder=ANY, key="mistake-predicted")
        st.number_input("Cost", min_value=0.0, value=1.0, step=1.0, format="%g", key="mistake-cost")
        st.form_submit_button("Set the cost", key="mistake-set", on_click=submitted)
    if len(lines := unusual_costs(costs, classes)):
        st.dataframe(lines, hide_index=True)
        st.caption("Where two lines apply, the later one holds. Every other mistake costs 1.")
    else:
        st.caption("Every mistake costs 1.")


def _grid(classes: tuple[str, ...], costs: Costs) -> None:
    """The grid stays while it shows the costs in force, so that the cursor does. After Undo or a refusal it is new."""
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
