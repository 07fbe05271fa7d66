"""Declares the options that override the guesses about how a file is read."""

import argparse
from typing import cast, get_args

from ..data.table import Kind, Reading

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "bar": "|"}
DECIMALS = {"point": ".", "comma": ","}


def add_reading(parser: argparse.ArgumentParser) -> None:
    """Declares the options for reading FILE, such as --separator and --encoding."""
    group = parser.add_argument_group("reading FILE (each is guessed unless given)")
    group.add_argument("--separator", metavar="CHAR", help="one character, or comma, semicolon, tab, space or bar")
    group.add_argument("--header-row", type=int, metavar="N", help="the line of column names, from 1; 0 for none")
    group.add_argument("--decimal", choices=(*DECIMALS, *DECIMALS.values()), metavar="MARK", help="point or comma")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8, cp1252 or shift_jis")
    group.add_argument("--sheet", metavar="NAME", help="a sheet of a workbook, or a file in a zip")
    group.add_argument(
        "--missing", action="append", metavar="A,B", help="the marks for no value, in place of ?, NA and the like"
    )
    group.add_argument(
        "--kind", type=_kind, action="append", metavar="COL=KIND", help=f"{', '.join(get_args(Kind))}; repeatable"
    )
    group.add_argument("--date-order", choices=("day-first", "month-first", "year-first"), help="how to read 01/02/03")
    group.add_argument("--rename", type=_rename, action="append", metavar="OLD=NEW", help="a column's name; repeatable")
    group.add_argument(
        "--as-written", action="append", metavar="COL", help="merge no spellings, and keep codes like -999; repeatable"
    )
    group.add_argument("--any-case", action="append", metavar="COL", help="ignore its labels' letter case; repeatable")
    group.add_argument("--skip-unreadable", action="store_true", help="skip rows whose cells do not match the columns")


def reading_of(arguments: argparse.Namespace) -> Reading:
    """Gathers the options for reading a file into a `Reading`."""
    a = arguments
    return Reading(
        separator=SEPARATORS.get(a.separator, a.separator),
        header_row=a.header_row,
        decimal=DECIMALS.get(a.decimal, a.decimal),  # type: ignore[arg-type]
        encoding=a.encoding,
        sheet=a.sheet,
        missing=a.missing and tuple(mark.strip() for marks in a.missing for mark in marks.split(",") if mark.strip()),
        kinds=tuple(a.kind or ()),
        day_first={"day-first": True, "month-first": False}.get(a.date_order),
        year_first=a.date_order == "year-first",
        names=tuple(a.rename or ()),
        as_written=tuple(a.as_written or ()),
        any_case=tuple(a.any_case or ()),
        skip_unreadable=a.skip_unreadable,
    )


def _rename(text: str) -> tuple[str, str]:
    old, _, new = text.rpartition("=")
    if not old:
        raise argparse.ArgumentTypeError(f"'{text}' is not OLD=NEW")
    return old, new


def _kind(text: str) -> tuple[str, Kind]:
    name, _, kind = text.rpartition("=")
    if not name or kind.strip() not in get_args(Kind):
        raise argparse.ArgumentTypeError(f"'{text}' is not COL=KIND, with one of {', '.join(get_args(Kind))}")
    return name, cast(Kind, kind.strip())
