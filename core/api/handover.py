"""Opens a result in the full app. The app loads no pickles, so a caller's own models go there as columns of scores."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
import time
import webbrowser
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..data.sources import File, Upload
from ..data.splits import Splitting
from ..data.table import Reading
from ..errors import InputError
from ..experiment import stored
from ..experiment.settings import Experiment
from ..fitting.own_models import OwnModel
from ..fitting.scheduling import start_predictions
from ..runtime.tasks import Priority

HOST = "127.0.0.1"
LONGEST_START = 120  # seconds


@dataclass(frozen=True, eq=False, repr=False)
class App:
    """Stands for a server that shows a result at `url`. It runs until `close()`, or until Python ends."""

    url: str
    _server: subprocess.Popen[bytes]
    _folder: tempfile.TemporaryDirectory[str]

    def close(self) -> None:
        """Stops the server, and removes its copy of the data."""
        self._server.terminate()
        self._server.wait()
        self._folder.cleanup()

    def __repr__(self) -> str:
        return self.url

    def _repr_html_(self) -> str:
        return f'<a href="{escape(self.url)}" target="_blank">Open in Boundary Lab</a>'


def start_app(comparison: Comparison, browser: bool) -> App:
    """Starts a server for this comparison, and returns once it listens."""
    experiment, files = as_stored(comparison)
    folder = tempfile.TemporaryDirectory(prefix="boundarylab-", ignore_cleanup_errors=True)
    for file in files:
        Path(folder.name, file.name).write_bytes(file.data)
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://{HOST}:{port}/?e={stored.to_link(experiment)}", Path(folder.name, "server.log")
    command = [
        sys.executable,
        "-m",
        "boundarylab.core.cli",
        "serve",
        f"--host={HOST}",
        f"--port={port}",
        "--no-browser",
        f"--owner={os.getpid()}",
    ]
    with log.open("wb") as output:
        paths = [str(Path(folder.name, file.name)) for file in files]
        # A notebook or a terminal interrupts its whole process group, so the server gets a group of its own.
        server = subprocess.Popen(
            [*command, *paths],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same, on Windows
        )
    app, deadline = App(url, server, folder), time.monotonic() + LONGEST_START
    atexit.register(app.close)
    try:
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                said = log.read_text(encoding="utf-8", errors="replace").strip()
                raise InputError(f"The app did not start. {said}")
            time.sleep(0.1)
    except BaseException:  # an interrupt too, after which the caller would have no App to close
        app.close()
        raise
    if browser:
        webbrowser.open(url)
    return app


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((HOST, port)) == 0


def as_stored(comparison: Comparison) -> tuple[Experiment, list[File]]:
    """Makes an experiment that the app can open for the same results, with its tables as Parquet files.

    The files have the columns as they were read, and the experiment has the steps.
    """
    experiment, prepared = comparison.experiment, comparison.prepared
    table, dataset = prepared.table.unshaped.as_in_file, prepared.problem.dataset
    brought = [model for model in comparison.models if isinstance(model.estimator_spec, OwnModel) and not model.error]
    if brought and (not comparison.two_class or dataset.labels):
        raise InputError(
            "The app takes your models as one column of scores each, which cannot hold three or more classes, or many "
            "labels. Name a `positive` class, or use board()."
        )
    frame, scores, derived = table.frame.copy(deep=False), list(dataset.score_columns), prepared.table.shaping.derived
    labelled = None if dataset.target in derived else dataset.target
    if labelled:
        frame[labelled] = table.labels(labelled)
    for model in brought:
        name = model.title
        while name.casefold() in map(str.casefold, (*frame, *derived)):
            name += " score"
        frame[name] = _scores(comparison, model)
        scores.append(name)
    kinds = {column.name: column.kind for column in table.columns if column.name != labelled and column.distinct > 1}
    reading = Reading(missing=(), kinds=tuple(kinds.items()) if len(kinds) <= 200 else ())
    parts = {
        "data.parquet": frame.iloc[: len(prepared.as_read.frame)],
        "test.parquet": frame.iloc[len(prepared.as_read.frame) :],
    }
    files = [File(name, part.to_parquet(index=False)) for name, part in parts.items() if len(part)]

    fits, split = bool(experiment.models) and experiment.split.mode != "given", experiment.split
    if split.mode == "file":
        split = replace(split, test_file=Upload(files[1].name, files[1].digest))
    task = replace(experiment.task, target=dataset.target, scores=tuple(scores), challengers=bool(scores))
    if comparison.problem.split.mode == "given":
        task, split = replace(task, features=None, challengers=False), Splitting()
    source, decision = Upload(files[0].name, files[0].digest, reading), experiment.decision
    if comparison.two_class:
        decision = replace(decision, positive=comparison.positive)
    models = experiment.models if fits else ()
    return replace(experiment, source=source, task=task, split=split, decision=decision, models=models), files


def _scores(comparison: Comparison, model: ModelRun) -> pd.Series:
    """Scores every row by a fit that did not see it, so that the scores stay honest under any other split."""
    problem, whole = comparison.problem, comparison.prepared.problem.dataset.features
    index, spec, positive = problem.dataset.features.index, model.estimator_spec, comparison.positive_index
    assert isinstance(spec, OwnModel)
    fit = model.fit.result()
    scores = pd.Series(fit.trained.probabilities(whole[problem.dataset.features.columns])[:, positive], whole.index)
    if not spec.fitted:
        job = start_predictions(problem, spec, comparison.job_cache, priority=Priority.NOW)
        if job.error:
            raise InputError(f"{model.title} cannot be cross-validated, so it has no honest scores. {job.error}")
        for fold in job.result().held_out:
            scores[index[fold.rows]] = fold.scores[:, positive]
    scores[index[problem.split.scored]] = np.asarray(fit.scores[:, positive])
    return scores
