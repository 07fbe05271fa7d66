"""Boundary Lab without its dashboard. The names in `__all__` are its public interface; all else may change."""

from typing import TYPE_CHECKING, Any

from .errors import InputError

if TYPE_CHECKING:
    from .api import compare, evaluate, generate, read_table, triage

__all__ = ["InputError", "compare", "evaluate", "generate", "read_table", "triage"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `boundarylab --help` and `serve` need not wait for scikit-learn.
    if name in __all__:
        from . import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
