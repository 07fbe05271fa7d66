"""Paired comparisons of the models on a board, and what they come to in words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from .. import wording
from ..errors import counted, listing
from ..evaluation.metrics import METRICS
from ..evaluation.paired import PairedTest, bootstrap, delong, holm
from ..evaluation.resampling import Answers
from ..runtime.jobs import Job, JobCache
from ..runtime.tasks import Priority
from .comparison import Comparison
from .model_run import ModelRun

LEVEL = 0.05
COMPARED = tuple(name for name in METRICS if name != "ece")  # a bootstrap does not do ECE justice


def answers_of(comparison: Comparison, model: ModelRun) -> Answers:
    rows, scores = comparison.problem.split.scored, model.fit.result().scores
    return comparison.scorer.answers(comparison.problem.dataset.y[rows], rows, scores, comparison.threshold_of(model))


def comparable(comparison: Comparison) -> tuple[str, ...]:
    """Scores on scales of their own share no threshold, so only their rankings can be compared."""
    return ("roc_auc", "average_precision") if comparison.problem.has_raw_scores else COMPARED


def _answers(comparison: Comparison) -> dict[int, Answers]:
    return {index: answers_of(comparison, model) for index, model in enumerate(comparison.models) if not model.error}


def _tests(models: dict[int, Answers], metrics: Sequence[str], seed: int, groups: np.ndarray) -> list[PairedTest]:
    places, answers = list(models), list(models.values())
    found = delong(answers, groups) if "roc_auc" in metrics else []
    found += bootstrap(answers, seed, groups, metrics) if set(metrics) - {"roc_auc"} else []
    return [replace(test, a=places[test.a], b=places[test.b]) for test in found]


def paired_tests(comparison: Comparison, only_auc: bool = False) -> list[PairedTest]:
    """For every pair of models that were fitted. `a` and `b` are positions among the models."""
    split, metrics = comparison.problem.split, ("roc_auc",) if only_auc else comparable(comparison)
    return _tests(_answers(comparison), metrics, comparison.problem.seed, split.groups_of(split.scored))


def start_paired_tests(comparison: Comparison, metric: str, job_cache: JobCache) -> Job[list[PairedTest]]:
    """The same for one metric, in a worker. Call it once the models are fitted."""
    problem, jobs = comparison.problem, [(job.key, job.attempt) for model in comparison.models for job in model.jobs]
    key = problem.key.then("paired tests", jobs, comparison.experiment.decision, metric)
    arguments = (_answers(comparison), (metric,), problem.seed, problem.split.groups_of(problem.split.scored))
    return job_cache.job(key, _tests, *arguments, priority=Priority.LONG, fits=20)


def ties_with_best(found: Sequence[PairedTest], metric: str) -> tuple[int, list[int], list[int]]:
    """The leader, those too close to call, and those behind it. The leader is found by looking, so all pairs count."""
    pairs, sign = [c for c in found if c.metric == metric], -1 if METRICS[metric].lower_is_better else 1
    models = sorted({c.a for c in pairs} | {c.b for c in pairs})
    leader = max(models, key=lambda m: sum(sign * c.difference * ((c.a == m) - (c.b == m)) for c in pairs))
    adjusted = holm([test.p_value for test in pairs])
    beaten = [c.a + c.b - leader for c, p in zip(pairs, adjusted, strict=True) if leader in (c.a, c.b) and p < LEVEL]
    return leader, [model for model in models if model != leader and model not in beaten], beaten


def verdict(comparison: Comparison, found: Sequence[PairedTest], metric: str) -> str:
    """Empty where there is nothing to compare."""
    if not any(test.metric == metric for test in found):
        return ""
    leader, close, beaten = ties_with_best(found, metric)
    titles = [model.title for model in comparison.models]
    rows, name = counted(len(comparison.problem.split.scored), "row"), METRICS[metric].title
    if not close:
        return f"{name}: {titles[leader]} is clearly ahead of {listing(titles[m] for m in beaten)}."
    front = f"{listing(titles[m] for m in [leader, *close][:-1])} and {titles[close[-1]]}"
    behind = f" {titles[leader]} is clearly ahead of {listing(titles[m] for m in beaten)}." if beaten else ""
    return f"{name}: {front} are too close to call on {rows}.{behind}"


def tested_by(metric: str) -> str:
    """The metric whose differences are this one's, but for their scale."""
    return {"profit": "cost", "lift": "precision"}.get(metric, metric)


def verdict_on(comparison: Comparison, metric: str) -> str:
    """For any metric of the leaderboard. Empty for one that has no paired test."""
    tested, split = tested_by(metric), comparison.problem.split
    if tested not in comparable(comparison) or not comparison.models[1:]:
        return ""
    found = _tests(_answers(comparison), (tested,), comparison.problem.seed, split.groups_of(split.scored))
    return verdict(comparison, found, tested).replace(METRICS[tested].title, comparison.metrics[metric].title, 1)


def paired_test_table(comparison: Comparison, found: Sequence[PairedTest], metric: str) -> pd.DataFrame:
    pairs, titles = [c for c in found if c.metric == metric], [model.title for model in comparison.models]
    rows = []
    for pair, adjusted in zip(pairs, holm([pair.p_value for pair in pairs]), strict=True):
        better = pair.a if (pair.difference < 0) == METRICS[metric].lower_is_better else pair.b
        said = f"{titles[better]} is better" if adjusted < LEVEL else "Too close to call"
        figures = (wording.number(pair.difference), wording.span(pair.interval), wording.p_value(adjusted))
        rows.append((titles[pair.a], titles[pair.b], *figures, said))
    return pd.DataFrame(rows, columns=["A", "B", "A − B", "95% interval", "Adjusted p", "Verdict"])
