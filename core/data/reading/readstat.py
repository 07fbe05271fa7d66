"""A program that reads an SPSS or Stata file from standard input, and pickles what it found to standard output.

It has a process of its own, because ReadStat is C, and a damaged file can crash it or make it take all the memory.
"""

import io
import pickle
import sys


def main(kind: str, most_rows: int, most_bytes: int) -> None:
    """Gives rows, columns, bytes of cells, value labels, missing ranges, and the frame unless it is past a limit."""
    import pyreadstat

    data = sys.stdin.buffer.read()
    if sys.platform == "linux":
        import resource

        allowed = 2**30 + min(500 * len(data), 16 * most_bytes)
        resource.setrlimit(resource.RLIMIT_DATA, (allowed, allowed))
    load = pyreadstat.read_sav if kind == "spss" else pyreadstat.read_dta
    about, frame = load(io.BytesIO(data), metadataonly=True, user_missing=True)[1], None
    missing = about.missing_ranges
    rows = about.number_rows or 0
    size = rows * sum(max(8, width) for width in about.variable_storage_width.values())
    if rows <= most_rows and size <= most_bytes:
        frame, about = load(io.BytesIO(data), row_limit=0 if rows else most_rows + 1)
    pickle.dump((rows, about.number_columns or 0, size, about.variable_value_labels, missing, frame), sys.stdout.buffer)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
