"""Boundary Lab without its dashboard. The names in `__all__` are its public interface; all else may change."""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .version import __version__

if TYPE_CHECKING:
    from .api import apply_steps, best, compare, evaluate, generate, read_table, triage
    from .models.classifier import Classifier
    from .parameters import Choice, Integer, Parameter, Real, Several

__all__ = [
    "Choice",
    "Classifier",
    "InputError",
    "Integer",
    "Parameter",
    "Real",
    "Several",
    "__version__",
    "apply_steps",
    "best",
    "compare",
    "evaluate",
    "generate",
    "read_table",
    "triage",
]

_MODULES = {
    **dict.fromkeys(("apply_steps", "best", "compare", "evaluate", "generate", "read_table", "triage"), ".api"),
    **dict.fromkeys(("Choice", "Integer", "Parameter", "Real", "Several"), ".parameters"),
    "Classifier": ".models.classifier",
}


def __getattr__(name: str) -> Any:
    """Imports a public name on first use, so that `boundarylab --help` and `serve` need not wait for scikit-learn."""
    if name in _MODULES:
        return getattr(importlib.import_module(_MODULES[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
