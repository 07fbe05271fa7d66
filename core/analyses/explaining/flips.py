"""The smallest plausible change to a row that gives it another answer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...evaluation.metrics import decide_or_review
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


@dataclass(frozen=True, eq=False)
class RowDecision:
    """How one row, and each changed copy of it, gets its answer from a model's scores."""

    scorer: Scorer
    threshold: float  # under a budget, it allows for the random number that breaks the row's ties
    amounts: Mapping[str, float]  # the row's own costs or gains, by their columns

    def answers(self, scores: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        """Each copy's answer, as a position among the board's classes, after which comes review.

        A cost or a gain that is one of the features follows the copies' values, and any other stays the row's.
        """
        scorer = self.scorer
        if not scorer.two_class:
            return decide_or_review(scores, scorer.matrix, scorer.decision.review_cost)
        score = scores[:, scorer.positive_index]
        lower, upper = scorer.pair if scorer.reviews else (self.threshold, self.threshold)
        if own := scorer.own_stakes:
            stake = own.of({name: rows.get(name, amount) for name, amount in self.amounts.items()})
            if scorer.budgeted:
                score = scorer.prices.at_average_stake(score, stake, own.average)
            else:
                lower, upper = scorer.prices.band(stake)
        return np.where((score > lower) & (score <= upper), 2, (score > upper) != scorer.positive_first)


def smallest_flip(
    problem: Problem,
    fit: Fit,
    row: pd.DataFrame,
    found: Contributions,
    support: Support,
    decision: RowDecision,
) -> Flip | None:
    """The smallest plausible change that gives the row another answer, with the changes that it entails."""
    flip = _search(problem, fit, row, found=found, support=support, decision=decision)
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
    decision: RowDecision,
) -> Flip | None:
    """A beam search for the fewest changes, and then the shortest way, among values that training rows have.

    The columns that a change fixes follow it at no charge, and are not listed among the changes.
    """
    trained, training = fit.trained, problem.rows(fit.train_rows)
    scorer, (answer,) = decision.scorer, decision.answers(found.probability[None], row)
    code, is_class = scorer.positive_index, answer < len(scorer.classes)
    if not scorer.two_class:
        code = answer if is_class else int(found.probability.argmax())
    holds_up = scorer.answer_names[answer] == scorer.positive if scorer.two_class else is_class
    sign = 1 if holds_up else -1  # of what keeps the answer as it is

    def tried(options: Sequence[tuple[Change, ...]]) -> tuple[np.ndarray, np.ndarray]:
        rows = support.followed(_changed(row, options), row)
        scores = trained.probabilities(rows)
        return scores, (decision.answers(scores, rows) != answer) & support.possible(rows, row)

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

    others = training[decision.answers(fit.train_scores, training) != answer]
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
