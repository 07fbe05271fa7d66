"""A program that reads an SPSS or Stata file from standard input, and pickles what it found to standard output.

It has a process of its own, because ReadStat is C, and a damaged file can crash it or make it take all the memory.
"""

import io
import json
import pickle
import re
import sys
from typing import Any


def main(kind: str, limits: dict[str, int], as_stored: str) -> None:
    """Writes the file's size, labels, missing ranges and display formats, and its frame unless it is past a limit.

    With the frame come the counts of the codes for no value, which it holds as gaps.

    Columns whose format matches the pattern `as_stored` keep the numbers that the file stores, where the library would
    make clock times of them, which wrap at 24 hours.
    """
    import pyreadstat

    data = sys.stdin.buffer.read()
    if sys.platform == "linux":
        import resource

        allowed = 2**30 + min(500 * len(data), 16 * limits["bytes"])
        resource.setrlimit(resource.RLIMIT_DATA, (allowed, allowed))
    load = pyreadstat.read_sav if kind == "spss" else pyreadstat.read_dta
    about = load(io.BytesIO(data), metadataonly=True, user_missing=True)[1]
    rows, columns = about.number_rows or 0, about.number_columns or 0
    row_bytes = sum(max(8, width) for width in about.variable_storage_width.values())
    formats = {title: shown or "" for title, shown in about.original_variable_types.items()}
    found: dict[str, Any] = {"missing": about.missing_ranges, "formats": formats, "frame": None, "blanked": {}}
    most_rows = min(limits["rows"], limits["cells"] // max(columns, 1), limits["bytes"] // max(row_bytes, 1))
    if rows <= most_rows and columns <= limits["columns"]:
        row_limit = 0 if rows else most_rows + 1  # some files do not say how many rows they have
        frame, about = load(io.BytesIO(data), row_limit=row_limit)
        if stored := [title for title, shown in formats.items() if re.fullmatch(as_stored, shown) and shown]:
            numbers = load(io.BytesIO(data), row_limit=row_limit, usecols=stored, disable_datetime_conversion=True)[0]
            frame[stored] = numbers[stored]
        # Stata declares no ranges: its codes for no value are letters, and show only among the labels.
        lettered = [
            title
            for title, labels in about.variable_value_labels.items()
            if kind == "stata" and any(isinstance(code, str) for code in labels)
        ]
        if coded := [*found["missing"], *lettered]:
            codes = load(io.BytesIO(data), row_limit=row_limit, usecols=coded, user_missing=True)[0]
            found["blanked"] = {title: codes[title][frame[title].isna()].value_counts().to_dict() for title in coded}
        found["frame"], rows = frame, len(frame)
    found |= {"rows": rows, "columns": columns, "size": rows * row_bytes, "labels": about.variable_value_labels}
    pickle.dump(found, sys.stdout.buffer)


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]), sys.argv[3])
