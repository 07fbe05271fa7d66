"""Names the versions of the software behind a result, so that whoever is handed it can make it again."""

import contextlib
import platform
from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, version

from ..version import __version__

LIBRARIES = ("scikit-learn", "numpy", "pandas", "scipy", "imbalanced-learn", "xgboost", "xgboost-cpu")


def versions(more: Iterable[str] = ()) -> dict[str, str]:
    """The versions of Boundary Lab, of Python, and of those of the usual libraries and `more` that are installed."""
    found = {"boundarylab": __version__, "python": platform.python_version()}
    for name in (*LIBRARIES, *more):
        with contextlib.suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
