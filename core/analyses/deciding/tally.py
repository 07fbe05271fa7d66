"""Counts what happens to 1,000 cases under a decision, for the picture on the report's first page."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from ...evaluation.formulas import Answers
from ...evaluation.saving import Judged
from ...evaluation.scorer import Scorer

CASES = 1000
Fate = Literal["caught", "false_alarm", "reviewed_positive", "reviewed", "missed", "passed", "right", "wrong"]


@dataclass(frozen=True)
class FateCount:
    """The cases that meet one fate."""

    fate: Fate
    count: int  # of the 1,000
    is_seen: bool  # some judged row met it, even if the count rounds to 0


def tally(judged: Judged) -> list[FateCount]:
    """How many of 1,000 cases meet each fate that the decision allows, at any expected share of positives."""
    repeats, weight = [_fates(judged.scorer, answers) for answers in judged.repeats], judged.weight
    exact = CASES * np.mean([[weight[inside].sum() for inside in each.values()] for each in repeats], axis=0)
    whole = (rounded_by_class if judged.scorer.two_class else rounded)(exact / weight.sum(), CASES)
    counts = zip(repeats[0], whole, exact, strict=True)
    return [FateCount(fate, int(count), is_seen=bool(size)) for fate, count, size in counts]


def _fates(scorer: Scorer, answers: Answers) -> dict[Fate, np.ndarray]:
    """Which rows meet each fate."""
    truth, flagged, passed = answers.y == 1, answers.given == 1, answers.given == 0
    sent: dict[Fate, np.ndarray] = {} if answers.reviewed is None else {"reviewed": answers.reviewed}
    if not scorer.two_class:
        return {"right": answers.given == answers.y, **sent, "wrong": answers.predicted != answers.y}
    if sent:
        sent = {"reviewed_positive": sent["reviewed"] & truth, "reviewed": sent["reviewed"] & ~truth}
    fates: dict[Fate, np.ndarray] = {"caught": flagged & truth, "false_alarm": flagged & ~truth, **sent}
    return fates | {"missed": passed & truth, "passed": passed & ~truth}


def rounded(exact: np.ndarray, total: int) -> np.ndarray:
    """Rounds counts so that they keep their total: those with the largest remainders go up."""
    counts = np.floor(exact + 1e-9).astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: total - counts.sum()]] += 1
    return counts


def rounded_by_class(exact: np.ndarray, total: int) -> np.ndarray:
    """Rounds the counts of positives and of negatives that get each answer, which come in pairs, keeping their total.

    Each goes up or down, in the way that brings the sums for each answer and each class nearest to the true ones.
    """

    def errors(counts: np.ndarray) -> tuple[float, float, float]:
        off = (counts - exact).reshape(-1, 2)
        in_sums = np.abs(off.sum(axis=0)).sum() + np.abs(off.sum(axis=1)).sum()
        return abs(counts.sum() - total), round(in_sums, 6), round(np.abs(off).sum(), 6)

    ends = zip(np.ceil(exact - 1e-9), np.floor(exact + 1e-9), strict=True)
    return min((np.array(counts, dtype=int) for counts in product(*ends)), key=errors)
