"""Seeded tables of the sizes that people bring."""

import numpy as np
import pandas as pd
from scipy.special import expit


def mixed(rows: int, classes: int = 2) -> pd.DataFrame:
    """12 columns of numbers and 8 of categories. The class follows some of each, and not in a straight line."""
    rng = np.random.default_rng(0)
    numbers, levels = rng.normal(size=(rows, 12)), rng.integers(0, [2, 3, 3, 4, 5, 6, 8, 12], (rows, 8))
    if classes == 2:
        odds = numbers[:, :4] @ [1, -0.7, 0.5, 0.3] + 0.8 * numbers[:, 4] * numbers[:, 5] + (levels[:, 2] == 1) - 1.6
        y = np.where(rng.random(rows) < expit(odds), "yes", "no")
    else:
        codes = rng.integers(0, classes, rows)
        numbers, y = numbers + rng.normal(size=(classes, 12))[codes], np.char.add("class ", codes.astype(str))
    frame = pd.DataFrame(numbers.round(3), columns=[f"number {at}" for at in range(12)])
    names = np.array([f"level {letter}" for letter in "abcdefghijkl"])
    return frame.assign(**{f"category {at}": names[own] for at, own in enumerate(levels.T)}, label=y)


def texts(rows: int) -> pd.DataFrame:
    """About 60 words each, from a vocabulary of 20,000, of which some lean to one class."""
    rng, vocabulary = np.random.default_rng(0), 20_000
    words = np.array(["".join(rng.choice(list("aeioubcdfglmnprst"), 6)) for _ in range(vocabulary)])
    usual, lean = 1 / np.arange(1, vocabulary + 1), rng.normal(0, 0.25, vocabulary)
    y, written = rng.integers(0, 2, rows), np.empty(rows, dtype=object)
    for code, chances in enumerate((usual * np.exp(lean), usual / np.exp(lean))):
        drawn = rng.choice(vocabulary, ((y == code).sum(), 60), p=chances / chances.sum())
        written[y == code] = [" ".join(row) for row in words[drawn]]
    return pd.DataFrame({"review": written, "label": np.array(["bad", "good"])[y]})


def wide(rows: int, columns: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, rows)
    numbers = rng.normal(size=(rows, columns)) + np.outer(y, np.arange(columns) < 200) * 0.8
    frame = pd.DataFrame(numbers.round(2), columns=[f"gene {at}" for at in range(columns)])
    return pd.concat([frame, pd.Series(np.array(["healthy", "ill"])[y], name="label")], axis=1)
