"""Lays out the report's first page, which tells the decision to a manager and fills no more than one sheet."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape, unescape

from ..analyses.deciding import briefing
from ..analyses.deciding.briefing import Evidence
from ..analyses.deciding.risks import risks
from ..comparison.comparison import Comparison
from ..data.sources import Files
from . import markup
from .report_picture import picture

# Inside the margins, in points: A4 is the narrower sheet, and Letter the shorter.
WIDTH, HEIGHT = 515, 705
SIZES = (11.0, 10.5, 10.0, 9.5, 9.0, 8.5, 8.0)  # of the type, in points
FEWEST_RISKS, LONGEST_NOTES = 3, 400
# In ems, as report.html sets them.
LINE, TITLE_SIZE, HEADING, GAP, PICTURE_WIDTH, PICTURE_HEIGHT = 1.35, 1.6, 2.4, 0.25, 21.5, 13.7


@dataclass(frozen=True)
class FirstPage:
    """The first page as HTML, and what did not fit on it, which opens the second."""

    page: str
    overflow: str


def first_page(
    comparison: Comparison, files: Files, *, title: str, about: str, relied_on: Sequence[str], shifted: bool
) -> FirstPage:
    """Makes the page, in the largest type that fits. `shifted` says that later or new rows were found to differ."""
    notes = comparison.experiment.write_up.notes
    are_short = len(notes) <= LONGEST_NOTES and len(notes.splitlines()) <= 3
    notes = markup.paragraphs(notes.splitlines(), "notes")
    top = f"<h1>{escape(title)}</h1>{markup.paragraphs([about], 'quiet')}{notes if are_short else ''}"
    top += markup.section("The question", _bold_opening(briefing.question(comparison, relied_on)))
    dangers: list[str] = []
    if comparison.models and (model := comparison.chosen).error:
        top += markup.section("The decision", markup.paragraphs([f"There is none: {model.title} gave no answers."]))
    elif comparison.models:
        evidence = Evidence.of(comparison, files)
        top, dangers = top + _findings(evidence), risks(evidence, shifted)

    def page(shown: int) -> str:
        more = [f"The next page lists {len(dangers) - shown} more."] if dangers[shown:] else []
        return top + markup.section("What could make it fail", markup.bullets([*dangers[:shown], *more]))

    counts = range(len(dangers), min(FEWEST_RISKS, len(dangers)) - 1, -1)
    ways = [(shown, size) for shown in counts for size in SIZES]
    shown, size = next((way for way in ways if _height(page(way[0]), way[1]) <= HEIGHT), ways[-1])
    overflow = "" if are_short else markup.section("The author's notes", notes)
    overflow += markup.section("What else could make it fail", markup.bullets(dangers[shown:]))
    return FirstPage(f'<div class="first" style="--size: {size:g}pt">{page(shown)}</div>', overflow)


def _findings(evidence: Evidence) -> str:
    """The sections on the decision, what it is worth, what happens to 1,000 cases, and how sure that is."""
    saving, limit = evidence.saving, briefing.price_of_limit(evidence)
    worth = "What it gains" if not (saving and saving.unit == "costs") else "What it saves"
    worth = "What it loses" if saving and saving.total < 0 else worth
    sections = {
        "The decision": _bold_opening(briefing.decision(evidence)) + markup.paragraphs([briefing.choice(evidence)]),
        worth: _bold_opening(briefing.worth(evidence)) + (_bold_opening([limit]) if limit else ""),
        f"What happens to 1,000 {evidence.cases}": picture(evidence),
        "How sure that is": markup.paragraphs([" ".join(briefing.sureness(evidence))]),
    }
    return "".join(markup.section(heading, html) for heading, html in sections.items())


def _bold_opening(sentences: Sequence[str]) -> str:
    """A paragraph whose first sentence stands out."""
    first, *rest = (escape(sentence) for sentence in sentences if sentence)
    return f"<p><strong>{first}</strong> {' '.join(rest)}</p>"


def _height(html: str, size: float) -> float:
    """A generous estimate of the page's height, in points. A report with no script cannot measure itself."""
    width, ems = WIDTH / size, 0.0
    if key := re.search(r'<div class="thousand">.*?</div></div>', html, re.DOTALL):
        beside = width - PICTURE_WIDTH - 1.5
        lines = [_lines(text, beside - 6) for text in re.findall(r"</th><td>(.*?)</td>", key[0], re.DOTALL)]
        lines += [_lines(text, beside) for text in re.findall(r"<p>(.*?)</p>", key[0], re.DOTALL)]
        ems, html = max(PICTURE_HEIGHT, sum(count * LINE + GAP for count in lines)) + GAP, html.replace(key[0], "")
    for tag, text in re.findall(r"<(h1|h2|p|li)\b[^>]*>(.*?)</\1>", html, re.DOTALL):
        if tag == "h1":
            ems += TITLE_SIZE * LINE * _lines(f"<strong>{text}</strong>", width / TITLE_SIZE)
        else:
            ems += HEADING if tag == "h2" else GAP + LINE * _lines(text, width - 1.2 * (tag == "li"))
    return ems * size


def _lines(html: str, width: float) -> int:
    """How many lines some text takes in a wide typeface, at a width in ems."""
    bold, _, plain = html.removeprefix("<strong>").rpartition("</strong>")
    length = 1.13 * _length(unescape(bold)) + _length(unescape(plain))
    return 1 if length <= width else math.ceil(length / (width - 2.5))  # a line ends early, at a word's end


def _length(text: str) -> float:
    """The width of some text in ems, in a wide typeface."""

    def em(letter: str) -> float:
        if letter in "mwMW%@" or unicodedata.east_asian_width(letter) in "WF":
            return 1.0
        return 0.33 if letter in " ijltf.,:;'()" else 0.74 if letter.isupper() else 0.62

    return sum(map(em, text))
