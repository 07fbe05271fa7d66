"""Sets up the process that workers fork from, so that a new worker is ready at once."""

import os

from ..runtime.starting import imports_without_gc

with imports_without_gc():
    import numpy as np
    from sklearn import set_config
    from threadpoolctl import threadpool_limits

    from ..fitting import fit  # noqa: F401
    from ..models.registry import plugins
    from ..regions import layout, surface  # noqa: F401
    from . import comparison  # noqa: F401

    plugins()  # now, so that importing another package counts against no fit's time limit

# The built-in classifiers' ranges hold only values that their estimators take. `train` checks other packages'.
set_config(skip_parameter_validation=True)
set_config(working_memory=32)  # megabytes of distances at a time; by default k-NN takes a gigabyte
# Workers already fill the cores. More threads inside each make fits many times slower, not faster.
os.environ["OMP_NUM_THREADS"] = "1"
threadpool_limits(1)
# Once glibc has seen a block this large freed, it keeps smaller ones for reuse. Fetching their pages from the system
# again and again takes a third of a surface's time.
np.empty(8 * 2**20, dtype=np.uint8)
