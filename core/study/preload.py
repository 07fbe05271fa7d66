"""Imported once by the process that workers fork from, so that a new worker is ready at once."""

import gc
import os

from threadpoolctl import threadpool_limits

from . import fitting, surface  # noqa: F401

# Workers already fill the cores. More threads inside each make fits many times slower, not faster.
os.environ["OMP_NUM_THREADS"] = "1"
threadpool_limits(1)
gc.freeze()  # collections then leave the shared pages alone
