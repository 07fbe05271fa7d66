"""Imported once by the process that workers fork from, so that a new worker is ready at once."""

import gc
import inspect
import os

import sklearn
from sklearn.base import BaseEstimator
from threadpoolctl import threadpool_limits

from . import fitting, surface  # noqa: F401


def _remember_signatures(kind: type[BaseEstimator]) -> None:
    """Every clone reads its constructor's signature several times, and a forest makes a clone for each tree."""
    if inspect.isfunction(constructor := vars(kind).get("__init__")):
        vars(constructor)["__signature__"] = inspect.signature(constructor)
    for subclass in kind.__subclasses__():
        _remember_signatures(subclass)


_remember_signatures(BaseEstimator)
sklearn.set_config(skip_parameter_validation=True)  # a spec's settings have been checked against their ranges
# Workers already fill the cores. More threads inside each make fits many times slower, not faster.
os.environ["OMP_NUM_THREADS"] = "1"
threadpool_limits(1)
gc.freeze()  # collections then leave the shared pages alone
