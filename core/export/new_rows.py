"""A model's answers to a file of new rows. Workers read and answer it piece by piece."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import IO, Any, TypeVar

import numpy as np
import pandas as pd

from ..analyses.explaining.listing import side_by_side
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..data.schema import Schema, all_read, read_rows
from ..data.schema.oddities import Oddities
from ..data.schema.pieces import Piece, pieces
from ..data.schema.rows import evidence
from ..data.table import Reading
from ..errors import InputError, counted
from ..fitting.fit import Fit
from ..fitting.predictions import FULL_FITS
from ..runtime.background import Budget
from ..runtime.jobs import Job, JobCache
from ..runtime.tasks import Priority
from .predictions import Recipe, recipe
from .spreadsheet import to_csv

T = TypeVar("T")

CHUNK_ROWS = 20_000
PREVIEW_ROWS, MOST_NOTES = 200, 40


@dataclass(frozen=True, eq=False)
class Answers:
    """For the file so far. A row that cannot be read has no answer, and a `note` that says why."""

    csv: bytes  # the latest piece's rows: the answer and probabilities, and then the cells as typed
    rows: pd.DataFrame  # the first few of the file
    count: int
    answered: int
    first_problem: tuple[int, str] | None
    oddities: dict[str, Oddities]
    notes: tuple[str, ...]
    done: float
    schema: Schema

    @property
    def warnings(self) -> tuple[str, ...]:
        found = [text for own in self.schema.fields for text in self.oddities[own.name].warnings(own)]
        if self.first_problem:
            (row, problem), unread = self.first_problem, counted(self.count - self.answered, "row")
            found.insert(0, f"{unread} could not be read and got no answer. Row {row + 1:,}: {problem}.")
        return tuple(found)

    def then(self, later: "Answers") -> "Answers":
        problem = later.first_problem and (self.count + later.first_problem[0], later.first_problem[1])
        return replace(
            later,
            rows=self.rows,
            count=self.count + later.count,
            answered=self.answered + later.answered,
            first_problem=self.first_problem or problem,
            oddities={name: own + later.oddities[name] for name, own in self.oddities.items()},
            notes=tuple(dict.fromkeys(self.notes + later.notes))[:MOST_NOTES],
        )


def answer(
    comparison: Comparison, model: ModelRun, stream: IO[bytes], name: str, job_cache: JobCache, budget: Budget
) -> Iterator[Answers]:
    """After each piece. It ends early if the budget is spent, and raises InputError for a file that cannot be used."""
    made = recipe(comparison, model)

    def each(calls: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        def start(function: Callable[..., T], *arguments: Any) -> Job[T]:
            key = model.fit.key.then("new rows", secrets.token_hex())
            return job_cache.job(key, function, *arguments, priority=Priority.LONG, fits=FULL_FITS, keep=False)

        for job in budget.in_order((start(*call) for call in calls), job_cache.workers.width):
            if job.error:
                raise InputError(job.error)
            yield job.result()

    # What one piece shows of the decimal mark or the order of dates holds for them all.
    shown: dict[str, Any] = {}
    several = (piece for piece in pieces(made.schema, stream, name) if not piece.alone)
    for found, complete in each((evidence, made.schema, piece.file, piece.reading) for piece in several):
        shown = found | shown
        if complete <= shown.keys():
            break
    so_far = None
    numbered = enumerate(pieces(made.schema, stream, name))
    for own in each(
        (_answers, made, model.fit, piece, replace(piece.reading, **shown), at == 0) for at, piece in numbered
    ):
        yield (so_far := so_far.then(own) if so_far else own)


def _answers(made: Recipe, fit: Fit, piece: Piece, reading: Reading, first: bool) -> Answers:
    model, new = made.decider(fit), read_rows(made.schema, piece.file, "new file", reading, piece.lines_before)
    features = new.frame.drop(list(new.problems))
    if features.empty and first:
        all_read(new, "new file")
    chunks = [model.scores(features.iloc[i : i + CHUNK_ROWS]) for i in range(0, len(features), CHUNK_ROWS)]
    scores = np.vstack([np.empty((0, len(model.classes))), *chunks])
    probabilities = {f"P({label})": own for label, own in zip(model.classes, scores.T, strict=True)}
    ours = pd.DataFrame({"predicted": model.decide(scores)} | probabilities, features.index).reindex(new.frame.index)
    if new.problems or not piece.alone:  # a later piece may need the column
        ours["note"] = pd.Series(new.problems, dtype="str") + "."
    rows = side_by_side(ours, new.as_typed())
    return Answers(
        csv=to_csv(rows, header=first),
        rows=rows.iloc[: PREVIEW_ROWS if first else 0].copy(),
        count=len(rows),
        answered=len(features),
        first_problem=next(iter(new.problems.items()), None),
        oddities=dict(new.oddities),
        notes=new.notes,
        done=piece.done,
        schema=made.schema,
    )


def gathered(steps: Iterable[Answers]) -> Iterator[tuple[Answers, list[bytes]]]:
    """Each step, with all of the CSV so far."""
    parts: list[bytes] = []
    for step in steps:
        parts.append(step.csv)
        yield step, parts
