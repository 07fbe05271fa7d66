"""The votes of the k nearest rows at every pixel, counted by blocks of pixels.

Over a small block, most rows are among the k nearest everywhere or nowhere. Only the others, its candidates, are
handed on to its parts, and a block whose candidates are all of one class needs no closer look.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

SPLIT = 4  # a block has SPLIT × SPLIT parts
SIDES = (64, 16, 4, 1)  # of the parts, in pixels
TIE = 1e-10  # distances that differ by less than this share may be ranked either way
BATCH_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class _Blocks:
    row: np.ndarray
    column: np.ndarray
    seats: np.ndarray  # how many of its candidates are among the k nearest
    count: np.ndarray  # of its candidates
    candidates: np.ndarray  # of one block after another


def count_votes(across: np.ndarray, up: np.ndarray, labels: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Votes as [row, column, class], and the flat positions of the pixels where rows of two classes tie for a seat.

    The distance from a pixel to row n is `across[column, n] + up[row, n]`, or any rising function of that.
    """
    size, rows = across.shape
    span = -(-size // (SPLIT * SIDES[0]))
    tables = [np.pad(table, ((0, span * SPLIT * SIDES[0] - size), (0, 1)), "edge") for table in (across, up)]
    ballots = np.eye(labels.max() + 2, dtype=np.float32)[np.append(labels, -1), :-1]  # the last row is padding
    row, column = np.divmod(np.arange(span**2), span)
    blocks = _Blocks(
        row,
        column,
        seats=np.full(span**2, k),
        count=np.full(span**2, rows),
        candidates=np.tile(np.arange(rows), span**2),
    )
    votes = np.zeros((span, span, ballots.shape[1]), dtype=np.int16)
    for side in SIDES:
        votes = votes.repeat(SPLIT, axis=1).repeat(SPLIT, axis=0)
        # As [pixel of a block, block × row], so that one `take` gathers all that a batch needs.
        strips = [np.hstack(np.split(table, len(table) // (SPLIT * side))) for table in tables]
        parts = [
            _split(batch, strips, ballots, side=side, size=size, votes=votes) for batch in _batches(blocks, side, rows)
        ]
        if parts:
            blocks = _Blocks(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
    return votes[:size, :size], blocks.row * size + blocks.column


def _batches(blocks: _Blocks, side: int, padding: int) -> Iterator[_Blocks]:
    """Blocks with about as many candidates as each other, which are padded into a matrix."""
    starts, grades = blocks.count.cumsum() - blocks.count, np.ceil(1.5 * np.log2(blocks.count))
    for grade in np.unique(grades):
        alike = np.flatnonzero(grades == grade)
        places = np.arange(max(blocks.count[alike].max(), blocks.seats[alike].max() + 1))
        step = max(1, BATCH_CELLS // (len(places) * SPLIT * max(side, SPLIT)))
        for some in np.split(alike, range(step, len(alike), step)):
            listed = blocks.candidates.take(starts[some, None] + places, mode="clip")
            candidates = np.where(places < blocks.count[some, None], listed, padding)
            yield _Blocks(blocks.row[some], blocks.column[some], blocks.seats[some], blocks.count[some], candidates)


def _split(
    batch: _Blocks, strips: list[np.ndarray], ballots: np.ndarray, side: int, size: int, votes: np.ndarray
) -> _Blocks:
    """Adds the votes that are certain in each part of these blocks, and gives the parts that are still open."""
    each, width = np.arange(len(batch.row)), batch.candidates.shape[1]
    real = batch.candidates < len(ballots) - 1
    (low_x, high_x), (low_y, high_y) = (
        _bounds(strip.take(place[:, None] * len(ballots) + batch.candidates, axis=1), real)
        for strip, place in zip(strips, (batch.column, batch.row), strict=True)
    )
    low = (low_y[:, :, None] + low_x[:, None]).reshape(len(each), -1, width)
    high = (high_y[:, :, None] + high_x[:, None]).reshape(low.shape)
    ranked = np.sort(low)
    if side > 1:
        last_seat = np.sort(high)[each, :, batch.seats - 1]
    else:  # at one pixel, every candidate's two bounds lie equally far apart
        last_seat = ranked[each, :, batch.seats - 1] + (high[:, :, 0] - low[:, :, 0])
    seated = high < ranked[each, :, batch.seats][:, :, None]
    open_ = (low <= last_seat[:, :, None]) & ~seated

    cast, ones = ballots[batch.candidates], np.ones(ballots.shape[1], dtype=np.float32)
    certain, possible = seated.astype(np.float32) @ cast, open_.astype(np.float32) @ cast
    seats, count = batch.seats[:, None] - certain @ ones, possible @ ones
    unanimous = (possible == count[:, :, None]).astype(np.float32)
    down, along = np.divmod(np.arange(SPLIT**2), SPLIT)
    row, column = SPLIT * batch.row[:, None] + down, SPLIT * batch.column[:, None] + along
    by_block = votes.reshape(len(votes) // SPLIT, SPLIT, -1, SPLIT * len(ones))
    gained = certain + unanimous * seats[:, :, None]
    by_block[batch.row, :, batch.column] += gained.astype(np.int16).reshape(len(each), SPLIT, -1)

    kept = np.nonzero((unanimous @ ones == 0) & (np.maximum(row, column) * side < size))
    candidates = batch.candidates[kept[0]][open_[kept]]
    return _Blocks(row[kept], column[kept], seats[kept].astype(int), count[kept].astype(int), candidates)


def _bounds(terms: np.ndarray, real: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and most that one axis adds to each distance: from [pixel, block, candidate] to [block, part, same]."""
    # Taking the same amount from all the candidates at a pixel keeps their order, and narrows the bounds.
    mean = np.einsum("pbc,bc->pb", terms, real / real.sum(axis=1, keepdims=True))
    parts = np.subtract(terms, mean[:, :, None], out=terms).reshape(SPLIT, -1, *real.shape)
    slack, absent = TIE * mean.max(axis=0)[:, None], np.where(real, 0, np.inf)
    return (parts.min(axis=1) + (absent - slack)).swapaxes(0, 1), (parts.max(axis=1) + (absent + slack)).swapaxes(0, 1)
