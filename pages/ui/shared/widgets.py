"""Widgets that show a value of the experiment, and ask for a change when they are moved."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.parameters import Choice, Parameter, Real, Value, spell, typed_number

from . import state
from .fields import field, one_of, some_of
from .text import plain

Apply = Callable[[Experiment, Any], Experiment]
Commit = Callable[[state.Edit], object]


def bound(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    apply: Apply,
    key: str,
    commit: Commit = state.change,
    **more: Any,
) -> None:
    """Any Streamlit input, showing `value`. After a refused change it shows `value` again."""
    field(widget, label, value, moved=lambda given: commit(lambda e: apply(e, given)), key=key, **more)


def select(
    label: str,
    titles: Mapping[Any, str],
    value: Any,
    apply: Apply,
    key: str,
    commit: Commit = state.change,
    **more: Any,
) -> None:
    """A drop-down over the keys of `titles`, which may include None."""
    shown = value if value in titles else next(iter(titles), None)
    one_of(
        st.selectbox, label, titles, value=shown, moved=lambda given: commit(lambda e: apply(e, given)), key=key, **more
    )


def several(
    label: str,
    titles: Mapping[str, str],
    chosen: Sequence[str],
    apply: Apply,
    key: str,
    commit: Commit = state.change,
    **more: Any,
) -> None:
    some_of(label, titles, chosen, moved=lambda given: commit(lambda e: apply(e, given)), key=key, **more)


def optional_number(
    label: str, value: float | None, apply: Apply, key: str, commit: Commit = state.change, **more: Any
) -> None:
    """A number that can be taken away again, which Streamlit's own field does not allow once it shows one."""
    shown = "" if value is None else spell(value)
    bound(
        st.text_input,
        label,
        value=shown,
        apply=lambda e, text: apply(e, typed_number(label, text)),
        key=key,
        commit=commit,
        **more,
    )


def stops_with(parameter: Real, value: Value) -> list[str]:
    numbers: set[Any] = {*parameter.numbers(), value} - {*parameter.below, *parameter.above}
    return [spell(stop) for stop in (*parameter.below, *sorted(numbers), *parameter.above)]


def knob(parameter: Parameter, value: Value, apply: Apply, key: str, commit: Commit = state.change) -> None:
    """The widget that suits a declared parameter."""
    label, explained = plain(parameter.label), plain(parameter.help)

    def checked(experiment: Experiment, typed: object) -> Experiment:
        return apply(experiment, replace(parameter, name=parameter.label).check(typed))  # a refusal names it

    if isinstance(parameter, Real):
        options = stops_with(parameter, value)
        bound(
            st.select_slider,
            label,
            value=spell(value),
            apply=checked,
            key=key,
            commit=commit,
            options=options,
            help=explained,
        )
    elif isinstance(value, bool):
        bound(st.toggle, label, value, apply=checked, key=key, commit=commit, help=explained)
    elif isinstance(parameter, Choice):
        select(
            label,
            {option: parameter.shown(option) for option in parameter.options},
            value,
            apply=checked,
            key=key,
            commit=commit,
            help=explained,
        )
    else:
        bound(st.text_input, label, value=spell(value), apply=checked, key=key, commit=commit, help=explained)


def action(label: str, edit: state.Edit, key: str, commit: Commit = state.change, **more: Any) -> bool:
    """A button that makes a change."""

    def clicked() -> None:
        commit(edit)

    return st.button(label, key, on_click=clicked, **more)
