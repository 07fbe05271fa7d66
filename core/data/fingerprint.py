"""Stored experiments know each opening of their test by a digest of their settings' `repr`."""

from dataclasses import fields
from typing import Any


def stable_repr(settings: Any, name: str = "", /, **as_in_format_1: object) -> str:
    """A dataclass's `repr`, without those later fields that have the values which format 1 implied."""
    values = {each.name: getattr(settings, each.name) for each in fields(settings)}
    shown = [f"{key}={value!r}" for key, value in values.items() if (key, value) not in as_in_format_1.items()]
    return f"{name or type(settings).__name__}({', '.join(shown)})"
