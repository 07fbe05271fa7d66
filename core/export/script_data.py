"""The lines of an exported script that rebuild the table, its features and its classes."""

import base64
import gzip
import io
import warnings
from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import pandas as pd

from ..data.canvas import Canvas
from ..data.generators import Generated
from ..data.simulated import Simulated
from ..data.sources import EXAMPLES, Builtin, File, Upload
from ..data.table import Table
from ..data.testfile import their_names
from ..study.comparison import Comparison
from ..study.problem import Files, Prepared, load_table
from .code import Writer

Paths = Mapping[str, str | None]  # by digest, where the script finds a file; None puts the file in the script
MOST_BYTES_TO_TRY = 30 * 2**20


def data_lines(comparison: Comparison, files: Files, paths: Paths, writer: Writer) -> list[str]:
    """They define `X` and `y`. Rows keep their positions in the table."""
    experiment, prepared = comparison.experiment, comparison.scene.prepared
    dataset, points = prepared.problem.dataset, experiment.painting.points
    blank = isinstance(experiment.source, Canvas)
    lines = [] if blank else _unpainted(comparison, prepared.unpainted or prepared, files, paths, writer)
    if not points:
        return lines
    added = prepared.problem.rows(np.arange(-len(points), 0))
    X, y = f"pd.DataFrame({writer.code(added.to_dict('list'))})", writer.code(dataset.y[-len(points) :])
    if blank:
        return [f"X = {X}", f"y = np.array({y})"]
    return [*lines, f"painted = {X}", "X = pd.concat([X, painted], ignore_index=True)", f"y = np.append(y, {y})"]


def _unpainted(comparison: Comparison, prepared: Prepared, files: Files, paths: Paths, writer: Writer) -> list[str]:
    experiment, dataset, frame = comparison.experiment, comparison.problem.dataset, prepared.table.frame
    lines = [f"data = {_table(comparison, files, paths, writer)}"]
    if test_file := experiment.split.test_file:
        lines += _test_lines(comparison, frame, test_file, files, paths, writer)
    if comparison.problem.split.mode == "given":
        lines.append(f"X = data[{writer.code(list(dataset.features.columns))}].apply(pd.to_numeric)")
    else:
        lines.append(f"X = data[{writer.code(list(dataset.features.columns))}].copy()")
    lines += [f"X[{name!r}] = X[{name!r}].fillna('')" for name in dataset.columns.texts]
    for name in frame[list(dataset.columns.numbers)].select_dtypes("datetime"):
        lines.append(f"X[{name!r}] = (X[{name!r}] - pd.Timestamp(0)) / pd.Timedelta(days=1)")
    target = f"data[{dataset.target!r}]"
    if isinstance(experiment.source, Builtin) and frame[dataset.target].dtype.kind == "f":
        target += ".astype(float)"  # scikit-learn names the digits with strings
    if (cut := experiment.task.cut) is not None:
        over = next(code for code, label in enumerate(dataset.classes) if label.startswith("over"))
        return [*lines, f"y = np.where({target} > {cut!r}, {over}, {1 - over})"]
    dataset = prepared.problem.dataset
    codes = dict(
        sorted(zip(frame.loc[dataset.features.index, dataset.target], dataset.y, strict=True), key=lambda p: p[1])
    )
    whole = "" if len(dataset.y) == len(frame) else ".fillna(-1).astype(int)"
    target += ".map(str)" * (frame[dataset.target].dtype.kind == "M")
    return [
        *lines,
        f"y = {target}.map({writer.code({_key(value): code for value, code in codes.items()})}){whole}.to_numpy()",
    ]


def _key(value: object) -> object:
    return value if isinstance(value, str | float) else str(value)


def _table(comparison: Comparison, files: Files, paths: Paths, writer: Writer) -> str:
    source, seed, dataset = comparison.experiment.source, comparison.experiment.seed, comparison.problem.dataset
    if isinstance(source, Upload):
        used = [*dataset.features.columns, *(dataset.labels.names if dataset.labels else [dataset.target])]
        return _read(source, load_table(source, seed, files, comparison.lab), used, files, paths, writer)
    assert isinstance(source, Generated | Simulated | Builtin)
    if isinstance(source, Builtin) and (loader := EXAMPLES[source.name].loader):
        target = comparison.scene.prepared.table.columns[-1].name
        names = f"{writer.use('sklearn.datasets', loader)}(as_frame=True)"
        return f"(bunch := {names}).data.assign({target}=bunch.target_names[bunch.target].astype(str))"
    settings = "".join(f", {knob.name}={getattr(source, knob.name)!r}" for knob in getattr(source, "knobs", ()))
    return f"{writer.use('boundarylab.core', 'generate')}({source.name!r}{settings}, seed={seed})"


def _read(upload: Upload, table: Table, used: list[str], files: Files, paths: Paths, writer: Writer) -> str:
    file, path = files[upload.digest], paths.get(upload.digest, upload.title)
    assert isinstance(file, File)
    if path is not None and _pandas_reads(file, table, used):
        return f"pd.read_csv({path!r})"
    given = {name: value for name, value in asdict(upload.reading).items() if value not in (None, ())}
    given |= {"kinds": dict(upload.reading.kinds)} if upload.reading.kinds else {}
    packed = "" if path else base64.b64encode(gzip.compress(file.data, mtime=0)).decode()
    where = repr(path) if path else f"{writer.use('base64', 'b64decode')}({packed!r})"
    overrides = "".join(f", {name}={value!r}" for name, value in given.items())
    return f"{writer.use('boundarylab.core', 'read_table')}({where}{overrides})"


def _pandas_reads(file: File, table: Table, used: list[str]) -> bool:
    """Whether pandas, with no help, gets just the same values."""
    if len(file.data) > MOST_BYTES_TO_TRY:
        return False
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.DtypeWarning):
            theirs = pd.read_csv(io.BytesIO(file.data))[used]
        pd.testing.assert_frame_equal(theirs, table.frame[used], check_dtype=False, check_exact=True)
    except (ValueError, KeyError, AssertionError, TypeError, pd.errors.DtypeWarning):
        return False
    return [kind.kind in "if" for kind in theirs.dtypes] == [kind.kind == "f" for kind in table.frame[used].dtypes]


def _test_lines(
    comparison: Comparison, whole: pd.DataFrame, upload: Upload, files: Files, paths: Paths, writer: Writer
) -> list[str]:
    experiment, dataset = comparison.experiment, comparison.problem.dataset
    own, test = (load_table(source, experiment.seed, files, comparison.lab) for source in (experiment.source, upload))
    used = [*dataset.features.columns, *(dataset.labels.names if dataset.labels else [dataset.target])]
    names = their_names(own, test, used)
    lines = [f"test = {_read(upload, test, [names[name] for name in used], files, paths, writer)}"]
    if renamed := {names[name]: name for name in used if names[name] != name}:
        lines.append(
            f"test = test[{writer.code([names[name] for name in used])}].rename(columns={writer.code(renamed)})"
        )
    joined = whole.iloc[len(own.frame) :]
    for name in used:
        pairs = pd.DataFrame(
            {"theirs": test.frame[names[name]].to_numpy(object), "ours": joined[name].to_numpy(object)}
        ).dropna()
        if not np.array_equal(pairs["theirs"], pairs["ours"]):  # spelt or typed differently from the training file
            lines.append(f"test[{name!r}] = test[{name!r}].map({writer.code(dict(pairs.to_numpy().tolist()))})")
    return [*lines, "data = pd.concat([data, test], ignore_index=True)"]
