"""Picks the models whose mean is better than any of them, from their out-of-fold scores. It fits nothing.

Members are added one at a time, each the one that helps most (Caruana, Niculescu-Mizil, Crew and Ksikes, 2004). They
all count the same, which overfits less than weights would, and makes the blend an ordinary vote.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...fitting.predictions import Predictions, Scored
from ...models.members import as_member
from ...models.spec import ModelSpec
from ...problems.sizing import suited
from .course import Course, loss, tolerance

MOST_MEMBERS = 7
OF_A_FAMILY = 3  # only a family's best few may join, since picking among many would fit the noise


@dataclass(frozen=True, eq=False)
class Finalist:
    """A model that has been scored in every fold, with what a blend must know of it."""

    spec: ModelSpec
    held_out: tuple[Scored, ...]
    scores: np.ndarray  # those that are judged, fold after fold
    seconds: float  # of one fit on the board
    rows: int | None  # that the board gives it; None if it would be fitted in another way as a member of a vote

    @classmethod
    def of(cls, course: Course, spec: ModelSpec, held_out: tuple[Scored, ...], fold_seconds: float) -> "Finalist":
        """Gathers a model's scores, and works out how the board will fit it."""
        rows = course.rows_on_board(spec)
        alike = not suited(course.board, spec).large and course.rows_on_board(vote_of([spec, spec])) == rows
        scores = course.narrowed(np.vstack([fold.scores for fold in held_out]))
        seconds = fold_seconds * rows / course.rows_on(-1, spec)
        return cls(spec, held_out, scores, seconds=seconds, rows=rows if alike else None)


def vote_of(specs: Sequence[ModelSpec]) -> ModelSpec:
    """The model that averages these models' probabilities. One model stands for itself."""
    return specs[0] if len(specs) == 1 else ModelSpec("voting", (("members", tuple(map(as_member, specs))),))


def mean_of(members: Sequence[Finalist]) -> Predictions:
    """The out-of-fold scores that a vote of these members would give."""
    by_fold = zip(*(member.held_out for member in members), strict=True)
    return Predictions(tuple(Scored(each[0].rows, np.mean([f.scores for f in each], axis=0)) for each in by_fold))


def blend(finalists: Sequence[Finalist], y: np.ndarray, rows: np.ndarray, most_seconds: float) -> list[Finalist]:
    """The members of the best blend on these held-out rows, which may be one model alone.

    A vote fits all its members on the same rows, so only models that the board gives equally many may be blended.
    Together they take at most `most_seconds` to fit.
    """
    y, scores = y[rows], {each: each.scores[rows] for each in finalists}
    alone = {each: loss(y, scores[each]) for each in finalists}
    first, *others = sorted(finalists, key=alone.__getitem__)
    places, pool = Counter([first.spec.name]), []
    for each in others:
        places[each.spec.name] += 1
        if places[each.spec.name] <= OF_A_FAMILY and first.rows is not None and each.rows == first.rows:
            pool.append(each)

    members, total, path = [first], scores[first], [alone[first]]
    while len(members) < MOST_MEMBERS:
        room = most_seconds - sum(member.seconds for member in members)
        joined = {each: loss(y, (total + scores[each]) / (len(members) + 1)) for each in pool if each.seconds <= room}
        if not joined:
            break
        members.append(best := min(joined, key=joined.__getitem__))
        pool.remove(best)
        total = total + scores[best]
        path.append(joined[best])
    # Of blends that score about the same, the largest owes least to luck.
    good_enough = min(path) + tolerance(min(path), y)
    return members[: max(size for size, value in enumerate(path, 1) if value <= good_enough)]


def blended_without_each_fold(finalists: Sequence[Finalist], course: Course, most_seconds: float) -> Predictions:
    """Scores for blending as a method: in each fold, those of the blend that the other folds pick."""
    if len(course.folds) == 1:
        return mean_of(finalists[:1])
    picks = (blend(finalists, course.y, course.fold_of_row != at, most_seconds) for at in range(len(course.folds)))
    return Predictions(tuple(mean_of(members).held_out[at] for at, members in enumerate(picks)))
