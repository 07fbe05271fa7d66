"""Small pictures, as PNG data addresses."""

import base64
import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from ..data.generators import AXES
from ..data.sources import named_source
from ..study.experiment import Experiment, View
from ..study.lab import Lab
from ..study.scene import Scene, stage
from .style import class_colour

SIDE = 200


def data_address(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def with_points(image: Image.Image, scene: Scene, rows: np.ndarray, radius: float = 2.2) -> Image.Image:
    assert scene.plane is not None
    low, high = np.array(scene.plane.bounds).T
    dataset, draw = scene.problem.dataset, ImageDraw.Draw(image)
    rare = dataset.counts[dataset.y[rows]] < len(dataset.y) / 12
    for row in rows[np.argsort(rare, kind="stable")]:  # a rare class goes on top
        x, y = (scene.points[row] - low) / (high - low) * image.size
        draw.circle((x, image.height - y), radius, fill=class_colour(dataset.y[row]))
    return image


@cache
def dataset_thumbnail(name: str) -> str:
    """A generator or bundled dataset at its defaults. Wide ones are shown by their LDA projection."""
    source = named_source(name)
    scene = stage(Experiment(source, view=View("all" if AXES[0] in source.frame(0) else "lda")), {}, Lab())
    rows = np.concatenate([scene.drawn_train[:900], scene.drawn_scored])
    return data_address(with_points(Image.new("RGBA", (SIDE, SIDE)), scene, rows).quantize(16))
