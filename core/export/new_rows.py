"""A model's answers to a file of new rows. Workers read and answer it piece by piece."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import IO, Any, TypeVar

import numpy as np
import pandas as pd

from ..analyses.explaining.listing import side_by_side
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..data.checks import shift
from ..data.schema import NewRows, Schema, all_read, read_rows
from ..data.schema.oddities import Oddities
from ..data.schema.pieces import Piece, pieces
from ..data.schema.rows import column_warnings, evidence
from ..data.schema.shaping import Gaps, exclusions
from ..data.table import Reading
from ..errors import InputError, counted
from ..evaluation.phrases import average_stands_in
from ..fitting.fit import Fit
from ..fitting.scheduling import FULL_FITS
from ..models.budget import draw_tie_breakers, ranks, untied
from ..models.decider import Decider
from ..runtime.background import Deadline
from ..runtime.jobs import Job, JobCache
from ..runtime.tasks import Priority
from .predictions import DeciderSpec, decider_spec
from .spreadsheet import to_csv

T = TypeVar("T")

CHUNK_ROWS = 20_000
PREVIEW_ROWS, MOST_NOTES = 200, 40


@dataclass(frozen=True, eq=False)
class Answers:
    """A model's answers to a file of new rows, as far as the file has been read.

    A row that cannot be read, or that fails a filter, has no answer, and a `note` that says why.
    """

    csv: bytes  # the latest piece's rows: the answer and probabilities, and then the cells as typed
    rows: pd.DataFrame  # the first few of the file, as the CSV has them
    count: int
    answered: int
    first_problem: tuple[int, str] | None
    excluded: Counter[str]  # the rows that fail a filter, by the reason
    gaps: Gaps
    oddities: dict[str, Oddities]
    notes: tuple[str, ...]
    done: float
    schema: Schema
    flagged: int  # with two classes
    reviewed: int
    without_stakes: int  # the rows that lack a usable cost or gain of their own, where that decides them
    above_cut_off: int  # the rows that the saved model would flag, which under a budget are not those of the best ranks
    total_score: float
    sample: pd.DataFrame  # of the rows that were read; its index is a random key, of which the least are kept

    @property
    def warnings(self) -> tuple[str, ...]:
        """Sentences on the rows that got no answer, and on gaps and odd values in each column."""
        found = [*exclusions(self.excluded), *column_warnings(self.schema, self.oddities, self.gaps)]
        found += filter(None, [average_stands_in(self.without_stakes, "row")])
        if self.first_problem:
            row, problem = self.first_problem
            unread = counted(self.count - self.answered - self.excluded.total(), "row")
            found.insert(0, f"{unread} could not be read and got no answer. Row {row + 1:,}: {problem}.")
        return tuple(found)

    def then(self, later: "Answers") -> "Answers":
        """These answers joined with those for the next piece of the file."""
        problem = later.first_problem and (self.count + later.first_problem[0], later.first_problem[1])
        return replace(
            later,
            rows=self.rows,
            count=self.count + later.count,
            answered=self.answered + later.answered,
            first_problem=self.first_problem or problem,
            excluded=self.excluded + later.excluded,
            gaps=self.gaps + later.gaps,
            oddities={name: earlier + later.oddities[name] for name, earlier in self.oddities.items()},
            flagged=self.flagged + later.flagged,
            reviewed=self.reviewed + later.reviewed,
            without_stakes=self.without_stakes + later.without_stakes,
            above_cut_off=self.above_cut_off + later.above_cut_off,
            total_score=self.total_score + later.total_score,
            sample=_random_sample(pd.concat([self.sample, later.sample])),
            notes=tuple(dict.fromkeys(self.notes + later.notes))[:MOST_NOTES],
        )


def answer(
    comparison: Comparison, model: ModelRun, stream: IO[bytes], name: str, job_cache: JobCache, deadline: Deadline
) -> Iterator[Answers]:
    """Answers a file of new rows, and yields the answers so far after each piece.

    It ends early if the deadline passes, and raises InputError for a file that cannot be used.
    """
    spec = decider_spec(comparison, model)

    def each(calls: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        def start(function: Callable[..., T], *arguments: Any) -> Job[T]:
            key = model.fit.key.then("new rows", secrets.token_hex())
            return job_cache.job(key, function, *arguments, priority=Priority.LONG, fits=FULL_FITS, keep=False)

        for job in deadline.in_order((start(*call) for call in calls), job_cache.workers.width):
            if job.error:
                raise InputError(job.error)
            yield job.result()

    # What one piece shows of the decimal mark or the order of dates holds for them all.
    shown: dict[str, Any] = {}
    several = (piece for piece in pieces(spec.schema, stream, name) if not piece.alone)
    for found, complete in each((evidence, spec.schema, piece.file, piece.reading) for piece in several):
        shown = found | shown
        if complete <= shown.keys():
            break

    def read() -> Iterator[tuple[Piece, Reading]]:
        return ((piece, replace(piece.reading, **shown)) for piece in pieces(spec.schema, stream, name))

    # A rank is among all the rows, so under a budget they are scored once to rank them, and again to write them.
    scores = list(each((_ranking_scores, spec, model.fit, *part) for part in read())) if spec.budgeted else []
    order, allowed = _ranked(spec, scores)
    if deadline.spent:
        return
    so_far = None
    calls = (
        (_answers, spec, model.fit, *part, at, order[at] if order else None, allowed) for at, part in enumerate(read())
    )
    for latest in each(calls):
        yield (so_far := so_far.then(latest) if so_far else latest)


def _ranked(spec: DeciderSpec, scores: list[np.ndarray]) -> tuple[list[np.ndarray], int]:
    """Each piece's ranks, and how many rows the budget allows."""
    if not (rows := sum(map(len, scores))):
        return [], 0
    order = ranks(untied(np.concatenate(scores), draw_tie_breakers(rows, spec.seed)))
    return np.split(order, np.cumsum([len(of_piece) for of_piece in scores])[:-1]), spec.scorer.decision.allows(rows)


def _scored(
    model: Decider, spec: DeciderSpec, piece: Piece, reading: Reading
) -> tuple[NewRows, pd.DataFrame, np.ndarray]:
    """Reads one piece of the file, and gives its rows, their features and the model's probabilities."""
    new = read_rows(spec.schema, piece.file, what="new file", reading=reading, lines_before=piece.lines_before)
    features = new.answerable[spec.features]
    chunks = [model.scores(features.iloc[i : i + CHUNK_ROWS]) for i in range(0, len(features), CHUNK_ROWS)]
    return new, features, np.vstack([np.empty((0, len(model.classes))), *chunks])


def _ranking_scores(spec: DeciderSpec, fit: Fit, piece: Piece, reading: Reading) -> np.ndarray:
    """The number by which a budget ranks each row of one piece. This runs in a worker."""
    model = spec.decider(fit)
    new, _, scores = _scored(model, spec, piece, reading)
    return model.worth(scores, model.stakes_of(new.answerable))


def _answers(
    spec: DeciderSpec, fit: Fit, piece: Piece, reading: Reading, number: int, order: np.ndarray | None, allowed: int
) -> Answers:
    """Answers one piece of the file, given its rows' ranks under any budget. This runs in a worker."""
    model, first = spec.decider(fit), number == 0
    new, features, scores = _scored(model, spec, piece, reading)
    if len(new.problems) == len(new.frame) and first:
        all_read(new, "new file")
    amounts = new.answerable[own.columns if (own := spec.scorer.own_stakes) else []]
    stakes = model.stakes_of(amounts)
    predicted = model.decide(scores, None if order is None else order <= allowed, stakes=stakes)
    columns = {"predicted": predicted}
    columns |= {f"P({label})": score for label, score in zip(model.classes, scores.T, strict=True)}
    if stakes is not None:
        columns["at stake"] = stakes
    if order is not None:
        columns["rank"] = pd.array(order, dtype="Int64")
    ours = pd.DataFrame(columns, features.index).reindex(new.frame.index)
    if new.problems or new.excluded or not piece.alone:  # a later piece may need the column
        ours["note"] = pd.Series({**new.problems, **new.excluded}, dtype="str") + "."
    rows, keys = side_by_side(ours, new.as_typed()), np.random.default_rng([spec.seed, number]).random(len(features))
    return Answers(
        csv=to_csv(rows, header=first),
        rows=rows.iloc[: PREVIEW_ROWS if first else 0].copy(),
        count=len(rows),
        answered=len(features),
        first_problem=next(iter(new.problems.items()), None),
        excluded=Counter(new.excluded.values()),
        gaps=new.gaps,
        oddities=dict(new.oddities),
        notes=new.notes,
        done=piece.done,
        schema=spec.schema,
        flagged=int((predicted == spec.scorer.positive).sum()),
        reviewed=int((~np.isin(predicted, model.classes)).sum()),
        without_stakes=int((~(amounts >= 0)).any(axis=1).sum()),
        above_cut_off=int((model.decide(scores, stakes=stakes) == spec.scorer.positive).sum()),
        total_score=float(scores[:, model.classes.index(spec.scorer.positive)].sum()),
        sample=_random_sample(features.iloc[:, : shift.MOST_COLUMNS].set_axis(keys)),
    )


def _random_sample(sample: pd.DataFrame) -> pd.DataFrame:
    """Keeps the rows with the least random keys, so that the samples of two pieces merge into a fair one."""
    return sample.iloc[np.argsort(sample.index)[: shift.MOST_ROWS]]


def gathered(steps: Iterable[Answers]) -> Iterator[tuple[Answers, list[bytes]]]:
    """Pairs each step of `answer` with all the pieces of CSV so far."""
    parts: list[bytes] = []
    for step in steps:
        parts.append(step.csv)
        yield step, parts
