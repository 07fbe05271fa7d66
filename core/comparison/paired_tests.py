"""Paired comparisons of the models on a board, and what they come to in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .. import wording
from ..errors import counted, listing
from ..evaluation.formulas import Answers
from ..evaluation.intervals import Estimate
from ..evaluation.metrics import METRICS
from ..evaluation.paired import LEVEL, PairedTest, bootstrap, delong, holm
from ..evaluation.repeats import mean_tests
from ..runtime.jobs import Job, JobCache
from ..runtime.tasks import Priority
from .comparison import Comparison
from .model_run import ModelRun
from .recommendation import cannot_tell

FEW_MISTAKES = 20  # a lead of no more than so many is given as their number
COMPARED = tuple(name for name in METRICS if name != "ece")  # a bootstrap does not do ECE justice


def answers_of(comparison: Comparison, model: ModelRun) -> Answers:
    """The model's scores and decisions on the scored rows, at its threshold."""
    rows, scores = comparison.problem.split.scored, model.fit.result().scores
    return comparison.scorer.answers(
        comparison.problem.dataset.y[rows], rows, scores, comparison.judged_at(model, rows)
    )


def comparable(comparison: Comparison) -> tuple[str, ...]:
    """The metrics that can be tested. Scores on scales of their own share no threshold, so only rankings can."""
    return ("roc_auc", "average_precision") if comparison.problem.has_raw_scores else COMPARED


@dataclass(frozen=True, eq=False)
class _PairedAnswers:
    """All that a worker needs of a board to test its models against one another."""

    models: dict[int, Answers]  # those that were fitted, by their position on the board
    seed: int
    groups: np.ndarray
    worst_cost: float  # of a mistake on one row

    @classmethod
    def of(cls, comparison: Comparison) -> "_PairedAnswers":
        models = {at: answers_of(comparison, model) for at, model in enumerate(comparison.models) if not model.error}
        if comparison.two_class:
            worst = np.max(comparison.row_costs.wrong * comparison.row_costs.weight)
        else:
            worst = np.max(comparison.scorer.costs)
        worst = max([worst, *(answers.costs.max() for answers in models.values())])  # a review may cost more still
        split = comparison.problem.split
        return cls(models, comparison.problem.seed, groups=split.groups_of(split.scored), worst_cost=float(worst))


def _answers_by_repeat(comparison: Comparison) -> list[_PairedAnswers]:
    """The models' answers in each repeat of a cross-validation."""
    return [_PairedAnswers.of(each) for each in comparison.repeats]


def _tests(repeats: Sequence[_PairedAnswers], metrics: Sequence[str], with_intervals: bool = True) -> list[PairedTest]:
    """Tests every pair of models by these metrics, and combines each pair's tests over the repeats."""
    return mean_tests([_tests_in(paired, metrics, with_intervals) for paired in repeats])


def _tests_in(paired: _PairedAnswers, metrics: Sequence[str], with_intervals: bool) -> list[PairedTest]:
    """Tests every pair within one repeat: by DeLong's test for the AUC, and by a bootstrap for the other metrics."""
    places, answers = list(paired.models), list(paired.models.values())
    found = delong(answers, paired.groups) if "roc_auc" in metrics else []
    if set(metrics) - {"roc_auc"}:
        found += bootstrap(
            answers,
            paired.seed,
            paired.groups,
            metrics=metrics,
            worst_cost=paired.worst_cost,
            with_intervals=with_intervals,
        )
    return [replace(test, a=places[test.a], b=places[test.b]) for test in found]


def paired_tests(comparison: Comparison, only_auc: bool = False) -> list[PairedTest]:
    """Tests every pair of models that were fitted. Each test's `a` and `b` are positions among the models."""
    return _tests(_answers_by_repeat(comparison), ("roc_auc",) if only_auc else comparable(comparison))


def start_paired_tests(comparison: Comparison, metric: str, job_cache: JobCache) -> Job[list[PairedTest]]:
    """Starts the tests of every pair by one metric, in a worker. Call it once the models are fitted."""
    problem, jobs = comparison.problem, [(job.key, job.attempt) for model in comparison.models for job in model.jobs]
    key = problem.key.then("paired tests", jobs, comparison.experiment.decision, metric)
    repeats = _answers_by_repeat(comparison)
    return job_cache.job(key, _tests, repeats, (metric,), priority=Priority.LONG, fits=20 * len(repeats))


def ties_with_best(found: Sequence[PairedTest], metric: str) -> tuple[int, list[int], list[int]]:
    """The leader by a metric, the models that it is not shown to beat, and those that it is shown to beat.

    The leader is found by looking, so the p-values are adjusted for all the pairs.
    """
    pairs, sign = [c for c in found if c.metric == metric], -1 if METRICS[metric].lower_is_better else 1
    models = sorted({c.a for c in pairs} | {c.b for c in pairs})
    leader = max(models, key=lambda m: sum(sign * c.difference * ((c.a == m) - (c.b == m)) for c in pairs))
    adjusted = holm([test.p_value for test in pairs])
    beaten = [c.a + c.b - leader for c, p in zip(pairs, adjusted, strict=True) if leader in (c.a, c.b) and p < LEVEL]
    return leader, [model for model in models if model != leader and model not in beaten], beaten


@dataclass(frozen=True)
class WhoIsAhead:
    """The verdict on the models by one metric."""

    text: str = ""
    cannot_tell: bool = False  # a model trained on fewer rows than the leader, so fitting on every row might change it


def verdict(comparison: Comparison, found: Sequence[PairedTest], metric: str) -> WhoIsAhead:
    """Says which model is ahead by a metric of the leaderboard. Empty where there is nothing to compare.

    A reader judges by the leaderboard's own intervals. Where those suggest another answer than the paired test gives,
    the verdict says why.
    """
    tested = tested_by(metric)
    if not (pairs := [test for test in found if test.metric == tested]):
        return WhoIsAhead()
    leader, unbeaten, beaten = ties_with_best(pairs, tested)
    short = sorted(at for at in (*unbeaten, *beaten) if _had_fewer_rows(comparison, at, than=leader))
    unbeaten, beaten = ([at for at in places if at not in short] for places in (unbeaten, beaten))
    titles, rows = [model.title for model in comparison.models], counted(len(comparison.problem.split.scored), "row")
    shown = {at: _estimate(comparison, comparison.models[at], metric) for at in (leader, *unbeaten, *beaten)}
    gaps = {test.a + test.b - leader: abs(test.difference) for test in pairs if leader in (test.a, test.b)}
    least_clear = min((gaps[at] for at in beaten), default=np.inf)
    trailing = [at for at in unbeaten if _look_apart(shown[leader], shown[at]) or gaps.get(at, 0) >= least_clear]

    said = []
    if unbeaten:
        tied = wording.joined([titles[at] for at in (leader, *unbeaten)])
        if trailing:
            behind = listing(titles[at] for at in trailing)
            why = _why_luck(comparison, tested, leader=leader, others=trailing)
            said.append(f"There is no clear winner among {tied} on {rows}.")
            said.append(f"{titles[leader]}'s lead over {behind} looks wide, but {why}.")
        else:
            said.append(f"{tied} are too close to call on {rows}.")
    if beaten:
        overlap = any(_overlap(shown[leader], shown[at]) for at in beaten)
        why = ", row for row, even where their intervals overlap" if overlap else ""
        said.append(f"{titles[leader]} is clearly ahead of {listing(titles[at] for at in beaten)}{why}.")
    if short:
        said += [] if said else [f"{titles[leader]} leads."]
        said.append(cannot_tell([titles[at] for at in short]))
    title = comparison.metrics.get(metric, METRICS[tested]).title
    return WhoIsAhead(f"{title}: {' '.join(said)}", cannot_tell=bool(short))


def _had_fewer_rows(comparison: Comparison, at: int, than: int) -> bool:
    return comparison.rows_of(comparison.models[at]) < comparison.rows_of(comparison.models[than])


def _estimate(comparison: Comparison, model: ModelRun, metric: str) -> Estimate:
    """A model's entry in the leaderboard. It is cached, since a knob changes only one of the models."""
    about = (comparison.scorer.decision, comparison.threshold_of(model), model.choice and model.choice.key)
    key = model.fit.key.then("estimate", metric, *about)
    return comparison.job_cache.value(key, lambda: comparison.measures(model).estimates[metric])


def _look_apart(one: Estimate, other: Estimate) -> bool:
    """Whether each value lies outside the other's interval, so that nobody would call the two close."""
    if one.value is None or other.value is None or not (one.interval and other.interval):
        return False
    return not (
        other.interval[0] <= one.value <= other.interval[1] or one.interval[0] <= other.value <= one.interval[1]
    )


def _overlap(one: Estimate, other: Estimate) -> bool:
    if not (one.interval and other.interval):
        return False
    return one.interval[0] <= other.interval[1] and other.interval[0] <= one.interval[1]


def _why_luck(comparison: Comparison, metric: str, leader: int, others: Sequence[int]) -> str:
    """The end of a sentence that says why a lead which looks wide is not shown to be real."""
    if metric in ("cost", "accuracy"):
        repeats = _answers_by_repeat(comparison)
        totals = {at: np.mean([each.models[at].losses[metric].sum() for each in repeats]) for at in (leader, *others)}
        worst = repeats[0].worst_cost if metric == "cost" else 1
        mistakes = int(np.ceil(max(abs(totals[at] - totals[leader]) for at in others) / worst - 1e-9))
        if mistakes <= FEW_MISTAKES:
            kind = "costly mistake" if metric == "cost" and worst != 1 else "mistake"
            return f"{counted(mistakes, f'more {kind}')} would undo it"
    return "chance alone could give it"


def tested_by(metric: str) -> str:
    """The metric whose paired test serves for `metric`, since their differences are alike but for scale."""
    return {"profit": "cost", "lift": "precision"}.get(metric, metric)


def verdict_on(comparison: Comparison, metric: str) -> WhoIsAhead:
    """Tests the models by any metric of the leaderboard, and gives the verdict, or the reason that it has none."""
    if not comparison.models[1:]:
        return WhoIsAhead()
    if (tested := tested_by(metric)) not in comparable(comparison):
        title = (comparison.metrics.get(metric) or METRICS[tested]).title
        why = "these scores are on scales of their own" if tested in COMPARED else "it has no paired test"
        return WhoIsAhead(f"{title}: There is no verdict, since {why}. Sort by {METRICS['roc_auc'].title} for one.")
    return verdict(comparison, _tests(_answers_by_repeat(comparison), (tested,), with_intervals=False), metric)


def paired_test_table(comparison: Comparison, found: Sequence[PairedTest], metric: str) -> pd.DataFrame:
    """Every pair's difference in one metric, with its interval, its adjusted p-value and a verdict."""
    pairs, titles = [c for c in found if c.metric == metric], [model.title for model in comparison.models]
    rows = []
    for pair, adjusted in zip(pairs, holm([pair.p_value for pair in pairs]), strict=True):
        a_leads = (pair.difference < 0) == METRICS[metric].lower_is_better
        ahead, behind = (pair.a, pair.b) if a_leads else (pair.b, pair.a)
        better = titles[ahead]
        if _had_fewer_rows(comparison, behind, than=ahead):
            said = f"Cannot tell yet: {titles[behind]} trained on fewer rows"
        elif adjusted < LEVEL:
            said = f"{better} is better"
        elif pair.p_value < LEVEL:
            said = f"{better} leads, but among {len(pairs)} pairs that could be luck"
        elif pair.interval[0] * pair.interval[1] > 0:
            said = f"{better} leads, but on too few rows to be sure"
        else:
            said = "Could be luck"
        numbers = (wording.number(pair.difference), wording.span(pair.interval), wording.p_value(adjusted))
        rows.append((titles[pair.a], titles[pair.b], *numbers, said))
    return pd.DataFrame(rows, columns=["A", "B", "A − B", "95% interval", "Adjusted p", "Verdict"])
