"""All that Undo restores, and the steps between."""

from dataclasses import dataclass, field

from ..comparison.focus import Focus
from ..data.sources import Upload
from ..experiment.runs import Marked, Pin
from ..experiment.settings import Experiment
from .drafts import Draft

MOST_STEPS = 200


@dataclass(frozen=True)
class NewRows:
    """A file of rows to predict."""

    dataset: str  # the name of the source that it was given for
    upload: Upload


@dataclass(frozen=True)
class State:
    """All that Undo restores: the experiment, any draft, and what the user has set aside, marked or picked."""

    experiment: Experiment  # on the board
    draft: Draft | None = None
    shelf: tuple[Experiment, ...] = ()  # the user's other datasets, each as it was left
    pins: tuple[Pin, ...] = ()
    marked: tuple[Marked, ...] = ()
    focus: Focus = field(default_factory=Focus)
    new_rows: tuple[NewRows, ...] = ()

    @property
    def drafted(self) -> Experiment:
        """The experiment that is being set up: the draft if there is one, or else the one on the board."""
        return self.draft.experiment if self.draft else self.experiment

    @property
    def digests(self) -> set[str]:
        """The digests of the files that this state needs."""
        experiments = (self.experiment, self.drafted, *self.shelf, *(pin.experiment for pin in self.pins))
        uploads = [upload for experiment in experiments for upload in experiment.uploads]
        return {upload.digest for upload in (*uploads, *(rows.upload for rows in self.new_rows))}


@dataclass(frozen=True)
class Step:
    """One change that can be undone or redone: its name, and the state that doing so leads to."""

    name: str
    state: State  # at its far end


@dataclass(frozen=True)
class History:
    """The steps that Undo and Redo can take. In each list the nearest step comes last."""

    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()

    def leaving(self, state: State, name: str) -> "History":
        """The history after a new step away from `state`, which leaves nothing to redo."""
        return History((*self.past, Step(name, state))[-MOST_STEPS:])

    def undone(self, present: State) -> "History":
        """The history after one Undo from the `present` state."""
        return History(self.past[:-1], (*self.future, Step(self.past[-1].name, present)))

    def redone(self, present: State) -> "History":
        """The history after one Redo from the `present` state."""
        return History((*self.past, Step(self.future[-1].name, present)), self.future[:-1])

    @property
    def digests(self) -> set[str]:
        """The digests of the files that any step needs."""
        return set().union(*(step.state.digests for step in (*self.past, *self.future)))
