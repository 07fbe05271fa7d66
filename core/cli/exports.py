"""Declares the options that write files, such as --save and --report, and checks their paths."""

import argparse
from collections.abc import Collection
from pathlib import Path

from ..errors import InputError
from ..export.files import check_writable, same_file
from .options import names

OUTPUTS = {
    "save": "the experiment, with its data",
    "report": "an HTML report that works offline",
    "script": "a Python script; a notebook if FILE ends in .ipynb",
    "leaderboard": "the leaderboard, as CSV",
    "predictions": "each scored row's probabilities, as CSV",
    "save_model": "the chosen model and its threshold, in skops format",
}


def add_exports(parser: argparse.ArgumentParser) -> None:
    """Declares the options that name files to write, and those that shape the report."""
    chosen = "The chosen model is the first that you list, or the one that an experiment names, or the recommended one."
    group = parser.add_argument_group("files to write", chosen)
    for name, what in OUTPUTS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=Path, metavar="FILE", help=what)
    explained = "for a paper: every chart as SVG and PDF, the tables as CSV, and methods.md"
    group.add_argument("--figures", type=Path, metavar="FOLDER", help=explained)
    explained = "new rows: --predictions then holds the chosen model's answers; a budget ranks them against each other"
    group.add_argument("--predict", metavar="FILE", help=explained)
    group = parser.add_argument_group("the report")
    group.add_argument("--title", metavar="TEXT")
    group.add_argument("--notes", metavar="TEXT", help="your own words, under the title")
    group.add_argument("--by", type=names, action="append", metavar="COL", help="a breakdown; A,B for two; repeatable")
    group.add_argument("--no-rows", action="store_true", help="draw no single row")


def wanted(arguments: argparse.Namespace) -> dict[str, Path]:
    """Gives the paths to write, by option.

    Call it before any work: it raises InputError for one that cannot be used.
    """
    paths = {name: path for name in (*OUTPUTS, "figures") if (path := getattr(arguments, name))}
    if arguments.predict and "predictions" not in paths:
        raise InputError("--predict needs --predictions FILE, to say where the answers go.")
    about_report = arguments.title or arguments.notes or arguments.by or arguments.no_rows
    if about_report and not (arguments.report or arguments.save):
        raise InputError("--title, --notes, --by and --no-rows are about the report, so they need --report or --save.")
    taken = [Path(p) for p in (arguments.file, arguments.test_file, arguments.predict) if p]
    opened = [Path(arguments.experiment)] if arguments.experiment else []
    for name, path in paths.items():
        refuse_taken(path, taken if name == "save" else taken + opened)
        if name == "figures":
            from ..export.paper.folder import check_folder

            check_folder(path)
        else:
            check_writable(path)
        taken.append(path)
    return paths


def refuse_taken(path: Path, taken: Collection[Path]) -> None:
    """Raises InputError if writing to this path would replace one of those that the command already uses."""
    if any(same_file(path, other) for other in taken):
        raise InputError(f"'{path}' is already in use by this command, and would be overwritten. Choose another name.")
