"""Counts what happens to 1,000 cases under a decision, for the picture on the report's first page."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...evaluation.saving import Judged

CASES = 1000
Fate = Literal["caught", "false_alarm", "reviewed_positive", "reviewed", "missed", "passed", "right", "wrong"]


@dataclass(frozen=True)
class Lot:
    """The cases that meet one fate."""

    fate: Fate
    count: int  # of the 1,000
    is_seen: bool  # some judged row met it, even if the count rounds to 0


def tally(judged: Judged) -> list[Lot]:
    """How many of 1,000 cases meet each fate that the decision allows, at any expected share of positives."""
    answers = judged.answers
    reviewed = np.zeros(len(answers.y), bool) if answers.reviewed is None else answers.reviewed
    fates: dict[Fate, np.ndarray]
    if judged.scorer.two_class:
        truth, flagged, passed = answers.y == 1, answers.given == 1, answers.given == 0
        fates = {"caught": flagged & truth, "false_alarm": flagged & ~truth}
        if judged.scorer.reviews:
            fates |= {"reviewed_positive": reviewed & truth, "reviewed": reviewed & ~truth}
        fates |= {"missed": passed & truth, "passed": passed & ~truth}
    else:
        fates = {"right": answers.given == answers.y, "reviewed": reviewed, "wrong": answers.predicted != answers.y}
        if not judged.scorer.reviews:
            del fates["reviewed"]
    weight = judged.weight
    exact = np.array([CASES * weight[inside].sum() / weight.sum() for inside in fates.values()])
    return [Lot(fate, int(count), bool(size)) for fate, count, size in zip(fates, _whole(exact), exact, strict=True)]


def _whole(exact: np.ndarray) -> np.ndarray:
    """Rounds counts so that they keep their total: those with the largest remainders go up."""
    counts = np.floor(exact + 1e-9).astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: CASES - counts.sum()]] += 1
    return counts
