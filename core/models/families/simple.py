"""Declares the baseline and nearest neighbours, which only count or remember their training rows."""

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier

from ...parameters import Choice, Integer, Real
from ..classifier import Classifier, Context, Settings
from ..effort import Effort

MANY_ROWS, MOST_TREE_COLUMNS = 2000, 6  # past both, a search tree is slower than measuring every distance

BASELINE = Classifier(
    name="baseline",
    title="Baseline",
    summary="Ignores the columns and gives every row the share of each class. Any useful model beats it.",
    estimator=DummyClassifier,
    complexity=0,
    cuts=lambda _: (np.empty(0), np.empty(0)),
    scale="none",
)


def _knn_arguments(settings: Settings, context: Context) -> Settings:
    rows = max(1, int(context.counts.sum()))
    if settings["n_neighbors"] > rows:
        context.notes.append(f"Uses k = {rows}: there are no more training rows than that.")
    if rows > MANY_ROWS and len(context.columns.numbers) > MOST_TREE_COLUMNS and context.most_bytes < np.inf:
        settings = settings | {"algorithm": "brute"}
    return settings | {"n_neighbors": min(settings["n_neighbors"], rows)}


# fmt: off
KNN = Classifier(
    name="knn",
    title="k-nearest neighbours",
    short="k-NN",
    summary="A point takes the label most common among its nearest training points.",
    estimator=KNeighborsClassifier,
    complexity=40,
    parameters=(
        Integer("n_neighbors", 1, 500, default=15, log=True, simpler="higher", search=(1, 150), label="Neighbours k",
                counts_rows=True,
                help="Fewer gives a more jagged boundary. The square root of the training rows is a fair start."),
        Choice("weights", ("uniform", "distance"), label="Votes", help="Whether nearer points count for more."),
        Choice("metric", ("euclidean", "manhattan", "minkowski"), label="Distance",
               help="In a straight line, along the axes, or Minkowski's blend of the two."),
        Real("p", 1, 10, default=2.0, step=0.5, when=("metric", ("minkowski",)), label="Power p",
             help="1 is Manhattan and 2 is Euclidean; higher heeds only the largest difference."),
    ),
    arguments=_knn_arguments,
    text="words",
    inputs="dense",
    views=("neighbours",),
    varied={"n_neighbors": None, "scale": None},
    effort=Effort(10_000, by_width=0.5, by_classes=0),
    most_rows=20_000,
    shortcut="votes",
    holds_rows=lambda _: True,
)
# fmt: on
