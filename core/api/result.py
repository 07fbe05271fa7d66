"""Defines the results that `compare`, `evaluate` and `triage` give back."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import plotly.graph_objects as go

from ..analyses.explaining import words as explaining_words
from ..analyses.explaining.groups import grouping
from ..analyses.explaining.one_row import checked_row
from ..analyses.explaining.report import Report, explain
from ..analyses.triage import words as triage_words
from ..analyses.triage.verdict import Verdict
from ..comparison import results
from ..comparison.comparison import Comparison
from ..comparison.preface import preface_of
from ..comparison.running import OwnEntry
from ..data.original import Original
from ..data.sources import Files
from ..errors import InputError, listing
from ..experiment.labels import GAINS_CHARTS
from ..export import markup
from ..export.files import check_writable, write_file
from ..export.paper.bundle import paper_files
from ..export.paper.folder import check_folder, write_folder
from ..export.report import to_report, written_up
from ..figures.curves import chart_figure, showing
from ..figures.regions import side_by_side
from ..wording import number
from .handover import App, start_app
from .inputs import names_in

if TYPE_CHECKING:
    from .widget import Board

Breakdowns = str | Sequence[str | Sequence[str]]


def _breakdowns(by: Breakdowns) -> list[tuple[str, ...]]:
    return [names_in(entry) or () for entry in (by if isinstance(by, list | tuple) else [by])]


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Says for whom and where each model fails, and what it relies on. It prints in plain language."""

    _report: Report

    @property
    def question(self) -> str:
        """The sentence that says what is predicted, from which columns, and on which rows it is judged."""
        return str(preface_of(self._report.comparison).question)

    def to_dict(self) -> dict[str, Any]:
        """Gives the document that `boundarylab explain --json` prints."""
        return explaining_words.document(self._report)

    def __repr__(self) -> str:
        return explaining_words.text(self._report)


@dataclass(frozen=True, eq=False, repr=False)
class Triage:
    """Holds triage's verdict on a table: its signal, its faults and the model to use. It prints in plain language."""

    _verdict: Verdict

    @property
    def question(self) -> str:
        """The sentence that says what is predicted, from which columns, and on which rows it is judged."""
        return str(self._verdict.case.preface.question)

    def to_dict(self) -> dict[str, Any]:
        """Gives the document that `boundarylab triage --json` prints."""
        return triage_words.document(self._verdict)

    def __repr__(self) -> str:
        return triage_words.text(self._verdict)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Holds a finished comparison, and gives its tables, charts and reports. A notebook shows its leaderboard."""

    _comparison: Comparison
    _files: Files
    _own_entries: tuple[OwnEntry, ...]
    _original: Original

    @property
    def question(self) -> str:
        """The sentence that says what is predicted, from which columns, and on which rows it is judged."""
        return str(preface_of(self._comparison).question)

    @property
    def recommended(self) -> str | None:
        """The title of the simplest model that no other clearly beats; None if no model could be fitted."""
        recommendation = self._comparison.recommendation
        return recommendation.title if recommendation else None

    def leaderboard(self) -> pd.DataFrame:
        """Gives the metrics as a table, with one row for each model, in the order given.

        An undefined metric is NaN, and `error` says why a model failed.
        """
        return results.leaderboard(self._comparison)

    def to_dict(self) -> dict[str, Any]:
        """Gives the document that `boundarylab compare --json` prints: matrices, metrics and intervals."""
        return results.document(self._comparison)

    def roc(self) -> go.Figure:
        """Draws every model's ROC curve."""
        return chart_figure(self._comparison, "roc")

    def precision_recall(self) -> go.Figure:
        """Draws every model's precision against its recall."""
        return chart_figure(self._comparison, "pr")

    def reliability(self, bins: bool = False) -> go.Figure:
        """Draws how often each predicted probability comes true. With `bins`, it groups the rows into bins."""
        return chart_figure(showing(self._comparison, bins=bins), "reliability")

    def chart(self, name: str) -> go.Figure:
        """Draws "profit", "gains", "lift" or "net_benefit", against flagging everyone and no one.

        Given the cost of a review, "review" draws the errors that remain against the share reviewed.
        """
        if name == "review" and not self._comparison.scorer.reviews:
            raise InputError("The chart 'review' needs the cost of a review. Give review_cost.")
        if name != "review" and (name not in GAINS_CHARTS or not self._comparison.two_class):
            raise InputError(
                f"There is no chart '{name}' here. With a positive class, there are {listing(GAINS_CHARTS)}."
            )
        return chart_figure(self._comparison, name)

    def cost(self) -> go.Figure:
        """Draws cost against threshold. Three or more classes have no threshold, so it then draws recall by class."""
        return chart_figure(self._comparison, "cost")

    def regions(self) -> go.Figure:
        """Draws every model's decision regions, side by side. A column of scores has none."""
        return side_by_side(self._comparison)

    def explain(self, by: Breakdowns = (), row: int | None = None) -> Explanation:
        """Finds where and for whom each model fails, what it relies on, and why a `row` gets its answer.

        Each entry of `by` is a column, or a pair of them, to break the rows down by. `row` counts from 1.
        """
        comparison = self._comparison
        groupings = [grouping(comparison, columns) for columns in _breakdowns(by)]
        if row is not None and not pd.api.types.is_integer(row):
            raise InputError(f"The row cannot be {row!r}. Give its place in the frame, counted from 1.")
        position = None if row is None else checked_row(comparison, row - 1)
        return Explanation(explain(comparison, groupings, position))

    def board(self, by: str | Sequence[str] = ()) -> "Board":
        """Makes the live board for a notebook's cell.

        With `by`, it breaks the rows down by that column, or those two.
        """
        try:
            from .widget import Board
        except ModuleNotFoundError as error:
            raise InputError(f"The board in a notebook needs {error.name}. Install boundarylab[notebook].") from None
        return Board(
            self._comparison, self._files, brought=self._own_entries, original=self._original, by=names_in(by) or ()
        )

    def report(
        self, path: str | os.PathLike[str], *, title: str = "", notes: str = "", by: Breakdowns = (), rows: bool = True
    ) -> None:
        """Writes one HTML file with the live board, which works offline. Without `rows`, it draws no single row."""
        check_writable(place := Path(path).expanduser())
        comparison = written_up(self._comparison, title=title, notes=notes, by=_breakdowns(by), with_rows=rows)
        write_file(place, to_report(comparison, self._files, comparison.job_cache))

    def figures(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Writes what a paper needs into a folder, and gives the files' paths.

        Those are every chart as SVG and PDF, the tables as CSV, and `methods.md`.
        """
        check_folder(place := Path(folder).expanduser())
        return write_folder(place, paper_files(self._comparison, self._files, self._tuning()))

    def _tuning(self) -> str:
        """How a search chose the models, if one did."""
        return ""

    def open_app(self, browser: bool = True) -> App:
        """Starts the full app on this computer alone. Models of your own go there as columns of their scores."""
        return start_app(self._comparison, browser)

    def __repr__(self) -> str:
        return results.text(self._comparison)

    def _repr_html_(self) -> str:
        comparison, preface = self._comparison, preface_of(self._comparison)
        notes = " ".join([results.flagging(comparison), *results.remarks(comparison)])
        opening = markup.paragraphs([str(preface.question)]) + markup.bullets(preface.lines)
        opening += markup.paragraphs([results.advice(comparison), notes])
        with pd.option_context("display.max_colwidth", None):
            return opening + self.leaderboard().to_html(index=False, float_format=number, na_rep="")
