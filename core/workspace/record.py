"""Keeps the record of the seal as a user works: which rows have been used, and which tests have been opened.

The record belongs to a table and a browser. All the browser's tabs write to one `Ledger`, each through a `Record` of
its own, which also copies what is known of the present table into the tab's experiment.
"""

import weakref
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from ..analyses.deciding.identity import upgraded_openings
from ..comparison.comparison import Comparison
from ..experiment.old_openings import old_table_digest
from ..experiment.openings import merged_openings
from ..experiment.settings import Experiment, Use
from ..experiment.uses import digest_of, table_identity
from .ledger import Ledger


class Record:
    """One tab's part in its browser's ledger. A split counts as a use of rows once the tab has shown a result of it."""

    def __init__(self) -> None:
        self.ledger = Ledger()
        self.read_stored: Callable[[], str] | None = None  # gives the record on disk, which other browsers may add to
        self._showing = True  # whether the tab's page shows results
        self._watched: weakref.ref[Comparison] | None = None  # the one whose results are shown as they come

    def join(self, ledger: Ledger) -> None:
        """Writes to this ledger from now on, and brings along all that is known so far."""
        ledger.absorb(self.ledger)
        self.ledger = ledger

    def catch_up(self) -> None:
        """Takes in whatever has been added to the record on disk."""
        if read := self.read_stored:
            self.learn_text(read())

    def learn_text(self, text: str) -> None:
        """Takes in what is new in a record that `Ledger.to_text` wrote."""
        if unknown := set(text.split()) - set(self.ledger.to_text().split()):
            self.ledger.add_text(" ".join(part for part in text.split() if part in unknown))

    def up_to_date(self, comparison: Comparison) -> Comparison:
        """The comparison with its table's record as it is now, for a file that is made after the page was drawn."""
        self.catch_up()
        return self._with_record(comparison, comparison.experiment)

    def learn(self, experiment: Experiment) -> None:
        """Takes in the openings and earlier splits that an experiment holds."""
        self.ledger.add_openings(experiment.openings)
        for use in experiment.uses:
            self.ledger.add_use(experiment, use)

    def receive(self, experiment: Experiment) -> None:
        """Takes in an experiment from a link or a file.

        Its own split counts too, since its maker may have seen the results, unless it was made here and showed none.
        """
        self.learn(experiment)
        if not self.ledger.made_here(experiment):
            self.ledger.add_use(experiment, Use.of(experiment))

    def count(self, comparison: Comparison) -> None:
        """Notes that a result of this comparison has been shown."""
        self.ledger.add_use(comparison.experiment, Use.of(comparison.experiment), _used_rows(comparison))

    def has_shown(self, comparison: Comparison) -> bool:
        """Whether the rows that this comparison uses are on the record, so that its results may be listed anywhere."""
        self._count_if_shown(comparison)
        return self.ledger.has_used(comparison.experiment, _used_rows(comparison))

    def attend(self, comparison: Comparison, results: bool) -> Comparison:
        """Notes whether the tab's page shows results, and gives the comparison with what other tabs have added."""
        self._count_if_shown(comparison)
        self._showing = results
        self.catch_up()
        return self._continued(comparison, comparison.experiment)

    def follow(self, before: Comparison, after: Comparison) -> Comparison:
        """The next comparison, with all that is known about its table in its experiment."""
        old, experiment = before.experiment, after.experiment
        self._count_if_shown(before)
        self.learn(old)
        if table_identity(old) != table_identity(experiment):
            if experiment.uses is old.uses:  # they came along, and are about the other table
                experiment = replace(experiment, uses=())
        elif after is not before:
            self.ledger.add_openings(upgraded_openings(before))
        return self._continued(after, experiment)

    def _continued(self, comparison: Comparison, experiment: Experiment) -> Comparison:
        """The comparison with its table's uses and openings from the ledger, and with its fits watched."""
        self.learn(experiment)
        comparison = self._with_record(comparison, experiment)
        self._watch(comparison)
        return comparison

    def _with_record(self, comparison: Comparison, experiment: Experiment) -> Comparison:
        """The comparison with this experiment, which is given its table's uses and openings from the ledger."""
        uses = self.ledger.other_uses(experiment, _used_rows(comparison))
        known = self.ledger.openings(old_table_digest(experiment)) + self.ledger.openings(table_identity(experiment))
        experiment = replace(experiment, uses=uses, openings=merged_openings(experiment.openings, known))
        return comparison if experiment == comparison.experiment else replace(comparison, experiment=experiment)

    def _count_if_shown(self, comparison: Comparison) -> None:
        """Counts the comparison's split as used if the page shows any result of it.

        An empty board counts at once, since triage needs no model on it.
        """
        if self._showing and (not comparison.models or any(each.fit.future.done() for each in comparison.models)):
            self.count(comparison)

    def _watch(self, comparison: Comparison) -> None:
        """Counts the split as used when a fit ends, since that fit reaches the page with no further step."""
        if self._watched and self._watched() is comparison:
            self._count_if_shown(comparison)
            return
        watched = self._watched = weakref.ref(comparison)
        record = weakref.ref(self)  # a future keeps its callbacks for good

        def ended(_: Future[Any]) -> None:
            if (alive := record()) and alive._watched is watched and (shown := watched()):
                alive._count_if_shown(shown)

        self._count_if_shown(comparison)
        for model in comparison.models:
            model.fit.future.add_done_callback(ended)


@dataclass(frozen=True)
class _UsedRows:
    digest: str


def _used_rows(comparison: Comparison) -> str:
    """A digest of the targets and the unsealed rows. Of several splits that share it, one is enough on the record."""
    prepared = comparison.prepared

    def make() -> _UsedRows:
        rows = prepared.used_rows.to_numpy().tobytes()
        return _UsedRows(digest_of(rows, prepared.as_read.reading.sheet or "", *sorted(prepared.targets)))

    return comparison.job_cache.value(prepared.problem.key.then("used rows"), make).digest
