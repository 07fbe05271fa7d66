"""The panel in which a step is written or clicked together, beside its first results."""

from dataclasses import replace

import streamlit as st

from boundarylab.core.analyses.shaping.proposals import free_name
from boundarylab.core.analyses.shaping.trial import StepInput, Trial
from boundarylab.core.data.formulas import FUNCTIONS, FormulaError, quote_name
from boundarylab.core.data.steps import Step, StepError
from boundarylab.core.data.table import Table
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.step_edits import adding_step, changing_step

from ..shared import display, state
from ..shared.fields import field
from ..shared.session import Session
from ..shared.text import plain
from .step_tools import CONDITION, FORMULA, TOOLS, Form, Incomplete, Tool

_TOOL = "step-tool"  # among the choices: the title of the tool that is open for a new step
_EDITED = "step-edited"  # among the choices: the index of the step that is being edited, and that step
_PRESSED = "step-pressed"  # among the choices: a button that has yet to take effect
_EDITING = "editing"  # the name of the form in which a step is edited
_OPERATORS = (
    "Compute with `+ - * / // % **`, and compare with `== != < <= > >=` or `in ['a', 'b']`. Join conditions with "
    "`and`, `or` and `not`. Put text in 'quotes', and a column's name in backticks if it has spaces."
)


def start_editing(index: int, step: Step) -> None:
    """Opens the panel on one of the experiment's steps."""
    choices = state.work().choices
    Form(_EDITING, choices).fill(formula=step.formula, name=step.name or "")
    choices[_TOOL], choices[_EDITED] = None, (index, step)


def editor(table: Table) -> None:
    """The row of tools, and the panel of the one that is open or of the step that is being edited."""
    work = state.work()
    index = _edited_index()

    def opened(title: str | None) -> None:
        work.choices[_TOOL], work.choices[_EDITED] = title, None

    tool = TOOLS.get(work.choices.get(_TOOL) or "")
    field(st.pills, "Add a step", tool and tool.title, moved=opened, key=_TOOL, options=[*TOOLS], wrap=True)
    if index is not None:
        tool = FORMULA if work.drafted.task.steps[index].name else CONDITION
    if tool:
        _panel(tool, StepInput(table, work.drafted, comparison=work.comparison, index=index))
    else:
        work.choices.pop(_PRESSED, None)  # a late click must not act on the next panel that opens


def _edited_index() -> int | None:
    """The present place of the step that is being edited; None if there is none, or it has gone."""
    work = state.work()
    if not (edited := work.choices.get(_EDITED)):
        return None
    index, step = edited
    same = [
        at for at, each in enumerate(work.drafted.task.steps) if (each.formula, each.name) == (step.formula, step.name)
    ]
    return min(same, key=lambda at: abs(at - index), default=None)


@st.fragment
def _panel(tool: Tool, given: StepInput) -> None:
    """A tool's fields and its first results. Typing runs only this part of the page."""
    work = state.work()
    if work.drafted != given.experiment:  # as after a second click on the button that took the step
        work.choices.pop(_PRESSED, None)
        st.rerun()
    form = Form(tool.name if given.index is None else _EDITING, work.choices)
    with st.container(border=True, key="step-editor"):
        left, right = st.columns(2, gap="medium")
    formula, name, fault = "", None, None
    with left:
        with st.container(gap="xsmall"):
            try:
                formula, name = tool.fields(form, given)
            except InputError as error:
                fault = error
        if tool.makes_column:
            proposed = free_name(given.table, name or "new_column")
            if given.index is not None:
                proposed = given.experiment.task.steps[given.index].name or proposed
            explained = "With the name of a column that exists, it takes that column's place."
            name = form.text("Name", "name", placeholder=proposed, help=explained).strip() or proposed
        _buttons(tool, given)
        if tool in (FORMULA, CONDITION):
            _help(given.table)
    with right, st.container(gap="xsmall", key="step-trial"):
        step, trial = None, None
        try:
            if fault is None:
                step = Step(formula, name)
                if given.index is not None:
                    old = given.experiment.task.steps[given.index]
                    step = replace(step, on=old.on, kind=old.kind)
                trial = given.tried(step)
        except InputError as error:
            fault = error
        # A button acts here and not in its callback, so that it counts all that was typed before it was pressed.
        if pressed := _PRESSED in work.choices:
            with st.spinner("Checking the data…"):
                refusal = _act(work, form, given, step=step)
            if refusal and not fault:
                st.error(plain(refusal))
        if formula and tool not in (FORMULA, CONDITION):
            st.code(formula, language=None, wrap_lines=True)
        if trial:
            _results(trial)
        elif fault:
            _mistake(fault, insist=pressed)


def _buttons(tool: Tool, given: StepInput) -> None:
    """They stand apart from the results, so that an answer from the server never moves one from under the pointer."""
    choices = state.work().choices

    def button(label: str, action: str, **more: str) -> None:
        st.button(label, f"step-{action}", on_click=choices.update, args=({_PRESSED: action},), **more)  # type: ignore[arg-type]

    with st.container(horizontal=True, vertical_alignment="center"):
        button("Add the step" if given.index is None else f"Change step {given.index + 1}", "take", type="primary")
        button("Cancel", "cancel")
        if tool not in (FORMULA, CONDITION):
            button("Edit as a formula", "write", type="tertiary")


def _act(work: Session, form: Form, given: StepInput, step: Step | None) -> str:
    """Does what a button asks, and closes the panel. If there is no `step` to take it stays, and gives any refusal."""
    pressed, next_tool = work.choices.pop(_PRESSED), None
    if pressed != "cancel" and step is None:
        return ""
    if step and pressed == "write":
        tool = FORMULA if step.name else CONDITION
        Form(tool.name, work.choices).fill(formula=step.formula, name=step.name or "")
        next_tool = tool.title
    elif step and pressed == "take":
        index, known = given.index, list(given.table.unshaped.frame)
        work.apply(
            lambda e: adding_step(e, step) if index is None else changing_step(e, index, step, known=known),
            drafting=True,
        )
        if refusal := work.refusal:
            work.refusal = ""  # it is said here, where the step can be mended
            return refusal
    form.clear()
    work.choices[_TOOL], work.choices[_EDITED] = next_tool, None
    st.rerun()


def _results(trial: Trial) -> None:
    for doubt in trial.doubts:
        st.warning(plain(doubt))
    display.sentences([" ".join(trial.facts)])
    # The result comes first, where no count of inputs can push it out of sight.
    order = [trial.rows.columns[-1], *trial.rows.columns[:-1]]
    st.dataframe(trial.rows[order], hide_index=True, height="content", placeholder="")


def _mistake(error: InputError, insist: bool) -> None:
    """Says what is wrong, and points at the place. An empty field is an error only if we `insist`."""
    cause = error.cause if isinstance(error, StepError) else error
    if isinstance(cause, FormulaError):
        st.error(plain(cause.problem))
        st.code(cause.pointer, language=None)
    elif isinstance(cause, Incomplete) and not insist:
        st.caption(plain(cause))
    else:
        st.error(plain(cause))


def _help(table: Table) -> None:
    """The functions, and the columns' names as a formula spells them."""
    with st.expander("Functions and columns"), st.container(height=260, border=False):
        functions, columns = st.tabs(["Functions", "Columns"])
        functions.markdown(_OPERATORS)
        functions.markdown("\n".join(f"- `{each.usage}` {plain(each.help)}" for each in FUNCTIONS.values()))
        columns.code("\n".join(quote_name(column.name) for column in table.columns), language=None)
