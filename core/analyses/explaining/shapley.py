"""What each column, and each word of a text, adds to one row's probabilities.

These are interventional Shapley values of the whole pipeline. A column that is left out takes a background row's value,
and a word that is left out is dropped from its text.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import comb

from ...data.dataset import Columns
from ...data.ranges import OTHER
from ...models.text import word_pattern

Predict = Callable[[pd.DataFrame], np.ndarray]

MOST_EXACT = 8  # players; with more, their orders are sampled
MOST_WORDS = 100
EXACT_ROWS, SAMPLED_ROWS = 40_000, 4200  # that the model is asked about
MOST_CELLS, CELLS_AT_ONCE = 40_000_000, 2_000_000
ORDERS = (16, 40, 120)


@dataclass(frozen=True)
class Player:
    """One column or word that gets a contribution.

    Past a limit, the remaining columns play as one, and so do a text's remaining words.
    """

    columns: tuple[str, ...]
    word: str | None = None

    @property
    def column(self) -> str:
        """The name under which its contribution is listed."""
        return self.columns[0] if len(self.columns) == 1 else "(other columns)"


@dataclass(frozen=True, eq=False)
class Contributions:
    """What each player adds to one row's probabilities.

    Each array ends with an entry for every class. The base and the values add up to the probability.
    """

    players: tuple[Player, ...]
    values: np.ndarray
    errors: np.ndarray  # their standard errors; 0 where every coalition was tried
    base: np.ndarray
    probability: np.ndarray

    def by_column(self, code: int) -> dict[str, float]:
        """What each column adds to the class `code`, with a text's words summed. The largest come first."""
        totals = pd.Series(self.values[:, code]).groupby([player.column for player in self.players], sort=False).sum()
        return {name: float(totals[name]) for name in totals.abs().sort_values(ascending=False, kind="stable").index}

    def by_word(self, code: int) -> dict[str, dict[str, float]]:
        """For each text column, what each of its words adds to the class `code`. The largest come first."""
        found: dict[str, dict[str, float]] = {}
        for index in np.argsort(-np.abs(self.values[:, code]), kind="stable"):
            if (player := self.players[index]).word is not None:
                found.setdefault(player.column, {})[player.word] = float(self.values[index, code])
        return found


def pieces_of(text: str, name: str, columns: Columns) -> list[str]:
    """The text cut so that its words are at the odd places."""
    return re.split(f"({word_pattern(name in columns.unspaced)})", text)


def players_of(row: pd.DataFrame, columns: Columns, apart: Sequence[str]) -> tuple[Player, ...]:
    """Divides a row into players. Each word is one, as is each column that is `apart`; the rest play together."""
    found, kept = [], set(apart)
    for name in (name for name in row if name in kept or name in columns.texts):
        if name in columns.texts:
            words = list(Counter(word.lower() for word in pieces_of(row[name].iloc[0], name, columns)[1::2]))
            words = words if len(words) <= MOST_WORDS else [*words[:MOST_WORDS], OTHER]
            found += [Player((name,), word) for word in words]
        else:
            found.append(Player((name,)))
    rest = tuple(name for name in row if name not in kept and name not in columns.texts)
    return (*found, Player(rest)) if rest else tuple(found)


def contributions(
    predict: Predict, row: pd.DataFrame, background: pd.DataFrame, columns: Columns, apart: Sequence[str], seed: int
) -> Contributions:
    """Computes a row's Shapley values: exactly for a few players, and from sampled orders for more.

    Where not all of `background` can be used, rows are taken evenly along it. Sort it by score for a true base.
    """
    players, background = players_of(row, columns, apart), background.drop(columns=list(columns.texts))
    width = row.shape[1] + sum(len(row[name].iloc[0]) for name in columns.texts) // 4
    game = _Game(predict, row, columns, players, rows_at_once=max(1, CELLS_AT_ONCE // width))
    if len(players) <= MOST_EXACT:
        return _exact(game, background, min(EXACT_ROWS, MOST_CELLS // width))
    return _sampled(game, background, min(SAMPLED_ROWS, MOST_CELLS // width), np.random.default_rng(seed))


@dataclass(frozen=True, eq=False)
class _Game:
    predict: Predict
    row: pd.DataFrame
    columns: Columns
    players: tuple[Player, ...]
    rows_at_once: int

    def worth(self, taken: np.ndarray, background: pd.DataFrame, sources: np.ndarray) -> np.ndarray:
        """The answers for rows that have the `taken` players from the row, and the others from their sources."""
        both = pd.concat([background, self.row[background.columns]], ignore_index=True)
        chunks = (slice(start, start + self.rows_at_once) for start in range(0, len(taken), self.rows_at_once))
        return np.vstack([self.predict(self._mixed(taken[chunk], both, sources[chunk])) for chunk in chunks])

    def _mixed(self, taken: np.ndarray, both: pd.DataFrame, sources: np.ndarray) -> pd.DataFrame:
        parts = [
            both[list(player.columns)].take(np.where(from_row, len(both) - 1, sources)).reset_index(drop=True)
            for player, from_row in zip(self.players, taken.T, strict=True)
            if player.word is None
        ]
        always = np.column_stack([taken, np.ones(len(taken), bool)])
        for name in self.columns.texts:
            places = {player.word: index for index, player in enumerate(self.players) if player.columns == (name,)}
            pieces = np.array(pieces_of(self.row[name].iloc[0], name, self.columns), dtype=object)
            owners = [
                places.get(each.lower(), places.get(OTHER, -1)) if at % 2 else -1 for at, each in enumerate(pieces)
            ]
            parts.append(pd.DataFrame({name: ["".join(pieces[kept]) for kept in always[:, owners]]}, dtype="str"))
        return pd.concat(parts, axis=1)[self.row.columns].set_axis(self.row.index.repeat(len(taken)))


def _evenly(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    return rows.iloc[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]


def _exact(game: _Game, background: pd.DataFrame, most_asked: int) -> Contributions:
    count = len(game.players)
    same = np.zeros(len(background), int)
    if background.shape[1]:
        same = background.groupby(list(background), dropna=False, sort=False).ngroup().to_numpy()
    _, first, weights = np.unique(same, return_index=True, return_counts=True)
    most = max(1, most_asked >> count)
    background, weights = (
        (background.iloc[first], weights) if len(first) <= most else (_evenly(background, most), np.ones(most, int))
    )

    coalitions = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    sources = np.tile(np.arange(len(background)), len(coalitions))
    answers = game.worth(np.repeat(coalitions, len(background), axis=0), background, sources)
    worth = np.average(answers.reshape(len(coalitions), len(background), -1), axis=1, weights=weights)
    values = np.zeros((count, worth.shape[1]))
    for player in range(count):
        without = np.flatnonzero(~coalitions[:, player])
        shares = 1 / (count * comb(count - 1, coalitions[without].sum(axis=1)))
        values[player] = shares @ (worth[without + (1 << player)] - worth[without])
    return Contributions(
        game.players, values=values, errors=np.zeros_like(values), base=worth[0], probability=answers[-1]
    )


def _sampled(game: _Game, background: pd.DataFrame, most_asked: int, rng: np.random.Generator) -> Contributions:
    """From each background row it walks to the row, one player at a time, in a random order and in its reverse."""

    def differing(rows: pd.DataFrame) -> np.ndarray:
        cells = game.row.iloc[0][rows.columns]
        equal = rows.eq(cells) | (rows.isna() & cells.isna())
        return np.column_stack(
            [
                ~equal[list(player.columns)].all(axis=1) if player.word is None else np.ones(len(rows), bool)
                for player in game.players
            ]
        )

    steps = differing(_evenly(background, 20)).sum(axis=1).mean() + 1
    # In coarse steps, so that a small change to the row seldom moves the base.
    background = _evenly(
        background, max((count for count in ORDERS if 2 * count * steps <= most_asked), default=ORDERS[0])
    )
    orders = [rng.permutation(np.flatnonzero(differs)) for differs in differing(background)]
    walks = [walk for order in orders for walk in (order, order[::-1])]
    taken = [np.zeros((len(walk) + 1, len(game.players)), bool) for walk in walks]
    for coalitions, walk in zip(taken, walks, strict=True):
        coalitions[:, walk] = np.tri(len(walk) + 1, len(walk), -1, dtype=bool)
    lengths = [len(coalitions) for coalitions in taken]
    sources = np.repeat(np.arange(len(walks)) // 2, lengths)
    answers = np.split(game.worth(np.vstack(taken), background, sources), np.cumsum(lengths)[:-1])

    gains = np.zeros((len(orders), len(game.players), answers[0].shape[1]))
    for index, (walk, along) in enumerate(zip(walks, answers, strict=True)):
        gains[index // 2, walk] += np.diff(along, axis=0) / 2
    base = np.mean([along[0] for along in answers], axis=0)
    errors = gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
    return Contributions(game.players, values=gains.mean(axis=0), errors=errors, base=base, probability=answers[0][-1])
