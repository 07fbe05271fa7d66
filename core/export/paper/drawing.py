"""Draws charts in shades of grey, one column of a journal wide, as SVG and PDF. It needs no browser.

matplotlib is slow to import, so only code that is about to draw imports this module.
"""

import html
import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from ...figures.style import Trace, clipped

MM = 1 / 25.4  # inches
WIDTH, PLOT_HEIGHT, LINE_HEIGHT = 85, 68, 3.3  # mm
LEGEND_LETTERS, NAME_LETTERS, LONGEST_NAME = 50, 32, 90
FONT = "DejaVu Sans"  # it comes with matplotlib
DASHES = ("solid", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)))
MARKERS = ("", "o", "s", "^", "D", "v", "X", "P", "<", ">", "p", "h", "*")
GUIDE_DASHES = ("solid", (0, (2, 2)))
_STEPS = {"hv": "steps-post", "vh": "steps-pre"}
_STYLE = {
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "legend.fontsize": 7,
    "legend.title_fontsize": 7,
    "text.parse_math": False,  # a user's "$" is a dollar sign
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",  # text stays text, so that it can be edited
    "svg.hashsalt": "boundarylab",  # the same chart gives the same bytes
}
_lock = threading.Lock()  # matplotlib's settings and fonts belong to the whole process


@dataclass(frozen=True, eq=False)
class Curves:
    """One of the board's charts, as Plotly's JSON has it, with the words that it gets in print."""

    layout: Trace
    titles: tuple[str, str]  # of the axes
    lines: Sequence[tuple[int, str, Trace]]  # each model's place in the order of styles, its legend and its trace
    guides: Sequence[Trace]
    band: Trace | None
    note: str  # heads the legend


@dataclass(frozen=True, eq=False)
class Intervals:
    """A chart of estimates with their intervals, one under another."""

    title: str
    names: Sequence[str]
    stack: np.ndarray  # value, low, high
    ticks: Sequence[float]  # the first and the last are the axis's ends
    are_ratios: bool
    note: str


def drawn(chart: Curves | Intervals) -> tuple[dict[str, bytes], str]:
    """The chart's files by their endings, and any letters in it that no font on this computer has."""
    if isinstance(chart, Curves):
        texts = [*chart.titles, chart.note, *(label for _, label, _ in chart.lines)]
    else:
        texts = [chart.title, chart.note, *chart.names]
    with _lock:
        fonts, lacking = _fonts_for(_printable("".join(texts)))
        style = _STYLE | {"font.family": ["sans-serif", *fonts], "font.sans-serif": [FONT, "Arial"]}
        with matplotlib.style.context(["default", style]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support", UserWarning)
            figure = _curves(chart) if isinstance(chart, Curves) else _intervals(chart)
            undated: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
            files = {}
            for ending, metadata in undated.items():
                figure.savefig(content := io.BytesIO(), format=ending, metadata=metadata)
                files[ending] = content.getvalue()
    return files, lacking


def _fonts_for(text: str) -> tuple[list[str], str]:
    """The installed fonts that have the text's letters which the usual font lacks, and the letters that none has."""
    usual = font_manager.get_font(font_manager.findfont(FONT)).get_charmap()
    lacking, fonts = {ord(letter) for letter in text} - usual.keys(), []
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: entry.name) if lacking else ():
        if entry.style != "normal" or entry.weight != 400 or entry.name.startswith("Last Resort"):
            continue
        try:
            found = lacking & font_manager.get_font(entry.fname).get_charmap().keys()
        except (OSError, RuntimeError):  # it was removed since matplotlib listed the fonts
            continue
        fonts += [entry.name] if found else []
        if not (lacking := lacking - found):
            break
    return fonts, "".join(map(chr, sorted(lacking)))


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _wrapped(text: str, letters: int) -> str:
    """Breaks a text into lines. A letter of an East Asian script is as wide as two others."""
    text = _printable(text)
    wide = sum(ord(letter) > 0x2E80 for letter in text)
    return textwrap.fill(text, round(letters * len(text) / (len(text) + wide)) if text else 1, break_on_hyphens=False)


def _figure(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(WIDTH * MM, height * MM), layout="constrained")
    return figure, figure.add_subplot()


def _curves(chart: Curves) -> Figure:
    names = [label for _, label, _ in chart.lines]
    names += [html.unescape(each["name"]) for each in (*chart.guides, *filter(None, [chart.band]))]
    labels = ["\n".join(_wrapped(line, LEGEND_LETTERS) for line in name.splitlines()) for name in names]
    note = _wrapped(chart.note, LEGEND_LETTERS + 8)
    figure, axes = _figure(PLOT_HEIGHT + LINE_HEIGHT * sum(text.count("\n") + 1 for text in (*labels, note)))
    handles: list[Artist] = [_line(axes, place, trace) for place, _, trace in chart.lines]
    for guide, dashes in zip(chart.guides, GUIDE_DASHES, strict=False):
        handles += axes.plot(guide["x"], guide["y"], color="0.65", linewidth=0.6, linestyle=dashes, zorder=1)
    if chart.band:
        handles += axes.fill(chart.band["x"], chart.band["y"], color="0.88", linewidth=0, zorder=0)
    _axis(axes.xaxis, axes.set_xlim, chart.layout["xaxis"], chart.titles[0])
    _axis(axes.yaxis, axes.set_ylim, chart.layout["yaxis"], chart.titles[1])
    look: dict[str, Any] = {"frameon": False, "alignment": "left", "handlelength": 3.2, "labelspacing": 0.3}
    figure.legend(handles, labels, loc="outside lower left", title=note, borderpad=0, **look)
    return figure


def _line(axes: Axes, place: int, trace: Trace) -> Artist:
    """Draws a model's line, which its dashes, its shade and its marker each tell from its neighbours'."""
    dotted = "markers" in trace.get("mode", "")  # its points are all that is known
    (line,) = axes.plot(
        trace["x"],
        trace["y"],
        color="0.45" if place % 2 else "black",
        linewidth=0.9 if place else 1.3,
        linestyle=DASHES[place % len(DASHES)],
        drawstyle=_STEPS.get(trace["line"].get("shape"), "default"),
        marker=MARKERS[place % len(MARKERS)] or ("." if dotted else ""),
        markevery=None if dotted or len(trace["x"]) < 3 else (0.05 + 0.37 * place % 0.25, 0.25),
        markersize=3.5,
        markerfacecolor="white",
        markeredgewidth=0.7,
        zorder=2 if place else 3,
    )
    return line


def _axis(axis: Axis, set_limits: Callable[..., object], plotly: Trace, title: str) -> None:
    """Gives an axis its title, and the ticks and range that Plotly's layout has for it."""
    axis.set_label_text(_wrapped(title, 40))
    if "tickvals" in plotly:
        axis.set_ticks(plotly["tickvals"], plotly.get("ticktext"))
    if "ticktext" not in plotly:
        percent = "%" in plotly.get("tickformat", "")
        spell = (lambda x, _: f"{100 * x:.6g}%") if percent else lambda x, _: f"{x + 0.0:,.10g}".replace("-", "−")
        axis.set_major_formatter(FuncFormatter(spell))
    if "range" in plotly:
        set_limits(*plotly["range"])
    elif plotly.get("rangemode") == "tozero":
        set_limits(0, None)


def _intervals(chart: Intervals) -> Figure:
    names = [_wrapped(clipped(name, LONGEST_NAME), NAME_LETTERS) for name in chart.names]
    heights = np.array([0.9 * name.count("\n") + 1.3 for name in names])
    widest = max(len(line) for name in names for line in name.splitlines() or [""])
    title, note = _wrapped(chart.title, LEGEND_LETTERS - widest), _wrapped(chart.note, LEGEND_LETTERS + 8)
    figure, axes = _figure(10 + LINE_HEIGHT * (heights.sum() + title.count("\n") + note.count("\n") + 2))
    places, (first, *_, last) = heights.cumsum() - heights / 2, chart.ticks
    value, low, high = chart.stack.clip(first, last)
    if chart.are_ratios:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.axvline(1, color="0.6", linewidth=0.6, zorder=0)
    axes.hlines(places, low, high, color="black", linewidth=0.8)
    for at, shown, marker in (
        (value, value == chart.stack[0], "s"),
        (low, low > chart.stack[1], "<"),  # an interval that runs off the axis ends in an arrow
        (high, high < chart.stack[2], ">"),
    ):
        axes.plot(at[shown], places[shown], marker, color="black", markersize=3, clip_on=False, in_layout=False)
    ticks = chart.ticks if len(chart.ticks) <= 6 else [t for t in chart.ticks if _is_even_from_1(chart.ticks, t)]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_yticks(places, names, fontsize=7)
    axes.set(xlim=(first, last), ylim=(heights.sum(), 0), xlabel=title)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    figure.supxlabel(note, x=0.02, horizontalalignment="left", fontsize=7)
    return figure


def _is_even_from_1(ticks: Sequence[float], tick: float) -> bool:
    """Whether a tick is an even number of places from 1, so that thinning the ticks keeps 1 among them."""
    return (ticks.index(tick) - ticks.index(1)) % 2 == 0
