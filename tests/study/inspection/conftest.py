from dataclasses import replace

import pytest

from core.data.splits import Splitting
from core.study.inspection.views import inspect
from core.study.lab import Job


@pytest.fixture(scope="session")
def textbook(study):
    """Runs one model with every row in training, as textbooks do."""
    return lambda data, spec, **parts: study(data, spec, split=Splitting("train"), **parts)


@pytest.fixture(scope="session")
def look():
    """The exhibit of a comparison's first model. `change` is given the fitted model first, to set its weights."""

    def exhibit(comparison, view, probe=0, step=0, change=None):
        contender = comparison.contenders[0]
        if change:
            fit = contender.fit.result()
            change((trained := fit.trained).model)
            contender = replace(contender, fit=Job.ready(contender.fit.key.then(change), replace(fit, packed=trained)))
        return inspect(comparison, contender, view, probe, step).result()

    return exhibit
