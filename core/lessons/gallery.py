"""Many classifiers across many shapes of data."""

from ..data.generators import Generated
from ..experiment.settings import Experiment, lineup
from ..models.spec import ModelSpec

SHAPES = ("linear", "unequal_gaussians", "moons", "circles", "xor", "spirals", "checkerboard")
MODELS = ("logistic", "gaussian_nb", "qda", "knn", "svm", "mlp", "tree", "random_forest", "gradient_boosting")


def row(shape: str) -> Experiment:
    """The experiment for one row of the gallery: every model on one shape."""
    return Experiment(Generated.of(shape), models=lineup([ModelSpec(name) for name in MODELS]))


def cell(shape: str, name: str) -> Experiment:
    """The experiment for one cell of the gallery: one model beside the best possible boundary."""
    return Experiment(Generated.of(shape), models=lineup([ModelSpec(name)]), best_possible=True)
