"""Provides `compare`, `evaluate` and `triage` for Python. All of it runs in the caller's own process."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import pandas as pd

from ..analyses.triage import procedure
from ..analyses.triage.case import open_case
from ..comparison.running import OwnEntry, prepared, run
from ..data.original import Original
from ..data.roles import class_labels, target_of
from ..data.shaping import check_steps
from ..data.splits import Mode, Splitting
from ..data.table import Reading
from ..errors import InputError
from ..evaluation.thresholds import Rule
from ..experiment.options import Options, refuse_idle, with_options
from ..experiment.settings import REFITTING_VIEWS, Entry, Experiment, ViewKind
from ..models.spec import ModelSpec
from ..problems.loading import shaped_table
from ..problems.offering import with_suited_models
from ..problems.preparation import prepare
from ..runtime.background import Deadline
from ..runtime.jobs import JobCache
from .entries import absent_classes, features_of, given_models, own_entries, score_columns
from .inputs import data_of, held_out_data, names_in
from .keywords import keyword, naming_keywords, options_of
from .result import Result, Triage


@naming_keywords()
def compare(
    frame: Any,
    target: Any = None,
    models: Any = None,
    *,
    derive: Mapping[str, str] | None = None,
    where: str | Sequence[str] | None = None,
    features: Sequence[str] | None = None,
    scores: Sequence[str] | None = None,
    turn: Sequence[str] | None = None,
    positive: object = None,
    cut: float | None = None,
    merge: Sequence[object] | None = None,
    drop: Sequence[object] | None = None,
    evaluate: Mode | None = None,
    test: Any = None,
    validation_share: float | None = None,
    test_share: float | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    group: str | None = None,
    date: str | None = None,
    at_random: bool | None = None,
    duplicates_together: bool | None = None,
    let_cross: Sequence[str] | None = None,
    keep: Sequence[str] = (),
    checks: bool = True,
    all_rows: bool = False,
    threshold: float | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    gain: float | str | None = None,
    contact: float | None = None,
    cost_matrix: Sequence[Sequence[float]] | None = None,
    rule: Rule | None = None,
    level: float | None = None,
    confidence: float | None = None,
    top: int | None = None,
    shared: bool = False,
    miss_column: str | None = None,
    one_threshold: bool = False,
    review_cost: float | None = None,
    review_above: float | None = None,
    prevalence: float | None = None,
    currency: str | None = None,
    volume: str | int | None = None,
    view: ViewKind | None = None,
    axes: Sequence[str] | None = None,
    seed: int = 0,
) -> Result:
    """Fits and scores models. Raises InputError for input that cannot be used.

    `frame` is a pandas or polars frame or an array. `target` names its column, or holds the labels; several 0/1 columns
    make a multi-label task. `test` is a second frame to score on, or a pair `(X, y)`.

    `models` is a list, or a mapping from titles. Each is a spec such as "knn:n_neighbors=5", a column of scores, or a
    scikit-learn classifier, which is cloned and refitted unless it is a FrozenEstimator. Without it, the board gets
    models that suit the table. `scores` also names columns of predictions: without `models`, nothing is then fitted and
    every row is scored. `turn` names those of them in which low values point to the positive class.

    `derive` maps the names of new columns to their formulas, in order. `where` is a formula, or a list of them, that
    the rows must meet. It may use the derived columns, and so may the other keywords.

    The other keywords are the options of `boundarylab compare`, and one that would have no effect is refused. A false
    alarm and a miss each cost 1 unless told, and `gain` may name a column. `merge` is a list of labels that become one
    class, or a list of such lists.
    """
    arguments = dict(locals())
    data, files = data_of(frame, target), dict[str, pd.DataFrame]()
    given = given_models([] if models is None else models, data.frame)
    options = options_of(arguments, data, scores=score_columns(given))
    if options.labels and any(each.fitted for each in given):
        raise InputError("A FrozenEstimator answers for one target. Give one, and not several labels.")
    if len(given) > len(score_columns(given)):
        entries = (Entry(each.slot, each.title, each.model) for each in given if isinstance(each.model, ModelSpec))
        options = replace(options, model=tuple(entries))
    held = None if test is None else held_out_data(test, data)
    options = replace(options, test_file=held.source(files) if held else None)
    experiment = with_options(Experiment(data.source(files), models=()), options, keyword)
    job_cache = JobCache()
    if models is None:
        experiment = with_suited_models(experiment, files, job_cache)
    table = prepare(experiment, files, job_cache).table.as_in_file
    original = Original.of(data.frame if held is None else data.followed_by(held), table, data.form)
    brought = own_entries(given, original, options.features)
    return _result(experiment, options, files=files, job_cache=job_cache, brought=brought, original=original)


@naming_keywords()
def evaluate(
    frame: Any,
    target: Any,
    models: Any = (),
    *,
    derive: Mapping[str, str] | None = None,
    where: str | Sequence[str] | None = None,
    features: Sequence[str] | None = None,
    scores: Sequence[str] | None = None,
    turn: Sequence[str] | None = None,
    positive: object = None,
    cut: float | None = None,
    merge: Sequence[object] | None = None,
    drop: Sequence[object] | None = None,
    threshold: float | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    gain: float | str | None = None,
    contact: float | None = None,
    cost_matrix: Sequence[Sequence[float]] | None = None,
    rule: Rule | None = None,
    level: float | None = None,
    confidence: float | None = None,
    top: int | None = None,
    shared: bool = False,
    miss_column: str | None = None,
    one_threshold: bool = False,
    review_cost: float | None = None,
    review_above: float | None = None,
    prevalence: float | None = None,
    currency: str | None = None,
    volume: str | int | None = None,
    view: ViewKind | None = None,
    axes: Sequence[str] | None = None,
    seed: int = 0,
) -> Result:
    """Scores fitted models and columns of scores on every row. It fits none of them. Raises InputError.

    A model is given the columns that it was fitted on, just as they are in `frame`. One that does not name them is
    given `features`, or else all but the target and the scores. Its classes are the target's own labels, before any
    `cut` or `merge`, and it may still predict a class whose rows `drop` leaves out. The rest is as for `compare`.
    """
    arguments = dict(locals())
    data, files, job_cache = data_of(frame, target), dict[str, pd.DataFrame](), JobCache()
    if len(data.targets) > 1:
        raise InputError("Fitted models are judged against one target. Give one, and not several labels.")
    given = given_models(models, data.frame, all_fitted=True)
    if not (given or names_in(scores)):
        raise InputError("There is nothing to evaluate. Give a fitted model, or the name of a column of scores.")
    if view in REFITTING_VIEWS:
        raise InputError(f"The view '{view}' refits the models, and these stay as they are. Use 'map' or 'all'.")
    source = data.source(files, Reading(missing=(), as_written=data.targets))
    options = options_of(arguments, data, scores=score_columns(given))
    if any(each.fitted for each in given):
        options = replace(options, model=())
    experiment = with_options(Experiment(source, split=Splitting("given"), models=()), options, keyword)
    task, table = experiment.task, shaped_table(experiment, files, job_cache)
    check_steps(table)
    original = Original.of(data.frame, table, data.form)
    task = replace(task, target=target_of(table, task))
    if fitted := [each for each in given if each.fitted]:
        labels = original.raw.iloc[
            class_labels(table.kept_rows, task).dropna().index, original.places[str(task.target)]
        ]
        used, absent = features_of(fitted, original, task), absent_classes(fitted, labels)
        task = replace(task, features=used, challengers=True, absent=absent if cut is None else ())
    if given and task.features:  # the caller's models take a date as it is, and not in parts
        dates = [name for name in task.features if table.column(name).kind == "date"]
        task = replace(task, keep=tuple(dict.fromkeys([*task.keep, *dates])))
    experiment, brought = replace(experiment, task=task), own_entries(given, original, options.features)
    return _result(experiment, options, files=files, job_cache=job_cache, brought=brought, original=original)


def _result(
    experiment: Experiment,
    options: Options,
    files: dict[str, pd.DataFrame],
    job_cache: JobCache,
    brought: tuple[OwnEntry, ...],
    original: Original,
) -> Result:
    """Runs the experiment, unless one of the options that made it has no effect."""
    refuse_idle(options, prepared(experiment, files, job_cache).scorer, keyword)
    comparison = run(experiment, files, job_cache, own=brought)
    return Result(comparison, files, _own_entries=brought, _original=original)


@naming_keywords()
def triage(
    frame: Any,
    target: Any = None,
    *,
    derive: Mapping[str, str] | None = None,
    where: str | Sequence[str] | None = None,
    features: Sequence[str] | None = None,
    scores: Sequence[str] | None = None,
    turn: Sequence[str] | None = None,
    positive: object = None,
    cut: float | None = None,
    merge: Sequence[object] | None = None,
    drop: Sequence[object] | None = None,
    evaluate: Mode | None = None,
    test: Any = None,
    validation_share: float | None = None,
    test_share: float | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    group: str | None = None,
    date: str | None = None,
    at_random: bool | None = None,
    duplicates_together: bool | None = None,
    let_cross: Sequence[str] | None = None,
    keep: Sequence[str] = (),
    checks: bool = True,
    all_rows: bool = False,
    threshold: float | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    gain: float | str | None = None,
    contact: float | None = None,
    cost_matrix: Sequence[Sequence[float]] | None = None,
    rule: Rule | None = None,
    level: float | None = None,
    confidence: float | None = None,
    top: int | None = None,
    shared: bool = False,
    miss_column: str | None = None,
    one_threshold: bool = False,
    review_cost: float | None = None,
    review_above: float | None = None,
    prevalence: float | None = None,
    currency: str | None = None,
    volume: str | int | None = None,
    view: ViewKind | None = None,
    axes: Sequence[str] | None = None,
    budget: float = 60.0,
    seed: int = 0,
) -> Triage:
    """Says whether a table has signal, what is wrong with it, and which model, threshold and columns to use.

    No new fit starts after `budget` seconds. The other keywords are those of `compare`, and it raises InputError for
    what `boundarylab triage` refuses. That includes `scores`, since triage fits its own models.
    """
    arguments = dict(locals())
    if not (isinstance(budget, Real) and budget > 0):
        raise InputError(f"The budget cannot be {budget!r}. Give a number of seconds above 0.")
    data, files = data_of(frame, target), dict[str, pd.DataFrame]()
    test_file = None if test is None else held_out_data(test, data).source(files)
    options = replace(options_of(arguments, data), test_file=test_file)
    experiment = with_options(Experiment(data.source(files)), options, keyword)
    job_cache = JobCache()
    case = open_case(experiment, files, job_cache)
    refuse_idle(options, case.scorer, keyword)
    *_, verdict = procedure.triage(case, job_cache, Deadline(budget))
    return Triage(verdict)
