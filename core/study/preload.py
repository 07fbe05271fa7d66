"""Imported once by the process that workers fork from, so that a new worker is ready at once."""

import gc
import os
from collections.abc import Callable
from functools import cache

import numpy as np
import sklearn
from narwhals.stable.v2 import dependencies
from sklearn.base import BaseEstimator
from threadpoolctl import threadpool_limits

from . import fitting, surface  # noqa: F401


def _never_of_a_matrix(question: Callable[[object], bool]) -> Callable[[object], bool]:
    return lambda value: type(value) is not np.ndarray and question(value)


# On small data, a third of a fit goes to two questions whose answers are known. scikit-learn asks of every matrix
# whether it is some library's data frame, and reads a constructor's signature several times for every clone.
for _name in ("is_into_dataframe", "is_into_series"):
    setattr(dependencies, _name, _never_of_a_matrix(getattr(dependencies, _name)))
BaseEstimator._get_param_names = classmethod(cache(BaseEstimator._get_param_names.__func__))  # type: ignore[arg-type]
sklearn.set_config(skip_parameter_validation=True)  # a spec's settings have been checked against their ranges
# Workers already fill the cores. More threads inside each make fits many times slower, not faster.
os.environ["OMP_NUM_THREADS"] = "1"
threadpool_limits(1)
# Once glibc has seen a block this large freed, it keeps smaller ones for reuse. Fetching their pages from the system
# again and again takes a third of a surface's time.
np.empty(8 * 2**20, dtype=np.uint8)
gc.freeze()  # collections then leave the shared pages alone
