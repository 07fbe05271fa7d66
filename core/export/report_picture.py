"""Draws what happens to 1,000 cases. Each fate has a shape of its own, so that the picture can be read in grey."""

from html import escape

import numpy as np

from ..analyses.deciding.briefing import Evidence, quoted
from ..analyses.deciding.tally import CASES, Fate, FateCount, tally

ACROSS, CELL = 40, 10
_DISC = "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", 'fill="#17407a"'
_CROSS = "m-3.2-3.2l6.4 6.4m0-6.4l-6.4 6.4", 'fill="none" stroke="#b3261e" stroke-width="1.7"'
# Each fate's outline, drawn from the middle of its cell, and its paint.
_MARKS: dict[Fate, tuple[str, str]] = {
    "caught": _DISC,
    "false_alarm": ("m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", 'fill="none" stroke="#b85c00" stroke-width="1.4"'),
    "reviewed_positive": ("m0-4l4.3 8h-8.6z", 'fill="#3d8a7a"'),
    "reviewed": ("m0-3l3.5 6.5h-7z", 'fill="none" stroke="#3d8a7a" stroke-width="1"'),
    "missed": _CROSS,
    "passed": ("m-1.6 0a1.6 1.6 0 1 0 3.2 0a1.6 1.6 0 1 0-3.2 0", 'fill="#8d94a1"'),
    "right": _DISC,
    "wrong": _CROSS,
}


def picture(evidence: Evidence) -> str:
    """The picture as HTML: a mark for each case, beside a key that gives the counts in words."""
    fates, start, paths = tally(evidence.judged), 0, []
    for each in fates:
        paths.append(_marks(each.fate, range(start, start + each.count)))
        start += each.count
    size = f"0 0 {ACROSS * CELL} {CASES // ACROSS * CELL}"
    marks = f'<svg viewBox="{size}" role="img" aria-label="A mark for each case, as the key counts them">'
    key = "".join(
        f'<tr><td><svg viewBox="0 0 {CELL} {CELL}" aria-hidden="true">{_marks(each.fate, range(1))}</svg></td>'
        f"<th>{_count(each)}</th><td>{escape(_meaning(each.fate, evidence))}</td></tr>"
        for each in fates
    )
    return (
        f'<div class="thousand">{marks}{"".join(paths)}</svg>'
        f"<div><table>{key}</table><p>{escape(_summary(fates, evidence))}</p></div></div>"
    )


def _marks(fate: Fate, places: range) -> str:
    """The SVG path that draws one fate's mark in each of these cells."""
    outline, paint = _MARKS[fate]
    steps = "".join(f"M{at % ACROSS * CELL + CELL // 2} {at // ACROSS * CELL + CELL // 2}{outline}" for at in places)
    return f'<path class="{fate}" d="{steps}" {paint}/>'


def _count(each: FateCount) -> str:
    return "under&nbsp;1" if each.is_seen and not each.count else f"{each.count:,}"


def _meaning(fate: Fate, evidence: Evidence) -> str:
    positive = evidence.positive
    return {
        "caught": f"caught: flagged, and really {positive}",
        "false_alarm": "false alarms: flagged wrongly",
        "reviewed_positive": "sent to a person, who catches them",
        "reviewed": "sent to a person" + (", who lets them pass" if evidence.comparison.two_class else ""),
        "missed": f"missed: not flagged, but {positive}",
        "passed": "rightly not flagged",
        "right": "given the right answer",
        "wrong": "given a wrong answer",
    }[fate]


def _summary(fates: list[FateCount], evidence: Evidence) -> str:
    """The sentence under the key: its totals for two classes, and for more, the commonest mistake."""
    answers, scorer = evidence.judged.answers, evidence.judged.scorer
    if scorer.two_class:
        count = {each.fate: each.count for each in fates}
        flagged, reviewed = count["caught"] + count["false_alarm"], count.get("reviewed_positive", 0)
        sent = f", and sends {reviewed + count['reviewed']:,} to a person" if scorer.reviews else ""
        positives = count["caught"] + reviewed + count["missed"]
        return f"Among the 1,000 there are {positives:,} {evidence.positive}. The model flags {flagged:,}{sent}."
    wrong, classes = answers.predicted != answers.y, len(scorer.classes)
    if not wrong.any():
        return ""
    pair = divmod(int(np.bincount(answers.y[wrong] * classes + answers.predicted[wrong]).argmax()), classes)
    true, given = (quoted(scorer.shown_classes[code]) for code in pair)
    return f"The commonest mistake is to take {true} for {given}."
