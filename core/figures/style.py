"""One palette, one number format and one plain layout. The colours suit light and dark backgrounds alike."""

import html
import textwrap
from dataclasses import dataclass, replace
from typing import Any

import plotly.graph_objects as go

from ..comparison.comparison import Comparison
from ..data.dataset import Dataset

Trace = dict[str, Any]  # Plotly's own JSON: building its objects would take longer than most fits

# The first classes follow Okabe and Ito's colour-blind-safe set. Shape tells classes apart where colour cannot.
# fmt: off
CLASS_COLOURS = ("#2b83d3", "#ec8a13", "#0fa57a", "#cf6fa9", "#d6c21c", "#d1442b",
                 "#62c5ec", "#7a5cd6", "#8f6238", "#93c83e", "#f7a8a0", "#5b7585")
CLASS_SYMBOLS = ("circle", "triangle-up", "square", "diamond", "triangle-down", "cross", "x")
MODEL_COLOURS = ("#8257e6", "#0aa6a0", "#e23d74", "#9a9a12", "#a5683a", "#5b7fa6",
                 "#c76be0", "#2f9e44", "#f0716b", "#38a3e0", "#c9971c", "#4d5fd6")
# fmt: on
POSITIVE_PLACE = 1  # among the classes' colours and shapes
MODEL_DASHES = ("solid", "dash", "dashdot")
NEUTRAL = "#8a93a3"
INK = "#6b7385"  # shows on any background; the app's styles turn it into the theme's text colour
GRID = "rgba(138,147,163,0.18)"
ACCENT = "#5b5bd6"
TITLE_LETTERS = 46  # as many as fit under a chart on a phone


@dataclass(frozen=True)
class ClassStyle:
    """How one class is named and drawn."""

    label: str
    short: str  # without its target's name, for where a heading gives that once
    colour: str
    symbol: str


def class_styles(comparison: Comparison) -> list[ClassStyle]:
    """How each of the board's classes is drawn. When one class is set against the rest, the rest are grey."""
    classes, shown, own = comparison.classes, comparison.scorer.shown_classes, own_class_styles(comparison)
    if classes == comparison.problem.dataset.classes:
        return own
    rest = ClassStyle(shown[0], classes[0], colour=NEUTRAL, symbol=CLASS_SYMBOLS[0])
    return [rest, replace(own[comparison.positive_index], label=shown[1], short=classes[1])]


def own_class_styles(comparison: Comparison) -> list[ClassStyle]:
    """How each of the dataset's own classes is drawn, even where the board merges some into the rest."""
    return dataset_styles(comparison.problem.dataset, comparison.positive_index if comparison.two_class else None)


def dataset_styles(dataset: Dataset, positive: int | None) -> list[ClassStyle]:
    """How each of a dataset's classes is drawn. The `positive` one, if there is one, is always an orange triangle.

    Colours and shapes repeat once they run out.
    """
    places = list(range(max(len(dataset.classes), 2)))
    if positive is not None:
        places[positive], places[POSITIVE_PLACE] = POSITIVE_PLACE, positive
    return [
        ClassStyle(shown, name, CLASS_COLOURS[place % len(CLASS_COLOURS)], CLASS_SYMBOLS[place % len(CLASS_SYMBOLS)])
        for shown, name, place in zip(dataset.shown_classes, dataset.classes, places, strict=False)
    ]


def model_colour(slot: int) -> str:
    """The colour of the model in this slot of the board. The best possible is grey."""
    return NEUTRAL if slot < 0 else MODEL_COLOURS[slot % len(MODEL_COLOURS)]


def model_line(slot: int) -> Trace:
    """The colour, width and dashes of the line for the model in this slot."""
    return {"color": model_colour(slot), "width": 2, "dash": "dot" if slot < 0 else MODEL_DASHES[slot // 4 % 3]}


def rgb(colour: str) -> tuple[int, int, int]:
    """The red, green and blue of a `#rrggbb` colour, from 0 to 255."""
    return int(colour[1:3], 16), int(colour[3:5], 16), int(colour[5:7], 16)


def translucent(colour: str, alpha: float) -> str:
    """A `#rrggbb` colour as CSS, with this opacity."""
    return "rgba({},{},{},{})".format(*rgb(colour), alpha)


def plain(text: object) -> str:
    """Users' text, safe from Plotly's markup and its %{…} templates."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def clipped(text: str, most: int) -> str:
    """The text, cut to at most so many characters, with an ellipsis if any were lost."""
    return text if len(text) <= most else text[: most - 1] + "…"


def wrapped(text: str, letters: int) -> str:
    """Breaks text that is already escaped into lines, since Plotly would let it run off the figure."""
    lines = (textwrap.wrap(line, letters, break_long_words=False) for line in text.split("<br>"))
    return "<br>".join(piece for line in lines for piece in line)


def axis(title: str, **more: Any) -> Trace:
    """A Plotly axis in the shared style, with any further settings."""
    return {"title": {"text": title, "standoff": 6}, "gridcolor": GRID, "zeroline": False, "automargin": True} | more


def layout(x: Trace, y: Trace, **more: Any) -> Trace:
    """A Plotly layout in the shared style, with these axes and any further settings."""
    return {
        "xaxis": x,
        "yaxis": y,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 46, "r": 10, "t": 8, "b": 40},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.01, "x": 0},
        "hovermode": "closest",
    } | more


def guide(x: Any, y: Any, name: str) -> Trace:
    """A quiet reference line."""
    line = {"color": NEUTRAL, "width": 1, "dash": "dash"}
    return {"x": x, "y": y, "mode": "lines", "line": line, "name": name, "hoverinfo": "name", "showlegend": False}


def figure(traces: list[Trace], frame: Trace) -> go.Figure:
    """Builds a Plotly figure from traces and a layout, wrapping long axis titles. Traces default to scatter."""
    axes = {
        name: part | {"title": {"text": wrapped(part["title"]["text"], TITLE_LETTERS), "standoff": 12}}
        for name, part in frame.items()
        if "axis" in name and "title" in part
    }
    return go.Figure([{"type": "scatter"} | trace for trace in traces], {"template": "none"} | frame | axes)
