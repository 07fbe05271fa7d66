"""The options that write files."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from ..data.sources import File
from ..errors import InputError
from ..export import predictions, script, stored
from ..export.report import to_report
from ..export.spreadsheet import to_csv
from ..study import results
from ..study.comparison import Comparison
from ..study.problem import Files
from ..study.triage.verdict import Verdict

_OUTPUTS = {
    "save": "the experiment, with its data",
    "report": "an HTML report that works offline",
    "script": "a Python script; a notebook if FILE ends in .ipynb",
    "leaderboard": "the leaderboard, as CSV",
    "predictions": "each scored row's probabilities, as CSV",
    "save_model": "the first model and its threshold, in skops format",
}


def add_exports(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("files to write")
    for name, what in _OUTPUTS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=Path, metavar="FILE", help=what)
    group.add_argument("--predict", metavar="FILE", help="new rows: --predictions then holds the first model's answers")


def wanted(arguments: argparse.Namespace) -> dict[str, Path]:
    """The files to write, checked before any work is done."""
    paths = {name: path for name in _OUTPUTS if (path := getattr(arguments, name))}
    if arguments.predict and "predictions" not in paths:
        raise InputError("--predict needs --predictions FILE, to say where the answers go.")
    taken = [Path(p).resolve() for p in (arguments.file, arguments.test_file, arguments.predict) if p]
    opened = [Path(arguments.experiment).resolve()] if arguments.experiment else []
    for name, path in paths.items():
        if path.resolve() in (taken if name == "save" else taken + opened):
            raise InputError(
                f"'{path}' is already in use by this command, and would be overwritten. Choose another name."
            )
        if path.is_dir() or not os.access(path.parent, os.W_OK):
            raise InputError(f"Cannot write '{path}'. Name a file in a folder that exists.")
        taken.append(path.resolve())
    return paths


def write(arguments: argparse.Namespace, comparison: Comparison, files: Files, verdict: Verdict | None = None) -> None:
    def as_script() -> bytes:
        experiment = comparison.experiment
        given = ((experiment.source, arguments.file), (experiment.split.test_file, arguments.test_file))
        paths = {getattr(source, "digest", ""): path and str(Path(path).resolve()) for source, path in given}
        steps = script.cells(comparison, comparison.rivals, files, paths)
        return script.to_notebook(steps) if arguments.script.suffix == ".ipynb" else script.to_script(steps)

    def as_predictions() -> bytes:
        if arguments.predict:
            answers = predictions.new_rows(comparison, comparison.chosen, File.open(arguments.predict))
            for note in (*answers.warnings, *answers.notes):
                print(f"{Path(arguments.predict).name}: {note}", file=sys.stderr)
            return to_csv(answers.rows)
        return to_csv(predictions.scored_rows(comparison))

    makers: dict[str, Callable[[], bytes]] = {
        "save": lambda: stored.to_file(comparison.experiment, files),
        "report": lambda: to_report(comparison, verdict),
        "script": as_script,
        "leaderboard": lambda: to_csv(results.leaderboard(comparison)),
        "predictions": as_predictions,
        "save_model": lambda: predictions.to_skops(predictions.decider(comparison, comparison.chosen)),
    }
    for path, data in [(path, makers[name]()) for name, path in wanted(arguments).items()]:
        try:
            path.write_bytes(data)
        except OSError as error:
            raise InputError(f"Cannot write '{path}': {error.strerror}.") from None
