"""Inputs that show the server's value, and report only the user's own moves.

A browser sends all its widgets' values with every request. If the server set a widget's value, a request that was
already on its way would bring the old one back as if the user had chosen it. So a widget is never set: to show
another value, a new one takes its place.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

_START = {"selectbox": "index", "radio": "index", "multiselect": "default", "segmented_control": "default"}


@dataclass
class _Edition:
    number: int
    value: Any  # as the browser has it

    def shows(self, value: Any) -> bool:
        return set(value) == set(self.value) if isinstance(value, list) else value == self.value


def field(
    widget: Callable[..., Any], label: str, value: Any, moved: Callable[[Any], object], key: str, **more: Any
) -> None:
    """Any Streamlit input. Its own key is `key`, two hyphens and a number."""
    editions = st.session_state.setdefault("editions", {})
    edition = editions.setdefault(key, _Edition(0, value))
    if not edition.shows(value):
        edition = editions[key] = _Edition(edition.number + 1, value)
    own_key = f"{key}--{edition.number}"

    def changed() -> None:
        # Streamlit also calls this for a late report from a widget that has gone.
        if (reported := st.session_state.get(own_key, edition.value)) != edition.value:
            edition.value = reported
            moved(reported)

    start = _START.get(widget.__name__, "value")
    more[start] = more["options"].index(value) if start == "index" and value is not None else value
    widget(label, key=own_key, on_change=changed, **more)


def one_of(
    widget: Callable[..., Any],
    label: str,
    titles: Mapping[T, str],
    value: T | None,
    moved: Callable[[T], object],
    key: str,
    **more: Any,
) -> None:
    """A choice among the keys of `titles`. With a value that is none of them, nothing is chosen."""
    values = {title: option for option, title in titles.items()}
    shown = titles.get(value)  # type: ignore[arg-type]
    field(
        widget,
        label,
        value=shown,
        moved=lambda title: title in values and moved(values[title]),
        key=key,
        options=[*values],
        **more,
    )


def some_of(
    label: str, titles: Mapping[T, str], chosen: Sequence[T], moved: Callable[[list[T]], object], key: str, **more: Any
) -> None:
    """Any number of the keys of `titles`."""
    values = {title: option for option, title in titles.items()}
    shown = [titles[option] for option in chosen if option in titles]
    field(
        st.multiselect,
        label,
        value=shown,
        moved=lambda given: moved([values[t] for t in given]),
        key=key,
        options=[*values],
        **more,
    )
