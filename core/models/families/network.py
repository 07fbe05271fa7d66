"""Declares the multilayer perceptron, a small neural network."""

from sklearn.neural_network import MLPClassifier

from ...parameters import Choice, Integer, Real, Several
from ..classifier import Classifier, Context, Settings
from ..effort import Effort

MOST_ROWS_FOR_LBFGS = 2000


def _arguments(settings: Settings, context: Context) -> Settings:
    # On few rows, Adam makes so few steps in each pass that it stops long before it has learnt XOR.
    if context.counts.sum() <= MOST_ROWS_FOR_LBFGS:
        return settings | {"solver": "lbfgs", "tol": 1e-3}
    return settings | {"learning_rate_init": 0.01, "tol": 1e-3}


# fmt: off
MLP = Classifier(
    name="mlp",
    title="Multilayer perceptron",
    short="MLP",
    summary="Layers of perceptrons: the first draws lines, and the next combine them into any shape.",
    estimator=MLPClassifier,
    complexity=70,
    parameters=(
        Several("hidden_layer_sizes", Integer("units", 1, 256, label="", help=""), default=(16,), most=4,
                examples=((1,), (4,), (16,), (16, 8)), label="Hidden units",
                help="The units in each hidden layer, as in 16 or 16+8."),
        Choice("activation", ("tanh", "relu", "logistic", "identity"), label="Activation", titles={"relu": "ReLU"},
               help="How each unit bends its sum. With identity, the whole network is one straight line."),
        Real("alpha", 1e-6, 100, default=0.3, log=True, simpler="higher", search=(1e-3, 30), label="Penalty α",
             help="Higher shrinks the weights, which smooths the boundary."),
        Integer("max_iter", 1, 3000, default=500, log=True, advanced=True, label="Steps",
                help="The most steps of training."),
    ),
    arguments=_arguments,
    text="words",
    varied={"alpha": (0.0001, 30)},
    effort=Effort(10_000, by_width=0.5, by_classes=0.25),
    most_rows=20_000,
    views=("units",),
)
# fmt: on
