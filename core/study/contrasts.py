"""Paired comparisons of the models on a board, and what they come to in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .. import wording
from ..errors import counted, listing
from ..evaluation.metrics import METRICS, are_probabilities, decide
from ..evaluation.paired import Contrast, bootstrap, delong, holm
from ..evaluation.resampling import Answers
from .comparison import Comparison, Contender
from .judge import Judge

LEVEL = 0.05
COMPARED = tuple(name for name in METRICS if name != "ece")  # a bootstrap does not do ECE justice


def answers(judge: Judge, y: np.ndarray, rows: np.ndarray, scores: np.ndarray, threshold: float) -> Answers:
    if not judge.two_class:
        predicted = decide(scores, judge.matrix)
        costs = (predicted != y) * 1.0 if judge.matrix is None else judge.matrix[y, predicted]
        return Answers(y, predicted, scores, costs)
    truth, flagged = y == judge.focus, scores[:, judge.focus] > threshold
    prices = judge.prices(truth, rows)
    return Answers(truth * 1, flagged * 1, scores[:, [judge.focus]], (truth != flagged) * prices.wrong * prices.weight)


def answers_of(comparison: Comparison, contender: Contender) -> Answers:
    rows, scores = comparison.problem.split.scored, contender.fit.result().scores
    return answers(
        comparison.judge, comparison.problem.dataset.y[rows], rows, scores, comparison.threshold_of(contender)
    )


def comparable(comparison: Comparison) -> tuple[str, ...]:
    """Scores on scales of their own share no threshold, so only their rankings can be compared."""
    problem = comparison.problem
    if problem.split.mode == "given" and not are_probabilities(problem.dataset.features.to_numpy()):
        return ("roc_auc", "average_precision")
    return COMPARED


def contrasts(comparison: Comparison, only_auc: bool = False) -> list[Contrast]:
    """For every pair of models that were fitted. `a` and `b` are positions among the contenders."""
    fitted = [index for index, rival in enumerate(comparison.rivals) if not rival.error]
    models = [answers_of(comparison, comparison.rivals[index]) for index in fitted]
    problem = comparison.problem
    groups = problem.split.groups_of(problem.split.scored)
    found = delong(models, groups) + ([] if only_auc else bootstrap(models, problem.seed, groups))
    found = [contrast for contrast in found if contrast.metric in comparable(comparison)]
    return [replace(contrast, a=fitted[contrast.a], b=fitted[contrast.b]) for contrast in found]


@dataclass(frozen=True)
class _Found:
    contrasts: tuple[Contrast, ...]


def cached_contrasts(comparison: Comparison) -> tuple[Contrast, ...]:
    jobs = [(job.key, job.attempt) for rival in comparison.rivals for job in rival.jobs]
    key = comparison.problem.key.then("contrasts", jobs, comparison.experiment.decision)
    return comparison.lab.value(key, lambda: _Found(tuple(contrasts(comparison)))).contrasts


def ties_with_best(found: Sequence[Contrast], metric: str) -> tuple[int, list[int], list[int]]:
    """The leader, those too close to call, and those behind it. The leader is found by looking, so all pairs count."""
    pairs, sign = [c for c in found if c.metric == metric], -1 if METRICS[metric].lower_is_better else 1
    models = sorted({c.a for c in pairs} | {c.b for c in pairs})
    leader = max(models, key=lambda m: sum(sign * c.difference * ((c.a == m) - (c.b == m)) for c in pairs))
    adjusted = holm([contrast.p_value for contrast in pairs])
    beaten = [c.a + c.b - leader for c, p in zip(pairs, adjusted, strict=True) if leader in (c.a, c.b) and p < LEVEL]
    return leader, [model for model in models if model != leader and model not in beaten], beaten


def verdict(comparison: Comparison, found: Sequence[Contrast], metric: str) -> str:
    """Empty where there is nothing to compare."""
    if not any(contrast.metric == metric for contrast in found):
        return ""
    leader, close, beaten = ties_with_best(found, metric)
    titles = [rival.title for rival in comparison.rivals]
    rows, name = counted(len(comparison.problem.split.scored), "row"), METRICS[metric].title
    if not close:
        return f"{name}: {titles[leader]} is clearly ahead of {listing(titles[m] for m in beaten)}."
    front = f"{listing(titles[m] for m in [leader, *close][:-1])} and {titles[close[-1]]}"
    behind = f" {titles[leader]} is clearly ahead of {listing(titles[m] for m in beaten)}." if beaten else ""
    return f"{name}: {front} are too close to call on {rows}.{behind}"


def contrast_table(comparison: Comparison, found: Sequence[Contrast], metric: str) -> pd.DataFrame:
    pairs, titles = [c for c in found if c.metric == metric], [rival.title for rival in comparison.rivals]
    rows = []
    for pair, adjusted in zip(pairs, holm([pair.p_value for pair in pairs]), strict=True):
        better = pair.a if (pair.difference < 0) == METRICS[metric].lower_is_better else pair.b
        said = f"{titles[better]} is better" if adjusted < LEVEL else "Too close to call"
        figures = (wording.number(pair.difference), wording.span(pair.interval), wording.p_value(adjusted))
        rows.append((titles[pair.a], titles[pair.b], *figures, said))
    return pd.DataFrame(rows, columns=["A", "B", "A − B", "95% interval", "Adjusted p", "Verdict"])
