"""How new rows, and a model's answers to them, differ from the rows that it was fitted and scored on."""

import io
import math
from collections import deque
from dataclasses import dataclass
from typing import Any

from .. import wording
from ..analyses.deciding.over_time import moved, shift_sentences
from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..comparison.paired_tests import answers_of
from ..data.checks import shift
from ..data.checks.findings import of_shifts
from ..data.checks.shift import Shifts
from ..data.crossing import separate_cases
from ..data.sources import File
from ..errors import InputError
from ..problems.findings import Finding
from ..runtime.background import Deadline
from ..runtime.jobs import JobCache
from .new_rows import Answers, answer


@dataclass(frozen=True, eq=False)
class Outlook:
    """What is said about some new rows: how their columns have shifted, and how the model's answers have."""

    rows: int  # that were answered
    shifts: Shifts
    answers: list[str]

    @property
    def sentences(self) -> list[str]:
        """All that is said: first of the columns, and then of the answers."""
        return [*shift_sentences(self.shifts, "new rows"), *self.answers]

    @property
    def findings(self) -> list[dict[str, Any]]:
        """Any shift of the columns as a finding, in the form that JSON results hold."""
        if not self.shifts.found:
            return []
        check = of_shifts(self.shifts, "new rows")
        return [Finding(check.code, check.columns, check.headline, check.why).document]


def outlook_for(comparison: Comparison, file: File, job_cache: JobCache) -> Outlook | None:
    """Answers a file of new rows with the model that is decided on; None if that model cannot answer it."""
    model, deadline = comparison.chosen, Deadline(math.inf)
    try:
        steps = answer(comparison, model, io.BytesIO(file.data), file.name, job_cache=job_cache, deadline=deadline)
        (answers,) = deque(steps, maxlen=1)
    except InputError:
        return None
    return outlook_of(comparison, model, answers)


def outlook_of(comparison: Comparison, model: ModelRun, answers: Answers) -> Outlook:
    """Compares answered new rows with the training rows, and their answers with those for the scored rows."""
    if not answers.answered:
        return Outlook(0, Shifts((), 0), [])
    prepared, problem, how = comparison.prepared, comparison.problem, comparison.experiment.split
    training = prepared.table.frame.loc[problem.dataset.features.index[problem.split.train]]
    group = how.group and prepared.table.column(how.group).name
    dates = {problem.split.date, *(name for part in prepared.table.date_parts for name in (part.name, part.source))}
    names = [name for name in answers.sample if name not in dates]  # those are bound to differ
    before, after = separate_cases(training, prepared.checks, group), answers.sample
    if len(before) < len(training):  # the new rows' ids are not read, so they count for as few cases in proportion
        after = after.iloc[: round(len(after) * len(before) / len(training))]
    shifts = shift.find_shifts(before[names], after[names], problem.dataset.columns.texts)
    sentences, known = [], answers_of(comparison, model)
    places = (f"the {problem.split.scored_name} rows", "the new rows")
    if comparison.scorer.budgeted:
        was, now = (
            wording.percent(mean) for mean in (known.scores.mean(), answers.total_score / max(answers.answered, 1))
        )
        kept = f"The budget ranks the new rows against each other, and flags {answers.flagged:,} of them."
        if not answers.flagged:
            kept = f"Of so few, {comparison.experiment.decision.budget_text} is no row at all, so none is flagged."
        alone = f"The saved model judges each row alone, at the board's cut-off, and flags {answers.above_cut_off:,}."
        sentences.append(f"{kept} {alone} The mean score is {was} on {places[0]} and {now} on {places[1]}.")
    elif comparison.two_class:
        counts = (((known.given == 1).sum(), len(known.y)), (answers.flagged, answers.answered))
        sentences.append(moved("The share flagged", *counts, places))
    if known.reviewed is not None:
        counts = ((known.reviewed.sum(), len(known.y)), (answers.reviewed, answers.answered))
        sentences.append(moved("The share reviewed", *counts, places))
    return Outlook(answers.answered, shifts, sentences)
