"""Where a model does worst, and where one beats another.

Any search finds a bad-looking corner, even in random errors. So segments are sought on one set of rows, and only those
that hold on a second set are shown, with that set's numbers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...errors import counted
from ...evaluation.gaps import LEVEL, loss_unit, share_gap, sign_test
from ...fitting.predictions import Predictions, in_row_order
from ...runtime.jobs import Job, JobCache
from ...runtime.tasks import Priority
from .columns import cells, describing_columns
from .conditions import Condition, all_hold, rule_of
from .segment_search import FEWEST_ROWS, Find, Mistakes, Search

MOST_SEARCHED, MOST_WINS = 12_000, 6
WINS_SHARE = 0.2  # of the chance of a false claim; the rest goes to the worst segments


@dataclass(frozen=True)
class Segment:
    """Some rows, named by conditions, on which a model does worse than elsewhere or better than another model.

    Its numbers come from the confirming rows. The other side is their rest, or else the beaten model.
    """

    conditions: tuple[Condition, ...]
    model: int
    beaten: int | None
    rows: int
    error: float
    other_error: float
    cost: float
    other_cost: float
    p_value: float

    @property
    def rule(self) -> str:
        """Its conditions in words."""
        return rule_of(self.conditions)


@dataclass(frozen=True, eq=False)
class Segments:
    """The segments that were confirmed for a board, and how they were sought."""

    titles: tuple[str, ...]  # of the models, which the segments know by position
    worst: tuple[Segment, ...]
    wins: tuple[Segment, ...]
    method: str

    def figures(self, segment: Segment) -> str:
        """Says how often a segment's model is wrong there, against the other side."""
        other = "elsewhere" if segment.beaten is None else f"for {self.titles[segment.beaten]}"
        text = (
            f"wrong on {segment.error:.0%} of {counted(segment.rows, 'row')}, against {segment.other_error:.0%} {other}"
        )
        if np.allclose([segment.cost, segment.other_cost], [segment.error, segment.other_error]):
            return text
        return f"{text}; cost {wording.number(segment.cost)} against {wording.number(segment.other_cost)}"


def start_segments(
    comparison: Comparison, models: Sequence[ModelRun], out_of_fold: Sequence[Job[Predictions]], job_cache: JobCache
) -> Job[Segments]:
    """Starts the search for segments, in a worker.

    Call it once the models and their out-of-fold scores are done. Without those, it halves the scored rows.
    """
    problem, split, names = comparison.problem, comparison.problem.split, describing_columns(comparison)
    scores, kind = [model.fit.result().scores for model in models], f"{split.scored_name} row"

    def mistakes(rows: np.ndarray, scores: Sequence[np.ndarray], taken: np.ndarray) -> Mistakes:
        y, scorer = problem.dataset.y[rows], comparison.scorer
        answers = [
            scorer.answers(y, rows, each, comparison.judged_at(model, rows))
            for each, model in zip(scores, models, strict=True)
        ]
        wrong, costs = np.array([a.y != a.predicted for a in answers]), np.array([a.costs for a in answers])
        described, codes = cells(comparison, rows[taken], names), problem.dataset.possible_codes
        return Mistakes(described, wrong[:, taken], costs[:, taken], codes=codes)

    rng, every = np.random.default_rng(problem.seed), np.arange(len(split.scored))
    if out_of_fold and not any(job.error for job in out_of_fold):
        held = [in_row_order(job.result().held_out) for job in out_of_fold]
        searched = mistakes(split.held_out, held, rng.permutation(len(split.held_out))[:MOST_SEARCHED])
        confirming = mistakes(split.scored, scores, every)
        method = f"Sought on the training rows' out-of-fold scores, and confirmed on {counted(len(every), kind)}"
    else:
        groups = every if split.groups is None or split.in_time else split.groups[split.scored]
        first = (rng.permutation(groups.max() + 1) % 2 == 0)[groups]
        searched = mistakes(split.scored, scores, rng.permutation(every[first])[:MOST_SEARCHED])
        confirming = mistakes(split.scored, scores, every[~first])
        method = f"Sought on half of the {kind}s, and confirmed on the other {int((~first).sum()):,}"
    method += ", which give the figures."
    table, titles = comparison.prepared.table, tuple(model.title for model in models)
    texts = [column.name for column in table.columns if column.kind == "text"]
    thresholds = [comparison.threshold_of(model) for model in models]
    about = (
        [job.key for model in models for job in model.jobs],
        titles,
        thresholds,
        comparison.experiment.decision,
        method,
    )
    arguments = (searched, confirming, texts, split.design_effect, titles, method)
    return job_cache.job(
        problem.key.then("segments", *about), find_segments, *arguments, priority=Priority.LONG, fits=4
    )


def find_segments(
    searched: Mistakes,
    confirming: Mistakes,
    texts: Sequence[str],
    design_effect: float,
    titles: tuple[str, ...],
    method: str,
) -> Segments:
    """Seeks segments among the `searched` rows, and keeps those that hold among the `confirming` ones."""
    if min(len(searched.cells), len(confirming.cells)) < 2 * FEWEST_ROWS:
        return Segments(
            titles, worst=(), wins=(), method="There are too few rows to seek segments and then confirm them."
        )
    search = Search(searched, texts, FEWEST_ROWS / len(confirming.cells))
    worst = [
        each
        for model, costs in enumerate(searched.costs)
        for each in _worse(confirming, model, list(search.worst(costs)), design_effect)
    ]
    leads = [
        (*search.lead(searched.costs[beaten] - searched.costs[model]), model, beaten)
        for model, beaten in permutations(range(len(searched.costs)), 2)
    ]
    leads = sorted((lead for lead in leads if lead[1]), key=lambda lead: -lead[0])[:MOST_WINS]
    wins = [
        (promise, _better(confirming, rule, model=a, beaten=b, design_effect=design_effect))
        for promise, rule, a, b in leads
    ]
    return Segments(
        titles,
        worst=tuple(sorted(_confirmed(worst, 1 - WINS_SHARE), key=lambda segment: (segment.model, -segment.cost))),
        wins=tuple(_confirmed(wins, WINS_SHARE)),
        method=method,
    )


def _worse(
    confirming: Mistakes, model: int, finds: Sequence[Find], design_effect: float
) -> Iterator[tuple[float, Segment]]:
    """A segment must stand out among all rows, and among those that the earlier ones left."""
    wrong, costs = confirming.wrong[model], confirming.costs[model]
    hits, left = costs / loss_unit(costs) / design_effect, np.ones(len(costs), bool)

    def p_value(segment_rows: np.ndarray, rest: np.ndarray) -> float:
        if not (segment_rows.any() and rest.any() and hits[segment_rows].mean() > hits[rest].mean()):
            return 1.0
        counts = (
            hits[segment_rows].sum(),
            segment_rows.sum() / design_effect,
            hits[rest].sum(),
            rest.sum() / design_effect,
        )
        return float(share_gap(*counts)) / 2

    for promise, rule in finds:
        inside = all_hold(rule, confirming.cells)
        doubt = max(p_value(inside, ~inside), p_value(inside & left, ~inside & left))
        left &= ~inside
        if inside.any() and not inside.all():
            segment = Segment(
                conditions=rule,
                model=model,
                beaten=None,
                rows=int(inside.sum()),
                error=float(wrong[inside].mean()),
                other_error=float(wrong[~inside].mean()),
                cost=float(costs[inside].mean()),
                other_cost=float(costs[~inside].mean()),
                p_value=doubt,
            )
            yield promise, segment


def _better(
    confirming: Mistakes, rule: tuple[Condition, ...], model: int, beaten: int, design_effect: float
) -> Segment:
    inside = all_hold(rule, confirming.cells)
    wrong, costs, rows = confirming.wrong[:, inside], confirming.costs[:, inside], max(int(inside.sum()), 1)
    saved = costs[beaten] - costs[model]
    saved = saved / loss_unit(saved) / design_effect
    return Segment(
        conditions=rule,
        model=model,
        beaten=beaten,
        rows=int(inside.sum()),
        error=float(wrong[model].sum() / rows),
        other_error=float(wrong[beaten].sum() / rows),
        cost=float(costs[model].sum() / rows),
        other_cost=float(costs[beaten].sum() / rows),
        p_value=sign_test(saved.clip(0).sum(), (-saved).clip(0).sum()),
    )


def _confirmed(candidates: Sequence[tuple[float, Segment]], share: float) -> Iterator[Segment]:
    """Holm's method with weights: the level is shared out by promise, which the confirming rows had no part in."""
    left, adjusted = sum(promise for promise, _ in candidates), 0.0
    for promise, segment in sorted(candidates, key=lambda each: each[1].p_value / each[0]):
        if (adjusted := max(adjusted, segment.p_value * left / promise / share)) >= LEVEL:
            return
        yield replace(segment, p_value=adjusted)
        left -= promise


def scored_rows_in(comparison: Comparison, segment: Segment) -> np.ndarray:
    """Marks the scored rows that belong to a segment."""
    names = dict.fromkeys(condition.column for condition in segment.conditions)
    return all_hold(segment.conditions, cells(comparison, comparison.problem.split.scored, list(names)))
