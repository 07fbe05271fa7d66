"""The smallest plausible change to a row that gives it another answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...evaluation.metrics import decide
from ...evaluation.scorer import Scorer
from ...fitting.fit import Fit
from ...problems.problem import Problem
from .derivation import changed_cells
from .shapley import Contributions, pieces_of
from .similar import distances
from .support import Support

MOST_CHANGES, BEAM, MOST_PRUNED = 3, 3, 24
VALUES, MOST_LEVELS, MOST_WORDS = 21, 12, 12
MOST_COLUMNS, MOST_CELLS = 12, 60_000  # in one row of each column that is tried
LEVEL_SIZE, WORD_SIZE = 0.5, 0.1  # a number's change counts as the share of the training rows that it passes


@dataclass(frozen=True)
class Change:
    """A new value for one column of a row, and how large a step that is."""

    column: str
    value: Any
    size: float
    dropped: tuple[str, ...] = ()  # the words that a text loses


@dataclass(frozen=True, eq=False)
class Flip:
    """Some changes that together give a row another answer."""

    changes: tuple[Change, ...]
    scores: np.ndarray  # of the changed row


def answers(scorer: Scorer, scores: np.ndarray, threshold: float) -> np.ndarray:
    """Each row's answer, as a position among the board's classes."""
    if not scorer.two_class:
        return decide(scores, scorer.matrix)
    return ((scores[:, scorer.positive_index] > threshold) != scorer.positive_first).astype(int)


def smallest_flip(
    problem: Problem,
    fit: Fit,
    row: pd.DataFrame,
    found: Contributions,
    support: Support,
    scorer: Scorer,
    threshold: float,
) -> Flip | None:
    """The smallest plausible change that gives the row another answer, with the changes that it entails."""
    flip = _search(problem, fit, row, found=found, support=support, scorer=scorer, threshold=threshold)
    if flip is None:
        return None
    altered = support.followed(_changed(row, [flip.changes]), row)
    entailed = row.columns[changed_cells(altered, row).iloc[0]].difference([c.column for c in flip.changes], sort=False)
    return Flip((*flip.changes, *(Change(name, altered[name].iloc[0], 0) for name in entailed)), flip.scores)


def _search(
    problem: Problem,
    fit: Fit,
    row: pd.DataFrame,
    found: Contributions,
    support: Support,
    scorer: Scorer,
    threshold: float,
) -> Flip | None:
    """A beam search for the fewest changes, and then the shortest way, among values that training rows have.

    The columns that a change fixes follow it at no charge, and are not listed among the changes.
    """
    trained, training = fit.trained, problem.rows(fit.train_rows)
    (answer,) = answers(scorer, found.probability[None], threshold)
    code = scorer.positive_index if scorer.two_class else answer
    sign = -1 if scorer.two_class and scorer.classes[answer] != scorer.positive else 1  # of what holds the answer up

    def tried(options: Sequence[tuple[Change, ...]]) -> tuple[np.ndarray, np.ndarray]:
        rows = support.followed(_changed(row, options), row)
        scores = trained.probabilities(rows)
        return scores, (answers(scorer, scores, threshold) != answer) & support.possible(rows, row)

    def smallest(options: Sequence[tuple[Change, ...]], scores: np.ndarray, flipped: np.ndarray) -> Flip:
        best = min(np.flatnonzero(flipped).tolist(), key=lambda index: sum(change.size for change in options[index]))
        return Flip(options[best], scores[best])

    holding = {name: sign * value for name, value in found.by_column(code).items() if name in row}
    names = [name for name in holding if name in support.bins][: 3 * MOST_COLUMNS]
    names = names[: max(3, MOST_CELLS // row.shape[1])]
    singles = [change for name in names for change in _other_values(training[name], row[name].iloc[0], VALUES)]
    for name, words in found.by_word(code).items():
        singles += _without_words(problem, row, name, [word for word, value in words.items() if sign * value > 0])

    beam: list[tuple[Change, ...]] = [()]
    for depth in range(MOST_CHANGES):
        options = [
            (*earlier, new) for earlier in beam for new in singles if all(new.column != old.column for old in earlier)
        ]
        if not options:
            break
        scores, flipped = tried(options)
        if flipped.any():
            *kept, last = smallest(options, scores, flipped).changes
            if last.column in problem.dataset.columns.numbers:  # a finer look at the last step
                finer = _other_values(training[last.column], row[last.column].iloc[0], 10 * VALUES)
                options = [(*kept, each) for each in (last, *finer) if each.size <= last.size]
                scores, flipped = tried(options)
            return smallest(options, scores, flipped)
        best: dict[frozenset[str], tuple[Change, ...]] = {}
        for index in np.argsort(sign * scores[:, code], kind="stable"):
            best.setdefault(frozenset(change.column for change in options[index]), options[index])
        beam = list(best.values())[:BEAM]
        if depth == 0:
            useful = set().union(*list(best)[:MOST_COLUMNS])
            singles = [change for change in singles if change.column in useful]

    others = training[answers(scorer, fit.train_scores, threshold) != answer]
    options, flip = list(_towards_nearest(problem, row, others, holding)), None
    while options and (outcome := tried(options))[1].any():  # then it drops whichever changes it can do without
        flip = smallest(options, *outcome)
        count = len(flip.changes) if MOST_CHANGES < len(flip.changes) <= MOST_PRUNED else 0
        options = [flip.changes[:at] + flip.changes[at + step :] for step in (1, 2, 4) for at in range(count)]
        options = [option for option in options if option]
    return flip


def _changed(row: pd.DataFrame, options: Sequence[tuple[Change, ...]]) -> pd.DataFrame:
    rows, values = row.take(np.zeros(len(options), int)).reset_index(drop=True), dict[str, dict[int, Any]]()
    for index, option in enumerate(options):
        for change in option:
            values.setdefault(change.column, {})[index] = change.value
    for name, by_option in values.items():
        rows.loc[list(by_option), name] = list(by_option.values())
    return rows.set_axis(row.index.repeat(len(rows)))


def _other_values(training: pd.Series, value: Any, count: int) -> list[Change]:
    name, present = str(training.name), training.dropna()
    if training.dtype.kind != "f":
        return [
            Change(name, level, LEVEL_SIZE) for level in present.value_counts().index[:MOST_LEVELS] if level != value
        ]
    ordered = np.sort(present.to_numpy())
    values = np.unique(ordered)
    if len(values) > count:  # short of the extremes, which are not plausible
        values = np.unique(np.quantile(ordered, np.linspace(0.01, 0.99, count), method="nearest"))

    def rank(at: Any) -> Any:
        return (ordered.searchsorted(at, "left") + ordered.searchsorted(at, "right")) / (2 * max(len(ordered), 1))

    sizes = LEVEL_SIZE + np.abs(rank(values) - 0.5) if pd.isna(value) else np.abs(rank(values) - rank(value))
    return [Change(name, float(new), float(size)) for new, size in zip(values, sizes, strict=True) if new != value]


def _without_words(problem: Problem, row: pd.DataFrame, name: str, words: Sequence[str]) -> Iterator[Change]:
    pieces = pieces_of(row[name].iloc[0], name, problem.dataset.columns)
    words = [word for word in words if word in {piece.lower() for piece in pieces[1::2]}]
    for count in range(1, min(len(words), MOST_WORDS) + 1):
        text = "".join(piece for piece in pieces if piece.lower() not in words[:count])
        yield Change(name, text, count * WORD_SIZE, tuple(words[:count]))


def _towards_nearest(
    problem: Problem, row: pd.DataFrame, others: pd.DataFrame, holding: dict[str, float]
) -> Iterator[tuple[Change, ...]]:
    """Ever more of the values of the nearest rows that get another answer, starting with what holds this one up."""
    texts = problem.dataset.columns.texts
    names = sorted((name for name in row if name not in texts), key=lambda name: -holding.get(name, 0))
    if others.empty or not names:
        return
    ours = row.iloc[0]
    for index in np.argsort(distances(row, others, problem.dataset.columns), kind="stable")[:BEAM]:
        theirs = others.iloc[index]
        differ = theirs.ne(ours) & ~(theirs.isna() & ours.isna())
        changes = [Change(name, theirs[name], 1) for name in names if differ[name]]
        counts = np.unique(np.geomspace(1, len(changes), 30).round().astype(int)) if changes else ()
        yield from (tuple(changes[:count]) for count in counts)
