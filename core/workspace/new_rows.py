"""The file of rows to predict that goes with each dataset."""

from dataclasses import replace

from ..data.sources import File, Upload, source_name
from ..experiment.settings import Experiment
from .history import NewRows, State
from .workspace import Workspace


def given(work: Workspace) -> Upload | None:
    """That of the data on the board."""
    dataset = source_name(work.experiment.source)
    return next((rows.upload for rows in work.state.new_rows if rows.dataset == dataset), None)


def give(work: Workspace, file: File) -> None:
    """It takes the place of any other. Raises InputError if there is no room for it."""
    rows = NewRows(source_name(work.experiment.source), work.keep_file(file))
    state = without(work.state, work.experiment)
    work.revise(f"predict {file.name}", replace(state, new_rows=(*state.new_rows, rows)))


def remove(work: Workspace) -> None:
    work.revise("remove the new rows", without(work.state, work.experiment))


def without(state: State, experiment: Experiment) -> State:
    dataset = source_name(experiment.source)
    return replace(state, new_rows=tuple(rows for rows in state.new_rows if rows.dataset != dataset))
