"""Inputs that show the server's value, and report only the user's own moves.

A browser sends all its widgets' values with every request. If the server set a widget's value, a request that was
already on its way would bring the old one back as if the user had chosen it. So a widget is never set: to show
another value, a new one takes its place. A new session, as after a restart, replaces every widget for the same reason.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

_START = dict.fromkeys(("selectbox", "radio"), "index")
_START |= dict.fromkeys(("multiselect", "segmented_control", "pills"), "default")


@dataclass
class _Edition:
    """One of the widgets that stand in the same place, one after another."""

    value: Any  # as the browser has it
    key: str

    @classmethod
    def new(cls, place: str, value: Any) -> "_Edition":
        """Its key is one that no widget in the browser has, not even one that an earlier session drew."""
        return cls(value, f"{place}--{secrets.token_hex(4)}")

    def shows(self, value: Any) -> bool:
        return set(value) == set(self.value) if isinstance(value, list) else value == self.value


def drawn() -> set[str]:
    """The keys of all the fields that this session has drawn."""
    return set(st.session_state.get("editions", ()))


def field(
    widget: Callable[..., Any], label: str, value: Any, moved: Callable[[Any], object], key: str, **more: Any
) -> None:
    """Draws any Streamlit input with `value`, and calls `moved` with what the user makes of it.

    The widget's own key is `key`, two hyphens and a random suffix.
    """
    editions = st.session_state.setdefault("editions", {})
    if key not in editions or not editions[key].shows(value):
        editions[key] = _Edition.new(key, value)
    edition = editions[key]

    def changed() -> None:
        # Reading the session lets a newer request cut this run short, and Streamlit reports each change only once.
        try:
            st.session_state.get(edition.key)
        finally:
            # Streamlit also calls this for a late report from a widget that has gone.
            if (reported := st.session_state.get(edition.key, edition.value)) != edition.value:
                edition.value = reported
                moved(reported)

    start = _START.get(widget.__name__, "value")
    more[start] = more["options"].index(value) if start == "index" and value is not None else value
    widget(label, key=edition.key, on_change=changed, **more)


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
