"""Finds the words that a model relies on, by taking each out of rows that the model has not seen."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...data.sampling import stratified_sample
from ...errors import counted
from ...fitting.fit import Fit
from ...models.pooling import FEWEST_ROWS
from ...models.text import CHARACTER_OR_WORD, WORD
from ...problems.problem import Problem
from ...runtime.jobs import Job, JobCache
from ...runtime.tasks import Priority
from .importance import judged_fits

MOST_TRIED, MOST_LISTED = 150, 16  # words
MOST_READ = 4_000_000  # characters that are searched for words
MOST_ASKED = 1_000_000  # characters that a model is asked about
MOST_ROWS_OF_A_WORD = 40
METHOD = (
    "Each word was taken out of scored rows that hold it. Its figure is the probability that its class then lost, on "
    f"average. Of the {MOST_TRIED} words that go most with a class, those that move many rows far come first."
)


@dataclass(frozen=True, eq=False)
class Removals:
    """What taking each word out did to one fit's probabilities."""

    words: list[tuple[str, str]]  # each with its column first
    rows: np.ndarray  # how many of the rows that were read hold each word
    lost: np.ndarray  # the probability that those rows lost in all, as [word, class]


@dataclass(frozen=True)
class ReliedOn:
    """One word that the models rely on."""

    column: str
    word: str
    label: str  # the class that it speaks for
    rows: int
    adds: dict[int, float]  # to that class's probability in a row that holds it, by the model's slot
    name: str  # all but the last, in words


def start_removals(comparison: Comparison, model: ModelRun, job_cache: JobCache) -> list[Job[Removals]]:
    """Starts trying a model's words: in one job, in one for each fold, or in none if the table has no text."""
    problem = comparison.problem
    if not problem.dataset.columns.texts:
        return []
    return [
        job_cache.job(fit.key.then("words"), _removals, problem, fit, rows, priority=Priority.LONG, fits=10)
        for rows, fit in judged_fits(comparison, model, job_cache)
    ]


def _row_length(problem: Problem) -> float:
    """The characters in a row, on average. Any other cell counts as one."""
    features, texts = problem.dataset.features, problem.dataset.columns.texts
    return features.shape[1] + sum(features[name].iloc[problem.split.train].str.len().mean() for name in texts)


def _readable(problem: Problem, rows: np.ndarray) -> np.ndarray:
    return stratified_sample(rows, problem.dataset.y, max(int(MOST_READ / _row_length(problem)), 200), problem.seed)


def _pattern(problem: Problem, column: str) -> str:
    """What a word is. Models cut "don't" in two, but a reader does not."""
    return CHARACTER_OR_WORD if column in problem.dataset.columns.unspaced else rf"\w+(?:['’]\w+)+|{WORD}"


def _finder(problem: Problem, column: str, **more: object) -> CountVectorizer:
    return CountVectorizer(token_pattern=_pattern(problem, column), binary=True, **more)


def _candidates(problem: Problem) -> list[tuple[str, str]]:
    """The words that go most with a class in the training rows, less any so rare that it may be a name."""
    rows, found = _readable(problem, problem.split.train), []
    for column in problem.dataset.columns.texts:
        finder = _finder(problem, column, min_df=FEWEST_ROWS)
        try:
            holds = finder.fit_transform(problem.rows(rows)[column])
        except ValueError:  # no word is in so many rows
            continue
        strengths = np.nan_to_num(chi2(holds, problem.dataset.y[rows])[0])
        found += [
            (-strength, column, word) for strength, word in zip(strengths, finder.get_feature_names_out(), strict=True)
        ]
    return [(column, word) for _, column, word in sorted(found)[:MOST_TRIED]]


def _removals(problem: Problem, fit: Fit, rows: np.ndarray) -> Removals:
    words = _candidates(problem)
    share = len(rows) / len(problem.split.scored)
    most = max(1, round(share * min(MOST_ROWS_OF_A_WORD, MOST_ASKED / MOST_TRIED / _row_length(problem))))
    features = problem.rows(np.random.default_rng(problem.seed).permutation(_readable(problem, rows)))
    holding, lost = np.zeros(len(words), int), np.zeros((len(words), len(problem.dataset.classes)))
    for column in dict.fromkeys(column for column, _ in words):
        places = [at for at, (name, _) in enumerate(words) if name == column]
        holds = _finder(problem, column, vocabulary=[words[at][1] for at in places]).transform(features[column])
        holding[places] = holds.getnnz(axis=0)
        tried = [(at, row) for at, found in zip(places, holds.T.tolil().rows, strict=True) for row in found[:most]]
        if not tried:
            continue
        which, sources = np.array(tried).T
        whole, without = features.iloc[sources], features.iloc[sources].copy()
        pieces = re.compile(f"({_pattern(problem, column)})").split
        cut = [
            "".join(piece for piece in pieces(text) if piece.lower() != words[at][1])
            for at, text in zip(which, whole[column], strict=True)
        ]
        without[column] = pd.array(cut, dtype="str")
        np.add.at(lost, which, fit.trained.probabilities(whole) - fit.trained.probabilities(without))
    return Removals(words, holding, lost * (holding / holding.clip(1, most))[:, None])


def relied_on(comparison: Comparison, jobs: Mapping[int, Sequence[Job[Removals]]]) -> list[ReliedOn]:
    """The words that move the probabilities most, from each model's jobs by its slot. Waits for them."""
    done = {slot: [job.result() for job in its] for slot, its in jobs.items() if its and not any(j.error for j in its)}
    if not done:
        return []
    first = next(iter(done.values()))
    words, rows = first[0].words, np.sum([part.rows for part in first], axis=0)
    lost = {slot: np.sum([part.lost for part in parts], axis=0) for slot, parts in done.items()}
    together, dataset, found = np.sum(list(lost.values()), axis=0), comparison.problem.dataset, []
    # By the total alone, "and" would outrank "awful"; by the mean alone, one row's luck would.
    for at in np.argsort(-together.max(axis=1) / np.sqrt(rows.clip(1)), kind="stable")[:MOST_LISTED]:
        (column, word), code = words[at], int(together[at].argmax())
        if together[at, code] > 1e-6:
            place = f" in {column}" if dataset.features.shape[1] > 1 else ""
            name = f"“{word}”{place}, for '{dataset.shown_classes[code]}' ({counted(int(rows[at]), 'row')})"
            adds = {slot: float(each[at, code] / rows[at]) for slot, each in lost.items()}
            found.append(ReliedOn(column, word, dataset.classes[code], rows=int(rows[at]), adds=adds, name=name))
    return found


def word_table(words: Sequence[ReliedOn], models: Sequence[ModelRun]) -> pd.DataFrame:
    """Lays out what the words add, with a row for each word and a column for each model that was tried."""
    tried = [model for model in models if words and model.slot in words[0].adds]
    return pd.DataFrame({m.title: [each.adds[m.slot] for each in words] for m in tried}, [each.name for each in words])
