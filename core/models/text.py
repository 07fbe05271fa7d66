"""Weighs the words of a text, its word pairs and its runs of characters by TF-IDF, within bounds on memory."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from ..auc import auc
from ..data.dataset import UNSPACED
from .pooling import FEWEST_ROWS

WORD = r"\w+|[^\w\s!-~]"  # of any length; an emoji or a currency sign counts as one
CHARACTER_OR_WORD = rf"[^\W{UNSPACED}]+|[{UNSPACED}]|[^\w\s!-~]"

RUN_LENGTHS = range(2, 6)
LONGEST_WORD = 30  # characters of a word that are cut into runs
MOST_WORDS = 5000  # that are counted in a column; beyond these, TF-IDF keeps nothing that few rows hold
ROWS_AT_ONCE = 500
SKILL_FOLDS = 3
NO_SKILL, FULL_SKILL, LEAST_SHARE = 0.55, 0.8, 0.1  # two AUCs, and the share of its length that a text has at the first


def word_pattern(unspaced: bool) -> str:
    """Gives the pattern of a word. With no spaces to show where words end, each character counts as one."""
    return CHARACTER_OR_WORD if unspaced else WORD


class Tfidf(TransformerMixin, BaseEstimator):
    """Turns one column of texts into a sparse matrix of TF-IDF weights, in single precision.

    Its columns are words, then pairs of neighbouring words, then runs of 2 to 5 characters within a word, by which a
    model knows a word's other forms and misspellings. The weights are those of scikit-learn's `TfidfVectorizer` with
    `sublinear_tf=True`, which takes several times as long, because it cuts a word up anew wherever it occurs.

    `most_terms` bounds the number of columns, and `runs` the mean number of runs in a row; with 0 there are none.
    Each row has the Euclidean length `length`, half of whose square goes to any runs. `token_pattern` matches a word.
    With `by_skill`, the length shrinks if the text says little about the class, lest its noise drown other columns.

    It gives away no more of anyone's text than counting words does. Runs are taken only from the words that it keeps.
    A pair, which can be a full name, needs five rows, unless `rare_pairs` is set because the words are characters.
    """

    def __init__(
        self,
        most_terms: int = 50_000,
        runs: int = 0,
        length: float = 1.0,
        token_pattern: str = WORD,
        rare_pairs: bool = False,
        by_skill: bool = False,
    ) -> None:
        self.most_terms, self.runs, self.length = most_terms, runs, length
        self.token_pattern, self.rare_pairs, self.by_skill = token_pattern, rare_pairs, by_skill

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Chooses the words, pairs and runs, and finds how rare each of them is."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> sparse.csr_matrix:
        """Fits as `fit` does, and gives the training rows' weights."""
        texts = _Texts.read(X, self.token_pattern)
        self._fit(texts)
        self.length_ = self.length
        matrix = self._weights(texts)
        if self.by_skill and y is not None:
            share = _earned_share(matrix, np.asarray(y))
            self.length_, matrix = self.length * share, matrix * np.float32(share)
        return matrix

    def transform(self, X: Iterable[str]) -> sparse.csr_matrix:
        """Gives each text's weights. A word that was never seen still counts by its runs."""
        check_is_fitted(self)
        return self._weights(_Texts.read(X, self.token_pattern))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names the columns. A run stands in square brackets, with a space where it starts or ends a word."""
        pairs = (f"{self.words_[first]} {self.words_[second]}" for first, second in self._pair_places())
        return np.array([*self.words_, *pairs, *(f"[{run}]" for run in self.runs_)], dtype=object)

    def runs_by_word(self) -> sparse.csr_matrix:
        """Counts the runs in the words, as [word, run]."""
        return _runs_in(self.words_, self.runs_)

    def _pair_places(self) -> list[list[int]]:
        return np.column_stack(np.divmod(self.pairs_, max(len(self.words_), 1))).tolist()

    def _fit(self, texts: "_Texts") -> None:
        counts, size = texts.counts(), len(texts.words)
        rows, codes = texts.pairs(texts.words)
        codes, which = np.unique(codes, return_inverse=True)
        pair_rows = _tally(rows, which, (len(texts), len(codes))).getnnz(axis=0)
        pair_rows[pair_rows < (1 if self.rare_pairs else FEWEST_ROWS)] = 0
        holding = np.concatenate([counts.getnnz(axis=0), pair_rows])
        most = max(min(MOST_WORDS, np.count_nonzero(holding)), np.count_nonzero(holding >= FEWEST_ROWS))
        # A pair is never commoner than its words, which win a tie, so the words of a kept pair are kept too.
        kept = np.sort(_commonest_first(holding)[: min(most, self.most_terms // 2 if self.runs else self.most_terms)])
        words, pairs = kept[kept < size], codes[kept[kept >= size] - size]
        first, second = (np.searchsorted(words, place) for place in np.divmod(pairs, max(size, 1)))
        self.words_ = [texts.words[at] for at in words]
        self.pairs_ = np.asarray(first * len(words) + second)
        self.runs_, run_rows = self._chosen_runs(texts.words, counts, most=self.most_terms - len(kept))
        holding = np.concatenate([holding[kept], run_rows])
        self.idf_ = (np.log((1 + len(texts)) / (1 + holding)) + 1).astype(np.float32)

    def _chosen_runs(self, words: list[str], counts: sparse.csr_matrix, most: int) -> tuple[list[str], np.ndarray]:
        """Gives up to `most` runs of the kept words, and how many rows hold each.

        Where the rows would hold too many, the commonest runs go first: they take the most room, and say the least.
        """
        if not self.runs:
            return [], np.zeros(0, int)
        runs = sorted({run for word in self.words_ for run in _runs_of(word)})
        in_words, holding = _runs_in(words, runs), np.zeros(len(runs), int)
        for start in range(0, counts.shape[0], ROWS_AT_ONCE):
            holding += (counts[start : start + ROWS_AT_ONCE] @ in_words).getnnz(axis=0)
        order = _commonest_first(holding)
        total, starts = np.append(0, holding[order].cumsum()), np.arange(len(order) + 1)
        held = total[np.minimum(starts + most, len(order))] - total  # by the runs from each place on
        start = int(np.argmax(held <= self.runs * counts.shape[0]))
        kept = np.sort(order[start : start + most])
        return [runs[at] for at in kept], holding[kept]

    def _weights(self, texts: "_Texts") -> sparse.csr_matrix:
        counts, (rows, codes) = texts.counts(), texts.pairs(self.words_)
        known = np.isin(codes, self.pairs_)
        pairs = _tally(rows[known], np.searchsorted(self.pairs_, codes[known]), (len(texts), len(self.pairs_)))
        place = texts.places_in(self.words_)
        seen = np.flatnonzero(place >= 0)
        words = counts @ _tally(seen, place[seen], (len(place), len(self.words_)))
        blocks = [sparse.hstack([words, pairs], format="csr")]
        if self.runs_:
            blocks.append(counts @ _runs_in(texts.words, self.runs_))
        for block, idf in zip(blocks, np.split(self.idf_, [blocks[0].shape[1]]), strict=False):
            block.data = (1 + np.log(block.data)) * idf[block.indices]
            if block.nnz:
                normalize(block, copy=False)
            block.data *= self.length_ / len(blocks) ** 0.5
        matrix = sparse.hstack(blocks, format="csr")
        matrix.sort_indices()
        return matrix


@dataclass(frozen=True, eq=False)
class _Texts:
    """Holds texts as one long sequence of words, each by its number."""

    words: list[str]  # the distinct ones, in alphabetical order
    sequence: np.ndarray  # of places in `words`
    rows: np.ndarray  # the text that each of those is in
    size: int

    @classmethod
    def read(cls, texts: Iterable[str], token_pattern: str) -> Self:
        find, numbers = re.compile(token_pattern).findall, defaultdict[str, int](count().__next__)
        sequence, lengths = array("i"), []
        for text in texts:
            sequence.extend(map(numbers.__getitem__, found := find(text.lower())))
            lengths.append(len(found))
        words = sorted(numbers)
        place = np.argsort([numbers[word] for word in words])
        return cls(words, place[np.asarray(sequence)], np.repeat(np.arange(len(lengths)), lengths), len(lengths))

    def __len__(self) -> int:
        return self.size

    def counts(self) -> sparse.csr_matrix:
        """Counts each word in each text."""
        return _tally(self.rows, self.sequence, (self.size, len(self.words)))

    def places_in(self, vocabulary: Sequence[str]) -> np.ndarray:
        """Gives each distinct word's place in a vocabulary, or -1."""
        places = {word: at for at, word in enumerate(vocabulary)}
        return np.array([places.get(word, -1) for word in self.words], dtype=np.int64)

    def pairs(self, vocabulary: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Gives the row of each pair of neighbours from a vocabulary, and its code: first × the size + second."""
        place = self.places_in(vocabulary)[self.sequence]
        paired = (self.rows[:-1] == self.rows[1:]) & (place[:-1] >= 0) & (place[1:] >= 0)
        return self.rows[1:][paired], place[:-1][paired] * len(vocabulary) + place[1:][paired]


def _earned_share(matrix: sparse.csr_matrix, y: np.ndarray) -> float:
    """The share of its length that a text earns, by its AUC alone on rows that are held out in turn.

    A row's score for a class is how much more it is like that class's mean than like the mean of all (Rocchio).
    """
    classes = np.unique(y)
    member, scores = (y[:, None] == classes).astype(np.float32), np.zeros((len(y), len(classes)))
    fold = np.argsort(np.argsort(y, kind="stable")) % SKILL_FOLDS  # each class is dealt out evenly
    for held in (fold == at for at in np.unique(fold)):
        shares = member[~held] / member[~held].sum(axis=0).clip(1) - 1 / max((~held).sum(), 1)
        scores[held] = matrix[held] @ (matrix[~held].T @ shares)
    aucs = [np.nan_to_num(auc(y == label, scores[:, at]), nan=0.5) for at, label in enumerate(classes)]
    return float(np.interp(np.average(aucs, weights=member.sum(axis=0)), (NO_SKILL, FULL_SKILL), (LEAST_SHARE, 1)))


def _runs_of(word: str) -> list[str]:
    """The runs of 2 to 5 characters in a word, with a space to mark each of its ends."""
    padded = f" {word} "[: LONGEST_WORD + 2]
    return [padded[at : at + size] for size in RUN_LENGTHS for at in range(len(padded) - size + 1)]


def _runs_in(words: Sequence[str], runs: Sequence[str]) -> sparse.csr_matrix:
    """Counts each of these runs in each word."""
    places, found, lengths = {run: at for at, run in enumerate(runs)}, array("i"), []
    for word in words:
        found.extend(held := [places[run] for run in _runs_of(word) if run in places])
        lengths.append(len(held))
    return _tally(np.repeat(np.arange(len(words)), lengths), np.asarray(found), (len(words), len(runs)))


def _tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_matrix:
    """Counts how often each pair of a row and a column occurs, as a sparse matrix."""
    return sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def _commonest_first(holding: np.ndarray) -> np.ndarray:
    return np.argsort(-holding, kind="stable")
