"""Turns whatever a Python caller passes as data into a DataFrame that holds the target."""

import secrets
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..data.original import Form
from ..data.reading.limits import check_shape
from ..data.sources import Upload
from ..data.table import GUESS, Reading
from ..errors import InputError, counted

GENERATED = "generated"  # in a frame's attrs: its columns that are known to be no leaks


@dataclass(frozen=True, eq=False)
class Data:
    """Holds a caller's data as one DataFrame, with the names of its targets and the form in which it came."""

    frame: pd.DataFrame
    targets: tuple[str, ...]  # none leaves it to be guessed
    form: Form

    def source(self, files: dict[str, pd.DataFrame], reading: Reading = GUESS) -> Upload:
        """Adds the frame to `files`, and gives the source by which an experiment refers to it."""
        source = Upload("DataFrame", secrets.token_hex(16), reading)
        # The reader would drop an empty column that has no name, and the others would lose their places.
        blank = {name: "(blank)" for name in self.frame if not str(name).strip()}
        files[source.digest] = self.frame.rename(columns=blank)
        return source

    def followed_by(self, test: "Data") -> pd.DataFrame:
        """Gives one frame of these rows and then the test's.

        A categorical column stays one, with its own levels first.
        """
        both = pd.concat([self.frame, test.frame])[self.frame.columns]
        for place, kind in enumerate(self.frame.dtypes):
            if isinstance(kind, pd.CategoricalDtype):
                values = both.iloc[:, place].astype(object)
                levels = kind.categories.union(pd.Index(values.dropna().unique().tolist()), sort=False)
                both.isetitem(place, pd.Categorical(values, levels, kind.ordered))
        return both


def column_name(given: Any, role: str) -> str | None:
    """Reads the keyword `role` as a column's name. Raises InputError if it holds a column's values instead."""
    if pd.api.types.is_list_like(given):
        raise InputError(f"`{role}` takes the name of a column. Add its values to the frame, and give the name.")
    return None if given is None else str(given)


def names_in(given: Any) -> tuple[str, ...] | None:
    """Reads one name, or a list of them, as a tuple of texts. None stays None."""
    return None if given is None else tuple(map(str, given if pd.api.types.is_list_like(given) else [given]))


def data_of(given: Any, target: Any) -> Data:
    """Joins a caller's rows and target in one frame. Raises InputError if they are no table, or differ in length.

    `target` names columns of `given`, or else holds the labels, row for row.
    """
    frame, form = _frame(given)
    if _is_polars(target):
        target = target.to_pandas()
    columns, has_rows = set(map(str, frame.columns)), isinstance(target, pd.Series | pd.DataFrame)
    if pd.api.types.is_list_like(target) and not has_rows:
        named = all(isinstance(each, str) for each in target) or {str(each) for each in target} <= columns
        has_rows = not named or len(set(map(str, target))) < len(target) or len(target) == len(frame) > len(columns)
    if not has_rows:
        return Data(frame, names_in(target) or (), form)

    labels = pd.DataFrame(target)
    if len(labels) != len(frame):
        raise InputError(
            f"There are {counted(len(frame), 'row')} and {counted(len(labels), 'label')}. Give one for each."
        )
    frame, targets = frame.copy(deep=False), []
    for place, (name, values) in enumerate(labels.set_axis(frame.index).items()):
        if not isinstance(name, str):
            name = "y" if labels.shape[1] == 1 else f"y{place}"
        while name in frame and not frame[name].equals(values):
            name += "_"
        frame[name] = values
        targets.append(name)
    return Data(frame, tuple(targets), form)


def held_out_data(test: Any, training: Data) -> Data:
    """Reads the `test` argument, which holds the rows to score on.

    `test` is a frame, or a pair `(X, y)` whose labels then take the name of the training labels.
    """
    if not (isinstance(test, tuple | list) and len(test) == 2):
        return data_of(test, None)
    held = data_of(*test)
    return replace(held, frame=held.frame.rename(columns=dict(zip(held.targets, training.targets, strict=False))))


def _is_polars(given: object) -> bool:
    return type(given).__module__.partition(".")[0] == "polars" and hasattr(given, "to_pandas")


def _frame(given: Any) -> tuple[pd.DataFrame, Form]:
    """The caller's rows as a DataFrame, with the form in which they came."""
    if _is_polars(given):
        return pd.DataFrame(given.to_pandas()), "polars"
    if isinstance(given, pd.DataFrame):
        return given.copy(deep=False), "frame"
    if isinstance(given, pd.Series):
        return given.to_frame(given.name if isinstance(given.name, str) else "x0"), "frame"
    if sparse.issparse(given):
        check_shape("The matrix", *given.shape)
        return _frame(given.toarray())[0], "sparse"
    if isinstance(given, np.ndarray | list | tuple) and getattr(given, "ndim", 1) in (1, 2):
        frame = pd.DataFrame(given).infer_objects()
        return frame.rename(columns=lambda name: name if isinstance(name, str) else f"x{name}"), "array"
    raise InputError(
        f"The data must be a pandas DataFrame, a polars one or an array of rows, not {type(given).__name__}. "
        "For a file, use read_table."
    )
