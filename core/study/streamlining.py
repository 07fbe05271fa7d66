"""Quicker ways through scikit-learn's plumbing, for the workers. On small data, it takes most of a fit's time.

Each stand-in serves the plain case with the same result as its original, and hands any other case to that.
"""

import sys
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from narwhals.stable.v2 import dependencies
from sklearn import set_config  # type: ignore[attr-defined]
from sklearn.base import BaseEstimator
from sklearn.externals.array_api_compat.common import _aliases
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel

SMALL = 20_000  # cells; past this, a check's time goes to the cells and not to the plumbing
_run_calls = Parallel.__call__


def streamline() -> None:
    """Changes scikit-learn for the whole process, so it is never called in the user's own."""
    set_config(skip_parameter_validation=True)  # a spec's settings have been checked against their ranges
    _replace(check_array, checked_array)
    _replace(check_classification_targets, check_targets)
    _replace(check_random_state, seeded)
    Parallel.__call__ = in_turn
    for name in ("is_into_dataframe", "is_into_series"):
        setattr(dependencies, name, _never_of_a_matrix(getattr(dependencies, name)))
    # These two read a function's signature at every call.
    BaseEstimator._get_param_names = classmethod(cache(BaseEstimator._get_param_names.__func__))  # type: ignore[arg-type]
    _aliases._unique_kwargs = cache(_aliases._unique_kwargs)


def _replace(original: Callable[..., Any], stand_in: Callable[..., Any]) -> None:
    """In each of scikit-learn's modules that holds it. Those that are imported later take it from these."""
    for name, module in list(sys.modules.items()):
        if name.startswith("sklearn.") and vars(module).get(original.__name__) is original:
            setattr(module, original.__name__, stand_in)


def checked_array(array: Any, *positional: Any, **options: Any) -> Any:
    matrix = array.to_numpy() if type(array) is pd.DataFrame and array.size <= SMALL else array
    if _small_numbers(matrix) and (plain := _converted(matrix, **options)) is not None:
        return plain
    return check_array(array, *positional, **options)


def _converted(
    matrix: np.ndarray,
    dtype: Any = "numeric",
    order: Any = None,
    copy: bool = False,
    force_writeable: bool = False,
    ensure_2d: bool = True,
    ensure_min_samples: int = 1,
    ensure_min_features: int = 1,
    ensure_non_negative: bool = False,
    **_: object,  # the other options concern sparse matrices, gaps, more dimensions and the words of errors
) -> np.ndarray | None:
    if isinstance(dtype, list | tuple):
        dtype = None if matrix.dtype in dtype else dtype[0]
    elif isinstance(dtype, str) and dtype == "numeric":
        dtype = None
    wide = matrix.ndim == 2 and matrix.shape[1] >= ensure_min_features
    shaped = (wide or (matrix.ndim == 1 and not ensure_2d)) and len(matrix) >= ensure_min_samples
    if not shaped or ensure_non_negative or (dtype is not None and np.dtype(dtype).kind != "f"):
        return None
    plain = np.array(matrix, dtype=dtype, order=order, copy=copy or None)
    return plain if np.isfinite(plain).all() and (plain.flags.writeable or not force_writeable) else None


def check_targets(y: Any) -> None:
    """Whole numbers are classes. A forest asks again for every tree."""
    if not (_small_numbers(y) and y.ndim in (1, 2) and (y == y.clip(0, SMALL).round()).all()):
        check_classification_targets(y)


def _small_numbers(value: Any) -> bool:
    return type(value) is np.ndarray and value.dtype.kind in "fi" and 0 < value.size <= SMALL


class _Blank(np.random.bit_generator.ISeedSequence):
    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> np.ndarray:
        return np.zeros(n_words, dtype)


def seeded(seed: Any) -> np.random.RandomState:
    """`RandomState(seed)` first mixes a state from the system's entropy, which takes longer than growing a tree."""
    if not isinstance(seed, int | np.integer):
        return check_random_state(seed)
    state = np.random.RandomState(np.random.MT19937(_Blank()))  # type: ignore[arg-type]
    state.seed(seed)
    return state


def in_turn(parallel: Parallel, calls: Iterable[tuple[Any, Any, Any]]) -> Any:
    """Calls that stay in this thread need no copy of its settings and warning filters."""
    if parallel.n_jobs != 1 or parallel.return_generator:
        return _run_calls(parallel, calls)
    return [getattr(call, "function", call)(*arguments, **options) for call, arguments, options in calls]


def _never_of_a_matrix(question: Callable[[object], bool]) -> Callable[[object], bool]:
    return lambda value: type(value) is not np.ndarray and question(value)
