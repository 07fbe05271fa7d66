"""Says in one sentence what is predicted, from which columns, and on which rows the models are judged."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from .. import wording
from ..data.formulas import parse
from ..data.splits import Split
from ..errors import counted
from ..evaluation.scorer import Scorer
from ..experiment.settings import Experiment
from ..problems.preparation import Prepared
from ..problems.problem import Problem

Part = Literal["target", "positive", "columns", "split"]
LONGEST_CONDITION = 80  # characters of a filter that the sentence spells out


@dataclass(frozen=True)
class Phrase:
    """A stretch of the sentence. One with a `part` states a choice, which the app lets the user change there."""

    text: str
    part: Part | None = None


@dataclass(frozen=True)
class Question:
    """The sentence that opens every result. `str` gives its text."""

    predicting: tuple[Phrase, ...]
    judged: tuple[Phrase, ...]
    mode: str  # of the split
    by: str  # what the split deals out: rows, groups, date or order

    @property
    def phrases(self) -> tuple[Phrase, ...]:
        """The whole sentence, in order. The phrases carry their own spaces."""
        return (*self.predicting, Phrase(". Judged "), *self.judged, Phrase("."))

    @property
    def document(self) -> dict[str, Any]:
        """The keys that every command's JSON opens with."""
        return {"question": str(self), "split": {"mode": self.mode, "by": self.by}}

    def before_folds(self) -> "Question":
        """The question of a cross-validation whose rows are not known yet."""
        return replace(self, judged=(Phrase("by "), Phrase("cross-validation", "split")), mode="cv")

    def __str__(self) -> str:
        return "".join(phrase.text for phrase in self.phrases)


def question_of(
    experiment: Experiment, prepared: Prepared, problem: Problem, scorer: Scorer, all_fitted_here: bool = True
) -> Question:
    """The question that models answer when they are fitted and scored on `problem`, which may be a sample.

    Nothing is claimed about what a model has seen unless it was fitted here.
    """
    split = problem.split
    models = "the models" if all_fitted_here and not problem.dataset.score_columns else "the models fitted here"
    judged = (*_rows(experiment, split, models), *_kept_together(split))
    return Question((*_target(prepared, scorer), *_columns(prepared, problem)), judged, split.mode, split.by)


def question_in_folds(prepared: Prepared, problem: Problem, scorer: Scorer) -> Question:
    """The question of triage or a search, which cross-validate on the problem's training rows whatever its split."""
    split, whole = problem.split, prepared.problem.split
    # In order of date, the earliest rows only fit, so fewer rows judge than train.
    row = "row" if whole.mode == "cv" else "training row"
    rows = counted(len(whole.held_out), f"later {row}" if whole.in_time else row)
    if len(split.held_out) < len(whole.held_out):
        rows = f"a sample of {len(split.held_out):,} of {rows}"
    if split.further_folds:
        rows += f", with the folds of the first of the board's {split.repeats} repeats"
    judged = (*_folds(replace(split, further_folds=()), rows), *_kept_together(split))
    return Question((*_target(prepared, scorer), *_columns(prepared, problem)), judged, "cv", split.by)


def _target(prepared: Prepared, scorer: Scorer) -> list[Phrase]:
    """The phrases that name what is predicted, with the number of rows and any share of positives."""
    dataset = prepared.problem.dataset
    rows, target, told = counted(len(dataset.y), "row"), Phrase(dataset.target, "target"), dataset.shown_counts
    about = "" if dataset.uncounted_rows is None else "about "  # the share then leaves the sealed rows out
    if prepared.table.shaping.filters_by_class:
        rows, about = counted(int(told.sum()), "unsealed row"), ""
    if filters := prepared.table.shaping.filters:
        words = parse(filters[0].formula).words()
        is_short = len(filters) == 1 and len(words) <= LONGEST_CONDITION
        rows += f", filtered to those where {words}" if is_short else f", after {counted(len(filters), 'filter')}"
    if not scorer.two_class:
        classes = Phrase(f"one of {len(dataset.classes)} classes", "positive")
        return [Phrase("Predicting "), target, Phrase(" as "), classes, Phrase(f" ({rows})")]
    share = f" ({about}{wording.percent(told[scorer.positive_index] / max(told.sum(), 1))} of {rows})"
    if dataset.labels:
        labels, shown = Phrase(f"{len(dataset.labels.names)} labels", "target"), Phrase(dataset.target, "positive")
        is_on = Phrase(f" is {scorer.positive}{share},")
        return [Phrase("Predicting "), labels, Phrase(", and showing whether "), shown, is_on]
    return [Phrase("Predicting whether "), target, Phrase(" is "), Phrase(scorer.positive, "positive"), Phrase(share)]


def _columns(prepared: Prepared, problem: Problem) -> list[Phrase]:
    """The phrases that say which columns the models predict from."""
    dataset = problem.dataset
    scores = counted(len(dataset.score_columns), "column") + " of scores"
    if dataset.only_scores:
        return [Phrase(" from "), Phrase(scores, "columns")]
    columns = Phrase(counted(len(prepared.table.sources(prepared.problem.dataset.features)), "column"), "columns")
    narrowed = ""
    if problem.is_pair:
        narrowed = f"{' and '.join(dataset.features.columns)} alone, of "
    elif problem.projection:
        narrowed = f"a flat {problem.projection.upper()} projection of "
    return [Phrase(f" from {narrowed}"), columns, *([Phrase(f", beside {scores}")] if dataset.score_columns else [])]


def _rows(experiment: Experiment, split: Split, models: str) -> list[Phrase]:
    """The phrases that say which rows judge the models. `models` names those that were fitted here."""
    count = split.drawn_from.scored if split.drawn_from else len(split.scored)
    rows = counted(count, "later row" if split.in_time and split.mode in ("holdout", "cv") else "row")
    if len(split.scored) < count:
        rows = f"a sample of {len(split.scored):,} of {rows}"
    match split.mode:
        case "cv":
            return _folds(split, rows)
        case "given":
            return [Phrase(f"on {rows}, with no model fitted here")]
        case "train":
            after = f" that {models} learnt from, which flatters them"
        case "file":
            after = f" from {experiment.split.test_file.title}" if experiment.split.test_file else ""
        case _:
            after = f"{f' (by {split.date})' if split.date else ''} that {models} did not see"
    return [Phrase("on "), Phrase(rows, "split"), Phrase(after)]


def _folds(split: Split, rows: str) -> list[Phrase]:
    """The phrases that describe a cross-validation on these rows."""
    folds, order = f"{len(split.folds)}-fold cross-validation", f", in order of {split.date}" if split.date else ""
    again = f", repeated {split.repeats} times," if split.further_folds else ""
    return [Phrase("by "), Phrase(folds, "split"), Phrase(f"{again} on {rows}{order}")]


def _kept_together(split: Split) -> list[Phrase]:
    if not split.kept_together or split.mode not in ("holdout", "cv"):
        return []
    return [Phrase(f", keeping together {wording.joined(split.kept_together)}")]
