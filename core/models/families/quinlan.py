"""Declares ID3 and C4.5, the trees that take categories and gaps as they are."""

import numpy as np

from ...parameters import Integer, Real
from ..classifier import Classifier, Context, Settings
from ..effort import Effort
from ..multiway import C45Classifier, ID3Classifier
from .trees import max_depth


def _with_categories(settings: Settings, context: Context) -> Settings:
    """Adds the positions of the categories, which the encoder puts first."""
    return settings | {"categorical": tuple(range(len(context.columns.categories)))}


def _cuts(model: ID3Classifier | C45Classifier) -> tuple[np.ndarray, np.ndarray]:
    """The column and the value of every split in a tree."""
    cuts = [(node.test.feature, edge) for node in model.nodes_ if node.test for edge in node.test.edges]
    features, values = np.reshape(cuts, (-1, 2)).T
    return features, values


# fmt: off
ID3 = Classifier(
    name="id3",
    title="Decision tree (ID3)",
    short="ID3",
    summary="Splits on the column with the most information gain, with one branch for each of its values.",
    estimator=ID3Classifier,
    complexity=32,
    parameters=(
        max_depth(None),
        Integer("n_bins", 2, 50, default=5, log=True, simpler="lower", search=(2, 15), label="Bins",
                help="ID3 knows only categories, so each numeric column is first cut into this many ranges."),
    ),
    arguments=_with_categories,
    inputs="levels",
    scale="none",
    effort=Effort(5_000, by_classes=0.25),
    most_rows=5_000,
    cuts=_cuts,
    smallest_leaf=lambda _: 1,
    views=("diagram", "rules", "resamples"),
)

C45 = Classifier(
    name="c45",
    title="Decision tree (C4.5)",
    short="C4.5",
    summary="ID3 grown up: it splits by gain ratio, finds cuts in numbers, shares out gaps, and prunes.",
    estimator=C45Classifier,
    complexity=31,
    parameters=(
        Real("confidence", 0.001, 0.5, default=0.25, log=True, above=(None,), simpler="lower", label="Confidence",
             help="Lower prunes more; none keeps the whole tree."),
        Integer("min_samples_leaf", 1, 500, default=2, log=True, simpler="higher", search=(1, 50),
                label="Smallest branch", help="A split needs two branches with at least this many training rows."),
        max_depth(None, searched=False),
    ),
    arguments=_with_categories,
    inputs="levels",
    scale="none",
    effort=Effort(5_000, by_classes=0.25),
    most_rows=5_000,
    cuts=_cuts,
    smallest_leaf=lambda _: 1,  # its own limit binds only two of a split's branches
    views=("diagram", "rules", "resamples"),
)
# fmt: on
