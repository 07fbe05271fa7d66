"""Declares the boosted models: small trees in a row, each fitted to what the earlier ones got wrong."""

from typing import Any

import numpy as np
import orjson
from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

from ...errors import FitError
from ...parameters import Integer, Real
from ..booster import Booster
from ..classifier import Classifier, Context, Engine, Settings
from ..effort import Effort


def _adaboost_arguments(settings: Settings, context: Context) -> Settings:
    for_booster = {name: value for name, value in settings.items() if name != "max_depth"}
    return for_booster | {"estimator": DecisionTreeClassifier(max_depth=settings["max_depth"])}


def _histogram_arguments(settings: Settings, _: Context) -> Settings:
    unchanged = {name: settings[name] for name in ("learning_rate", "max_depth")}
    return unchanged | {"max_iter": settings["n_estimators"], "max_leaf_nodes": None, "early_stopping": False}


def _booster_arguments(settings: Settings, context: Context) -> Settings:
    return settings | {"categorical": tuple(range(len(context.columns.categories))), "cv": context.folds}


def _xgboost(**arguments: Any) -> BaseEstimator:
    """Makes XGBoost's classifier, which is imported on first use. Raises FitError if it cannot be loaded."""
    try:
        from xgboost import XGBClassifier
    except (ImportError, OSError, ValueError) as error:  # XGBoostError is a ValueError
        reason = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise FitError(
            f"XGBoost cannot be loaded here: {reason.rstrip('.')}. Install it (on macOS, with libomp), "
            "or use gradient_boosting."
        ) from None
    return XGBClassifier(n_jobs=1, random_state=0, **arguments)


def _tree_cuts(model: Any) -> tuple[np.ndarray, np.ndarray]:
    """The column and the value of every split in a scikit-learn ensemble of trees."""
    trees = [member.tree_ for member in np.ravel(model.estimators_)]
    return np.concatenate([tree.feature for tree in trees]), np.concatenate([tree.threshold for tree in trees])


def _xgboost_cuts(model: Any) -> tuple[np.ndarray, np.ndarray]:
    """The column and the value of every split in an XGBoost model."""
    trees = orjson.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    features, values, left = (
        np.concatenate([tree[name] for tree in trees])
        for name in ("split_indices", "split_conditions", "left_children")
    )
    features, values = features[left >= 0], values[left >= 0].astype(np.float32)
    # In a sparse matrix it takes a zero for a gap, so zero is a cut too.
    return np.tile(features, 2), np.append(values, np.zeros(len(values)))


# fmt: off
def _rounds(default: int) -> Integer:
    return Integer("n_estimators", 1, 1000, default=default, log=True, simpler="lower", search=(10, 300),
                   label="Rounds", help="How many trees are added, one after another. Too many can overfit.")


def _learning_rate(default: float) -> Real:
    return Real("learning_rate", 0.001, 2, default=default, log=True, simpler="lower", search=(0.02, 1),
                label="Learning rate", help="How much each tree counts. Lower needs more rounds.")


def _depth(default: int) -> Integer:
    return Integer("max_depth", 1, 12, default=default, simpler="lower", search=(1, 6), label="Depth",
                   help="The depth of each tree. At 1, no two columns can act together.")


_SUBSAMPLE = Real("subsample", 0.3, 1, default=1.0, step=0.1, advanced=True, label="Rows per round",
                  help="The share of the training rows that each tree sees.")

ADABOOST = Classifier(
    name="adaboost",
    title="AdaBoost",
    summary="Gives the rows that it gets wrong more weight in the next round, and good trees a louder vote.",
    estimator=AdaBoostClassifier,
    complexity=60,
    parameters=(_rounds(50), _learning_rate(1.0), _depth(1)),
    arguments=_adaboost_arguments,
    calibration="sigmoid",  # its own scores huddle around a half
    scale="none",
    effort=Effort(4_000, by_classes=0.1),
    most_rows=10_000,
    cuts=_tree_cuts,
    views=("rounds",),
    smallest_leaf=lambda _: 1,
)

GRADIENT_BOOSTING = Classifier(
    name="gradient_boosting",
    title="Gradient boosting",
    short="Boosting",
    summary="Each tree predicts what is still wrong with the probabilities, and a small step is taken.",
    estimator=GradientBoostingClassifier,
    complexity=62,
    parameters=(_rounds(100), _learning_rate(0.1), _depth(3), _SUBSAMPLE),
    scale="none",
    effort=Effort(4_000, by_classes=1),
    most_rows=8_000,
    large=Engine(
        "At this size it is histogram boosting, which cuts each column into 255 ranges first.",
        estimator=HistGradientBoostingClassifier,
        effort=Effort(by_classes=1),
        arguments=_histogram_arguments,
        inputs="dense",
        suits=lambda settings: settings["subsample"] == 1,
    ),
    cuts=_tree_cuts,
    views=("rounds",),
    smallest_leaf=lambda _: 1,
)

BOOSTER = Classifier(
    name="booster",
    title="Boosting that stops early",
    short="Booster",
    summary="Adds trees until held-back rows stop gaining. It takes categories and gaps as they are.",
    estimator=Booster,
    complexity=64,
    parameters=(
        Integer("max_leaf_nodes", 2, 256, default=16, log=True, simpler="lower", search=(3, 96), label="Leaves",
                help="The most leaves that a tree may have. With 2, no two columns can act together."),
        Real("learning_rate", 0.01, 1, default=0.1, log=True, simpler="lower", search=(0.03, 0.2),
             label="Learning rate", help="How much each tree counts. Lower takes more rounds, and more time."),
        Integer("min_samples_leaf", 1, 500, default=10, log=True, simpler="higher", search=(5, 100),
                label="Smallest leaf", help="The fewest training rows that a leaf may hold."),
        Real("l2_regularization", 0.01, 1000, default=3.0, log=True, simpler="higher", search=(0.1, 100),
             advanced=True, label="Penalty λ", help="Shrinks the value of every leaf."),
        Real("max_features", 0.1, 1, default=0.4, step=0.1, simpler="lower", advanced=True,
             label="Columns per split", help="The share of the columns that each split may choose from."),
        Integer("max_iter", 1, 3000, default=500, log=True, advanced=True, label="Most rounds",
                help="It stops here even if the held-back rows still gain."),
    ),
    arguments=_booster_arguments,
    inputs="levels",
    scale="none",
    effort=Effort(by_classes=1, seconds_for_a_class=0.25),
    views=("rounds",),
    smallest_leaf=lambda settings: settings["min_samples_leaf"],
)

XGBOOST = Classifier(
    name="xgboost",
    title="XGBoost",
    summary="Gradient boosting with penalised leaves and binned columns, quick on large tables.",
    estimator=_xgboost,
    complexity=66,
    parameters=(
        _rounds(100),
        _learning_rate(0.1),
        _depth(4),
        _SUBSAMPLE,
        Real("reg_lambda", 0.001, 1000, default=1.0, log=True, below=(0.0,), advanced=True, label="Penalty λ",
             help="Shrinks the value of every leaf."),
        Real("min_child_weight", 0.01, 100, default=1.0, log=True, below=(0.0,), advanced=True, label="Lightest leaf",
             help="The least sum of p × (1 − p) over a leaf's rows. Lower it for very small tables."),
    ),
    scale="none",
    varied={"n_estimators": (50, 1000), "learning_rate": (0.01, 0.3), "max_depth": (1, 12), "subsample": (0.4, 1),
            "reg_lambda": (0.01, 100), "min_child_weight": (0.05, 30)},
    effort=Effort(by_classes=1, seconds_for_a_class=0.03),
    cuts=_xgboost_cuts,
    views=("rounds",),
    smallest_leaf=lambda _: 1,
)
# fmt: on
