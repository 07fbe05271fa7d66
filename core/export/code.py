"""Python source for an unfitted estimator. Users' text appears only inside string literals."""

import inspect
import keyword
import math
import re
import sys
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

from ..errors import InputError

WIDTH, SHORT = 100, 40
OWN_MODULE = "boundarylab.core.estimators"
_SCRIPT_NAMES = (
    "X",
    "Z",
    "y",
    "data",
    "groups",
    "held",
    "projection",
    "rows",
    "sample",
    "scored",
    "scores",
    "top",
    "train",
)


@dataclass(eq=False)
class Writer:
    """Writes values as source, and remembers what they need imported."""

    imports: dict[str, set[str]] = field(default_factory=dict)

    parts: list[str] = field(default_factory=list)  # assignments that the statement under way depends on

    def use(self, module: str, name: str) -> str:
        """Notes that a name must be imported from a module, and gives the name to write for it."""
        # scikit-learn and imbalanced-learn each have a Pipeline.
        alias = "SamplingPipeline" if module == "imblearn.pipeline" else name
        self.imports.setdefault(module, set()).add(name if alias == name else f"{name} as {alias}")
        return alias

    def import_lines(self) -> list[str]:
        """The import statements for all that has been written, with the standard library's first."""
        lines = {
            module: f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(self.imports.items())
        }
        standard = [lines.pop(module) for module in list(lines) if module in sys.stdlib_module_names]
        ours = [lines.pop(module) for module in list(lines) if module.startswith("boundarylab")]
        return [*standard, "", "import numpy as np", "import pandas as pd", *lines.values(), *ours]

    def assignment(self, name: str, estimator: Any) -> str:
        """Source that assigns an estimator to `name`, after a separate assignment for each long step in it."""
        self.parts = []
        whole = self.code(estimator)
        return "\n".join([*self.parts, f"{name} = {whole}"])

    def _part(self, name: str, estimator: Any) -> str:
        code = self.code(estimator)
        if len(code) <= SHORT:
            return code
        if not name.isidentifier() or keyword.iskeyword(name) or name in _SCRIPT_NAMES:
            name = "step"  # another package's pipeline may call its steps anything
        taken = sum(bool(re.match(rf"{name}(_\d+)? =", part)) for part in self.parts)
        name = f"{name}_{taken + 1}" if taken else name
        self.parts.append(f"{name} = {code}")
        return name

    def code(self, value: Any, depth: int = 0) -> str:
        """Source for a plain value or an unfitted estimator, laid out for this depth of nesting."""
        value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        if isinstance(value, float) and not math.isfinite(value):
            return f"np.{value}"
        if value is None or isinstance(value, str | bytes | int | float | slice):
            return repr(value)
        if isinstance(value, FrozenEstimator):  # the script has fitted it, under this name
            return f"{self.use('sklearn.frozen', 'FrozenEstimator')}(projection)"
        if inspect.isclass(value) or inspect.isroutine(value) or isinstance(value, np.ufunc):
            return self.use(_public_module(value), value.__name__)
        if isinstance(value, dict):
            return _wrapped("{", [f"{self.code(k)}: {self.code(v, depth + 1)}" for k, v in value.items()], "}", depth)
        if isinstance(value, list):
            return _wrapped("[", [self.code(item, depth + 1) for item in value], "]", depth)
        if isinstance(value, tuple):
            step = len(value) > 1 and hasattr(value[1], "fit")  # its name is one of ours, never the user's
            items = [
                self._part(value[0], v) if step and i == 1 else self.code(v, depth + 1) for i, v in enumerate(value)
            ]
            return f"({items[0]},)" if len(items) == 1 else _wrapped("(", items, ")", depth)
        arguments = [
            name + (self._part("inner", argument) if hasattr(argument, "fit") else self.code(argument, depth + 1))
            for name, argument in _arguments(value).items()
        ]
        return _wrapped(f"{self.use(_public_module(type(value)), type(value).__name__)}(", arguments, ")", depth)


def _public_module(kind: Any) -> str:
    """The public module from which a script imports a class or a function. Raises InputError if there is none."""
    if kind.__module__.startswith("boundarylab."):
        return OWN_MODULE
    public = takewhile(lambda part: not part.startswith("_"), kind.__module__.split("."))
    for module in (".".join(public).removesuffix(".sklearn"), kind.__module__):
        if getattr(sys.modules.get(module), kind.__name__, None) is kind:
            return module
    raise InputError(
        f"No script can be written, since a model uses {kind.__module__}.{kind.__qualname__}, which cannot be imported "
        "by name. Remove that model, or have its package define it at the top of a module."
    )


def _arguments(estimator: Any) -> dict[str, Any]:
    """An estimator's arguments that differ from the defaults, keyed by 'name=', or by '' for a required first."""
    declared = inspect.signature(type(estimator)).parameters
    if any(parameter.kind == parameter.VAR_KEYWORD for parameter in declared.values()):
        defaults = type(estimator)().get_params(deep=False)
    else:
        defaults = {name: parameter.default for name, parameter in declared.items()}
    changed = {
        name: getattr(estimator, name) for name in defaults if repr(getattr(estimator, name)) != repr(defaults[name])
    }
    first = next(iter(defaults), "")
    return {
        "" if name == first and defaults[name] is inspect.Parameter.empty else f"{name}=": v
        for name, v in changed.items()
    }


def _wrapped(opening: str, items: list[str], closing: str, depth: int) -> str:
    """Items between brackets: on one line if they fit, and otherwise on indented lines."""
    line = f"{opening}{', '.join(items)}{closing}"
    if "\n" not in line and len(line) + 4 * depth <= WIDTH:
        return line
    indent, lines = "    " * (depth + 1), [""]
    for item in items:
        short = "(" not in item and len(indent + lines[-1] + item) < WIDTH and "(" not in lines[-1]
        lines[-1:] = [f"{lines[-1]} {item},".strip()] if short or not lines[-1] else [lines[-1], f"{item},"]
    return "\n".join([opening, *(indent + line for line in lines), "    " * depth + closing])
