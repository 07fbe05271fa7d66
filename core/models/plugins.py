"""Loads the classifiers that other packages add through entry points, and checks their declarations."""

import contextlib
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import EntryPoint, entry_points
from typing import get_args

from ..errors import InputError, listing
from ..parameters import Parameter, parse_spec, spell
from .classifier import Classifier, Inputs

GROUP = "boundarylab.classifiers"
_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")  # what a spec can hold, and scikit-learn can call a vote's member


@dataclass(frozen=True, eq=False)
class Plugins:
    """Holds what other packages have added: the usable classifiers by name, and a message on each entry that is not."""

    classifiers: dict[str, Classifier]
    faults: tuple[str, ...]


def load_plugins(built_in: Mapping[str, Classifier]) -> Plugins:
    """Imports every entry point of the group. One that cannot be used is left out, and described in `faults`.

    They are taken in the order of their packages' names, so that every process gives a contested name to the same one.
    """
    added, faults = dict[str, Classifier](), list[str]()
    try:
        entries = sorted(entry_points(group=GROUP), key=lambda entry: (_package(entry).casefold(), entry.name))
    except Exception as error:  # any installed package's list of entry points may be malformed
        return Plugins({}, (f"No other package's classifiers were loaded. {_reason(error)}",))
    for entry in entries:
        try:
            classifier = _loaded(entry, taken={**built_in, **added})
            added[classifier.name] = classifier
        except (Exception, SystemExit) as error:
            faults.append(
                f"The classifier '{entry.name}' of the package {_package(entry)} was left out. {_reason(error)} "
                f"Upgrade or uninstall {_package(entry)}."
            )
    return Plugins(added, tuple(faults))


def _package(entry: EntryPoint) -> str:
    """The name under which the package that declares an entry point is installed."""
    return (entry.dist and entry.dist.name) or entry.value


def _reason(error: BaseException) -> str:
    """Why an entry point cannot be used, as a sentence."""
    if isinstance(error, InputError):
        return str(error)
    first_line = str(error).strip().partition("\n")[0][:300].rstrip(".")
    return f"Loading failed with {type(error).__name__}{': ' if first_line else ''}{first_line}."


def _loaded(entry: EntryPoint, taken: Mapping[str, Classifier]) -> Classifier:
    """The classifier that an entry point names, marked with its package. Raises InputError if it is unusable."""
    with contextlib.redirect_stdout(sys.stderr):  # standard output carries a command's result alone
        classifier = entry.load()
    if not isinstance(classifier, Classifier):
        raise InputError(f"Its entry point, {entry.value}, is not a boundarylab.core.Classifier.")
    if holder := taken.get(classifier.name):
        by = f"the package {holder.package}" if holder.package else "a built-in classifier"
        raise InputError(f"The name '{classifier.name}' is taken by {by}.")
    _check_declaration(classifier)
    title = classifier.title
    if title.casefold() in (other.title.casefold() for other in taken.values()):  # a menu shows only titles
        title = f"{title} ({classifier.name})"
    return replace(classifier, title=title, package=_package(entry))


def _check_declaration(classifier: Classifier) -> None:
    """Raises InputError for a declaration that widgets, specs or links could not follow from."""
    if not _NAME.fullmatch(classifier.name):
        raise InputError(f"Its name, '{classifier.name}', must be lower-case words or digits joined by underscores.")
    if not (classifier.title.strip() and isinstance(classifier.summary, str)):
        raise InputError("It needs a title and a summary.")
    if not callable(classifier.estimator):
        raise InputError("Its `estimator` must be a class, or a function that makes an estimator.")
    if classifier.inputs not in get_args(Inputs):
        raise InputError(f"Its `inputs` must be one of {listing(get_args(Inputs))}.")
    if not (isinstance(classifier.parameters, tuple | list)) or not all(
        isinstance(parameter, Parameter) for parameter in classifier.parameters
    ):
        raise InputError("Its `parameters` must be a tuple of Real, Integer, Choice or Several.")
    names = [parameter.name for parameter in classifier.all_parameters]
    folded = [name.casefold() for name in (*names, "members")]  # a spec with members is taken for a vote
    for parameter in classifier.all_parameters:
        if folded.count(parameter.name.casefold()) > 1:
            raise InputError(f"The name of its parameter '{parameter.name}' is repeated, or is reserved.")
        if parameter.when and parameter.when[0] not in names:
            raise InputError(f"Its parameter '{parameter.name}' depends on '{parameter.when[0]}', which it lacks.")
        _check_values(parameter)


def _check_values(parameter: Parameter) -> None:
    """Raises InputError unless the default and every value on offer come back from a link as they went in."""
    for value in (parameter.default, *parameter.stops()):
        try:
            _, settings = parse_spec(f"model:{parameter.name}={spell(value)}")
            survives = parameter.check(settings.get(parameter.name)) == value
        except InputError:
            survives = False
        if not survives:
            raise InputError(
                f"Its parameter '{parameter.name}' has the value {value!r}, which is outside its range "
                f"({parameter.allowed()}) or cannot be typed in a spec."
            )
