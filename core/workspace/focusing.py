"""Selecting rows, choosing a breakdown, and picking one row and changing its values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..analyses.explaining.groups import grouping
from ..analyses.explaining.listing import in_cell
from ..analyses.explaining.one_row import checked_row
from ..comparison.focus import Cell, Focus, Selection
from ..errors import InputError
from .workspace import Workspace

MOVED_ON = "The board changed before that click arrived. Try it again."


def _set(work: Workspace, name: str, focus: Focus) -> None:
    """Changes the focus, as a step of the history called `name`."""
    work.revise(name, replace(work.state, focus=focus))


def select(work: Workspace, name: str, inside: np.ndarray) -> None:
    """Selects the scored rows for which `inside` is true. A picked row that is not among them is let go."""
    problem, focus = work.comparison.problem, work.focus
    if not inside.any():
        raise InputError(f"No {problem.split.scored_name} row is there to select.")
    if focus.row not in problem.dataset.features.index[problem.split.scored[inside]]:
        focus = replace(focus, row=None, changes=())
    _set(work, f"select {name}", replace(focus, selection=Selection.of(work.comparison, name, inside)))


def clear(work: Workspace) -> None:
    """Lets go of the selection and the picked row."""
    _set(work, "clear the selection", replace(work.focus, selection=None, narrowed=False, row=None, changes=()))


def narrow(work: Workspace, on: bool) -> None:
    """Sets whether the board's numbers count only the selected rows."""
    _set(work, "count only the selection" if on else "count all rows", replace(work.focus, narrowed=on))


def select_cell(work: Workspace, slot: int, actual: int, said: int, of_all_rows: bool = False) -> None:
    """Selects the rows in one cell of a model's confusion matrix.

    On a narrowed board the matrix counts only the selection, and so does this, unless `of_all_rows` is set.
    """
    comparison = work.comparison
    model, classes = (
        next((each for each in comparison.runs if each.slot == slot), None),
        comparison.scorer.shown_classes,
    )
    answers = comparison.scorer.shown_answers
    exists = 0 <= actual < len(classes) and 0 <= said < len(answers)
    if model is None or not exists or not all(job.future.done() for job in model.jobs):
        raise InputError(MOVED_ON)
    if model.error:
        raise InputError(f"{model.title} has no answers. {model.error}")
    at = f" when flagging {comparison.flagging(model)}" if comparison.two_class else ""
    name = f"class '{classes[actual]}', and {model.title} said '{answers[said]}'{at}"
    inside = in_cell(comparison, model, actual, said)
    (select if of_all_rows else _select_among_counted)(work, name, inside)


def select_class(work: Workspace, code: int) -> None:
    """Selects the rows that truly have one of the board's classes; on a narrowed board, those that it counts."""
    problem, scorer = work.comparison.problem, work.comparison.scorer
    if not 0 <= code < len(scorer.shown_classes):
        raise InputError(MOVED_ON)
    inside = scorer.board_codes(problem.dataset.y[problem.split.scored]) == code
    _select_among_counted(work, f"class '{scorer.shown_classes[code]}'", inside)


def _select_among_counted(work: Workspace, name: str, inside: np.ndarray) -> None:
    """Selects these rows, less any that a narrowed board leaves out of its numbers."""
    if (focus := work.focus).narrowed and focus.selection:
        name, inside = f"{focus.selection.name}; {name}"[-300:], inside & focus.selection.inside
    select(work, name, inside)


def select_group(work: Workspace, by: Sequence[str], group: int) -> None:
    """Selects the rows of one group in the breakdown by these columns."""
    groups = grouping(work.comparison, by)
    if not 0 <= group < len(groups.levels):
        raise InputError(MOVED_ON)
    select(work, groups.rule(group), groups.codes == group)


def select_points(work: Workspace, plot: str, points: Sequence[int]) -> None:
    """Selects the rows whose points the user has drawn round.

    `points` are positions among the drawn scored rows of the picture whose key is `plot`.
    """
    drawn, scored = work.comparison.pictures.plot_data.drawn_scored, work.comparison.problem.split.scored
    if plot != work.board.manifest["picture"] or not set(points) <= set(range(len(drawn))):
        raise InputError(MOVED_ON)
    name = "the points drawn round" + (", of the sample on show" if len(drawn) < len(scored) else "")
    select(work, name, np.isin(scored, drawn[list(points)]))


def break_down_by(work: Workspace, columns: Sequence[str]) -> None:
    """Chooses the columns of the breakdown."""
    _set(work, f"break down by {' and '.join(columns)}", replace(work.focus, by=tuple(columns)))


def pick_point(work: Workspace, plot: str, point: int) -> None:
    """Picks the row of a clicked point, given its position among the points of the picture whose key is `plot`."""
    positions = work.comparison.pictures.plot_data.positions
    if plot != work.board.manifest["picture"] or not 0 <= point < len(positions):
        raise InputError(MOVED_ON)
    pick_row(work, int(positions[point]))


def pick_row(work: Workspace, position: int) -> None:
    """Picks the row at this position in the table.

    That is a step to undo only if it ends some changes to another row.
    """
    if (focus := work.focus).row != checked_row(work.comparison, position):
        _set(work, f"go to row {position + 1:,}" if focus.changes else "", replace(focus, row=position, changes=()))


def change_row(work: Workspace, position: int, name: str, value: Cell) -> None:
    """Tries another value in one column of a row, and picks that row. The table itself is not changed."""
    changes = dict(work.focus.changes if work.focus.row == position else ()) | {name: value}
    _set(work, f"try another {name}", replace(work.focus, row=position, changes=tuple(changes.items())))


def reset_row(work: Workspace) -> None:
    """Puts back the picked row's real values."""
    _set(work, "put the row's values back", replace(work.focus, changes=()))
