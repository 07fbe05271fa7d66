"""The file of rows to predict that goes with each dataset."""

from dataclasses import replace

from ..data.sources import File, Upload, source_name
from ..experiment.settings import Experiment
from .history import NewRows, State
from .workspace import Workspace


def given(work: Workspace) -> Upload | None:
    """The file of new rows for the data on the board, if the user has given one."""
    dataset = source_name(work.experiment.source)
    return next((rows.upload for rows in work.state.new_rows if rows.dataset == dataset), None)


def give(work: Workspace, file: File) -> None:
    """Sets the file of new rows for the data on the board. Raises InputError if there is no room for it."""
    rows = NewRows(source_name(work.experiment.source), work.keep_file(file))
    state = without(work.state, work.experiment)
    work.revise(f"predict {file.name}", replace(state, new_rows=(*state.new_rows, rows)))


def remove(work: Workspace) -> None:
    """Removes the file of new rows for the data on the board."""
    work.revise("remove the new rows", without(work.state, work.experiment))


def without(state: State, experiment: Experiment) -> State:
    """The state without the file of new rows for this experiment's dataset."""
    dataset = source_name(experiment.source)
    return replace(state, new_rows=tuple(rows for rows in state.new_rows if rows.dataset != dataset))
