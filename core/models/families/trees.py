"""Declares the CART decision tree, and the random forest that is made of such trees."""

from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from ...parameters import Choice, Integer, Real
from ..classifier import Classifier, Context, Settings
from ..effort import Effort

NODE_BYTES = 64  # beside 8 for each class


def _forest_arguments(settings: Settings, context: Context) -> Settings:
    """Limits the leaves of a forest's trees, if the forest would otherwise be too large.

    Every node holds a share for every class, so with many classes whole trees fill the memory.
    """
    leaves = context.most_bytes / (settings["n_estimators"] * 2 * (NODE_BYTES + 8 * len(context.classes)))
    rows, usual = context.counts.sum(), 1 - ((context.counts / context.counts.sum()) ** 2).sum()
    if min(usual * rows / settings["min_samples_leaf"], 2 ** (settings["max_depth"] or 50)) <= leaves:
        return settings
    context.notes.append(f"Each tree has at most {int(leaves):,} leaves, to stay small.")
    return settings | {"max_leaf_nodes": int(leaves)}


# fmt: off
CRITERION = Choice("criterion", ("gini", "entropy"), advanced=True, label="Impurity",
                   help="How the mix of classes in a node is measured.")
MIN_LEAF = Integer("min_samples_leaf", 1, 500, default=1, log=True, simpler="higher", search=(1, 50),
                   label="Smallest leaf", help="The fewest training rows that a leaf may hold.")


def max_depth(default: int | None, searched: bool = True) -> Integer:
    """Declares the depth setting that the trees share. Unless it is `searched`, automatic searches leave it alone."""
    return Integer("max_depth", 1, 50, default=default, log=True, above=(None,), search=(1, 20),
                   simpler="lower" if searched else None, label="Depth",
                   help="The most questions on the way to a leaf; none means no limit.")


TREE = Classifier(
    name="tree",
    title="Decision tree (CART)",
    short="Tree",
    summary="Asks yes-or-no questions about one column at a time, so its regions are rectangles.",
    estimator=DecisionTreeClassifier,
    complexity=30,
    parameters=(
        max_depth(5),
        MIN_LEAF,
        Integer("min_samples_split", 2, 500, default=2, log=True, advanced=True, label="Smallest split",
                help="The fewest training rows that a node needs before it may split."),
        Real("ccp_alpha", 1e-5, 0.5, default=0.0, log=True, below=(0.0,), label="Pruning α",
             help="Cuts each branch that removes less impurity than this for every leaf it adds."),
        CRITERION,
    ),
    scale="none",
    shortcut="boxes",
    smallest_leaf=lambda settings: settings["min_samples_leaf"],
    views=("diagram", "rules", "pruning", "resamples"),
)

RANDOM_FOREST = Classifier(
    name="random_forest",
    title="Random forest",
    short="Forest",
    summary="Averages many trees, each grown on a resample of the rows with a random choice of columns.",
    estimator=RandomForestClassifier,
    complexity=50,
    parameters=(
        Integer("n_estimators", 1, 1000, default=100, log=True, label="Trees",
                help="More trees steady the average; they do not make it overfit."),
        max_depth(None),
        MIN_LEAF,
        Real("max_features", 0.05, 1, default="sqrt", step=0.05, below=("log2", "sqrt"), advanced=True,
             label="Columns per split",
             help="The share of columns that each split may choose from. Of 64 columns, sqrt takes 8 and log2 6."),
        Choice("bootstrap", (True, False), advanced=True, label="Bootstrap",
               help="Whether each tree sees a resample of the rows, or all of them."),
        CRITERION,
    ),
    scale="none",
    arguments=_forest_arguments,
    varied={"min_samples_leaf": (1, 30), "max_features": (0.05, 0.8), "criterion": None},
    effort=Effort(8_000, by_width=0.5, by_classes=0.15),
    most_rows=20_000,
    views=("members", "elbow"),
    shortcut="boxes",
    smallest_leaf=lambda settings: settings["min_samples_leaf"],
)
# fmt: on
