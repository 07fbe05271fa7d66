"""A live model against a pinned one: the rows whose answer has flipped, and whether the change is beyond chance."""

from dataclasses import dataclass

import numpy as np

from ..data.sources import Builtin, Upload
from ..evaluation.intervals import POWERS, skewed_total, widened
from ..evaluation.paired import PairedTest, delong
from ..evaluation.sweep import flagged_sum, reviewed_sum
from ..experiment.settings import Experiment
from .comparison import Comparison
from .model_run import ModelRun

FEWEST_PAIRED = 10


@dataclass(frozen=True, eq=False)
class Pinned:
    """A model that the user has pinned, with the comparison that it was part of."""

    comparison: Comparison  # as it was
    model: ModelRun


@dataclass(frozen=True, eq=False)
class Difference:
    """How a live model differs from a pinned one, on the rows that both scored.

    Differences are live less pinned. The arrays after `before` have an entry for each threshold.
    """

    rows: np.ndarray  # of the live dataset
    before: np.ndarray  # the pinned answer for each; with two classes, 1 is flagged; review comes after the classes
    mended: np.ndarray  # rows that were wrong and are right
    spoilt: np.ndarray
    flipped: np.ndarray
    cost: np.ndarray  # [value, low, high], with both models' mistakes at the live costs
    auc: PairedTest | None


def same_question(pinned: Comparison, live: Comparison) -> bool:
    """Whether two comparisons predict the same target, with the same classes and positive class."""
    return _question(pinned) == _question(live)


def _question(comparison: Comparison) -> object:
    """The target, classes and positive class, in terms that no renaming changes."""
    dataset, task = comparison.problem.dataset, comparison.experiment.task
    labels = {name: label for label, name in task.class_names}
    place = comparison.prepared.table.frame.columns.get_loc(dataset.target)
    column = place if isinstance(comparison.experiment.source, Upload) else dataset.target
    positive = comparison.positive_index if comparison.two_class else None
    return column, [labels.get(name, name) for name in dataset.classes], positive


def paired_rows(pinned: Comparison, live: Comparison) -> tuple[np.ndarray, np.ndarray]:
    """The rows that both comparisons scored, as positions among the scored rows of each."""
    sides = [each.problem.rows(each.problem.split.scored) for each in (pinned, live)]
    _, there, here = np.intersect1d(sides[0].index, sides[1].index, return_indices=True)
    labels = [each.problem.dataset.y[each.problem.split.scored] for each in (pinned, live)]
    same = (labels[0][there] == labels[1][here]) & (_table_of(pinned) == _table_of(live))
    if _has_synthetic_rows(pinned.experiment) or _has_synthetic_rows(live.experiment):
        shared = sides[0].columns.intersection(sides[1].columns)
        values = [side[shared].iloc[at].astype(str).to_numpy() for side, at in zip(sides, (there, here), strict=True)]
        same &= (values[0] == values[1]).all(axis=1)
    return there[same], here[same]


def _has_synthetic_rows(experiment: Experiment) -> bool:
    """Whether the rows are generated or painted, so that the same position may hold another row after an edit."""
    return bool(experiment.painting) or not isinstance(experiment.source, Upload | Builtin)


def _table_of(comparison: Comparison) -> object:
    """What two uploads must share for their rows to be paired by position."""
    source, table = comparison.experiment.source, comparison.prepared.as_read
    return (
        (table.reading.sheet, len(table.frame), comparison.experiment.split.test_file)
        if isinstance(source, Upload)
        else ()
    )


def difference(
    pinned: Pinned, live: Comparison, model: ModelRun, thresholds: np.ndarray, lower: np.ndarray | None = None
) -> Difference | None:
    """Compares a live model, at each of `thresholds`, with a pinned model at the threshold that it had.

    Rows between a threshold and its `lower` one are reviewed, and count as right. None where the two share too few
    scored rows, or answer different questions.
    """
    old = pinned.comparison
    there, here = paired_rows(old, live)
    if not same_question(old, live) or len(here) < min(FEWEST_PAIRED, len(live.problem.split.scored)):
        return None
    rows, scorer = live.problem.split.scored[here], live.scorer
    y, scores = live.problem.dataset.y[rows], model.fit.result().scores[here]
    earlier = pinned.model.fit.result().scores[there]
    old_rows, nested = old.problem.split.scored[there], live.nested(model)
    before = old.scorer.answers(y, old_rows, earlier, old.judged_at(pinned.model, old_rows))
    # Each row's outcome if it is passed, flagged or reviewed. With many classes, no threshold moves an answer.
    answering = scorer.at_any_threshold if live.two_class else scorer
    passed, flagged = (answering.answers(y, rows, scores, at) for at in (np.inf, -np.inf))
    weight = scorer.row_costs(passed.y == 1, rows).weight if live.two_class else 1.0
    price = scorer.decision.review_cost or old.scorer.decision.review_cost or 0.0
    reviewed = passed.with_review(np.ones(len(y), bool), price * weight)
    if live.two_class:
        spent = np.where(before.predicted == 1, flagged.costs, passed.costs)
    else:
        spent = np.array(scorer.costs)[y, before.predicted]
    spent = np.where(before.given == reviewed.given, reviewed.costs, spent)
    score, own = scorer.decisive(passed.scores[:, 0], rows), nested and nested.among(here)

    def total(if_passed: np.ndarray, if_flagged: np.ndarray, if_reviewed: np.ndarray) -> np.ndarray:
        if not live.two_class:
            return np.array([1.0 * if_passed.sum()])
        flagging = flagged_sum(score, thresholds, (1.0 * if_flagged - if_passed)[:, None], nested=own)
        reviewing = reviewed_sum(score, thresholds, lower, (1.0 * if_reviewed - if_passed)[:, None], nested=own)
        return if_passed.sum() + (flagging + reviewing)[:, 0]

    was_right, ways = before.predicted == before.y, (passed, flagged, reviewed)
    flips = total(*(way.given != before.given for way in ways))
    # Unless no answer has flipped, the interval allows for one more row on which either makes the costliest mistake.
    sums = [total(*((way.costs - spent) ** power for way in ways)) for power in POWERS]
    worst = max(np.max(scorer.costs) if not live.two_class else 0, *(way.costs.max() for way in ways))
    cost = skewed_total(sums, rows=len(y), least=-worst, most=worst) / len(y)
    cost = np.where(flips > 0, widened(cost, scorer.design_effect, most=np.inf, least=-np.inf), 0)
    return Difference(
        rows=rows,
        before=before.given,
        mended=total(*((way.predicted == way.y) & ~was_right for way in ways)),
        spoilt=total(*((way.predicted != way.y) & was_right for way in ways)),
        flipped=flips,
        cost=cost.round(12),
        auc=next(iter(delong([flagged, before], live.problem.split.groups_of(rows))), None),
    )
