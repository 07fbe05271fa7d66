"""The search for conditions under which a model's mistakes gather. What it finds has yet to be confirmed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...evaluation.gaps import loss_unit
from .conditions import Condition, conditions_on

MOST_CONDITIONS, BEAM = 3, 8
MOST_FOR_A_MODEL, MOST_COLUMNS = 3, 40
FEWEST_ROWS, LEAST_SHARE = 25, 0.02
PROMISING = 3.0  # standard errors

Find = tuple[float, tuple[Condition, ...]]  # how promising it was in the search, and its conditions


@dataclass(frozen=True, eq=False)
class Mistakes:
    """Some rows, and what each model's answer to each one costs."""

    cells: pd.DataFrame
    wrong: np.ndarray  # [model, row]
    costs: np.ndarray
    codes: tuple[str, ...] = ()  # the columns whose numbers may only name categories


class Search:
    """A beam search for the conditions under which a sum stands furthest above chance, in standard errors."""

    def __init__(self, searched: Mistakes, texts: Sequence[str], least_share: float) -> None:
        self.fewest = max(FEWEST_ROWS, max(LEAST_SHARE, least_share) * len(searched.cells))
        tried = conditions_on(_likeliest_columns(searched), texts, searched.codes)
        held = {each: each.holds(searched.cells) for each in tried}
        self.conditions = [each for each, rows in held.items() if self.fewest <= rows.sum() < len(rows)]
        shape = (len(self.conditions), len(searched.cells))
        self.masks = np.array([held[each] for each in self.conditions], dtype=np.float32).reshape(shape)
        # What the best of so many idle conditions adds to a squared z by chance.
        self.penalty = 2 * np.log(max(len(self.conditions), 2))

    def worst(self, costs: np.ndarray) -> Iterator[Find]:
        """Finds the segments in which these costs are highest.

        Each is sought among the rows that the earlier ones left.
        """
        left = np.ones(len(costs), bool)
        for _ in range(MOST_FOR_A_MODEL):
            if left.sum() < 2 * self.fewest or not costs[left].var():
                return
            gains = (costs - costs[left].mean()) / costs[left].std()
            promise, chosen = self._best(gains, np.ones(len(costs)), left, PROMISING**2)
            if not chosen:
                return
            yield promise, tuple(self.conditions[index] for index in chosen)
            left &= ~self.masks[list(chosen)].all(axis=0)

    def lead(self, saved: np.ndarray) -> Find:
        """Finds the segment in which one model saves most over another, given what it saves on each row.

        A model that is ahead everywhere has no segment, unless it is much further ahead in one.
        """
        saved = saved / loss_unit(saved)
        overall = max(saved.sum(), 0) ** 2 / max((saved**2).sum(), 1)
        strength, chosen = self._best(saved, saved**2, np.ones(len(saved), bool), overall + PROMISING**2)
        return strength, tuple(self.conditions[index] for index in chosen)

    def _best(
        self, gains: np.ndarray, variances: np.ndarray, among: np.ndarray, to_beat: float
    ) -> tuple[float, tuple[int, ...]]:
        best: tuple[float, tuple[int, ...]] = (to_beat, ())
        beam: list[tuple[int, ...]] = [()]
        values = np.array([np.ones(len(gains)), gains, variances], dtype=np.float32) * among
        for depth in range(MOST_CONDITIONS):
            inside = np.array([self.masks[list(chosen)].prod(axis=0) for chosen in beam])
            sums = (values[:, None] * inside).reshape(-1, len(gains)) @ self.masks.T
            rows, gain, variance = sums.reshape(3, len(beam), len(self.masks))
            narrower = (rows >= self.fewest) & (rows < (inside @ values[0])[:, None])
            strength = np.where(narrower & (gain > 0), gain**2 / variance.clip(1), 0)
            found: dict[tuple[int, ...], float] = {}
            for parent, index in zip(*np.unravel_index(np.argsort(-strength, None)[:200], strength.shape), strict=True):
                chosen = tuple(sorted((*beam[parent], int(index))))
                if strength[parent, index] and len(found) < BEAM and not self._repeats(chosen, found):
                    found[chosen] = float(strength[parent, index]) - depth * self.penalty
            if not (beam := list(found)):
                break
            best = max(best, (found[beam[0]], beam[0]))
        return best[0] - to_beat + 1, best[1]

    def _repeats(self, chosen: tuple[int, ...], found: dict[tuple[int, ...], float]) -> bool:
        """Whether it differs from two of those only in where a number is cut. The beam would fill with such."""

        def outline(indices: tuple[int, ...]) -> set[object]:
            conditions = (self.conditions[index] for index in indices)
            return {(each.column, each.test) if each.test in ("above", "at most") else each for each in conditions}

        return chosen in found or sum(outline(other) == outline(chosen) for other in found) >= 2


def _likeliest_columns(searched: Mistakes) -> pd.DataFrame:
    """Of a wide table, the numbers whose size or extremes go most with the mistakes, and the first other columns."""
    numbers = searched.cells.select_dtypes("number")
    others = searched.cells.columns.difference(numbers.columns, sort=False)[:MOST_COLUMNS]
    if numbers.shape[1] > MOST_COLUMNS:
        ranks, costs = numbers.rank(pct=True).fillna(0.5) - 0.5, searched.costs.mean(axis=0)
        links = [np.abs((costs - costs.mean()) @ each.to_numpy()) for each in (ranks, 2 * ranks.abs())]
        numbers = numbers.iloc[:, np.sort(np.argsort(-np.maximum(*links), kind="stable")[:MOST_COLUMNS])]
    return searched.cells[[name for name in searched.cells if name in numbers or name in others]]
