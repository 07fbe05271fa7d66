"""One browser's openings and used splits, by table, within a fixed size."""

import contextlib
import secrets
import threading
from dataclasses import dataclass, field

from ..data.sources import Builtin, Upload
from ..errors import InputError
from ..experiment import stored
from ..experiment.openings import Opening, merged_openings
from ..experiment.settings import MOST_USES, Experiment, Use
from ..experiment.uses import merged, table_identity

MOST_TABLES = 50
MOST_GENERATED = 5  # whose tests are unopened; a generator makes another table at every move of a knob
LONGEST_COPY = 60_000  # characters


@dataclass(eq=False)
class _Page:
    """What is known of one table."""

    generated: bool = False
    openings: tuple[Opening, ...] = ()
    uses: dict[Use, str] = field(default_factory=dict)  # each with a digest of its rows, once that is known
    made: tuple[Use, ...] = ()  # the splits that were made in this browser, whether or not they showed a result
    link: str | None = None  # its part of the ledger's copy; None if that is out of date

    @property
    def is_temporary(self) -> bool:
        """Whether the table is a generator's whose test is unopened, so that its record is not worth keeping."""
        return self.generated and not self.openings


class Ledger:
    """All that one browser's tabs have done with sealed rows. It only grows, whichever experiment they go back to.

    Past the limit on tables, the one that was last used longest ago is dropped, and one with an opening goes last.
    """

    def __init__(self) -> None:
        self._pages: dict[str, _Page] = {}
        self._lock = threading.RLock()
        self.name = secrets.token_hex(8)  # tells the browser's copy of this ledger from that of an earlier server's

    def clear(self) -> None:
        """Forgets every table."""
        with self._lock:
            self._pages.clear()

    def openings(self, table: str) -> tuple[Opening, ...]:
        """The openings of the table that has this digest."""
        with self._lock:
            return self._pages[table].openings if table in self._pages else ()

    def add_openings(self, openings: tuple[Opening, ...]) -> None:
        """Notes each opening under its own table."""
        with self._lock:
            for opening in openings:
                if opening not in self.openings(opening.table):
                    page = self._page(opening.table)
                    page.openings, page.link = merged_openings(page.openings, (opening,)), None

    def add_use(self, experiment: Experiment, use: Use, rows: str = "") -> None:
        """Notes that a split of the experiment's table has shown results. `rows` is a digest of the rows it used."""
        with self._lock:
            _add_use(self._page_of(experiment), use, rows)

    def has_used(self, experiment: Experiment, rows: str) -> bool:
        """Whether a split of the experiment's table that used just these rows has shown results."""
        with self._lock:
            return rows in self._page_of(experiment).uses.values()

    def made_here(self, experiment: Experiment) -> bool:
        """Whether the experiment's split was made in this browser, which would have noted any result that it showed."""
        with self._lock:
            return Use.of(experiment) in self._page_of(experiment).made

    def other_uses(self, experiment: Experiment, rows: str) -> tuple[Use, ...]:
        """Notes the experiment's split, which uses these rows, and gives those of its table that used other rows."""
        with self._lock:
            page, present = self._page_of(experiment), Use.of(experiment)
            if present in page.uses:
                page.uses[present] = rows
            elif present not in page.made:
                page.made = (*page.made, present)[-MOST_USES:]
            return tuple(use for use, used in page.uses.items() if used != rows)

    def absorb(self, other: "Ledger") -> None:
        """Takes in all that another ledger holds."""
        if other is self:
            return
        with other._lock:
            pages = [(table, page, dict(page.uses)) for table, page in other._pages.items()]
        with self._lock:
            for table, theirs, uses in pages:
                self.add_openings(theirs.openings)
                page = self._page(table, theirs.generated)
                page.made = tuple(dict.fromkeys(page.made + theirs.made))[-MOST_USES:]
                for use, rows in uses.items():
                    _add_use(page, use, rows)

    def to_text(self, only: str | None = None) -> str:
        """A copy to keep, of every table or `only` one, from which a restarted server learns the record again.

        Each table's part is written as a link, so that it is checked and migrated as links are.
        """
        parts: list[str] = []
        with self._lock:
            pages = [(table, page) for table, page in reversed(self._pages.items()) if not page.is_temporary]
            pages = [(table, page) for table, page in pages if only in (None, table)]
            for table, page in sorted(pages, key=lambda item: not item[1].openings):
                if page.link is None:
                    page.link = _link(page)
                if page.link and len(" ".join([*parts, part := f"{table}:{page.link}"])) <= LONGEST_COPY:
                    parts.append(part)
        return " ".join(parts)

    def add_text(self, text: str) -> None:
        """Takes in a copy that `to_text` made. A damaged part is passed over."""
        for part in reversed(text[:LONGEST_COPY].split()[:MOST_TABLES]):
            table, _, link = part.partition(":")
            with contextlib.suppress(InputError), self._lock:
                holder = stored.from_link(link)
                self.add_openings(holder.openings)
                for use in holder.uses:
                    _add_use(self._page(table), use, "")

    def _page_of(self, experiment: Experiment) -> _Page:
        return self._page(table_identity(experiment), not isinstance(experiment.source, Upload | Builtin))

    def _page(self, table: str, generated: bool = False) -> _Page:
        """The table's page, which becomes the last one used."""
        page = self._pages.pop(table, None) or _Page(generated)
        for name in [name for name, other in self._pages.items() if other.is_temporary][:-MOST_GENERATED]:
            del self._pages[name]
        if len(self._pages) >= MOST_TABLES:
            del self._pages[min(self._pages, key=lambda name: bool(self._pages[name].openings))]
        self._pages[table] = page
        return page


def _add_use(page: _Page, use: Use, rows: str) -> None:
    """Notes a split on a table's page, unless another with the same rows is there already."""
    if use in page.uses:
        page.uses[use] = rows or page.uses[use]
    elif not (rows and rows in page.uses.values()):
        uses = page.uses | {use: rows}
        page.uses, page.link = {kept: uses[kept] for kept in merged(tuple(uses))}, None


def _link(page: _Page) -> str:
    """One table's record as a link. Where its splits are too long for a link, the openings go alone."""
    for uses in (tuple(page.uses), ()):
        if uses or page.openings:
            with contextlib.suppress(InputError):
                return stored.to_link(Experiment(models=(), openings=page.openings, uses=uses))
    return ""
