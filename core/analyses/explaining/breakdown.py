"""Each model's metrics in each group, at many thresholds, and which of the gaps are beyond chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...errors import counted, listing
from ...evaluation.formulas import are_probabilities
from ...evaluation.gaps import LEVEL, loss_unit, mean_gap, share_gap
from ...evaluation.intervals import loss_estimate, ratio, share, widened
from ...evaluation.metrics import METRICS, REVIEWED, Metric
from ...evaluation.scorer import Scorer
from ...evaluation.sweep import Nested, sweep
from .groups import Grouping

FEWEST_ROWS = 30  # in a group, for it to be judged
FEWEST_COUNTED = 10  # rows that a share is taken of, such as the positives behind a recall

GROUP_METRICS = {
    "flagged": Metric("Share flagged", "The share of the group's rows that the model flags."),
    "reviewed": REVIEWED,
    "accuracy": METRICS["accuracy"],
    "recall": Metric("Recall", "Of the group's positive rows, the share that are flagged."),
    "false_alarm_rate": Metric("False-alarm rate", "Of the group's negative rows, the share that are flagged."),
    "precision": Metric("Precision", "Of the group's flagged rows, the share that are positive."),
    "cost": METRICS["cost"],
    "calibration": Metric("Calibration", "The mean score less the share that came true. Above 0, scores run high."),
}


@dataclass(frozen=True, eq=False)
class Scores:
    """A board's scored rows and each model's scores for them, which is all that a worker needs to break them down."""

    scorer: Scorer
    y: np.ndarray
    rows: np.ndarray
    titles: tuple[str, ...]
    scores: tuple[np.ndarray, ...]
    nested: tuple[Nested | None, ...] = ()  # each model's answers, where no one threshold gives them
    lower: np.ndarray | None = None  # under review, the lower one of each pair of thresholds; None is the one in force

    @classmethod
    def of(cls, comparison: Comparison, models: Sequence[ModelRun]) -> "Scores":
        """Takes these models' scores from the board. It waits for their fits."""
        rows, scores = comparison.problem.split.scored, tuple(model.fit.result().scores for model in models)
        titles = tuple(model.title for model in models)
        y, nested = comparison.problem.dataset.y[rows], tuple(map(comparison.nested, models))
        return cls(comparison.scorer, y, rows, titles=titles, scores=scores, nested=nested)


@dataclass(frozen=True, eq=False)
class _Estimates:
    """One metric of one model in one set of rows, at every threshold."""

    stack: np.ndarray  # value, low, high
    counted: np.ndarray  # the rows that it is a mean over


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Each model's metrics in each group of rows, with a test of each group against the others.

    Arrays run over groups, models, metrics and thresholds. A last group holds all the rows.
    """

    grouping: Grouping
    titles: tuple[str, ...]
    metrics: tuple[str, ...]
    figures: np.ndarray  # value, low and high come first
    others: np.ndarray  # the value over the rows outside the group
    p_values: np.ndarray  # adjusted for all that were looked at; NaN where there are too few rows to judge
    too_few: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows in each group."""
        return np.bincount(self.grouping.codes)

    @property
    def sides(self) -> np.ndarray:
        """1 where a group is above the other rows beyond chance, and -1 where it is below."""
        return np.where(self.p_values < LEVEL, np.sign(self.figures[0] - self.others), 0)

    def sentences(self, stops: Sequence[int]) -> list[str]:
        """The clearest gap in each metric, and what could not be judged. Each model is at one of `stops`."""
        models, groups = np.arange(len(self.titles)), len(self.sizes)
        p_values, values, others, too_few = (
            each[:groups].transpose(1, 3, 0, 2)[models, list(stops)]
            for each in (self.p_values, self.figures[0], self.others, self.too_few)
        )
        found = []
        for metric, name in enumerate(self.metrics):
            chances, gaps = np.nan_to_num(p_values[..., metric], nan=1), values[..., metric] - others[..., metric]
            model, group = np.unravel_index(chances.argmin(), chances.shape)
            if chances[model, group] < LEVEL:
                alike = (chances[:, group] < LEVEL) & (gaps[:, group] * gaps[model, group] > 0) & (models != model)
                pair = (values[model, group, metric], others[model, group, metric])
                found.append(self._gap(name, int(group), pair, [model, *np.flatnonzero(alike)]))
        judged = int(np.isfinite(p_values).sum()) // (2 if groups == 2 else 1)
        if groups < 2:
            found.append("All the rows are in one group, so there is nothing to compare.")
        elif judged and not found:
            found.append(f"No gap is beyond chance, allowing for the {counted(judged, 'comparison')} made.")
        elif found:
            found.insert(0, f"The clearest gaps beyond chance, allowing for the {counted(judged, 'comparison')} made:")
        return found + self._unjudged(too_few)

    def outside(self, group: int) -> str:
        """Describes the rows that a group is compared with."""
        return f"where {self.grouping.rule(1 - group)}" if len(self.sizes) == 2 else "elsewhere"

    def _gap(self, metric: str, group: int, pair: tuple[float, float], models: Sequence[int]) -> str:
        here, other = (figure_text(metric, value) for value in pair)
        also = f" Likewise {listing(self.titles[model] for model in models[1:])}." if models[1:] else ""
        title, where = GROUP_METRICS[metric].title, self.grouping.rule(group)
        return (
            f"{title}: {self.titles[models[0]]} has {here} where {where}, against {other} {self.outside(group)}.{also}"
        )

    def _unjudged(self, too_few: np.ndarray) -> list[str]:
        labels, small = np.array([*map(wording.beside_numbers, self.grouping.labels)]), self.sizes < FEWEST_ROWS
        found = []
        if small.any():
            found.append(f"Too small to judge, at under {FEWEST_ROWS} rows: {listing(labels[small], 6)}.")
        if (thin := too_few.any(axis=(0, 2)) & ~small).any():
            found.append(f"Some figures rest on too few rows to judge in: {listing(labels[thin], 6)}.")
        return found


def figure_text(metric: str, value: float) -> str:
    """Writes a group's value of a metric as the tables and sentences show it."""
    if metric == "cost":
        return wording.number(value)
    return f"{value:+.3f}".replace("-", "−") if metric == "calibration" else f"{100 * value + 1e-9:.1f}%"


def break_down(
    board: Scores, grouping: Grouping, thresholds: np.ndarray, breakdowns: int = 1, fewest_shown: int = 0
) -> Breakdown:
    """Measures every model in every group, and tests each group against the other rows.

    `thresholds` has a row for each model; with three or more classes, one entry that is not used. The p-values allow
    for so many `breakdowns` being looked at. A rate over fewer rows than `fewest_shown` is withheld.
    """
    scorer, groups, truth = board.scorer, len(grouping.levels), board.y == board.scorer.positive_index
    masks = [grouping.codes == group for group in range(groups)] + [np.ones(len(truth), bool)]
    measure = _two_class if scorer.two_class else _many_class
    found = [[measure(board, model, inside, at) for model, at in enumerate(thresholds)] for inside in masks]
    metrics = tuple(found[0][0])
    values = np.array([[[model[name].stack for name in metrics] for model in group] for group in found])
    values = np.moveaxis(values, 3, 0)
    rows = np.array([[[model[name].counted for name in metrics] for model in group] for group in found])

    totals = np.nan_to_num(values[0]) * rows
    others, units = ratio(totals[-1] - totals, rows[-1] - rows), np.ones((len(metrics), 1))
    if scorer.two_class:
        row_costs = scorer.row_costs(truth, board.rows)
        units[metrics.index("cost")] = loss_unit(row_costs.wrong * row_costs.weight)
    elif scorer.matrix is not None:
        units[metrics.index("cost")] = scorer.matrix.max()
    hits, worth = totals / units / scorer.design_effect, rows / scorer.design_effect
    p_values = share_gap(hits, worth, hits[-1] - hits, worth[-1] - worth)
    for model, scores in enumerate(board.scores):
        said, came_true = _claims(board, scores)
        for group, inside in enumerate(masks):
            p_value = np.nan
            if are_probabilities(said) and not inside.all():
                p_value = mean_gap(said - came_true, inside, said * (1 - said), scorer.design_effect)
            p_values[group, model, metrics.index("calibration")] = p_value

    small = np.array([inside.sum() < FEWEST_ROWS for inside in masks])
    fewest = max(FEWEST_COUNTED, fewest_shown)
    too_few = (rows < fewest) | small[:, None, None, None]
    p_values[too_few | (rows[-1] - rows < fewest)] = np.nan
    values[:, rows < fewest_shown] = np.nan
    # Between two groups, each one's gap is the other's.
    looked_at = np.isfinite(p_values).any(axis=3).sum() / (2 if groups == 2 else 1) * breakdowns
    return Breakdown(
        grouping,
        board.titles,
        metrics,
        figures=values,
        others=others,
        p_values=p_values * max(looked_at, 1),
        too_few=too_few,
    )


def _claims(board: Scores, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's probability of the positive class, or else of its likeliest, and whether it has that class."""
    if board.scorer.two_class:
        return scores[:, board.scorer.positive_index], board.y == board.scorer.positive_index
    return scores.max(axis=1), scores.argmax(axis=1) == board.y


def _calibration(board: Scores, scores: np.ndarray, inside: np.ndarray, stops: int) -> _Estimates:
    said, came_true = _claims(board, scores)
    observed = widened(share(came_true[inside].sum(), inside.sum()), board.scorer.design_effect)
    gap = said[inside].mean() - observed[[0, 2, 1]] if are_probabilities(said) else np.full(3, np.nan)
    return _Estimates(np.repeat(gap[:, None], stops, axis=1), np.full(stops, inside.sum()))


def _two_class(board: Scores, model: int, inside: np.ndarray, thresholds: np.ndarray) -> dict[str, _Estimates]:
    scores, nested = board.scores[model], board.nested[model] if board.nested else None
    scorer, (score, truth) = board.scorer, _claims(board, scores)
    group_scorer = scorer if inside.all() else scorer.for_part_of(truth)
    in_force = np.full(len(thresholds), scorer.pair[0]) if scorer.reviews else None
    table = sweep(
        truth[inside],
        scorer.decisive(score, board.rows)[inside],
        thresholds,
        group_scorer.row_costs(truth[inside], board.rows[inside]),
        nested=nested and nested.among(inside),
        lower=in_force if board.lower is None else board.lower,
    )
    actual, flagged = table.confusion.sum(axis=2), table.confusion[:, :, 1].sum(axis=1)
    rows, weight = actual.sum(axis=1), scorer.row_costs(truth, board.rows).weight[inside].sum()
    given = dict(zip(("flagged", "reviewed"), table.counts.sum(axis=1).T[1:], strict=False))
    return {
        **{name: _Estimates(widened(share(count, rows), scorer.design_effect), rows) for name, count in given.items()},
        "recall": _Estimates(table.recall, actual[:, 1]),
        "false_alarm_rate": _Estimates(table.false_alarm_rate, actual[:, 0]),
        "precision": _Estimates(table.precision, flagged),
        "cost": _Estimates(table.cost, np.full(len(thresholds), weight)),
        "calibration": _calibration(board, scores, inside, len(thresholds)),
    }


def _many_class(board: Scores, model: int, inside: np.ndarray, _: np.ndarray) -> dict[str, _Estimates]:
    scorer, scores, y, rows = board.scorer, board.scores[model], board.y[inside], np.array([inside.sum()])
    answers = scorer.answers(y, board.rows[inside], scores[inside], scorer.threshold)
    hits = {"reviewed": answers.reviewed, "accuracy": answers.predicted == y}
    found = {
        name: _Estimates(widened(share(hit.sum(), rows), scorer.design_effect), rows)
        for name, hit in hits.items()
        if hit is not None
    }
    if scorer.matrix is not None or scorer.reviews:
        cost = loss_estimate(answers.costs, np.max(scorer.costs))
        stack = np.array([cost.value, *(cost.interval or (np.nan, np.nan))])[:, None]
        found["cost"] = _Estimates(widened(stack, scorer.design_effect, np.inf), rows)
    return found | {"calibration": _calibration(board, scores, inside, stops=1)}
