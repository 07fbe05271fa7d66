"""Writes the files that a command's options ask for."""

import argparse
import contextlib
import io
import math
import os
import re
import sys
from collections.abc import Collection, Iterator
from pathlib import Path, PureWindowsPath
from typing import IO

from ..analyses.triage.verdict import Verdict
from ..comparison import results
from ..comparison.comparison import Comparison
from ..data.sources import File, Files, Upload
from ..errors import InputError
from ..experiment import stored
from ..export import new_rows, predictions, saved_model, script
from ..export.files import is_stream, same_file, write_file
from ..export.new_rows import Answers
from ..export.outlook import Outlook, outlook_of
from ..export.paper.bundle import paper_files
from ..export.paper.folder import write_folder
from ..export.report import to_report, written_up
from ..export.spreadsheet import to_csv
from ..runtime.background import Deadline
from .exports import OUTPUTS, refuse_taken, wanted
from .output import progress

_TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".data", ".xlsx", ".xls", ".ods", ".parquet", ".arff", ".sav", ".dta", ".gz")


def _paper(arguments: argparse.Namespace, comparison: Comparison, files: Files, tuning: str) -> dict[str, bytes]:
    """The files for the folder of --figures, none of which may replace another that the command reads or writes."""
    made, read = paper_files(comparison, files, tuning), ("file", "test_file", "predict", "experiment")
    taken = [Path(path) for name in (*read, *OUTPUTS) if (path := getattr(arguments, name))]
    for name in made:
        refuse_taken(arguments.figures / name, taken)
    return made


def _beside(folder: Path, file: File, taken: Collection[Path]) -> Path:
    """Where a script finds a table that came inside an experiment file. No other file is written over."""
    name = Path(re.sub(r"[^\w .()-]", "_", PureWindowsPath(file.name).name).strip(". ")[:100] or "data")
    if name.suffix.lower() not in _TABLE_ENDINGS:  # or an experiment from a stranger could plant a program here
        name = Path(f"{name}.data")
    for path in (folder / name, folder / f"{name.stem}-{file.digest[:8]}{name.suffix}"):
        free = not (path.exists() or path.is_symlink() or any(same_file(path, other) for other in taken))
        if free or (path.is_file() and path.read_bytes() == file.data):
            return path
    raise InputError(f"The script needs its table beside it, and '{path}' is taken. Choose another folder.")


def _predict(path: Path, output: Path, comparison: Comparison) -> Outlook:
    """Writes the answers for the rows in `path` as they come, and gives how those rows differ."""
    try:
        stream: IO[bytes] = path.open("rb") if path.is_file() else io.BytesIO(File.open(path).data)
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from None
    model, job_cache = comparison.chosen, comparison.job_cache
    answers: Answers | None = None

    def parts() -> Iterator[bytes]:
        nonlocal answers
        for answers in new_rows.answer(
            comparison, model, stream, name=path.name, job_cache=job_cache, deadline=Deadline(math.inf)
        ):
            progress(f"Predicted {answers.count:,} rows…")
            yield answers.csv

    with stream:
        write_file(output, parts())
    progress("")
    assert answers is not None
    for note in (*answers.warnings, *answers.notes):
        print(f"{path.name}: {note}", file=sys.stderr)
    return outlook_of(comparison, model, answers)


def _script(arguments: argparse.Namespace, comparison: Comparison, files: Files) -> tuple[bytes, dict[Path, bytes]]:
    """The script, and the files that must be written beside it: any tables, and a long split."""
    experiment, folder, outputs = comparison.experiment, arguments.script.resolve().parent, wanted(arguments).values()
    places, tables = {}, dict[Path, bytes]()
    for source, given in ((experiment.source, arguments.file), (experiment.split.test_file, arguments.test_file)):
        if isinstance(source, Upload) and isinstance(file := files[source.digest], File):
            path = Path(given) if given else _beside(folder, file, [*outputs, *tables])
            if not (given or path.exists()):
                tables[path] = file.data
            with contextlib.suppress(ValueError):  # on Windows, no path leads from one drive to another
                path = Path(os.path.relpath(path.parent.resolve() / path.name, folder))
            places[source.digest] = path.as_posix()
    made = script.exported(comparison, files, places, name=arguments.script.name, alone=is_stream(arguments.script))
    return made.pop(arguments.script.name), tables | {folder / name: data for name, data in made.items()}


def _experiment_file(arguments: argparse.Namespace, comparison: Comparison, files: Files) -> bytes:
    """The experiment file for --save, which keeps the runs and pins of any file that was opened."""
    if arguments.experiment is None:
        return stored.to_file(comparison.experiment, files)
    saved = stored.read_file(File.open(arguments.experiment).data)
    return stored.to_file(comparison.experiment, files, marked=saved.marked, pins=saved.pins)


def write(
    arguments: argparse.Namespace,
    comparison: Comparison,
    files: Files,
    verdict: Verdict | None = None,
    tuning: str = "",
) -> Outlook | None:
    """Writes every file that the arguments ask for. `tuning` tells a paper how a search chose the settings.

    With --predict, it returns how the new rows differ from those that the model knows, and otherwise None.
    """
    a, outlook = arguments, None
    comparison = written_up(
        comparison, title=a.title, notes=a.notes, by=a.by or (), with_rows=False if a.no_rows else None
    )
    made, beside = dict[Path, bytes](), dict[Path, bytes]()
    if a.save:
        made[a.save] = _experiment_file(a, comparison, files)
    if a.script:
        made[a.script], beside = _script(a, comparison, files)
    if a.leaderboard:
        made[a.leaderboard] = to_csv(results.leaderboard(comparison))
    if a.save_model:
        made[a.save_model] = saved_model.to_skops(comparison, comparison.chosen)
    paper = _paper(a, comparison, files, tuning) if a.figures else None
    if a.predict:
        outlook = _predict(Path(a.predict).expanduser(), a.predictions, comparison)
    elif a.predictions:
        made[a.predictions] = to_csv(predictions.scored_rows(comparison))
    if a.report:
        made[a.report] = to_report(comparison, files, comparison.job_cache, verdict=verdict, outlook=outlook)
    for path, data in (beside | made).items():
        write_file(path, data)
    if paper:
        write_folder(a.figures, paper)
    for path in beside:
        what = "split" if path.suffix == ".npz" else "table"
        print(f"The script reads its {what} from '{path.name}', which was written beside it.", file=sys.stderr)
    if a.save_model:
        print(f"{a.save_model.name}: {saved_model.contents(comparison, comparison.chosen)}", file=sys.stderr)
        if why := saved_model.why_pool(comparison, comparison.chosen):
            print(f"{why} To do that, add --pool-rare-levels.", file=sys.stderr)
    return outlook
