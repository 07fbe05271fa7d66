"""Whether a file holds a challenge's hidden rows, though it is not the very file that they came from."""

import contextlib
from collections.abc import Iterable

import pandas as pd

from ..data.reading import read
from ..data.sources import File
from ..errors import InputError

DISTINCT, FOUND = 0.99, 0.3  # shares of the hidden rows. Rows that recur among themselves recur elsewhere by chance.


def holds_hidden(hidden: File, files: Iterable[File]) -> bool:
    """Whether one of the files has many of the hidden rows, judged by the columns of the same name."""
    ours = read(hidden.data, hidden.name).frame.iloc[:, :-1]  # the last is the target, which may be spelt otherwise
    for file in files:
        with contextlib.suppress(InputError):
            theirs = read(file.data, file.name).frame
            if shared := [name for name in ours if name in theirs]:
                hashes, other_hashes = (
                    pd.util.hash_pandas_object(rows[shared].astype(str), index=False) for rows in (ours, theirs)
                )
                if hashes.nunique() >= DISTINCT * len(hashes) and hashes.isin(other_hashes).mean() > FOUND:
                    return True
    return False
