"""The Data page's list of the steps that shape the table, above the means to add one."""

from collections.abc import Callable

import streamlit as st

from boundarylab.core.analyses.shaping.trial import StepInput
from boundarylab.core.data.outcomes import Outcome
from boundarylab.core.data.steps import Step
from boundarylab.core.data.table import Table
from boundarylab.core.experiment.edits import Edit
from boundarylab.core.experiment.step_edits import removing_step, switching_step

from ..shared import display, sources, state
from ..shared.fields import field
from ..shared.text import plain
from . import step_editor

LONGEST_WORDS = 300  # characters of a step's sentence; its formula stands below in full


def section(table: Table) -> None:
    """Shows the steps of the experiment that is being set up. `table` is its table, after them."""
    draft = state.work().drafted
    if draft.source.kind == "canvas":
        return
    table = (sources.table_of(draft) if draft.painting else None) or table  # steps come before any painting
    with st.container(key="steps", gap="xsmall"):
        st.subheader("Steps")
        with st.container(gap="xsmall"):  # one block, so that the editor stays mounted as the list grows
            for index, outcome in enumerate(StepInput(table, draft, comparison=state.work().comparison).outcomes):
                _row(index, outcome)
            if table.shaping.outcomes and state.work().likely_targets:  # the question itself may be out of view
                st.info("No column is the target yet. Choose one at the top of this page.")
        step_editor.editor(table)


def _row(index: int, outcome: Outcome) -> None:
    """One step: its switch, its words and formula, what it did, and its buttons."""
    step, number, words = outcome.step, index + 1, outcome.step.words()
    with st.container(key=f"step-row-{index}", horizontal=True, border=True, gap="xsmall"):
        field(
            st.toggle,
            f"Step {number} is on",
            value=step.on,
            moved=lambda on: _change(index, step, lambda e: switching_step(e, index, on)),
            key=f"step-on-{index}",
            label_visibility="collapsed",
        )
        with st.container(gap=None, key=f"step-text-{index}"):
            st.markdown(plain(words if len(words) <= LONGEST_WORDS else f"{words[:LONGEST_WORDS]}…"))
            st.code(step.formula, language=None, wrap_lines=True)
            display.sentences([" ".join(_facts(outcome))], quiet=True)
            for doubt in outcome.doubts:
                st.warning(plain(doubt))
            if outcome.obstacle:
                st.warning(plain(f"It cannot run now. {outcome.obstacle}"))
            if outcome.error:
                st.error(plain(outcome.error))
        # A second click that is on its way must not find the next step's button under the same key.
        mark = f"{index}--{hash(step) % 10**9}"
        _button(f"Edit step {number}", "edit", f"step-edit-{mark}", lambda: step_editor.start_editing(index, step))
        remove = lambda: _change(index, step, lambda e: removing_step(e, index))  # noqa: E731
        _button(f"Remove step {number}", "delete", f"step-remove-{mark}", remove)


def _button(label: str, icon: str, key: str, clicked: Callable[[], None]) -> None:
    st.button(label, key, on_click=clicked, icon=f":material/{icon}:", type="tertiary")


def _facts(outcome: Outcome) -> list[str]:
    """What a step did, in sentences."""
    if not outcome.applied:
        return [] if outcome.error else ["It is switched off."]
    return list(outcome.facts)


def _change(index: int, step: Step, edit: Edit) -> None:
    """Edits a step, unless another has taken its place since its controls were drawn."""
    steps = state.work().drafted.task.steps
    if index < len(steps) and (steps[index].formula, steps[index].name) == (step.formula, step.name):
        state.propose(edit)
