"""What all sessions share: the job cache, and the settings that the server was started with."""

import contextlib
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from boundarylab.core.classroom.limits import WrongCodes
from boundarylab.core.classroom.store import Store
from boundarylab.core.classroom.submissions import Grader
from boundarylab.core.comparison.running import open_workers, prepared
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.problems.offering import with_suited_models
from boundarylab.core.projects.folder import GIGABYTES, Folder
from boundarylab.core.runtime.holding import HELD_MINUTES
from boundarylab.core.runtime.home import home_folder
from boundarylab.core.runtime.jobs import FIT_SECONDS, JobCache


@cache
def job_cache() -> JobCache:
    # Each worker runs the `streamlit` command's imports again, unless they were made before it forked.
    workers = open_workers(_serving("scheduler", None), "streamlit.web.cli")
    return JobCache(workers, seconds=_serving("seconds", None) or FIT_SECONDS)


def _serving(name: str, default: Any) -> Any:
    """One of the settings that `boundarylab serve` hands over."""
    return json.loads(os.environ.get("BOUNDARYLAB_SERVE", "{}")).get(name, default)


@cache
def shared_files() -> dict[str, File]:
    return {file.digest: file for file in map(File.open, _serving("files", []))}


def held_minutes() -> float:
    return _serving("hold", HELD_MINUTES)


def owner() -> int | None:
    """The process id of the `boundarylab serve` that started this server, if one did."""
    return _serving("owner", None)


def lesson_folders() -> list[Path]:
    return [Path(folder) for folder in _serving("lessons", [])]


@cache
def class_store() -> Store:
    return Store(Path(_serving("classes", home_folder())))


def project_folder(browser: str | None) -> Folder | None:
    """Where work is kept for the visitor with this cookie, or with None for this computer's own user, if anywhere."""
    named, limit = _serving("projects", ""), int(_serving("project_space", GIGABYTES) * 10**9)
    if _serving("no_projects", False):
        return None
    if browser is None:
        return Folder(Path(named or home_folder() / "projects").absolute(), limit)
    return Folder.of_visitor(Path(named), limit, browser) if named and browser else None


@cache
def grader() -> Grader:
    return Grader(class_store(), job_cache().of_user("challenges"))


@cache
def wrong_codes() -> WrongCodes:
    return WrongCodes()


def shared_address() -> str:
    return _serving("address", "")


@cache
def opening_experiment() -> Experiment:
    """What a visitor with no link sees: the first shared file that can be run as it is, or else generated data."""
    for file in shared_files().values():
        with contextlib.suppress(InputError):
            suited = with_suited_models(Experiment(Upload(file.name, file.digest)), shared_files(), job_cache())
            return prepared(suited, shared_files(), job_cache()).experiment
    return Experiment()
