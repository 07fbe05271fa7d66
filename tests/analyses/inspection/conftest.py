from dataclasses import replace

import pytest

from boundarylab.core.analyses.inspection.views import inspect
from boundarylab.core.data.splits import Splitting
from boundarylab.core.runtime.jobs import Job, JobCache


@pytest.fixture(scope="session")
def textbook(study):
    """Runs one model with every row in training, as textbooks do."""
    return lambda data, spec, **parts: study(data, spec, split=Splitting("train"), **parts)


@pytest.fixture(scope="session")
def look():
    """The exhibit of a comparison's first model. `change` is given the fitted model first, to set its weights."""

    def exhibit(comparison, view, probe=0, step=0, change=None):
        model = comparison.runs[0]
        if change:
            fit = model.fit.result()
            change((trained := fit.trained).model)
            model = replace(model, fit=Job.ready(model.fit.key.then(change), replace(fit, packed=trained)))
        return inspect(comparison, model, view, probe, step, JobCache()).result()

    return exhibit
