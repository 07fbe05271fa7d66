"""Decision regions outside the board: as an image, and as a Plotly figure. The tints are the board's."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from PIL import Image
from plotly.subplots import make_subplots

from ..analyses.inspection.exhibit import Lines, Marks
from ..comparison.comparison import Comparison
from ..errors import InputError
from ..evaluation.by_class import MOST_ON_A_PAGE
from ..regions.map import Cluster, Map
from ..regions.picture import Picture
from ..regions.scales import Scale
from ..regions.surface import Surface, contours
from .curves import log_odds
from .images import data_address
from .style import (
    INK,
    NEUTRAL,
    TITLE_LETTERS,
    Trace,
    axis,
    class_styles,
    figure,
    layout,
    model_colour,
    own_class_styles,
    plain,
    rgb,
    wrapped,
)
from .ticks import ticks_of, title_of

FAINTEST, STRONGEST = 0.1, 0.4
STRIPES, STRIPE_STRENGTH = 50, 1.7  # of the hatching that marks review, across a picture
CLICK_GRID = 31
LETTER, LINE = 0.024, 0.04  # of a cluster's name, as shares of a map on a phone


def picture_of(comparison: Comparison) -> Picture:
    """The plane or map of a comparison, which must have one. Waits for it to be laid out."""
    assert comparison.pictures.layout is not None
    return comparison.pictures.layout.result()


def cover(comparison: Comparison, size: int) -> np.ndarray | float:
    """How strongly each pixel is coloured, from 0 to 1. A map fades out where there are no rows."""
    picture = picture_of(comparison)
    return picture.covered(size) if isinstance(picture, Map) else 1.0


def owners(comparison: Comparison, surface: Surface, threshold: float) -> np.ndarray:
    """The answer at each pixel: its position among the board's classes, or for review the one after them."""
    if surface.levels is None:
        return surface.codes >> 8
    score, lower = surface.levels[surface.codes], comparison.pictures.cuts(threshold)[0]
    return np.where((score > lower) & (score <= threshold), 2, (score > threshold) != comparison.scorer.positive_first)


def region_image(comparison: Comparison, surface: Surface, threshold: float) -> Image.Image:
    """A surface as a translucent image: each pixel has its class's colour, stronger where the model is surer.

    Where rows go to review, it is hatched in grey.
    """
    if surface.levels is None:
        strength = ((surface.codes & 255) / 255) ** 2
    else:
        cuts = log_odds(np.array(comparison.pictures.cuts(threshold)))
        distance = np.abs(log_odds(surface.levels)[:, None] - cuts).min(axis=1)[surface.codes]
        strength = distance / (distance + 1.5)
    colours = np.array([*(rgb(style.colour) for style in class_styles(comparison)), rgb(NEUTRAL)])
    owner, steps = owners(comparison, surface, threshold), np.arange(len(strength))
    striped = (steps - steps[:, None]) % max(4, len(steps) // STRIPES) == 0
    strength = np.where(owner == len(colours) - 1, STRIPE_STRENGTH * striped, strength)
    alpha = 255 * (FAINTEST + (STRONGEST - FAINTEST) * strength) * cover(comparison, len(strength))
    return Image.fromarray(np.dstack([colours[owner], alpha])[::-1].astype(np.uint8))


def boundary(comparison: Comparison, surface: Surface, threshold: float) -> tuple[np.ndarray, ...]:
    """The lines along which a surface's decision changes at this threshold, in the picture's units."""
    picture = picture_of(comparison)
    if surface.levels is not None:
        score = surface.levels[surface.codes]
        return tuple(
            line for cut in comparison.pictures.cuts(threshold) for line in contours(score, picture, cut + 1e-12)
        )
    owner = owners(comparison, surface, threshold)
    return tuple(line for code in np.unique(owner)[:-1] for line in contours((owner == code) * 1.0, picture, 0.5))


def path(paths: Sequence[np.ndarray], name: str, line: Trace) -> Trace:
    """Several lines as one trace."""
    x, y = np.vstack([np.empty((0, 2)), *(np.vstack([p, [np.nan, np.nan]]) for p in paths)]).astype(np.float32).T
    shown = bool(name and len(paths))
    return {
        "x": x,
        "y": y,
        "mode": "lines",
        "line": line,
        "name": plain(name),
        "showlegend": shown,
        "hoverinfo": "skip",
    }


def _names_fit(comparison: Comparison) -> bool:
    """Whether a figure has room to name every class. If not, pointing at a row names its class."""
    return len(comparison.classes) <= MOST_ON_A_PAGE


def point_traces(comparison: Comparison) -> list[Trace]:
    """The drawn rows as points: hollow for training rows, solid for scored. Each carries its row, for a click."""
    plot_data, picture, traces = comparison.pictures.plot_data, picture_of(comparison), []
    named = {cluster.label for cluster in picture.clusters} if isinstance(picture, Map) else set()
    has_legend = _names_fit(comparison) and any(style.label not in named for style in class_styles(comparison))
    size = float(np.clip(30 * len(plot_data.drawn) ** -0.21, 4.5, 13))
    for rows, solid in ((plot_data.drawn_train, False), (plot_data.drawn_scored, True)):
        opacity = 0.35 if plot_data.crowded and not solid else 1
        kind = comparison.problem.split.scored_name if solid else "training"
        codes = comparison.scorer.board_codes(comparison.problem.dataset.y[rows])
        for code, style in enumerate(class_styles(comparison)):
            of_class, symbol = rows[codes == code], style.symbol + ("-open" if not solid else "")
            traces.append(
                {
                    "x": picture.at(of_class)[:, 0],
                    "y": picture.at(of_class)[:, 1],
                    "customdata": of_class.tolist(),
                    "mode": "markers",
                    "marker": {"color": style.colour, "symbol": symbol, "size": size if solid else 0.75 * size},
                    "name": plain(style.label),
                    "showlegend": solid and has_legend,
                    "hovertemplate": f"{plain(style.label)}, {kind} row<extra></extra>",
                    "opacity": opacity,
                    "unselected": {"marker": {"opacity": 1}},
                }
            )
    return traces


def _overlay(comparison: Comparison, overlay: Lines | Marks) -> Trace:
    colour = INK if overlay.owner is None else own_class_styles(comparison)[overlay.owner].colour
    if isinstance(overlay, Lines):
        colour = colour if overlay.tint is None else model_colour(overlay.tint)
        return path(
            overlay.paths, overlay.name, {"color": colour, "dash": overlay.dash, "width": 1.3 + (colour != INK)}
        )
    line = {"width": 1.2 if len(overlay.points) < 200 else 0.6}  # a crowd of rings would hide its points
    return {
        "x": overlay.points[:, 0],
        "y": overlay.points[:, 1],
        "mode": "markers",
        "marker": {"color": colour, "symbol": overlay.symbol, "size": overlay.size, "line": line},
        "name": plain(overlay.name),
        "hoverinfo": "skip",
        "unselected": {"marker": {"opacity": 1}},
    }


def _axis(scale: Scale) -> Trace:
    frame = {"range": [scale.low, scale.high], "showgrid": False, "fixedrange": True}
    if scale.ends:
        low, high = (plain(end if len(end) <= TITLE_LETTERS else end.split(", ")[0]) for end in scale.ends)
        title = "<br>".join(filter(None, [low and f"← {low}", high and f"{high} →"]))
        return axis(title, showticklabels=False, **frame)
    if scale.levels or scale.whole or scale.shift is not None:
        ticks = ticks_of(scale)
        frame |= {"tickvals": [at for at, _ in ticks], "ticktext": [wrapped(plain(text), 20) for _, text in ticks]}
    return axis(plain(title_of(scale)), **frame)


def _cluster_names(clusters: Sequence[Cluster]) -> list[Trace]:
    """The labels of a map's clusters, placed from the top down so that each steps under any it would cover."""
    look = {"font": {"color": "#1d2330", "size": 11}, "bgcolor": "rgba(255,255,255,0.75)", "showarrow": False}
    names, placed = [], list[tuple[float, float, float]]()
    for cluster in sorted(clusters, key=lambda cluster: -cluster.y):
        text = wrapped(plain(cluster.label), 18)
        lines = text.split("<br>")
        half = LETTER * max(map(len, lines)) / 2
        above = [bottom for x, other_half, bottom in placed if abs(x - cluster.x) < other_half + half]
        y = max(0.0, min([cluster.y - LINE * len(lines) / 2, *(bottom - LINE * len(lines) for bottom in above)]))
        placed.append((cluster.x, half, y))
        names.append(look | {"x": cluster.x, "y": y, "text": f"<b>{text}</b>", "yanchor": "bottom"})
    return names


def plane_figure(
    comparison: Comparison,
    image: Image.Image | None,
    overlays: Sequence[Lines | Marks],
    clickable: bool = False,
) -> go.Figure:
    """A figure of the drawn rows and any overlays, over an image.

    Plotly reports clicks only on points, so on a plane `clickable` adds a grid of unseen ones.
    """
    picture = picture_of(comparison)
    (left, right), (bottom, top) = picture.bounds
    traces = [*point_traces(comparison), *(_overlay(comparison, overlay) for overlay in overlays)]
    if clickable and not isinstance(picture, Map):
        x, y = picture.grid(CLICK_GRID).T
        unseen = {"color": "rgba(0,0,0,0)", "size": 4}
        traces.insert(
            0, {"x": x, "y": y, "mode": "markers", "marker": unseen, "hoverinfo": "none", "showlegend": False}
        )
    box = {"xref": "x", "yref": "y", "x": left, "y": top, "sizex": right - left, "sizey": top - bottom}
    frame = layout(
        *map(_axis, picture.scales),
        images=[box | {"source": data_address(image), "sizing": "stretch", "layer": "below"}] if image else [],
        annotations=_cluster_names(picture.clusters) if isinstance(picture, Map) and _names_fit(comparison) else [],
        dragmode=False,
    )
    return figure(traces, frame)


def regions_figure(
    comparison: Comparison,
    surface: Surface,
    threshold: float,
    overlays: Sequence[Lines | Marks] = (),
    clickable: bool = False,
) -> go.Figure:
    """A figure of one model's regions and boundary, with the drawn rows and any overlays."""
    line = Lines("", boundary(comparison, surface, threshold))
    return plane_figure(comparison, region_image(comparison, surface, threshold), [line, *overlays], clickable)


def side_by_side(comparison: Comparison) -> go.Figure:
    """Every model's regions in one figure. Waits for them. Raises InputError if there are none."""
    if comparison.pictures.layout is None or comparison.pictures.layout.error:
        why = (
            comparison.pictures.layout.error
            if comparison.pictures.layout
            else "They need a model of two features or more."
        )
        raise InputError(f"There are no regions to draw. {why}")
    jobs = {model: comparison.pictures.surface(model) for model in comparison.runs if not model.is_column}
    if not (drawn := {model: job.result() for model, job in jobs.items() if not (model.error or job.error)}):
        raise InputError(f"There are no regions to draw. {next(iter(jobs.values())).error if jobs else ''}".strip())
    across = 2 if len(drawn) == 4 else min(len(drawn), 3)
    down = -(-len(drawn) // across)
    titles = [". ".join(filter(None, [plain(model.title), comparison.faithfulness(model)])) for model in drawn]
    whole = make_subplots(down, across, subplot_titles=titles, vertical_spacing=0.3 / down, horizontal_spacing=0.1)
    for index, (model, surface) in enumerate(drawn.items()):
        panel, row, col = regions_figure(comparison, surface, comparison.threshold_of(model)), *divmod(index, across)
        place = {"row": row + 1, "col": col + 1}
        for trace in panel.data:
            whole.add_trace(trace.update(showlegend=trace.showlegend and not index, legendgroup=trace.name), **place)
        whole.add_layout_image(panel.layout.images[0], **place)
        for label in panel.layout.annotations:
            whole.add_annotation(label, **place)
        whole.update_xaxes(panel.layout.xaxis, title_font_size=11, **place)
        whole.update_yaxes(panel.layout.yaxis, title_font_size=11, **place)
    heading = {"text": plain(comparison.caption()), "font": {"size": 13}}
    return whole.update_layout(template="none", height=120 + 380 * down, title=heading, dragmode=False)
