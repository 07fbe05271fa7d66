"""The rows of a large table on two of its columns, which show while its map is laid out."""

from dataclasses import asdict

from ..comparison.comparison import Comparison
from ..evaluation.by_class import are_many
from ..figures.style import class_styles
from ..problems.views import suggested_pairs
from ..regions.plane import column_plane, column_scales
from . import points

FEWEST_ROWS = 1000  # with fewer, the map comes so soon that this would only flash


def is_wanted(comparison: Comparison) -> bool:
    """Whether the map is still being laid out, for a table so large that the wait would be noticed."""
    layout = comparison.pictures.layout
    return bool(layout and not layout.future.done() and len(comparison.problem.split.train) >= FEWEST_ROWS)


def first_look(comparison: Comparison) -> points.Json:
    """What the browser draws until the map is ready; empty for a table without two columns that can be axes."""
    if (axes := next(iter(suggested_pairs(comparison.prepared.problem, comparison.job_cache)), None)) is None:
        return {}
    problem = comparison.problem.on_pair(axes)
    plane = column_plane(
        problem, column_scales(problem, axes, may_log=True), comparison.pictures.plot_data.drawn, of_columns=2
    )
    return {
        "classes": [asdict(style) for style in class_styles(comparison)],
        "manyClasses": are_many(comparison.classes),
        "caption": "Laying out the map, and fitting the models. Until then, here are the rows on two of the columns.",
        "plane": points.plane(comparison, plane),
    }
