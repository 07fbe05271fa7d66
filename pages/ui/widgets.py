"""Widgets that show a value of the experiment, and ask for a change when they are moved."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from core.parameters import Choice, Parameter, Real, Value, spell
from core.study.experiment import Experiment

from . import state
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
    # Sending the value on every run would pull a slider from under the user's hand.
    if state.work().arriving or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    widget(label, key=key, on_change=lambda: commit(lambda e: apply(e, st.session_state[key])), **more)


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
    values = {title: option for option, title in titles.items()}
    shown = titles.get(value, next(iter(values), None))
    bound(
        st.selectbox, label, shown, lambda e, title: apply(e, values[title]), key, commit, options=list(values), **more
    )


def knob(parameter: Parameter, value: Value, apply: Apply, key: str, commit: Commit = state.change) -> None:
    """The widget that suits a declared parameter."""
    label, explained = plain(parameter.label), plain(parameter.help)

    def checked(experiment: Experiment, typed: object) -> Experiment:
        return apply(experiment, parameter.check(typed))

    if isinstance(parameter, Real):
        numbers = {*parameter.numbers(), value} - {*parameter.below, *parameter.above}
        options = [spell(stop) for stop in (*parameter.below, *sorted(numbers), *parameter.above)]  # type: ignore[type-var]
        bound(st.select_slider, label, spell(value), checked, key, commit, options=options, help=explained)
    elif isinstance(value, bool):
        bound(st.toggle, label, value, checked, key, commit, help=explained)
    elif isinstance(parameter, Choice):
        select(
            label, {option: spell(option) for option in parameter.options}, value, checked, key, commit, help=explained
        )
    else:
        bound(st.text_input, label, spell(value), checked, key, commit, help=explained)


def action(label: str, edit: state.Edit, key: str, **more: Any) -> bool:
    """A button that makes a change."""

    def clicked() -> None:
        state.change(edit)

    return st.button(label, key, on_click=clicked, **more)
