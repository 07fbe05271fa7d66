"""Declares the support vector machines, linear and with a kernel."""

from sklearn.svm import SVC, LinearSVC

from ...parameters import Choice, Integer, Real
from ..approximate import ApproximateSVC
from ..classifier import Classifier, Context, Engine, Settings
from ..effort import Effort

# libsvm can run for hours on unscaled columns. This many steps takes a few seconds on a few thousand rows.
MOST_STEPS = 500_000


def _linear_arguments(settings: Settings, context: Context) -> Settings:
    # This is liblinear's own tolerance for the dual problem. On TF-IDF, a tighter one takes far longer for no gain.
    return settings | {"max_iter": 5000} | ({"dual": True, "tol": 0.1} if context.tfidf else {})


# fmt: off
_C = Real("C", 1e-4, 1e6, default=1.0, log=True, simpler="lower", search=(1e-2, 1e3), label="C",
          help="The price of a point inside the margin. Lower gives a wider, more forgiving margin.")

LINEAR_SVM = Classifier(
    name="linear_svm",
    title="Linear SVM",
    summary="Seeks the straight boundary with the widest margin. Fast on wide tables and text.",
    estimator=LinearSVC,
    complexity=18,
    parameters=(
        _C,
        Choice("loss", ("squared_hinge", "hinge"), label="Loss",
               help="Whether a point's cost grows with the square of its depth in the margin, or in step with it."),
    ),
    arguments=_linear_arguments,
    text="tfidf",
    calibration="sigmoid",
    effort=Effort(15_000, by_classes=1),
    tfidf_effort=Effort(15_000),
    shortcut="line",
    margin=True,
    views=("margins", "weights"),
)

SVM = Classifier(
    name="svm",
    title="Kernel SVM",
    short="SVM",
    summary="Seeks the widest margin after a kernel has lifted the points into more dimensions.",
    estimator=SVC,
    complexity=45,
    parameters=(
        Choice("kernel", ("rbf", "linear", "poly", "sigmoid"), label="Kernel",
               titles={"rbf": "RBF", "poly": "polynomial"},
               help="How likeness between points is measured: RBF by nearness, the others by dot product."),
        _C,
        Real("gamma", 1e-5, 1e4, default="scale", log=True, below=("scale", "auto"), simpler="lower",
             search=(1e-3, 1e2), when=("kernel", ("rbf", "poly", "sigmoid")), label="γ (gamma)",
             help="Higher shortens each point's reach, so the boundary bends more. 'scale' suits it to the data."),
        Integer("degree", 1, 10, default=3, simpler="lower", search=(1, 5), when=("kernel", ("poly",)), label="Degree",
                help="The highest power in the polynomial kernel."),
        Real("coef0", -10, 10, default=0.0, step=0.5, when=("kernel", ("poly", "sigmoid")), label="Constant term",
             help="Added to the dot product. Above 0, a polynomial includes the lower powers too."),
    ),
    arguments=lambda settings, _: settings | {"max_iter": MOST_STEPS},
    calibration="sigmoid",
    text="words",
    varied={"C": (0.1, 300), "gamma": (0.001, 1)},
    effort=Effort(2_000, by_width=0.5, by_classes=0.25),
    most_rows=4_000,
    large=Engine(
        "At this size it is a least-squares SVM, with the kernel approximated at 300 rows.",
        estimator=ApproximateSVC,
        effort=Effort(15_000, by_classes=0.25),
    ),
    shortcut="kernel",
    holds_rows=lambda _: True,
    views=("margins", "lift", "kernel"),
    margin=True,
)
# fmt: on
