"""A project is the part of a workspace that is about one table. This takes that part out, and puts it back."""

from dataclasses import dataclass, replace

from ..comparison.focus import Focus
from ..data.sources import File, source_name
from ..experiment.settings import Experiment
from ..experiment.uses import data_name
from ..runs.log import Logged, RunLog
from ..workspace.history import MOST_STEPS, History, State, Step
from ..workspace.shelf import after_leaving, is_own, same_dataset
from ..workspace.workspace import Snapshot, Workspace


@dataclass(frozen=True, eq=False)
class Project:
    """All the work on one table. On its way to the disk it may still hold other tables' work, which is not written."""

    source: str  # the table's name, as `source_name` gives it
    state: State
    history: History
    runs: list[Logged]
    files: dict[str, File]
    record: str  # the table's part of the seal's record
    heard: dict[str, int]  # the browsers' edits that it includes, so that none is made again after a restart


def is_on(experiment: Experiment, source: str) -> bool:
    """Whether an experiment is about the table with this name."""
    return source_name(experiment.source) == source


def own_part(state: State, source: str) -> State:
    """A state of this table with nothing of any other. A draft also stands in for a board that shows another table."""
    shown = is_on(state.experiment, source)
    return State(
        state.experiment if shown else state.drafted,
        state.draft,
        shelf=tuple(each for each in state.shelf if is_on(each, source)),
        pins=tuple(pin for pin in state.pins if is_on(pin.experiment, source)),
        marked=tuple(each for each in state.marked if is_on(each.run.experiment, source)),
        focus=state.focus if shown and state.focus.data == data_name(state.experiment) else Focus(),
        new_rows=tuple(rows for rows in state.new_rows if rows.dataset == source),
    )


def _other_part(state: State, source: str, opening: Experiment) -> State:
    """A state with nothing of this table. A board that showed it goes to the opening data, as that was left."""
    shelf, experiment = tuple(each for each in state.shelf if not is_on(each, source)), state.experiment
    if is_on(experiment, source):
        experiment = next((each for each in shelf if same_dataset(each, opening)), opening)
    draft = None if is_on(state.drafted, source) else state.draft
    return State(
        experiment,
        draft,
        shelf=shelf if draft else tuple(each for each in shelf if not same_dataset(each, experiment)),
        pins=tuple(pin for pin in state.pins if not is_on(pin.experiment, source)),
        marked=tuple(each for each in state.marked if not is_on(each.run.experiment, source)),
        focus=Focus() if is_on(state.experiment, source) else state.focus,
        new_rows=tuple(rows for rows in state.new_rows if rows.dataset != source),
    )


def without(work: Workspace, source: str) -> Snapshot:
    """The work with no trace of one table, not even a step that Undo or Redo could bring back."""
    whole = work.snapshot()
    state = _other_part(whole.state, source, work.opening)

    def remaining(steps: tuple[Step, ...]) -> tuple[Step, ...]:
        kept, nearer, skipped = list[Step](), state, is_on(whole.state.drafted, source)
        for step in reversed(steps):
            if is_on(step.state.drafted, source):
                skipped = True
                continue
            other = _other_part(step.state, source, work.opening)
            if not (skipped and replace(other, focus=nearer.focus) == nearer):  # that step only led to the table
                kept.append(Step(step.name, nearer := other))
            skipped = False
        return tuple(reversed(kept))

    whole.run_log.remove(lambda run: is_on(run.experiment, source))
    return replace(whole, state=state, history=History(remaining(whole.history.past), remaining(whole.history.future)))


def with_project(work: Workspace, project: Project, name: str) -> Snapshot:
    """The work with a project on the board, in place of any other work on its table.

    Undo goes back through the project's own steps, and then to whatever the user was doing before.
    """
    rest = without(work, project.source)
    before = rest.state
    if before.draft and before.draft.missing and not rest.history.past:  # only an old address asked for that file
        before = replace(before, draft=None, shelf=())

    def joined(own: State) -> State:
        stands_in = own.draft is not None and own.experiment == own.drafted
        return replace(
            own,
            experiment=before.experiment if stands_in else own.experiment,
            shelf=(*own.shelf, *after_leaving(before.shelf, before.drafted, own.drafted)),
            pins=(*before.pins, *own.pins),
            marked=(*before.marked, *own.marked),
            new_rows=(*before.new_rows, *own.new_rows),
        )

    past, future = (
        tuple(Step(step.name, joined(step.state)) for step in steps)
        for steps in (project.history.past, project.history.future)
    )
    untouched = not rest.history.past and (before.drafted == work.opening or not is_own(before.drafted))
    way_back = () if untouched or is_on(before.drafted, project.source) else (Step(f"open {name}", before),)
    past, run_log = (*rest.history.past, *way_back, *past), RunLog() if untouched else rest.run_log
    run_log.extend(project.runs)
    history = History(past[-MOST_STEPS:], future)
    return Snapshot(joined(project.state), history, project.files | rest.files, rest.ledger, run_log)
