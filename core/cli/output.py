"""Prints a command's result and its progress. Standard output carries the result alone."""

import argparse
import json
import math
import sys
from typing import Any


def add_json(parser: argparse.ArgumentParser) -> None:
    """Declares the --json option."""
    parser.add_argument("--json", action="store_true", help="print one JSON document in place of a table")


def print_json(document: object) -> None:
    """Prints a document as strict JSON, in which NaN is null and infinity is the text "inf"."""
    print(json.dumps(_strict(document), allow_nan=False, indent=2))


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def progress(text: str) -> None:
    """Shows what the command is doing, in place of the last such line. An empty text clears it.

    Shown only on a terminal, so that a script sees nothing on standard error but a refusal.
    """
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
