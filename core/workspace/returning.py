"""Gives a target the positive class that it had, when the user comes back to it from another."""

from collections.abc import Sequence

from ..data.sources import Files
from ..experiment.settings import Experiment
from ..problems.preparation import prepare, target_column
from ..runtime.jobs import JobCache
from .shelf import same_source


def with_earlier_positive(
    before: Experiment, after: Experiment, past: Sequence[Experiment], files: Files, job_cache: JobCache
) -> Experiment:
    """The edited experiment, with the positive class of the latest `past` one that had its new target.

    It stays as it is if the edit kept the target or chose a class itself, or if the earlier class is gone.
    """
    if before.task.target == after.task.target or after.decision.positive not in (None, before.decision.positive):
        return after
    prepared = prepare(after, files, job_cache)
    dataset, table = prepared.problem.dataset, prepared.as_read
    if target_column(before, table) in (None, dataset.target):  # it was renamed, or the guess was confirmed
        return after
    for earlier in reversed(past):
        if same_source(earlier, after) and target_column(earlier, table) == dataset.target:
            was = earlier.decision
            if was.positive in (None, *dataset.classes):
                return after.deciding(positive=was.positive, against_rest=was.against_rest)
            break
    return after
