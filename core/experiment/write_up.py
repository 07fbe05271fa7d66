"""What the user has put into the report: a title, notes, and the groups and segments that they kept."""

from dataclasses import dataclass, replace

from ..data.references import ShownColumnName
from ..errors import InputError

LONGEST_TITLE, LONGEST_NOTES, MOST_KEPT = 120, 4000, 12

# Each condition's column, test and value. A date is in ISO form.
Rule = tuple[tuple[ShownColumnName, str, float | str | None], ...]


@dataclass(frozen=True)
class WriteUp:
    """The user's own part of the report: its title and notes, and the breakdowns and segments that it shows."""

    title: str = ""
    notes: str = ""
    breakdowns: tuple[tuple[ShownColumnName, ...], ...] = ()  # each by one column or two
    segments: tuple[Rule, ...] = ()
    with_rows: bool = True  # whether it draws single rows

    def __post_init__(self) -> None:
        for what, text, most in (("title", self.title, LONGEST_TITLE), ("notes", self.notes, LONGEST_NOTES)):
            if len(text) > most:
                raise InputError(f"The report's {what} can have at most {most:,} characters. Shorten the text.")
        if max(len(self.breakdowns), len(self.segments)) > MOST_KEPT:
            raise InputError(
                f"The report holds at most {MOST_KEPT} breakdowns and as many segments. Take one out first."
            )

    @property
    def without_words(self) -> "WriteUp":
        """The same choices without the title and the notes, which are private."""
        return replace(self, title="", notes="")

    def keeping_breakdown(self, columns: tuple[str, ...], keep: bool) -> "WriteUp":
        """The write-up with the breakdown by these columns added, or taken out if not `keep`."""
        others = tuple(each for each in self.breakdowns if each != columns)
        return replace(self, breakdowns=(*others, columns) if keep else others)

    def keeping_segment(self, rule: Rule, keep: bool) -> "WriteUp":
        """The write-up with the segment that this rule picks added, or taken out if not `keep`."""
        others = tuple(each for each in self.segments if each != rule)
        return replace(self, segments=(*others, rule) if keep else others)
