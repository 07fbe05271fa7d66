"""Restates a linear model's weights in whole words, where its matrix holds TF-IDF weights and runs of characters."""

from collections.abc import Iterator

import numpy as np

from ...models.features import weighted_texts
from ...models.text import Tfidf
from .inspected import InspectedModel


def _texts(inspected: InspectedModel) -> Iterator[tuple[Tfidf, slice, slice, slice]]:
    """Each TF-IDF step of the model, with its columns in the matrix: all of them, its words and its runs."""
    for step, block in weighted_texts(inspected.pipeline[0]):
        words = slice(block.start, block.start + len(step.words_))
        yield step, block, words, slice(block.stop - len(step.runs_), block.stop)


def with_runs_in_words(inspected: InspectedModel, adds: np.ndarray) -> np.ndarray:
    """Moves what each run of characters adds at the probe to the probe's words that hold it, in equal shares.

    A run keeps what it adds if it comes only from words that the model does not know. The total is unchanged.
    """
    adds = adds.copy()
    for step, _, words, runs in _texts(inspected):
        here = np.flatnonzero(inspected.probe_values[words])
        held = step.runs_by_word()[here]
        holders = np.asarray(held.sum(axis=0)).ravel()
        adds[words.start + here] += held @ (adds[runs] / holders.clip(1))
        adds[runs] *= holders == 0
    return adds


def pulls_of_words(inspected: InspectedModel, weights: np.ndarray) -> np.ndarray:
    """Replaces each word's weight by what it adds to the score as a text by itself, runs and all.

    Pairs and runs get NaN, since they are not to be set against words.
    """
    pulls = weights.astype(float)
    for step, block, words, _ in _texts(inspected):
        pulls[block] = np.nan
        pulls[words] = step.transform(step.words_) @ weights[block]
    return pulls
