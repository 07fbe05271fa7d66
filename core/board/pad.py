"""What the board's brush is sent."""

from dataclasses import asdict

import numpy as np

from ..comparison.comparison import Comparison
from ..data.painting import TooFewPoints
from ..experiment.settings import Experiment
from ..figures.style import dataset_styles
from .brush import ERASER, Brush
from .points import Json, axes


def paint_payload(brush: Brush, experiment: Experiment, comparison: Comparison, blank: bool) -> Json:
    """What the browser needs for painting: the classes and the eraser's size.

    A `blank` canvas has too few points to fit on, so it also gets plot data to show them in. The `comparison`
    is then not of this canvas.
    """
    labels = brush.dataset.classes
    positive = comparison.positive if comparison.two_class and not blank else experiment.decision.positive
    styles = dataset_styles(brush.dataset, labels.index(positive) if positive in labels else None)
    classes = [asdict(style) for style in styles]
    if not blank:
        return {"classes": classes, "eraser": ERASER, "blank": None}
    points = [point for point in experiment.painting.points if point[2] in labels]
    x, y = brush.on_picture(np.array([point[:2] for point in points])).T.tolist()
    plane = {
        "kind": "whole",
        "axes": axes(brush.scales),
        "tag": "",
        "crowded": False,
        "train": {"x": [], "y": [], "code": []},
        "scored": {"x": x, "y": y, "code": [labels.index(point[2]) for point in points]},
    }
    return {
        "classes": classes,
        "eraser": ERASER,
        "blank": {"classes": classes, "caption": str(TooFewPoints()), "plane": plane},
    }
