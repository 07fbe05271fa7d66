"""Implements `boundarylab inspect`, which shows how a file is read."""

import argparse
from typing import Any

from ..data.dataset import MOST_CLASSES
from ..data.reading import read
from ..data.roles import target_labels
from ..data.shaping import check_steps, shaped
from ..data.sources import File
from ..data.table import USABLE_KINDS, Table
from ..data.target import likely_targets
from ..errors import counted, listing
from ..experiment.options import Options, steps_of
from ..problems.checklist import about_rivals
from .output import add_json, print_json, progress
from .reading import add_reading, reading_of
from .steps import add_steps, with_kinds_given


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the options of `inspect`."""
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--target", metavar="COL", help="the column of classes (default: guessed)")
    add_json(parser)
    add_steps(parser)
    add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    """Reads the file, and prints its columns, its classes and the reader's notes."""
    file, asked = File.open(arguments.file), Options(derive=arguments.derive, where=arguments.where)
    steps, reading = with_kinds_given(list(steps_of(asked, "--{}".format)), reading_of(arguments))
    try:
        table = read(file.data, file.name, reading, lambda share: progress(f"Reading… {share:.0%}"))
    finally:
        progress("")
    check_steps(table := shaped(table, steps))
    document = _document(table.kept_rows, arguments.target)
    if arguments.json:
        print_json(document)
    else:
        print(_text(document))


def _document(table: Table, given: str | None) -> dict[str, Any]:
    """What was read from the file, as plain values for JSON. `given` is any target that the user named."""
    likely = likely_targets(table.unshaped) if given is None else (table.column(given).name,)
    target, rivals = next(iter(likely), None), likely[1:]
    classes, notes = {}, list(table.notes)
    if rivals:
        notes.insert(0, about_rivals(likely[0], rivals))
    if target is None:
        notes.append("No column looks like a class label. Name one with --target.")
    elif (distinct := table.column(target).distinct) > MOST_CLASSES:
        notes.append(
            f"'{target}' has {distinct:,} different values, and the limit is {MOST_CLASSES} classes. "
            "Cut or merge them, or choose another target."
        )
    else:
        classes = target_labels(table, target)
    steps, targets = table.shaping.words(), [target] if target else []
    telling = table.shaping.uses_target(targets) | table.shaping.gives_away(targets)
    return {
        "rows": len(table.frame),
        "header": table.header,
        "target": target,
        "classes": classes,
        "columns": [{"name": column.name, "kind": column.kind, "missing": column.missing} for column in table.columns],
        "notes": notes,
    } | ({"steps": steps, "tied_to_target": sorted(telling)} if steps else {})


def _text(document: dict[str, Any]) -> str:
    columns, target = document["columns"], document["target"]
    lines = [f"{counted(document['rows'], 'row')} and {counted(len(columns), 'column')}."]
    if classes := [f"{label} ({count:,})" for label, count in document["classes"].items()]:
        lines.append(f"Target: {target}. Classes: {listing(classes, MOST_CLASSES)}.")
    width = min(40, max(len("Column"), *(len(column["name"]) for column in columns)))
    lines += ["", f"{'Column':{width}}  Kind        Missing  Role"]
    for column in columns:
        role = "feature" if column["kind"] in USABLE_KINDS else "left out"
        if column["name"] in document.get("tied_to_target", ()):
            role = "left out, since it gives the answer away"
        if column["name"] == target:
            role = "target"
        lines.append(f"{column['name']:{width}}  {column['kind']:8}  {column['missing']:9,}  {role}")
    return "\n".join([*lines, "", *document.get("steps", ()), *document["notes"]]).rstrip()
