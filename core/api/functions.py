"""Comparing, evaluating and triaging from Python. All of it runs in the caller's own process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..analyses.triage import procedure, words
from ..analyses.triage.case import open_case
from ..analyses.triage.verdict import Verdict
from ..comparison.running import OwnEntry, run
from ..data.dataset import TargetSpec
from ..data.original import Original
from ..data.roles import target_of
from ..data.splits import Mode, Splitting
from ..data.table import USABLE_KINDS, Reading
from ..errors import FitError, InputError, unknown
from ..evaluation.decision import Decision
from ..evaluation.thresholds import Rule
from ..experiment.settings import DEFAULT_MODELS, Entry, Experiment, FeatureView, ViewKind
from ..fitting.own_models import OwnModel, columns_of
from ..fitting.problem import load_table, prepare
from ..models.spec import ModelSpec
from ..runtime.background import Budget
from ..runtime.jobs import JobCache
from .entries import Given, absent_classes, given_models
from .inputs import GENERATED, Data, column_name, data_of, names_in
from .result import Result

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
    given = given_models(models if models is not None else [] if scores else DEFAULT_NAMES, data.frame)
    task = _task(data, features, keep, [*(scores or ()), *_columns(given)])
    task = replace(task, challengers=bool(task.scores) and len(given) > len(_columns(given)))
    if task.scores and not task.challengers and (features or test is not None):
        raise InputError(
            "Columns of scores alone are judged on every row. Leave out features and test, or add a model."
        )
    if task.labels and any(each.fitted for each in given):
        raise InputError("A FrozenEstimator answers for one target. Give one, and not several labels.")
    is_pair = isinstance(test, tuple | list) and len(test) == 2
    held = None if test is None else data_of(*test) if is_pair else data_of(test, None)
    if held and held.targets:  # its labels go by the name of the training labels
        held = replace(held, frame=held.frame.rename(columns=dict(zip(held.targets, data.targets, strict=False))))
    decision = _decision(
        positive,
        gain,
        false_alarm=cost_fp,
        miss=cost_fn,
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
        view=_view(view, axes),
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
    table = prepare(experiment, files, job_cache := JobCache()).table
    raw = data.frame if held is None else data.followed_by(held)
    return _result(experiment, files, given, Original(raw, table, data.form), job_cache)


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
    if view in ("pair", "pca", "lda"):
        raise InputError(f"The view '{view}' refits the models, and these stay as they are. Use 'map' or 'all'.")
    source = data.source(files, Reading(missing=(), as_written=data.targets))
    table, task = load_table(source, seed, files, job_cache), _task(data, features, (), _columns(given))
    original, task = Original(data.frame, table, data.form), replace(task, target=target_of(table, task))
    as_asked = task
    if fitted := [each for each in given if each.fitted]:
        labels = data.frame.iloc[:, original.places[str(task.target)]]
        used = _features(fitted, original, task)
        task = replace(task, features=used, challengers=True, absent=absent_classes(fitted, labels))
    decision = _decision(
        positive,
        gain,
        false_alarm=cost_fp,
        miss=cost_fn,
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
        view=_view(view, axes),
        split=Splitting("given"),
        models=(),
        decision=decision,
        seed=seed,
    )
    return _result(experiment, files, given, original, job_cache, as_asked)


def _features(fitted: Sequence[Given], original: Original, task: TargetSpec) -> tuple[str, ...]:
    """The columns that any of the models takes, and that can differ between rows in a way that means something."""
    table = original.table
    taken = {task.target, *(table.column(name).name for name in task.scores)}
    others, named = [name for name in table.frame if name not in taken], _named(original, task)
    try:
        own = (OwnModel(each.model, original, True, named) for each in fitted)
        used = {name for model in own for name in columns_of(model, others)[0]} - taken
    except FitError as error:
        raise InputError(str(error)) from None
    if not used:
        raise InputError("The frame has none of the columns that the models were fitted on. Give it those.")
    telling = [
        column.name
        for column in table.columns
        if column.name in used and (column.kind in USABLE_KINDS or table.frame[column.name].dtype.kind in "fM")
    ]
    return tuple(telling or (name for name in others if name in used))


def _named(original: Original, task: TargetSpec) -> tuple[str, ...] | None:
    return task.features and tuple(original.table.column(name).name for name in task.features)


def _result(
    experiment: Experiment,
    files: dict[str, pd.DataFrame],
    given: Sequence[Given],
    original: Original,
    job_cache: JobCache,
    as_asked: TargetSpec | None = None,
) -> Result:
    named, own = _named(original, as_asked or experiment.task), []
    for each in given:
        if isinstance(each.model, str):
            own.append(OwnEntry(each.slot, each.title, original.table.column(each.model).name))
        elif not isinstance(each.model, ModelSpec):
            own.append(OwnEntry(each.slot, each.title, OwnModel(each.model, original, each.fitted, named)))
    return Result(run(experiment, files, job_cache, own), files, tuple(own), original)


@dataclass(frozen=True, eq=False, repr=False)
class Triage:
    """A verdict. It prints in plain language."""

    _verdict: Verdict

    def to_dict(self) -> dict[str, Any]:
        """What `boundarylab triage --json` prints."""
        return words.document(self._verdict)

    def __repr__(self) -> str:
        return words.text(self._verdict)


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
    decision = Decision(None if positive is None else str(positive), positive is not None, cost_fp, cost_fn)
    split = Splitting(group=column_name(group, "group"), date=column_name(date, "date"), checked=checks)
    experiment = Experiment(data.source(files), _task(data, features, keep), split=split, decision=decision, seed=seed)
    job_cache = JobCache()
    *_, verdict = procedure.triage(open_case(experiment, files, job_cache), job_cache, Budget(budget))
    return Triage(verdict)


def _columns(given: Sequence[Given]) -> list[str]:
    return [each.model for each in given if isinstance(each.model, str)]


def _task(data: Data, features: object, keep: object, scores: Sequence[str] = ()) -> TargetSpec:
    generated = (name for name in data.frame.attrs.get(GENERATED, ()) if name in data.frame)
    return TargetSpec(
        target=next(iter(data.targets), None),
        features=names_in(features),
        labels=data.targets if len(data.targets) > 1 else (),
        scores=tuple(dict.fromkeys(scores)),
        keep=(*(names_in(keep) or ()), *generated),
    )


def _view(kind: ViewKind | None, axes: Sequence[str] | None) -> FeatureView:
    """Axes by themselves ask for a slice."""
    if (names := names_in(axes)) is None:
        return FeatureView(kind or "map")
    if len(names) != 2 or kind not in (None, "all", "pair"):
        raise InputError("`axes` takes two columns, for the view 'all' or 'pair'. Give two, or leave it out.")
    return FeatureView(kind or "all", (names[0], names[1]))


def _decision(positive: object, gain: float | str, **given: Any) -> Decision:
    """`gain` may name a column. `top` is a budget by itself."""
    if given["top"] is not None:
        given["rule"] = given["rule"] or "budget"
    if given["rule"] is None and (given["level"] is not None or given.get("shared")):
        raise InputError("`level` and `shared` have no effect without a `rule`. Give one, or leave them out.")
    given["gain_column" if isinstance(gain, str) else "gain"] = gain
    return Decision(None if positive is None else str(positive), positive is not None, **given)
