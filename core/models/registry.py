"""Finds classifiers by name: those declared in any module of `families`, and those that other packages add.

Other packages are imported on first need, and not with this module, so that they may import any public name.
"""

import importlib
import logging
import pkgutil
import threading
from collections.abc import Iterable
from functools import cache

from ..errors import InputError, unknown
from . import families
from .classifier import Classifier
from .plugins import Plugins, load_plugins


def _by_name(classifiers: Iterable[Classifier]) -> dict[str, Classifier]:
    """The classifiers under their names, in the order of their titles."""
    return {entry.name: entry for entry in sorted(classifiers, key=lambda entry: entry.title.casefold())}


_FAMILIES = [importlib.import_module(f".{m.name}", families.__name__) for m in pkgutil.iter_modules(families.__path__)]
_DECLARED = [entry for family in _FAMILIES for entry in vars(family).values() if isinstance(entry, Classifier)]

CLASSIFIERS = _by_name(_DECLARED)  # the built-in ones
_reporting = threading.RLock()


@cache
def plugins() -> Plugins:
    """Gives what other packages add, loaded once in each process. It reports nothing, so workers can call it."""
    return load_plugins(CLASSIFIERS)


def report_plugin_faults() -> None:
    """Logs a warning for each entry point that was left out, the first time that it is called in a process."""
    with _reporting:
        _log_faults()


@cache
def _log_faults() -> None:
    for fault in plugins().faults:
        logging.getLogger("boundarylab").warning("boundarylab: %s", fault)


def all_classifiers() -> dict[str, Classifier]:
    """Gives the built-in classifiers and those of other packages, by name, in the order of their titles."""
    return _by_name([*CLASSIFIERS.values(), *plugins().classifiers.values()])


def find_classifier(name: str) -> Classifier | None:
    """Finds the classifier of this name, or None. A built-in name is found without importing other packages."""
    return CLASSIFIERS.get(name) or plugins().classifiers.get(name)


def missing_classifier(name: str) -> InputError:
    """Makes the error for a name that no classifier has, with the ways out."""
    advice = "If another package adds it, that package may need installing here."
    if plugins().faults:
        advice += " Some were found and left out: `boundarylab models` says why."
    return InputError(f"{unknown('model', name, sorted(all_classifiers()))} {advice}")
