"""The record of what each step did to a table, and of which columns each derived column is made from."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from ..errors import counted
from .steps import Step, StepError

# One version of a column: its name, and the index of the step that made it, or IN_FILE.
Version = tuple[str, int]
IN_FILE = -1
SEALED_NOT_COUNTED = "The sealed rows are left out here, so as not to give away their classes."


@dataclass(frozen=True)
class Outcome:
    """What one step did to a table. A step that is off, or has an `error`, did nothing."""

    step: Step
    rows_before: int
    rows_after: int
    column: str | None = None  # the one that it made, as the table spells it
    inputs: tuple[str, ...] = ()  # the columns that its formula uses
    gaps: int = 0  # that the formula itself made, in the rows that are kept
    notes: tuple[str, ...] = ()  # those gaps, or the rows that a filter could not judge, in sentences
    doubts: tuple[str, ...] = ()  # signs that the formula is not what was meant
    error: StepError | None = None
    obstacle: str = ""  # for a step that is off, why it could not run if it were switched on
    without_sealed: bool = False  # its counts would tell of the class, so they leave the sealed rows out

    @property
    def applied(self) -> bool:
        """Whether the step had its effect."""
        return self.step.on and self.error is None

    @property
    def facts(self) -> tuple[str, ...]:
        """The rows that the step keeps and the gaps that it makes, in sentences."""
        kept = f"It keeps {self.rows_after:,} of {counted(self.rows_before, 'row')}."
        counts = (kept, *self.notes) if self.step.name is None else self.notes
        return (*counts, SEALED_NOT_COUNTED) if counts and self.without_sealed else counts

    def words(self) -> str:
        """What the step did, in sentences."""
        return " ".join([self.step.words(), *self.facts, *self.doubts])


@dataclass(frozen=True, eq=False)
class Shaping:
    """The outcomes of a table's steps, in their order."""

    outcomes: tuple[Outcome, ...] = ()

    @property
    def derived(self) -> tuple[str, ...]:
        """The columns that steps have made, new versions of the file's columns among them."""
        return tuple(self._latest)

    @property
    def filters(self) -> tuple[Step, ...]:
        """The filters that were applied."""
        return tuple(each.step for each in self.outcomes if each.applied and each.step.name is None)

    @property
    def filters_by_class(self) -> bool:
        """Whether the class has a say in which rows are kept, so that their number would tell of sealed rows."""
        return any(each.without_sealed and each.applied and each.column is None for each in self.outcomes)

    def sways_classes(self, targets: Collection[str]) -> bool:
        """Whether steps pick the rows or make a target, so that a count of classes could tell of one chosen row."""
        return bool(self.filters) or any(name in self._latest for name in targets)

    def words(self) -> list[str]:
        """What each step that was applied did, in sentences."""
        return [each.words() for each in self.outcomes if each.applied]

    def uses_target(self, targets: Collection[str]) -> set[str]:
        """The columns that are made from a target, directly or through other steps."""
        return {name for name, at in self._latest.items() if name not in targets and self._uses(at, targets)}

    def gives_away(self, targets: Collection[str]) -> set[str]:
        """The columns that a derived target is made from, and the others that are made from those."""
        sources = {each for name in targets if name in self._latest for each in self._ancestors[self._latest[name]]}
        kin = {name for name, at in self._latest.items() if sources & self._ancestors[at]}
        current = {name for name, at in sources if self._latest.get(name, IN_FILE) == at}
        return (kin | current) - set(targets) - self.uses_target(targets)

    def tied_to(self, targets: Collection[str]) -> set[str]:
        """The targets, with the columns that they are made from and those that are made from them."""
        return {*targets, *self.uses_target(targets), *self.gives_away(targets)}

    def involving(self, names: Collection[str]) -> set[int]:
        """The indexes of the steps that make or use any of these columns, directly or through other steps."""
        return {at for at, each in enumerate(self.outcomes) if each.column in names or self._uses(at, names)}

    def needed_for(
        self, names: Iterable[str], filters: bool = True, without: Collection[str] = ()
    ) -> tuple[tuple[Step, ...], tuple[str, ...]]:
        """The steps that these columns and the `filters` need, and the file's columns that they need in turn.

        Filters that use the targets in `without` are passed over, since new rows have no target.
        """
        needed = [(name, self._latest.get(name, IN_FILE)) for name in names]
        for at, outcome in enumerate(self.outcomes):
            if filters and outcome.applied and outcome.column is None and not self._uses(at, without):
                needed.append(("", at))
        needed += [each for _, at in needed if at != IN_FILE for each in sorted(self._ancestors[at])]
        steps = tuple(self.outcomes[at].step for at in sorted({at for _, at in needed} - {IN_FILE}))
        return steps, tuple(dict.fromkeys(name for name, at in needed if at == IN_FILE))

    def _uses(self, index: int, names: Collection[str]) -> bool:
        return any(name in names for name, _ in self._ancestors[index])

    @cached_property
    def _latest(self) -> dict[str, int]:
        """For each derived column, the index of the last step that made it."""
        return {each.column: at for at, each in enumerate(self.outcomes) if each.column is not None}

    @cached_property
    def _ancestors(self) -> list[set[Version]]:
        """For each step, all the versions of columns that its result depends on."""
        found: list[set[Version]] = []
        latest: dict[str, int] = {}
        for at, outcome in enumerate(self.outcomes):
            inputs = {(name, latest.get(name, IN_FILE)) for name in outcome.inputs}
            found.append(inputs.union(*(found[made] for _, made in inputs if made != IN_FILE)))
            if outcome.column is not None:
                latest[outcome.column] = at
        return found
