"""One HTML file that needs no server: a page for a manager, and then the live board and what was learnt."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from html import escape
from pathlib import Path
from string import Template

from ..analyses.explaining.groups import grouping
from ..analyses.triage import words
from ..analyses.triage.verdict import Verdict
from ..board import ASSETS, PLOTLY_JS, import_map
from ..board.payload import board, to_json
from ..board.view_menu import colour_column
from ..comparison.comparison import Comparison
from ..data.sources import Files
from ..errors import counted
from ..runtime.jobs import JobCache
from . import markup
from . import report_sections as sections
from .libraries import versions
from .outlook import Outlook
from .report_first_page import first_page

MOST_NAMED = 3  # of the columns that the model relies on, on the first page


def reveals(comparison: Comparison) -> str:
    """What a reader of the report can learn of the user's rows."""
    plot_data, summaries = (
        comparison.pictures.plot_data,
        "column and class names, counts, curves, and the figures of groups",
    )
    if not comparison.experiment.write_up.with_rows:
        return "It holds no single row, and so no live board: only names, totals, and groups of 30 rows or more."
    held = [f"It holds {summaries}, and each model's scores for {counted(len(plot_data.drawn_scored), 'row')}."]
    if comparison.pictures.layout:
        on = f"its {' and '.join(plot_data.plane.titles)}" if plot_data.plane else "its place on the map"
        colour = f", and its band of {colour_column(comparison)}" if colour_column(comparison) else ""
        held.append(f"For each of {counted(len(plot_data.drawn), 'drawn row')}, it shows its class and {on}{colour}.")
    if plot_data.kind == "slice":
        held.append(
            "It names the values that the slice is held at"
            + (", which are one row's." if plot_data.row is not None else ".")
        )
    decision = comparison.experiment.decision
    for column in filter(None, (decision.gain_column, decision.miss_column)):
        held.append(f"Single rows' '{column}' can be worked out from its curves.")
    return " ".join([*held, "It holds no ids and no other cells."])


def written_up(
    comparison: Comparison, title: str | None, notes: str | None, by: Sequence[Sequence[str]], with_rows: bool | None
) -> Comparison:
    """The comparison with any given title, notes, breakdowns and choice of rows set for its report.

    Raises InputError for a column that cannot make a breakdown.
    """
    given = {"title": title, "notes": notes, "with_rows": with_rows}
    changes = {name: value for name, value in given.items() if value is not None}
    write_up = replace(comparison.experiment.write_up, **changes)  # type: ignore[arg-type]
    for columns in by:
        grouping(comparison, columns)
        write_up = write_up.keeping_breakdown(tuple(columns), True)
    return replace(comparison, experiment=replace(comparison.experiment, write_up=write_up))


def to_report(
    comparison: Comparison,
    files: Files,
    job_cache: JobCache,
    verdict: Verdict | None = None,
    outlook: Outlook | None = None,
) -> bytes:
    """The report, as one HTML file. Waits for every fit. `outlook` is of any new rows that were predicted."""
    experiment, write_up = comparison.experiment, comparison.experiment.write_up
    shifted = sections.shift(comparison, job_cache, outlook) if comparison.models else sections.Shifted()
    today, weighed = date.today(), sections.importances(comparison, job_cache)
    title = write_up.title or f"A model for {experiment.source.title}"
    first = first_page(
        comparison,
        files,
        title=title,
        about=f"{today.day} {today:%B %Y}" + (f" · {experiment.source.title}" if write_up.title else ""),
        relied_on=list(weighed.index[weighed["low"] > 0][:MOST_NAMED]),
        shifted=shifted.moved,
    )
    opening, closing = [first.overflow, sections.judging(comparison)], []
    if comparison.models:
        opening += [sections.sealed_result(comparison, files, job_cache), sections.performance(comparison)]
        closing += [
            *sections.groups(comparison),
            sections.segments(comparison),
            sections.reliance(comparison, weighed, job_cache),
        ]
    closing += [sections.to_check(comparison), sections.data(comparison), sections.steps(comparison), shifted.section]
    if verdict:
        if not write_up.with_rows:  # a shift is told by levels and quantiles, which may be those of a few rows
            verdict = replace(verdict, findings=tuple(each for each in verdict.findings if each.code != "shift"))
        closing.append(markup.section("Triage: what was not checked", markup.bullets(verdict.cuts)))
        outdated = words.threshold(verdict) if verdict.case.experiment.decision != experiment.decision else None
        for answer in words.every_answer(verdict):
            if answer != outdated:
                said = markup.bullets([answer.headline, *answer.details])
                closing.append(markup.section(f"Triage: {answer.question}", said))
    page = _template("report").substitute(
        title=escape(title),
        first=first.page,
        opening="".join(opening),
        closing="".join([*closing, sections.settings(comparison)]),
        versions=escape(", ".join(map(" ".join, versions().items()))),
        styles=(ASSETS / "board.css").read_text(encoding="utf-8"),
        # A curve steps at every row, and so gives each one's class and score away.
        board=_live_board(comparison) if write_up.with_rows else sections.totals(comparison),
        scripts=_scripts(comparison) if write_up.with_rows else "",
    )
    return page.encode()


def _live_board(comparison: Comparison) -> str:
    """The place where the board is drawn, with how to read its cards. Each chart carries its own line."""
    picture = "how its scores fall in each class"
    if comparison.pictures.layout and not all(model.is_column for model in comparison.models):
        picture = f"the rows on a map of its answers, or where the two agree too little, {picture}"
    reading = (
        f"Each card is one model. Its picture shows {picture}. Its table counts the rows by what they really are "
        "(down) and what it answers (across). The last table gives every measure, with its 95% interval."
    )
    slider = "Drag the slider to try another cut-off. The rest of this report stays at the one that was chosen."
    said = markup.paragraphs([f"{sections.scored_rows(comparison)} {reading}"], "quiet")
    said += markup.paragraphs([slider] * comparison.two_class, "quiet screen")
    return f'<h2>The models side by side</h2>{said}<div id="board"></div>'


def _template(name: str) -> Template:
    return Template(Path(__file__).with_name(f"{name}.html").read_text(encoding="utf-8"))


def _scripts(comparison: Comparison) -> str:
    """The report's JavaScript, with the data that its live board needs."""
    whole = board(comparison)
    left_out = [whole.manifest.pop(name, None) for name in ("values", "firstLook")]
    parts = b"".join(part.encode(key) for key, part in whole.parts.items() if key not in left_out)
    return _template("report_scripts").substitute(
        modules=import_map("board"),
        manifest=to_json(whole.manifest).decode().replace("<", "\\u003c"),
        parts=base64.b64encode(parts).decode(),
        plotly=PLOTLY_JS.read_text(encoding="utf-8").replace("</script", "<\\/script"),
    )
