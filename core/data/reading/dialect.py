"""Finds how a text file's lines are split into cells, judging by its first lines."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean, median

from ...errors import InputError
from ..table import Reading
from .alignment import Span, find_spans, place
from .cells import is_gap, is_value
from .limits import MAX_COLUMNS, check_shape

# In order of preference: a comma or a space is the likelier to turn up inside a cell.
SEPARATORS = ("\t", ";", "|", ",", " ")
SAMPLE_LINES = 150
FEWEST_SAMPLED = 12  # lines, however long they are
SAMPLE_CHARACTERS = 2**16
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"}
_BADLY_SPLIT = re.compile(r'[\t;|,]|\d\s+-?\d|^\d+\s|^"|"$')
_WRAPPED = re.compile(r'"[^"]*(?:""[^"]*)*"')
_WIDE_GAP = re.compile(r"\s{2,}|\t")


@dataclass(frozen=True)
class Dialect:
    """One way of splitting lines into cells: the separator, the quotes, and any oddity of the file's writer."""

    separator: str
    quote: str = '"'
    padded_quotes: bool = False  # a space may come before an opening quote
    wide_gaps: bool = False  # aligned text in which a single space is part of a cell
    one_column: bool = False  # its commas are inside numbers
    spans: tuple[Span, ...] = ()  # where the columns of aligned text lie
    label_first: bool = False  # only the first separator counts; the rest of the line is one text
    backslashes: bool = False  # a quote inside a cell is written \"
    wrapped: bool = False  # each line is enclosed in quotes, as by a spreadsheet that took it for one cell
    escaped: bool = False  # a backslash comes before each separator, quote or line break that belongs to a cell

    @property
    def notes(self) -> list[str]:
        """What the user is told of the ways in which this differs from plain CSV."""
        if self.one_column:
            return ["Read each line as one number. If the commas separate columns, set the separator."]
        title = _NAMES.get(self.separator, f"'{self.separator}'")
        notes = {
            f"Cells are separated by {title}.": self.separator != ",",
            f"Read each line as a label and a text, split at the first of its {title}.": self.label_first,
            "Removed the quotes around whole lines.": self.wrapped,
            "Read a backslash as an escape for the character after it.": self.escaped,
        }
        return [note for note, applies in notes.items() if applies]

    @property
    def needs_tidying(self) -> bool:
        """Whether the lines are unlike plain CSV, so that Arrow cannot take them as they are."""
        return self.wide_gaps or self.label_first or self.backslashes or self.wrapped or self.escaped

    @property
    def delimiter(self) -> str:
        """The one character between the cells of a `tidy` line."""
        return "\t" if self.wide_gaps or self.label_first else self.separator

    def tidy(self, line: str) -> str:
        """Rewrites a line so that the `csv` module can split it."""
        if self.wrapped and _WRAPPED.fullmatch(line):
            line = line[1:-1].replace('""', '"')
        if self.backslashes:
            line = re.sub(r'\\(["\\])', lambda escape: '""' if escape[1] == '"' else "\\", line)
        if self.label_first:
            return line.strip().replace("\t", " ").replace(self.separator, "\t", 1)
        if self.separator != " ":
            return line
        return _WIDE_GAP.sub("\t", line.strip()) if self.wide_gaps else line.strip().replace("\t", " ")

    def reader(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        """Splits `tidy` lines into rows. A `strict` reader raises csv.Error at a misplaced quote."""
        padded = self.padded_quotes or self.delimiter == " "
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            escapechar="\\" if self.escaped else None,
            skipinitialspace=padded,
            strict=strict,
        )

    def parses(self, text: str) -> bool:
        """Whether a strict parser reads the text to its end, which shows that no quote in it is left open."""
        try:
            deque(self.reader((self.tidy(line) + "\n" for line in text.split("\n")), strict=True), maxlen=0)
        except csv.Error:
            return False
        return True


def sniff(text: str, name: str, reading: Reading) -> Dialect:
    """The dialect in which the text is a valid table, or else the one that splits it most evenly into clean cells.

    Commas are the answer when nothing splits it.
    """
    separator = reading.separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n\0'):
        raise InputError(f"The separator must be one character, not a quote or a line end; got {separator!r}.")
    if separator is None and (declared := SEPARATOR_LINE.match(text)) and declared[1] != '"':
        separator = declared[1]
    lines = _sample(text)
    if separator is None and _is_one_column(lines):
        return Dialect(";", one_column=True)
    _check_width(lines, name, separator or SEPARATORS)
    if reading.rules >= 3 and (valid := _valid_dialect(text, lines, separator)):
        return valid
    if len(lines) > 2 and all(map(_WRAPPED.fullmatch, lines)):
        inner = [Dialect(",", wrapped=True).tidy(line) for line in lines]
        for mark in separator or SEPARATORS[:-1]:
            if len(widths := set(map(len, Dialect(mark).reader(inner)))) == 1 and min(widths) > 2:
                return Dialect(mark, wrapped=True)
    for mark in separator or ", ":
        if _is_label_first(lines, mark):
            return Dialect(mark, label_first=True)
    candidates = [dialect for mark in separator or SEPARATORS for dialect in _variants(mark, lines)]
    scores = [_score(dialect, lines) for dialect in candidates]
    if not max(scores):
        return Dialect(separator or ",")
    best = candidates[scores.index(max(scores))]
    # The first blank may lie beyond the sample.
    width = median(map(len, best.reader(map(best.tidy, lines))))
    return next((each for each in candidates if len(each.spans) == width and replace(each, spans=()) == best), best)


def _valid_dialect(text: str, lines: list[str], separator: str | None) -> Dialect | None:
    """The dialect in which a strict parser reads the start of the text as a regular table, if there is one.

    Among several, one that accounts for every quote is the best, and then the one that leaves the cleanest cells.
    """
    merits: dict[Dialect, tuple[bool, float]] = {}
    for mark in separator or SEPARATORS:
        if mark in " \\" or (separator is None and mark == "," and _commas_are_in_numbers(lines)):
            continue
        for dialect in (Dialect(mark), Dialect(mark, escaped=True)):
            if found := _regular_start(text, dialect):
                rows, written = found
                outside = _outside_quotes(written, dialect)
                if not _shows_another_dialect(outside, dialect):
                    enclosed = set(written.replace('""', "").split('"')[1::2])
                    merits[dialect] = ('"' not in outside, _evenness(rows, spaced=False, enclosed=enclosed))
                    break
    return max(merits, key=merits.__getitem__, default=None)


def _outside_quotes(text: str, dialect: Dialect) -> str:
    """The text with a placeholder for each quoted cell and each escaped character that the dialect accounts for."""
    mark = re.escape(dialect.separator)
    if dialect.escaped:
        text = re.sub(rf'\\[\\"\n{mark}]', "_", text)
    return re.sub(rf'(?m)(?:^|(?<={mark}))"(?:[^"]|"")*+"', "_", text)


def _shows_another_dialect(outside: str, dialect: Dialect) -> bool:
    """Whether the text outside the quoted cells has a padded quote, or a backslash that the dialect would misread."""
    padded = re.search(rf'(?m)(?:^|{re.escape(dialect.separator)}) +"', outside)
    return bool(padded) or ("\\" if dialect.escaped else '\\"') in outside


def _regular_start(text: str, dialect: Dialect) -> tuple[list[list[str]], str] | None:
    """The first rows and their text, if a strict parser gives them all the same two or more cells."""
    stream = io.StringIO(text)
    rows: list[list[str]] = []
    try:
        for row in islice(filter(None, dialect.reader(stream, strict=True)), SAMPLE_LINES):
            rows.append(row)
            if len(row) < 2 or len(row) != len(rows[0]):
                return None
            if len(rows) >= FEWEST_SAMPLED and stream.tell() > SAMPLE_CHARACTERS:
                break
    except csv.Error:
        if stream.tell() < len(text) or len(rows) < FEWEST_SAMPLED:  # a block may end inside a long cell
            return None
    return (rows, text[: stream.tell()]) if len(rows) > 1 else None


def _commas_are_in_numbers(lines: list[str]) -> bool:
    """Whether the lines are like '1,5 2,5': split by something else, with commas only inside their numbers."""
    rows = [re.split(r"[\s;|]+", line.strip()) for line in lines[:FEWEST_SAMPLED]]
    return all(len(row) > 1 and all(is_value(cell) for cell in row if "," in cell) for row in rows)


def _sample(text: str) -> list[str]:
    """The first lines that are neither blank nor comments, by which a dialect is judged."""
    lines = [line for line in text.split("\n", 10 * SAMPLE_LINES)[: 10 * SAMPLE_LINES] if line.strip()]
    uncommented = [line for line in lines if not line.startswith("#")]
    lines = uncommented if len(uncommented) > 1 else lines
    count = SAMPLE_CHARACTERS // max(map(len, lines[:SAMPLE_LINES]), default=1)
    return lines[: min(SAMPLE_LINES, max(count, FEWEST_SAMPLED))]


def _is_one_column(lines: list[str]) -> bool:
    """Whether the lines are numbers such as 1,5, under one name or among numbers that have no comma."""
    if len(lines) < 2 or any(mark in lines[0] for mark in SEPARATORS[:3]) or max(map(len, lines)) > 200:
        return False
    if not all(is_gap(line) or (is_value(line) and not re.search(r'[\t"]|\d +\d', line)) for line in lines[1:]):
        return False
    commas = ["," in line for line in lines]
    return any(commas[1:]) and not all(commas) and (not commas[0] or is_value(lines[0]))


def _is_label_first(lines: list[str], mark: str) -> bool:
    """Whether each line is one of a few labels, and then an unquoted sentence in which the separator may recur."""
    parts = [line.strip().partition(mark) for line in lines[1:]]
    labels, texts = {label for label, _, _ in parts}, [text.strip() for _, _, text in parts]
    if not all(texts) or not 2 <= len(labels) <= len(parts) / 4 or any(re.search(r'[\s;|,"]', each) for each in labels):
        return False
    if mark != " " and (lines[0].count(mark) > 1 and lines[0].partition(mark)[0] not in labels):
        return False  # a header with more than two names
    for other in {*SEPARATORS[:-1], mark}:
        cells, count = Counter(len(row) for line in lines for row in Dialect(other).reader([line])).most_common(1)[0]
        if count > 0.9 * len(lines) and cells > 1 and (other != mark or cells > 2 or count == len(lines)):
            return False
    words = [text.split()[:30] for text in texts]
    is_prose = fmean(map(len, words)) >= 4 and fmean(word.isalpha() for each in words for word in each) > 0.6
    return is_prose and fmean(text.startswith('"') or "  " in text for text in texts) < 0.1


def _check_width(lines: list[str], name: str, separators: Iterable[str]) -> None:
    """Refuses lines that plainly have far too many cells, which would take long to split in every dialect."""
    for mark in separators:
        counts = {line.count(mark) for line in lines[-3:]}
        if len(counts) == 1 and (count := counts.pop()) > 20 * MAX_COLUMNS:
            check_shape(name, columns=count + 1)


def _variants(separator: str, lines: list[str]) -> list[Dialect]:
    """The dialects with this separator that the lines give reason to try."""
    mark, sample = re.escape(separator), "\n".join(lines)
    quotes = "\"'" if re.search(rf"(?m)(?:^|{mark}) *'", sample) else '"'
    variants = [Dialect(separator, quote, bool(re.search(f"{mark} +{quote}", sample))) for quote in quotes]
    if re.search(rf'\\"[^"\n{mark}]', sample):
        variants.insert(0, replace(variants[0], backslashes=True))
    if separator != " ":
        return variants
    variants.append(Dialect(" ", wide_gaps=True))
    # These come last, so that a tie goes to the reading that needs no blanks.
    spans = find_spans(lines) if "  " in sample else ()
    return variants + [replace(each, spans=spans) for each in variants if len(spans) > 1]


def _score(dialect: Dialect, lines: list[str]) -> float:
    """How well a dialect splits the lines; 0 if it makes no table of them."""
    tidied = [dialect.tidy(line) for line in lines]
    # One line at a time suits stray quotes; all together suits cells that hold line breaks.
    apart = [row for line in tidied for row in dialect.reader([line])]
    for at, line in enumerate(lines if dialect.spans else ()):
        if len(apart[at]) != len(dialect.spans):
            apart[at] = place(line, dialect.spans) or apart[at]
    together = list(dialect.reader(tidied))
    enclosed = set("\n".join(lines).replace('""', "").split('"')[1::2])
    readings = [apart, together] if len(together) > 1 else [apart]
    return max(_evenness(rows, dialect.separator == " ", enclosed) for rows in readings)


def _evenness(rows: list[list[str]], spaced: bool, enclosed: set[str]) -> float:
    """How much rows look like a table: by the share that have one width, and the share of clean cells."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    width, count = max(widths.items(), key=lambda item: item[::-1])
    regular = [row for row in rows if len(row) == width]
    share = count / len(rows)
    # Spaces split any sentence, so uneven rows are no evidence for them.
    evenness = share if spaced else (share + widths.total() / len(rows)) / 2
    if evenness < (0.6 if spaced else 0.3):
        return 0.0
    cells = [cell.strip() for row in regular[-30:] for cell in row[:40]]
    clean = fmean(
        not _BADLY_SPLIT.search(cell) or cell.replace('"', "") in enclosed or is_value(cell) for cell in cells
    )
    return evenness * (0.25 + clean) * (0.9 if spaced else 1)
