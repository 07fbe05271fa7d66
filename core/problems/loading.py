"""Gets an experiment's table: from a file that the user holds, or from a generator. Each is read only once."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from ..data.canvas import Canvas
from ..data.reading import from_frame, read
from ..data.shaping import shaped
from ..data.sources import File, Files, Source, Upload
from ..data.table import Reading, Table
from ..errors import InputError
from ..experiment.settings import Experiment
from ..runtime.jobs import JobCache, Key


class MissingFile(InputError):
    """Raised when an experiment names a file that the user has not supplied."""

    def __init__(self, upload: Upload) -> None:
        super().__init__(f"This experiment needs the file '{upload.title}'. Upload it to go on.")
        self.upload = upload


def table_key(source: Source, seed: int) -> Key:
    """The key under which a source's table is cached."""
    if isinstance(source, Upload):
        return Key(source.digest, "").then("table", source.reading)
    return Key("", "").then("table", source, seed)


def load_table(
    source: Source, seed: int, files: Files, job_cache: JobCache, progress: Callable[[float], Any] | None = None
) -> Table:
    """Reads or generates a source's table, unless it is cached. Raises MissingFile if its file is not held."""
    if isinstance(source, Canvas):
        return source.table
    if not isinstance(source, Upload):
        return job_cache.value(table_key(source, seed), lambda: from_frame(source.frame(seed)))
    file = held_file(source, files)
    if isinstance(file, pd.DataFrame):
        return job_cache.value(table_key(source, seed), lambda: from_frame(file, source.reading))
    return job_cache.value(table_key(source, seed), lambda: read(file.data, file.name, source.reading, progress))


def shaped_table(
    experiment: Experiment, files: Files, job_cache: JobCache, progress: Callable[[float], Any] | None = None
) -> Table:
    """The experiment's table after its steps, unless it is cached. A step that fails has its error in its outcome."""
    source, steps = experiment.source, experiment.task.steps
    table = load_table(source, experiment.seed, files, job_cache=job_cache, progress=progress)
    if steps and isinstance(source, Canvas):
        raise InputError("A canvas has only the points that you paint, so it takes no steps.")
    key = table_key(source, experiment.seed).then("steps", steps)
    return job_cache.value(key, lambda: shaped(table, steps)) if steps else table


def held_file(upload: Upload, files: Files) -> File | pd.DataFrame:
    """The user's file for an upload. Raises MissingFile if they do not hold it.

    It is called before the cache is asked, so that knowing a digest opens nobody else's file.
    """
    if (file := files.get(upload.digest)) is None:
        raise MissingFile(upload)
    return file


def reading_of_test(experiment: Experiment) -> Reading:
    """How to read the experiment's test file. Its unreadable rows are skipped if the training file's are."""
    assert experiment.split.test_file is not None
    skip = any(upload.reading.skip_unreadable for upload in experiment.uploads)
    return replace(experiment.split.test_file.reading, skip_unreadable=skip)
