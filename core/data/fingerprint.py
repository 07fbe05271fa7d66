"""Stored experiments know each opening of their test by a digest of their settings' `repr`."""

from dataclasses import fields
from typing import Any


def stable_repr(settings: Any, **as_in_format_1: object) -> str:
    """A dataclass's `repr`, without those later fields that have the values which format 1 implied."""
    values = {each.name: getattr(settings, each.name) for each in fields(settings)}
    shown = [f"{name}={value!r}" for name, value in values.items() if (name, value) not in as_in_format_1.items()]
    return f"{type(settings).__name__}({', '.join(shown)})"
