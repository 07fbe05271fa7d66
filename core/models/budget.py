"""Flags the rows with the highest scores, as many as a budget allows. Rows that tie are put in a random order."""

import math

import numpy as np

TIE = 1e-9  # scores that differ by less than this share of their size are tied


def draw_tie_breakers(rows: int, seed: int) -> np.ndarray:
    """Draws a number from −0.5 to 0.5 for each row, no two alike, which orders rows whose scores tie."""
    return np.random.default_rng(seed).permutation(rows) / rows - 0.5


def untied(score: np.ndarray, tie_breakers: np.ndarray) -> np.ndarray:
    """Moves each score very slightly by its row's tie-breaker, so that equal scores get an order."""
    return score + TIE * tie_breakers * np.maximum(np.abs(score), 1e-6)


def allowed(share: float | None, top: int | None, rows: int) -> int:
    """Counts how many of so many rows a budget flags. A share is rounded down, so that it is never overspent."""
    return min(top, rows) if top is not None else math.floor((share or 0) * rows + 1e-9)


def ranks(score: np.ndarray) -> np.ndarray:
    """Numbers the rows in the order of their scores, with 1 for the highest."""
    return np.argsort(np.argsort(-score, kind="stable"), kind="stable") + 1


def cut_offs(score: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Finds, for each count, a threshold that so many of these untied scores lie above."""
    falling = np.sort(score)[::-1]
    edges = np.concatenate([falling[:1], falling, [np.nextafter(falling[-1], -np.inf)]])
    flagged, passed = edges[counts], edges[counts + 1]
    middle = (flagged + passed) / 2
    return np.where(middle < flagged, middle, passed)


def clear_of_ties(cut_off: float, score: np.ndarray, flagged: np.ndarray) -> float:
    """Moves a budget's cut-off away from any scores that tie at it, so that rows can be judged one at a time.

    No random number can then part such rows. It moves just below the tie if the budget `flagged` most of them, and
    otherwise just above. But where the budget parts a tie, the lowest score is never flagged, and failing that the
    highest always is.
    """
    tied = np.abs(score - cut_off) <= TIE * max(abs(cut_off), 1e-6)
    if not tied.any():
        return cut_off
    share = flagged[tied].mean()
    flags = share > 0.5
    if 0 < share < 1:
        flags = (~tied & ~flagged).any() and (flags or not (~tied & flagged).any())
    return cut_off + (-2 if flags else 2) * TIE * max(abs(cut_off), 1e-6)
