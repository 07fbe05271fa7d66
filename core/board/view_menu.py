"""The views that a table can be seen in, and changes to the one in force."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from ..comparison.comparison import Comparison
from ..data.ordering import sort_labels
from ..errors import InputError
from ..experiment.labels import VIEWS
from ..experiment.settings import REFITTING_VIEWS, Experiment, FeatureView
from ..problems.views import axis_columns, suggested_pairs

MOST_HELD = 200  # that are offered for editing
MOST_HELD_LEVELS = 100


@dataclass(frozen=True)
class Held:
    """A column that a slice holds still, with its value and the levels that it can be set to."""

    name: str
    value: float | str | None  # None is a gap
    levels: tuple[str, ...]  # for a category


@dataclass(frozen=True)
class Choices:
    """What the view menu shows: the view in force, and what each part of it can be changed to."""

    kind: str
    kinds: list[tuple[str, str]]  # each with its title
    axes: tuple[str, str] | None  # those in force, or else those that a slice would start on
    axis_columns: list[str]  # empty unless the axes can be chosen
    pairs: tuple[tuple[str, str], ...]
    colour: str | None
    colour_columns: list[str]
    held: list[Held]
    held_columns: int
    row: int | None  # the position in the table of the row that the slice passes through
    edited: tuple[tuple[str, float | str], ...]
    resamples: bool | None  # None where they cannot be drawn


def choices(comparison: Comparison) -> Choices:
    """Fills the view menu for a comparison."""
    plot_data, view = comparison.pictures.plot_data, comparison.experiment.view
    problem, table = comparison.prepared.problem, comparison.prepared.table
    pairs, on_columns = (
        suggested_pairs(comparison.prepared.problem, comparison.job_cache),
        plot_data.kind in ("slice", "pair"),
    )
    kind = {"whole": "map", "slice": "all"}.get(plot_data.kind, plot_data.kind)
    return Choices(
        kind=kind,
        kinds=list(_kinds(comparison, kind).items()),
        axes=plot_data.plane.titles if plot_data.plane and on_columns else view.axes or next(iter(pairs), None),
        axis_columns=axis_columns(problem) if on_columns else [],
        pairs=pairs if on_columns else (),
        colour=colour_column(comparison),
        colour_columns=[] if plot_data.kind == "scores" else list(table.frame.columns),
        held=_held(comparison) if plot_data.kind == "slice" else [],
        held_columns=problem.dataset.features.shape[1] - 2,
        row=None if plot_data.row is None else int(problem.dataset.features.index[plot_data.row]),
        edited=view.held,
        resamples=view.resamples if comparison.pictures.can_resample else None,
    )


def colour_column(comparison: Comparison) -> str | None:
    """The column that colours the points; None where their class does, as when that column has gone."""
    name = comparison.experiment.view.colour
    return name if name in comparison.prepared.table.frame else None


def viewing(experiment: Experiment, changes: Mapping[str, object]) -> Experiment:
    """The experiment with some fields of its view changed. They come from a browser, so each is checked."""
    try:
        view = TypeAdapter(FeatureView).validate_python(asdict(experiment.view) | dict(changes))
        return replace(experiment, view=view)
    except ValidationError:
        raise InputError("That view does not fit the data on the board. Choose it again.") from None


def _kinds(comparison: Comparison, in_force: str) -> dict[str, str]:
    problem = comparison.prepared.problem
    width, usable = problem.dataset.features.shape[1], len(axis_columns(problem))
    titles, offered = VIEWS, set(VIEWS) if usable >= 2 else {"map", "pca", "lda"}
    if problem.split.mode == "given":
        offered -= set(REFITTING_VIEWS)
    if problem.dataset.only_scores or width == usable == 1:
        offered = set()
    elif width == usable == 2:
        titles, offered = VIEWS | {"map": "Regions"}, {"map"}
    return {kind: title for kind, title in titles.items() if kind in offered | {in_force, "scores"}}


def _held(comparison: Comparison) -> list[Held]:
    plane, problem = comparison.pictures.plot_data.plane, comparison.problem
    assert plane is not None and plane.held is not None
    found = []
    for name, value in plane.held.iloc[0].drop(list(plane.titles)).iloc[:MOST_HELD].items():
        levels: tuple[str, ...] = ()
        if name in problem.dataset.columns.categories:
            common = problem.dataset.features[name].iloc[problem.split.train].value_counts().index[:MOST_HELD_LEVELS]
            levels = sort_labels(common if pd.isna(value) else [*common, value])
        found.append(Held(name, None if pd.isna(value) else value, levels))
    return found
