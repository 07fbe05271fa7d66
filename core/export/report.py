"""One HTML file that holds the decision, the live board and what was learnt, and needs no server."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from html import escape
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from string import Template

from ..analyses.explaining.groups import grouping
from ..analyses.triage import words
from ..analyses.triage.verdict import Verdict
from ..board import ASSETS, PLOTLY_JS, import_map
from ..board.payload import board, to_json
from ..comparison.comparison import Comparison
from ..comparison.viewing import colour_column
from ..data.sources import Files
from ..errors import counted
from ..runtime.jobs import JobCache
from . import markup
from . import report_sections as sections

LIBRARIES = ("boundarylab", "scikit-learn", "numpy", "pandas", "scipy", "imbalanced-learn", "xgboost", "xgboost-cpu")


def reveals(comparison: Comparison) -> str:
    """What a reader of the report can learn of the user's rows."""
    plot_data, summaries = comparison.plot_data, "column and class names, counts, curves, and the figures of groups"
    if not comparison.experiment.write_up.with_rows:
        return f"It holds no single row: only {summaries} of 30 rows or more."
    held = [f"It holds {summaries}, and each model's scores for {counted(len(plot_data.drawn_scored), 'row')}."]
    if comparison.picture:
        on = f"its {' and '.join(plot_data.plane.titles)}" if plot_data.plane else "its place on the map"
        colour = f", and its band of {colour_column(comparison)}" if colour_column(comparison) else ""
        held.append(f"For each of {counted(len(plot_data.drawn), 'drawn row')}, it shows its class and {on}{colour}.")
    if plot_data.kind == "slice":
        held.append(
            "It names the values that the slice is held at" + (", which are one row's." if plot_data.row else ".")
        )
    return " ".join([*held, "It holds no ids and no other cells."])


def written_up(
    comparison: Comparison, title: str | None, notes: str | None, by: Sequence[Sequence[str]], with_rows: bool | None
) -> Comparison:
    """The comparison with whichever of these are given in its report. Raises InputError for a wrong column."""
    given = {"title": title, "notes": notes, "with_rows": with_rows}
    write_up = replace(comparison.experiment.write_up, **{name: own for name, own in given.items() if own is not None})  # type: ignore[arg-type]
    for columns in by:
        grouping(comparison, columns)
        write_up = write_up.keeping_breakdown(tuple(columns), True)
    return replace(comparison, experiment=replace(comparison.experiment, write_up=write_up))


def to_report(comparison: Comparison, files: Files, job_cache: JobCache, verdict: Verdict | None = None) -> bytes:
    """Waits for every fit."""
    experiment, write_up = comparison.experiment, comparison.experiment.write_up
    whole = board(comparison if write_up.with_rows else _without_rows(comparison))
    left_out = [whole.manifest.pop(name, None) for name in ("values", "firstLook")]
    parts = b"".join(part.encode(key) for key, part in whole.parts.items() if key not in left_out)
    opening, closing = [markup.paragraphs(write_up.notes.splitlines(), "notes")], []
    if comparison.models:
        opening += [sections.decision(comparison), sections.sealed_result(comparison, files, job_cache)]
        closing += [
            *sections.groups(comparison),
            sections.segments(comparison),
            sections.reliance(comparison, job_cache),
        ]
    closing += [sections.data(comparison), sections.shift(comparison, job_cache) if comparison.models else ""]
    if verdict:
        closing.append(markup.section("Triage: what was not checked", markup.bullets(verdict.cuts)))
        for answer in words.every_answer(verdict):
            closing.append(
                markup.section(f"Triage: {answer.question}", markup.bullets([answer.headline, *answer.details]))
            )
    today = date.today()
    page = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        title=escape(write_up.title or f"A model for {experiment.source.title}"),
        about=escape(f"{today.day} {today:%B %Y} · {experiment.source.title}"),
        opening="".join(opening),
        closing="".join([*closing, sections.settings(comparison)]),
        versions=escape(", ".join(filter(None, map(_version, LIBRARIES)))),
        styles=(ASSETS / "board.css").read_text(encoding="utf-8"),
        modules=import_map("board"),
        manifest=to_json(whole.manifest).decode().replace("<", "\\u003c"),
        parts=base64.b64encode(parts).decode(),
        plotly=PLOTLY_JS.read_text(encoding="utf-8").replace("</script", "<\\/script"),
    )
    return page.encode()


def _without_rows(comparison: Comparison) -> Comparison:
    """The same board with score distributions for pictures, and no row drawn."""
    old = comparison.plot_data
    nothing = {"drawn_train": old.drawn_train[:0], "drawn_scored": old.drawn_scored[:0], "plane": None, "row": None}
    plot_data = replace(old, key=old.key.then("no rows"), kind="scores", **nothing)  # type: ignore[arg-type]
    return replace(comparison, pictures=replace(comparison.pictures, plot_data=plot_data))


def _version(name: str) -> str:
    try:
        return f"{name} {version(name)}"
    except PackageNotFoundError:
        return ""
