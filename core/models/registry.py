"""Every classifier, by name. A `Classifier` declared in any module of `families` is found here."""

import importlib
import pkgutil

from . import families
from .classifier import Classifier

_FAMILIES = [importlib.import_module(f".{m.name}", families.__name__) for m in pkgutil.iter_modules(families.__path__)]
_DECLARED = [entry for family in _FAMILIES for entry in vars(family).values() if isinstance(entry, Classifier)]

CLASSIFIERS = {entry.name: entry for entry in sorted(_DECLARED, key=lambda entry: entry.title.casefold())}
