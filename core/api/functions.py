"""Comparing, evaluating and triaging from Python. All of it runs in the caller's own process."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ..analyses.triage import procedure
from ..analyses.triage.case import open_case
from ..comparison.running import OwnEntry, prepared, run
from ..data.original import Original
from ..data.roles import target_of
from ..data.splits import Mode, Splitting
from ..data.table import Reading
from ..errors import InputError, unknown
from ..evaluation.thresholds import Rule
from ..experiment.settings import DEFAULT_MODELS, REFITTING_VIEWS, Entry, Experiment, ViewKind
from ..fitting.problem import load_table, prepare
from ..models.spec import ModelSpec
from ..runtime.background import Budget
from ..runtime.jobs import JobCache
from .entries import absent_classes, features_of, given_models, own_entries, score_columns
from .inputs import column_name, data_of, held_out_data, names_in
from .keywords import decision_of, refuse_idle, target_spec_of, view_of
from .result import Result, Triage

DEFAULT_NAMES = [entry.spec.name for entry in DEFAULT_MODELS]


def compare(
    frame: Any,
    target: Any = None,
    models: Any = None,
    *,
    features: Sequence[str] | None = None,
    scores: Sequence[str] | None = None,
    positive: object = None,
    evaluate: Mode | None = None,
    test: Any = None,
    threshold: float | None = None,
    cost_fp: float = 1.0,
    cost_fn: float = 1.0,
    gain: float | str = 0.0,
    rule: Rule | None = None,
    level: float | None = None,
    top: int | None = None,
    shared: bool = False,
    miss_column: str | None = None,
    prevalence: float | None = None,
    view: ViewKind | None = None,
    axes: Sequence[str] | None = None,
    keep: Sequence[str] = (),
    group: str | None = None,
    date: str | None = None,
    checks: bool = True,
    all_rows: bool = False,
    seed: int = 0,
) -> Result:
    """Fits and scores models. Raises InputError for input that cannot be used.

    `frame` is a pandas or polars frame or an array. `target` names its column, or holds the labels; several 0/1 columns
    make a multi-label task. `test` is a second frame to score on, or a pair `(X, y)`.

    `models` is a list, or a mapping from titles. Each is a spec such as "knn:n_neighbors=5", a column of scores, or a
    scikit-learn classifier, which is cloned and refitted unless it is a FrozenEstimator. `scores` also names columns of
    predictions: without `models`, nothing is fitted and every row is scored.

    The other keywords are the options of `boundarylab compare`.
    """
    if evaluate == "given":
        raise unknown("way of scoring", evaluate, ("holdout", "cv", "train"))
    data, files = data_of(frame, target), dict[str, pd.DataFrame]()
    features, scores = names_in(features), names_in(scores)
    if models is None:
        models = [] if scores else DEFAULT_NAMES
    given = given_models(models, data.frame)
    task = target_spec_of(data, features, keep, scores=[*(scores or ()), *score_columns(given)])
    task = replace(task, challengers=bool(task.scores) and len(given) > len(score_columns(given)))
    if task.scores and not task.challengers and (features or test is not None):
        raise InputError(
            "Columns of scores alone are judged on every row. Leave out features and test, or add a model."
        )
    if task.labels and any(each.fitted for each in given):
        raise InputError("A FrozenEstimator answers for one target. Give one, and not several labels.")
    held = None if test is None else held_out_data(test, data)
    decision = decision_of(
        positive=positive,
        cost_fp=cost_fp,
        cost_fn=cost_fn,
        gain=gain,
        threshold=threshold,
        rule=rule,
        level=level,
        top=top,
        shared=shared,
        miss_column=miss_column,
        prevalence=prevalence,
    )
    experiment = Experiment(
        source=data.source(files),
        task=task,
        view=view_of(view, axes),
        split=Splitting(
            evaluate or ("holdout" if held is None else "file"),
            group=column_name(group, "group"),
            date=column_name(date, "date"),
            checked=checks,
            test_file=held.source(files) if held else None,
        ),
        models=tuple(Entry(each.slot, each.title, each.model) for each in given if isinstance(each.model, ModelSpec)),
        decision=decision,
        seed=seed,
        sizing="full" if all_rows else "quick",
    )
    job_cache = JobCache()
    table = prepare(experiment, files, job_cache).table
    original = Original(data.frame if held is None else data.followed_by(held), table, data.form)
    return _result(experiment, files, job_cache, own=own_entries(given, original, features), original=original)


def evaluate(
    frame: Any,
    target: Any,
    models: Any,
    *,
    features: Sequence[str] | None = None,
    positive: object = None,
    threshold: float | None = None,
    cost_fp: float = 1.0,
    cost_fn: float = 1.0,
    gain: float | str = 0.0,
    rule: Rule | None = None,
    level: float | None = None,
    top: int | None = None,
    miss_column: str | None = None,
    prevalence: float | None = None,
    view: ViewKind | None = None,
    axes: Sequence[str] | None = None,
    seed: int = 0,
) -> Result:
    """Scores fitted models and columns of scores on every row. It fits none of them. Raises InputError.

    A model is given the columns that it was fitted on, just as they are in `frame`. One that does not name them is
    given `features`, or else all but the target and the scores. The rest is as for `compare`.
    """
    data, files, job_cache = data_of(frame, target), dict[str, pd.DataFrame](), JobCache()
    if len(data.targets) > 1:
        raise InputError("Fitted models are judged against one target. Give one, and not several labels.")
    if not (given := given_models(models, data.frame, all_fitted=True)):
        raise InputError("There is nothing to evaluate. Give a fitted model, or the name of a column of scores.")
    if view in REFITTING_VIEWS:
        raise InputError(f"The view '{view}' refits the models, and these stay as they are. Use 'map' or 'all'.")
    source = data.source(files, Reading(missing=(), as_written=data.targets))
    table = load_table(source, seed, files, job_cache)
    original = Original(data.frame, table, data.form)
    task = target_spec_of(data, features, keep=(), scores=score_columns(given))
    task = replace(task, target=target_of(table, task))
    if fitted := [each for each in given if each.fitted]:
        labels = data.frame.iloc[:, original.places[str(task.target)]]
        used = features_of(fitted, original, task)
        task = replace(task, features=used, challengers=True, absent=absent_classes(fitted, labels))
    decision = decision_of(
        positive=positive,
        cost_fp=cost_fp,
        cost_fn=cost_fn,
        gain=gain,
        threshold=threshold,
        rule=rule,
        level=level,
        top=top,
        miss_column=miss_column,
        prevalence=prevalence,
    )
    experiment = Experiment(
        source=source,
        task=task,
        view=view_of(view, axes),
        split=Splitting("given"),
        models=(),
        decision=decision,
        seed=seed,
    )
    own = own_entries(given, original, names_in(features))
    return _result(experiment, files, job_cache, own=own, original=original)


def _result(
    experiment: Experiment,
    files: dict[str, pd.DataFrame],
    job_cache: JobCache,
    own: tuple[OwnEntry, ...],
    original: Original,
) -> Result:
    refuse_idle(prepared(experiment, files, job_cache).scorer)
    comparison = run(experiment, files, job_cache, own=own)
    return Result(comparison, files, _own=own, _original=original)


def triage(
    frame: Any,
    target: Any = None,
    *,
    features: Sequence[str] | None = None,
    positive: object = None,
    cost_fp: float = 1.0,
    cost_fn: float = 1.0,
    keep: Sequence[str] = (),
    group: str | None = None,
    date: str | None = None,
    checks: bool = True,
    budget: float = 60.0,
    seed: int = 0,
) -> Triage:
    """Is there signal, is anything wrong, and which model, threshold and columns? Raises InputError as `compare` does.

    The data checks are those of `compare`. No new fit starts after `budget` seconds.
    """
    if not (isinstance(budget, int | float) and budget > 0):
        raise InputError(f"The budget cannot be {budget!r}. Give a number of seconds above 0.")
    data, files = data_of(frame, target), dict[str, pd.DataFrame]()
    decision = decision_of(positive=positive, cost_fp=cost_fp, cost_fn=cost_fn)
    split = Splitting(group=column_name(group, "group"), date=column_name(date, "date"), checked=checks)
    experiment = Experiment(
        data.source(files), target_spec_of(data, features, keep), split=split, decision=decision, seed=seed
    )
    job_cache = JobCache()
    case = open_case(experiment, files, job_cache)
    refuse_idle(case.scorer)
    *_, verdict = procedure.triage(case, job_cache, Budget(budget))
    return Triage(verdict)
