"""Data that cannot be run yet, and which edits may leave it so."""

from dataclasses import dataclass, replace

from ..data.painting import TooFewPoints
from ..data.sources import Files, Upload
from ..errors import InputError
from ..experiment.settings import Experiment
from ..problems.loading import MissingFile, load_table
from ..runtime.jobs import JobCache


@dataclass(frozen=True)
class Draft:
    """Data that is still being set up, and cannot be run yet."""

    experiment: Experiment
    fault: str  # empty for a canvas that has too few points
    missing: Upload | None = None  # a file that the user has yet to supply
    likely_targets: tuple[str, ...] = ()  # the user has yet to say which of these is to be predicted


def is_blank(experiment: Experiment, error: InputError) -> bool:
    """Whether the error only means that a canvas has too few points so far."""
    return isinstance(error, TooFewPoints) and experiment.source.kind == "canvas"


def draft_of(experiment: Experiment, error: InputError) -> Draft:
    """The draft for an experiment that could not be run, with the reason and any file that it lacks."""
    missing = error.upload if isinstance(error, MissingFile) else None
    return Draft(experiment, "" if is_blank(experiment, error) else str(error), missing)


def is_readable(experiment: Experiment, files: Files, job_cache: JobCache) -> bool:
    """Whether the experiment's table can be loaded, whatever else may be wrong with its set-up."""
    try:
        load_table(experiment.source, experiment.seed, files, job_cache)
    except InputError:
        return False
    return True


def outline(experiment: Experiment) -> object:
    """The choices that settle which columns there are and which is the target, for comparing two experiments."""
    source = experiment.source
    reading = replace(source.reading, kinds=(), as_written=(), any_case=()) if isinstance(source, Upload) else None
    return reading, experiment.task.target, experiment.task.labels
