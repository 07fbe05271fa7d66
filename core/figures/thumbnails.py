"""Small pictures, as PNG data addresses."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from ..comparison.comparison import Comparison
from ..comparison.running import prepared
from ..data.generators import AXES
from ..data.sources import named_source
from ..experiment.settings import Experiment, FeatureView
from ..regions.surface import Surface
from ..runtime.jobs import JobCache
from .images import data_address
from .regions import boundary, picture_of, region_image
from .style import class_styles

SIDE = 200


def _with_points(image: Image.Image, comparison: Comparison, radius: float) -> Image.Image:
    plot_data, styles = comparison.pictures.plot_data, class_styles(comparison)
    rows = np.concatenate([plot_data.drawn_train[:: 1 + len(plot_data.drawn_train) // 900], plot_data.drawn_scored])
    if plot_data.crowded:  # a thumbnail has room for few points beside its regions
        rows = plot_data.drawn_scored[:: 1 + len(plot_data.drawn_scored) // 400]
    picture = picture_of(comparison)
    places = picture.shares(picture.at(rows)) * image.size
    codes, draw = comparison.scorer.board_codes(plot_data.problem.dataset.y[rows]), ImageDraw.Draw(image)
    rare = np.bincount(codes)[codes] < len(codes) / 12
    for index in np.argsort(rare, kind="stable"):  # a rare class goes on top
        x, y = places[index]
        draw.circle((x, image.height - y), radius, fill=styles[codes[index]].colour)
    return image


def _with_boundary(image: Image.Image, comparison: Comparison, surface: Surface, threshold: float) -> Image.Image:
    low, high = np.array(picture_of(comparison).bounds).T
    draw, side = ImageDraw.Draw(image), image.width
    for line in boundary(comparison, surface, threshold):
        draw.line(np.abs((0, side) - (line - low) / (high - low) * side).ravel().tolist(), "#6b7385", 1 + side // 200)
    return image


def model_thumbnail(comparison: Comparison, surface: Surface, threshold: float | None = None) -> str:
    """A small picture of a model's regions, boundary and points, without axes."""
    threshold = comparison.scorer.threshold if threshold is None else threshold
    image = region_image(comparison, surface, threshold).resize((2 * SIDE,) * 2, Image.Resampling.BILINEAR)
    image = _with_boundary(_with_points(image, comparison, 3), comparison, surface, threshold)
    return data_address(image.quantize(128))


def run_thumbnail(comparison: Comparison, surface: Surface, threshold: float) -> str:
    """A picture of a model's regions and boundary, small enough to keep by the hundred."""
    coarse = surface.coarser(max(1, len(surface.codes) // 80))
    image = _with_boundary(region_image(comparison, coarse, threshold), comparison, coarse, threshold)
    return data_address(image.quantize(16))


@cache
def dataset_thumbnail(name: str) -> str:
    """A small picture of a generator or bundled dataset at its defaults. A wide one is projected by LDA."""
    source = named_source(name)
    view = FeatureView("all" if AXES[0] in source.frame(0) else "lda")
    comparison = prepared(Experiment(source, view=view), {}, JobCache())
    return data_address(_with_points(Image.new("RGBA", (SIDE, SIDE)), comparison, 2.2).quantize(16))
