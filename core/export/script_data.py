"""The lines of an exported script that rebuild the table, its features and its classes."""

import base64
import gzip
import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from ..comparison.comparison import Comparison
from ..data.canvas import Canvas
from ..data.date_parts import PANDAS_NAMES, numbering
from ..data.generators import Generated
from ..data.simulated import Simulated
from ..data.sources import EXAMPLES, Builtin, File, Files, Upload
from ..data.steps import Step
from ..data.table import GUESS, Reading
from ..problems.loading import reading_of_test
from ..problems.preparation import Prepared
from .code import Writer

Paths = Mapping[str, str | None]  # by digest, where the script finds a file; None puts the file in the script
MOST_BYTES_TO_TRY = 30 * 2**20


def data_lines(comparison: Comparison, files: Files, paths: Paths, writer: Writer) -> list[str]:
    """The lines of a script that define `X` and `y`. Rows keep their positions in the table."""
    experiment, prepared = comparison.experiment, comparison.prepared
    dataset, points = prepared.problem.dataset, experiment.painting.among(prepared.problem.dataset.classes).points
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
    """The lines that read the table, apply its steps, and define `X` and `y` for the rows that were not painted."""
    experiment, dataset, frame = comparison.experiment, comparison.problem.dataset, prepared.table.frame
    used = [*prepared.table.sources(dataset.features), *dataset.targets, *dataset.score_columns]
    amounts = stakes.columns if (stakes := comparison.scorer.own_stakes) else []
    used += prepared.table.sources(amounts)
    steps, own = prepared.table.shaping.needed_for(used)
    lines = _table_lines(comparison, prepared, list(own), files=files, paths=paths, writer=writer)
    lines += _step_lines(steps, writer)
    for part in (part for part in prepared.table.date_parts if part.name in (*dataset.features, *amounts)):
        named = f".map({writer.code(names)}).astype('str')" if (names := numbering(part.unit)) else ".astype(float)"
        lines.append(f"data[{part.name!r}] = data[{part.source!r}].dt.{PANDAS_NAMES[part.unit]}{named}")
    lines.append(f"X = data[{writer.code(list(dataset.features.columns))}].copy()")
    lines += [f"X[{name!r}] = X[{name!r}].fillna('')" for name in dataset.columns.texts]
    for name in frame[list(dataset.columns.numbers)].select_dtypes("datetime"):
        lines.append(f"X[{name!r}] = (X[{name!r}] - pd.Timestamp(0)) / pd.Timedelta(days=1)")
    target = f"data[{dataset.target!r}]"
    if (cut := experiment.task.cut) is not None:
        return [*lines, f"y = np.where({target} > {cut!r}, 1, 0)"]
    dataset = prepared.problem.dataset
    codes = dict(
        sorted(zip(frame.loc[dataset.features.index, dataset.target], dataset.y, strict=True), key=lambda p: p[1])
    )
    whole = "" if len(dataset.y) == len(frame) else ".fillna(-1).astype(int)"
    target += ".map(str)" if frame[dataset.target].dtype.kind == "M" else ""
    return [
        *lines,
        f"y = {target}.map({writer.code({_key(value): code for value, code in codes.items()})}){whole}.to_numpy()",
    ]


def _key(value: object) -> object:
    return value if isinstance(value, str | float) else str(value)


def _step_lines(steps: Sequence[Step], writer: Writer) -> list[str]:
    """The lines that apply the steps to `data`. Each formula is only a string, for the app's own parser."""
    if not steps:
        return []
    entries = [(step.name, step.formula, *filter(None, [step.kind])) if step.name else step.formula for step in steps]
    lines = ["steps = [", *(f"    {entry!r}," for entry in entries), "]"]
    applied = f"data = {writer.use('boundarylab.core', 'apply_steps')}(data, steps)"
    if all(step.name for step in steps):
        return [*lines, applied]
    return [*lines, f"{applied}.reindex(data.index)  # a row that a filter excludes stays as a blank one"]


def _table_lines(
    comparison: Comparison, prepared: Prepared, used: list[str], files: Files, paths: Paths, writer: Writer
) -> list[str]:
    """The lines that read `data`. pandas reads the files if it gets the app's values in the columns that are `used`."""
    experiment, as_read = comparison.experiment, prepared.as_read.unshaped.frame
    source, test = experiment.source, experiment.split.test_file
    expected = [(source, as_read), (test, prepared.table.unshaped.frame.iloc[len(as_read) :])]
    plain = all(
        paths.get(upload.digest, upload.title) is not None and _pandas_reads(files[upload.digest], frame[used])
        for upload, frame in expected
        if isinstance(upload, Upload)
    )

    def read(upload: Upload, reading: Reading, like: str = "") -> str:
        if plain:
            return f"pd.read_csv(HERE / {paths.get(upload.digest, upload.title)!r})"
        return _read_table(replace(upload, reading=reading), like, files, paths, writer)

    lines = []
    if any(paths.get(upload.digest, upload.title) for upload in experiment.uploads):
        lines.append(f"HERE = {writer.use('pathlib', 'Path')}(globals().get('__file__', 'notebook')).parent")
    lines += [f"data = {read(source, source.reading) if isinstance(source, Upload) else _bundled(comparison, writer)}"]
    if test:
        lines.append(f"test = {read(test, reading_of_test(experiment), f', like=data[{writer.code(used)}]')}")
        lines.append("data = pd.concat([data, test], ignore_index=True)")
    return lines


def _bundled(comparison: Comparison, writer: Writer) -> str:
    """The expression that loads a bundled table, or generates one."""
    source, seed = comparison.experiment.source, comparison.experiment.seed
    assert isinstance(source, Generated | Simulated | Builtin)
    if isinstance(source, Builtin) and (loader := EXAMPLES[source.name].loader):
        file = comparison.prepared.as_read.unshaped
        target = file.columns[-1].name
        kind = "float" if file.frame[target].dtype.kind == "f" else "str"  # scikit-learn names the digits with strings
        names = f"{writer.use('sklearn.datasets', loader)}(as_frame=True)"
        return f"(bunch := {names}).data.assign({target}=bunch.target_names[bunch.target].astype({kind}))"
    settings = "".join(f", {knob.name}={getattr(source, knob.name)!r}" for knob in getattr(source, "knobs", ()))
    return f"{writer.use('boundarylab.core', 'generate')}({source.name!r}{settings}, seed={seed})"


def _read_table(upload: Upload, like: str, files: Files, paths: Paths, writer: Writer) -> str:
    """The call of `read_table` that reads an upload as the app did, from its path or from bytes in the script."""
    file, path, usual = files[upload.digest], paths.get(upload.digest, upload.title), asdict(GUESS)
    assert isinstance(file, File)
    given = {name: value for name, value in asdict(upload.reading).items() if value != usual[name] or name == "rules"}
    given |= {name: dict(given[name]) for name in ("kinds", "names") if name in given}
    packed = "" if path else base64.b64encode(gzip.compress(file.data, mtime=0)).decode()
    where = f"HERE / {path!r}" if path else f"{writer.use('base64', 'b64decode')}({packed!r})"
    overrides = "".join(f", {name}={value!r}" for name, value in given.items())
    return f"{writer.use('boundarylab.core', 'read_table')}({where}{like}{overrides})"


def _pandas_reads(file: File | pd.DataFrame, ours: pd.DataFrame) -> bool:
    """Whether pandas, with no help, gets just the same values."""
    if not isinstance(file, File) or len(file.data) > MOST_BYTES_TO_TRY:
        return False
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.DtypeWarning):
            theirs = pd.read_csv(io.BytesIO(file.data))[list(ours)]
        pd.testing.assert_frame_equal(theirs, ours.reset_index(drop=True), check_dtype=False, check_exact=True)
    except (ValueError, KeyError, AssertionError, TypeError, pd.errors.DtypeWarning):
        return False
    return [kind.kind in "if" for kind in theirs.dtypes] == [kind.kind == "f" for kind in ours.dtypes]
