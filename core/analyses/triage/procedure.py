"""Triage from start to finish. Each stage yields the verdict as it then stands."""

from collections.abc import Generator, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.model_run import ModelRun
from ...comparison.recommendation import Contender, recommend, rows_trained_on
from ...comparison.running import with_runs
from ...data.checks.findings import of_deciding
from ...data.checks.skill import FEWEST_ROWS, MOST_ROWS, Skill, candidates, decides, skills
from ...data.sources import Upload
from ...errors import listing
from ...evaluation.paired import LEVEL
from ...evaluation.signal import shuffled_label_p, shuffles
from ...fitting.scheduling import start_fit
from ...models.spec import ModelSpec
from ...problems.findings import Finding
from ...problems.pairs import best_pairs
from ...problems.problem import Problem
from ...runtime.background import Deadline
from ...runtime.jobs import JobCache
from . import jobs
from .case import Case, sample
from .checks import check
from .shortlist import Suggestion, shortlist
from .verdict import Signal, Tried, Verdict

Stage = Generator[Verdict, None, Verdict]

MODELS_SHARE = 0.7  # of the time limit; the rest is kept for the recommended model
MOST_SHUFFLED_COLUMNS = 40
USEFUL_AUC = 0.7  # "no signal" is said only when this much can be ruled out
_YARDSTICK = ModelSpec.parse("random_forest:n_estimators=30,min_samples_leaf=2")


def triage(case: Case, job_cache: JobCache, deadline: Deadline) -> Iterator[Verdict]:
    """Checks a table, tries models on it and recommends one. It yields the verdict after each step."""
    verdict, problem = Verdict(case, findings=tuple(check(case))), case.problem
    yield verdict
    verdict = yield from _try_models(verdict, job_cache, deadline.part(MODELS_SHARE))
    if verdict.best:
        yield (verdict := replace(verdict, signal=_signal(verdict), doing="Weighing the columns", progress=0.75))
    if verdict.signal and verdict.signal.status == "found":
        verdict = _with_threshold(_recommend(verdict, job_cache, deadline), job_cache, deadline)
        yield replace(verdict, progress=0.8)
    if verdict.leaks:
        spec = next((tried.suggestion.spec for tried in (verdict.recommended, verdict.best) if tried), _YARDSTICK)
        other = case.with_leaks if verdict.left_out else case.problem.without(verdict.leaks)
        verdict = replace(verdict, other_way=_auc(case, other, spec, job_cache, deadline))
        if verdict.other_way is None and deadline.spent:
            verdict = _cut(verdict, deadline, "the suspected leaks could be scored both ways")
        yield verdict
    if verdict.recommended:
        verdict = yield from _weigh_columns(verdict, problem, job_cache, deadline)
    yield replace(verdict, doing="", progress=1.0)


def _auc(case: Case, problem: Problem, spec: ModelSpec, job_cache: JobCache, deadline: Deadline) -> float | None:
    if not problem.dataset.features.shape[1]:
        return 0.5
    for _, scores in jobs.out_of_fold([(problem, spec)], job_cache, deadline):
        if not isinstance(scores, str):
            return case.auc(problem.split.held_out, scores).value
    return None


def _try_models(verdict: Verdict, job_cache: JobCache, deadline: Deadline) -> Stage:
    case = verdict.case
    offered = tuple(shortlist(case))
    yield (verdict := replace(verdict, shortlist=offered, doing="Trying the models", progress=0.1))
    results: dict[int, Tried | str] = {}
    tasks = [(case.problem_for(suggestion.spec), suggestion.spec) for suggestion in offered]
    for index, scores in jobs.out_of_fold(tasks, job_cache, deadline):
        results[index] = scores if isinstance(scores, str) else Tried.of(case, offered[index], scores)
        tried = tuple(result for _, result in sorted(results.items()) if isinstance(result, Tried))
        failed = tuple((offered[i], result) for i, result in sorted(results.items()) if isinstance(result, str))
        yield (
            verdict := replace(verdict, tried=tried, failed=failed, progress=0.1 + 0.6 * len(results) / len(offered))
        )
    untried = [suggestion.title for index, suggestion in enumerate(offered) if index not in results]
    return _cut(verdict, deadline, f"{listing(untried)} could be tried") if untried else verdict


def _cut(verdict: Verdict, deadline: Deadline, what: str) -> Verdict:
    return replace(verdict, cuts=(*verdict.cuts, f"{deadline.reason} before {what}."))


def _signal(verdict: Verdict) -> Signal:
    problem, best = verdict.case.problem, verdict.best
    folds = np.zeros(len(problem.dataset.y), dtype=int)
    for number, (_, held) in enumerate(problem.split.folds):
        folds[held] = number
    rows, scorer = problem.split.held_out, verdict.case.scorer
    independent = verdict.case.separate[rows]
    rows, models = rows[independent], [tried.scores[independent] for tried in verdict.tried]
    y = problem.dataset.y[rows]
    if scorer.two_class:
        models = [np.outer(scores[:, scorer.positive_index], [-1, 1]) for scores in models]
        y = (y == scorer.positive_index).astype(int)
    p_value = shuffled_label_p(y, folds[rows], models, problem.seed)
    if p_value < LEVEL:
        return Signal("found", p_value, shuffles(len(y)))
    assert best is not None
    # Under no signal the AUC has this standard error. A useful one must stand four of them above a half to be seen.
    first, second = np.sort(np.bincount(y, minlength=2))[-2:].clip(1)
    visible = 4 * np.sqrt((first + second + 1) / (12 * first * second)) <= USEFUL_AUC - 0.5
    if verdict.cuts:  # a model that was not tried might have found some
        return Signal("unknown", p_value, shuffles(len(y)))
    return Signal("none" if visible and best.auc < USEFUL_AUC else "too_few_rows", p_value, shuffles(len(y)))


def _recommend(verdict: Verdict, job_cache: JobCache, deadline: Deadline) -> Verdict:
    """Recommends a model by the board's rule. It is calibrated if it needs to be, and if that cures it.

    The baseline takes no part, since the signal that was found has ruled it out.
    """
    case = verdict.case
    contenders = [_contender(case, tried) for tried in verdict.tried if tried.suggestion is not verdict.shortlist[0]]
    recommendation = recommend(contenders, case.problem, case.scorer, rows=case.problem.split.held_out)
    chosen = next(tried for tried in verdict.tried if tried.suggestion.title == recommendation.title)
    verdict, spec = replace(verdict, recommended=chosen, recommendation=recommendation), chosen.suggestion.spec
    if chosen.trust.status != "off" or spec["calibration"] != "none":
        return verdict
    method = "isotonic" if case.counts[case.counts > 0].min() >= 500 else "sigmoid"
    mended = Suggestion(spec.changed({"calibration": method}), chosen.suggestion.reason)
    for _, scores in jobs.out_of_fold([(case.problem_for(mended.spec), mended.spec)], job_cache, deadline):
        better = None if isinstance(scores, str) else Tried.of(case, mended, scores)
        cured = better and (better.trust.status != "off" or better.trust.ece < chosen.trust.ece / 2)
        if better and cured and better.brier <= chosen.brier:
            return replace(verdict, recommended=better, calibrated=True)
        return verdict
    return _cut(verdict, deadline, "the model could be calibrated")


def _contender(case: Case, tried: Tried) -> Contender:
    spec = tried.suggestion.spec
    rows = rows_trained_on(case.problem_for(spec), spec, in_folds=True)
    return Contender(tried.suggestion.title, spec, scores=tried.scores, rows=rows)


def _with_threshold(verdict: Verdict, job_cache: JobCache, deadline: Deadline) -> Verdict:
    """Adds the threshold. Under a rule, the recommended model is put on a board, so that it is the board's own."""
    empty, chosen = verdict.case.ruled, verdict.recommended
    if empty is None or chosen is None:
        return replace(verdict, threshold=verdict.case.scorer.threshold)
    if not deadline.spent:
        spec = chosen.suggestion.spec
        fit = start_fit(empty.problem, spec, job_cache)
        run = ModelRun(0, spec.name, chosen.suggestion.title, estimator_spec=spec, fit=fit)
        board = with_runs(empty, [run], job_cache)
        if len(list(deadline.each(board.chosen.jobs, 1))) == len(board.chosen.jobs):
            if error := board.chosen.error:
                return replace(verdict, cuts=(*verdict.cuts, f"The rule could not pick a threshold. {error}"))
            return replace(verdict, threshold=board.threshold_of(board.chosen), board=board)
    return _cut(verdict, deadline, "the rule could pick a threshold")


def _weigh_columns(verdict: Verdict, problem: Problem, job_cache: JobCache, deadline: Deadline) -> Stage:
    assert verdict.recommended is not None
    case, dataset = verdict.case, problem.dataset
    spec = verdict.recommended.suggestion.spec
    spec = spec.changed({"calibration": "none"}) if case.scorer.two_class else spec  # it ranks the same, and is quicker
    rows = sample(case, MOST_ROWS)
    features, y = case.features.iloc[rows], case.y[rows]
    singles = skills(features, y, candidates(features, y, dataset.columns))
    if deciding := _deciding_alone(verdict, singles, features, y):
        check = of_deciding(deciding)
        verdict = _with_dominant(verdict, deciding, check.headline, check.why)
    named = _named(verdict)
    names = [*dataset.columns.texts, *singles][:MOST_SHUFFLED_COLUMNS]
    losses = jobs.importances(
        case.problem_for(spec), spec, classes=case.judged, names=names, job_cache=job_cache, deadline=deadline
    )
    verdict = replace(verdict, pair=next(iter(best_pairs(problem).best_first), None), progress=0.9)
    if losses.empty:
        return _cut(verdict, deadline, "the columns could be weighed") if deadline.spent else verdict
    if len(losses) < len(problem.split.folds) and deadline.spent:
        verdict = _cut(verdict, deadline, "the columns could be weighed in every fold")
    yield (verdict := replace(verdict, importances=losses[losses.mean().sort_values(ascending=False).index]))

    whole = verdict.recommended.auc if verdict.recommended else 0.5
    # Related columns cover for one another when shuffled, so the best column by itself is tried as well.
    for name in dict.fromkeys([str(losses.mean().idxmax()), names[0]]):
        # Much is bound to rest on one of two columns. But text is not searched for leaks, so this is its only check.
        fewest = 2 if name in dataset.columns.texts else 3
        if dataset.features.shape[1] < fewest or name in named or losses[name].mean() < 0.05:
            continue
        if (without := _auc(case, problem.without([name]), spec, job_cache, deadline)) is None:
            return _cut(verdict, deadline, f"the model could be tried without '{name}'") if deadline.spent else verdict
        if whole - without >= max(0.08, 0.25 * (whole - 0.5)):
            fall = f"from {wording.number(whole)} to {wording.number(without)}"
            headline = f"Much rests on '{name}': without it, the AUC falls {fall}."
            why = "Make sure that it is known at the moment of predicting. If not, the lower figure is the real one."
            verdict = _with_dominant(verdict, (name,), headline, why)
    return verdict


def _named(verdict: Verdict) -> set[str]:
    """The columns that are already said to give the answer away, or to decide it."""
    return {name for each in verdict.findings if each.code in ("leak", "dominant") for name in each.columns}


def _deciding_alone(
    verdict: Verdict, singles: Mapping[str, Skill], features: pd.DataFrame, y: np.ndarray
) -> tuple[str, ...]:
    """Perfect columns that the data checks pass over, as they do in a table of two features."""
    experiment = verdict.case.experiment
    if not isinstance(experiment.source, Upload) or len(verdict.case.rows) < FEWEST_ROWS:
        return ()
    known = {*_named(verdict), *experiment.task.keep}
    return tuple(name for name, single in singles.items() if name not in known and decides(features[name], single, y))


def _with_dominant(verdict: Verdict, names: tuple[str, ...], headline: str, why: str) -> Verdict:
    """It comes straight after the data checks' findings."""
    remedy, at = f"Leave {'them' if names[1:] else 'it'} out", len(verdict.case.findings)
    finding = Finding("dominant", names, headline, why, remedy=remedy, fix=verdict.case.leaving_out(names))
    return replace(verdict, findings=(*verdict.findings[:at], finding, *verdict.findings[at:]))
