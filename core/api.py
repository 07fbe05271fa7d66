"""The functions that programs call, and what they get back."""

import html
import os
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, Literal

import pandas as pd
import plotly.graph_objects as go
from sklearn.base import BaseEstimator

from .analyses.triage import procedure, words
from .analyses.triage.case import open_case
from .analyses.triage.verdict import Verdict
from .comparison import results
from .comparison.comparison import Comparison
from .comparison.running import run, start_fit
from .data.dataset import TargetSpec
from .data.reading import from_frame, read, to_frame
from .data.reading.limits import MAX_BYTES
from .data.reading.record import as_read, record_of
from .data.schema import Schema
from .data.schema.matching import MissingColumns
from .data.sources import Builtin, File, Upload, named_source
from .data.splits import Mode, Splitting
from .data.table import DecimalMark, Kind, Reading
from .data.target import guess_target
from .data.testfile import scored_rows
from .errors import InputError
from .evaluation.decision import Decision
from .experiment.settings import DEFAULT_MODELS, Experiment, free_title, lineup
from .figures.curves import chart_figure
from .models.spec import ModelSpec
from .runtime.background import Budget
from .runtime.jobs import JobCache
from .wording import number

_GENERATED = "generated"  # in a frame's attrs: its columns that are known to be no leaks


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A finished comparison. In a notebook it shows as its leaderboard."""

    _comparison: Comparison

    def leaderboard(self) -> pd.DataFrame:
        """One row for each model, in the order given. An undefined metric is NaN; `error` says why a model failed."""
        return results.leaderboard(self._comparison)

    def to_dict(self) -> dict[str, Any]:
        """What `boundarylab compare --json` prints: matrices, metrics and intervals."""
        return results.document(self._comparison)

    def roc(self) -> go.Figure:
        return chart_figure(self._comparison, "roc")

    def precision_recall(self) -> go.Figure:
        return chart_figure(self._comparison, "pr")

    def reliability(self) -> go.Figure:
        return chart_figure(self._comparison, "reliability")

    def cost(self) -> go.Figure:
        """Cost against threshold. With three or more classes there is no threshold, so it shows recall by class."""
        return chart_figure(self._comparison, "cost")

    def __repr__(self) -> str:
        return results.text(self._comparison)

    def _repr_html_(self) -> str:
        heading = html.escape(results.heading(self._comparison))
        return f"<p>{heading}</p>{self.leaderboard().to_html(index=False, float_format=number, na_rep='')}"


def generate(name: str, *, seed: int = 0, **settings: float | None) -> pd.DataFrame:
    """A generated dataset, such as `generate("moons", rows=300, noise=0.1)`, or a bundled one, such as "iris".

    The last column holds the classes.
    """
    frame = Experiment(source := named_source(name, **settings), seed=seed).source.frame(seed).copy()  # type: ignore[union-attr]
    if not isinstance(source, Builtin):
        frame.attrs[_GENERATED] = list(frame.columns)
    return frame


def read_table(
    source: str | os.PathLike[str] | bytes | IO[bytes],
    *,
    separator: str | None = None,
    header_row: int | None = None,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    missing: Sequence[str] | None = None,
    kinds: Mapping[str, Kind] | None = None,
    day_first: bool | None = None,
    names: Mapping[str, str] | None = None,
    as_written: Sequence[str] = (),
    any_case: Sequence[str] = (),
    skip_unreadable: bool = False,
    rules: Literal[1, 2] = 2,
    like: pd.DataFrame | BaseEstimator | None = None,
) -> pd.DataFrame:
    """A file as the dashboard reads it. Each keyword overrides a guess; `frame.attrs["notes"]` says what was done.

    `header_row` is counted from 1, and 0 means that there is none. Raises InputError for a file that cannot be read.
    With `like`, a training frame or a saved model, it gives that one's columns, read as its training rows were.
    """
    if isinstance(source, str | os.PathLike):
        file = File.open(os.fspath(source))
    elif isinstance(data := source.read(MAX_BYTES + 1) if hasattr(source, "read") else source, bytes | bytearray):
        file = File(str(getattr(source, "name", "data")), bytes(data))
    else:
        raise InputError(f"read_table takes a path, bytes or a file opened with 'rb', not {type(source).__name__}.")
    marks = None if missing is None else (missing,) if isinstance(missing, str) else tuple(map(str, missing))
    reading = Reading(
        separator=separator,
        header_row=header_row,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet and str(sheet),
        missing=marks,
        kinds=tuple((kinds or {}).items()),
        day_first=day_first,
        names=tuple((names or {}).items()),
        as_written=_names(as_written) or (),
        any_case=_names(any_case) or (),
        skip_unreadable=skip_unreadable,
        rules=rules,
    )
    return to_frame(read(file.data, file.name, reading)) if like is None else _read_like(file, like, reading)


def _read_like(file: File, like: object, reading: Reading) -> pd.DataFrame:
    if isinstance(like, pd.DataFrame):
        table = from_frame(like)
        names = tuple(table.frame) if not set(table.frame) <= set(record_of(like).names) else record_of(like).names
        schemas = [replace(Schema.of(table, list(table.frame)), names=names)]
        if target := guess_target(table):  # new rows may come without their classes and ids
            needed = [column.name for column in table.columns if column.name != target and column.kind != "id"]
            schemas += [replace(Schema.of(table, needed, [target]), names=names)] if needed else []
    elif isinstance(saved := getattr(like, "schema", None), str):
        schemas = [Schema.from_json(saved)]
    else:
        raise InputError("`like` must be the training DataFrame, or a model that holds how its table was read.")
    try:
        rows = scored_rows(schemas[0], file, reading, "file")
    except MissingColumns:
        rows = scored_rows(schemas[-1], file, reading, "file")
    return as_read(rows.frame, [*rows.notes, *rows.warnings])


def compare(
    frame: pd.DataFrame,
    target: str | Sequence[str] | None = None,
    models: Sequence[str | BaseEstimator] | None = None,
    *,
    features: Sequence[str] | None = None,
    scores: Sequence[str] | None = None,
    positive: object = None,
    evaluate: Mode | None = None,
    test: pd.DataFrame | None = None,
    threshold: float | None = None,
    cost_fp: float = 1.0,
    cost_fn: float = 1.0,
    keep: Sequence[str] = (),
    group: str | None = None,
    date: str | None = None,
    checks: bool = True,
    all_rows: bool = False,
    seed: int = 0,
) -> Result:
    """Fits and scores models in this process. Raises InputError for input that cannot be used.

    A model is a spec such as "knn:n_neighbors=5", or a scikit-learn classifier, which is cloned. With three or more
    classes, naming a `positive` one compares it against the rest. A list of 0/1 columns as `target` is a multi-label
    task. `scores` names columns of predictions to judge, in place of fitting models.

    Copies and repeating ids guide the split, and leaks are left out, unless `keep` or `features` names them or `checks`
    is False. `group` and `date` name columns for the split to follow. A large table is sampled, unless `all_rows`.
    """
    if scores and (models or features or test is not None):
        raise InputError("Columns of scores are judged as they are. Leave out models, features and test.")
    files: dict[str, pd.DataFrame] = {}
    given = [models] if isinstance(models, str | BaseEstimator) else list(DEFAULT_NAMES if models is None else models)
    # An estimator holds its place as the baseline until the experiment has been checked.
    specs = [ModelSpec.parse(model) if isinstance(model, str) else _stand_in(model) for model in given]
    experiment = Experiment(
        source=_as_source(frame, files),
        task=_task(frame, target, features, keep, scores),
        split=Splitting(
            evaluate or ("holdout" if test is None else "file"),
            group=group,
            date=date,
            checked=checks,
            test_file=None if test is None else _as_source(test, files),
        ),
        models=lineup(specs),
        decision=Decision(
            None if positive is None else str(positive), positive is not None, cost_fp, cost_fn, threshold
        ),
        seed=seed,
        sizing="full" if all_rows else "quick",
    )
    comparison = run(experiment, files, job_cache := JobCache())
    runs = list(comparison.runs)
    for index, model in enumerate(given):
        if not isinstance(model, str):
            name = type(model).__name__
            title = free_title(name, [model_run.title for model_run in runs])
            job = start_fit(comparison.problem, model, job_cache)
            runs[index] = replace(runs[index], name=name, title=title, estimator_spec=model, fit=job)
    return Result(replace(comparison, runs=tuple(runs)))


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
    frame: pd.DataFrame,
    target: str | None = None,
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
    files: dict[str, pd.DataFrame] = {}
    decision = Decision(None if positive is None else str(positive), positive is not None, cost_fp, cost_fn)
    source, split = _as_source(frame, files), Splitting(group=group, date=date, checked=checks)
    experiment = Experiment(source, _task(frame, target, features, keep), split=split, decision=decision, seed=seed)
    job_cache = JobCache()
    *_, verdict = procedure.triage(open_case(experiment, files, job_cache), job_cache, Budget(budget))
    return Triage(verdict)


DEFAULT_NAMES = [entry.spec.name for entry in DEFAULT_MODELS]


def _stand_in(estimator: object) -> ModelSpec:
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
        raise InputError(f"{estimator!r} is not a model. Give a name such as 'knn', or a scikit-learn classifier.")
    return ModelSpec("baseline")


def _task(frame: pd.DataFrame, target: object, features: object, keep: object, scores: object = None) -> TargetSpec:
    kept = (*(_names(keep) or ()), *(name for name in frame.attrs.get(_GENERATED, ()) if name in frame))
    targets = _names(target) or ()
    labels = targets if len(targets) > 1 else ()
    first = next(iter(targets), None)
    return TargetSpec(first, _names(features), labels=labels, scores=_names(scores) or (), keep=kept)


def _names(given: Any) -> tuple[str, ...] | None:
    return None if given is None else tuple(map(str, given if pd.api.types.is_list_like(given) else [given]))


def _as_source(frame: pd.DataFrame, files: dict[str, pd.DataFrame]) -> Upload:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"The data must be a pandas DataFrame, not {type(frame).__name__}. For a file, use read_table."
        )
    source = Upload("DataFrame", secrets.token_hex(16))
    files[source.digest] = frame.copy(deep=False)
    return source
