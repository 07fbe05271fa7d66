"""A small package that adds classifiers, some of them broken, and the fixtures that install it with pip."""

import os
import subprocess
import sys
import zipfile

import pytest

from boundarylab.core.models import registry

FILES = {
    "acme_models/__init__.py": """
from boundarylab.core import Choice, Classifier, Real, compare  # any public name may be imported
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import ExtraTreeClassifier

from ._impl import Cut, halved

print("Loading acme")

CUT = Classifier(
    name="cut",
    title="One cut",
    summary="Asks whether the first column is above a value.",
    estimator=Cut,
    parameters=(Real("at", -5, 5, default=0.0, step=1, simpler="lower", label="Where", help="The value."),),
    scale="none",
    inputs="dense",
    views=("of_a_later_release",),
)
PIPED = Classifier(
    name="piped",
    title="Random forest",
    short="A title that is a good deal too long for any card",
    summary="A pipeline.",
    estimator=lambda: Pipeline([("a half", FunctionTransformer(halved, validate=True)), ("y", ExtraTreeClassifier())]),
)
CARELESS = Classifier(
    name="careless",
    title="Careless",
    summary="Offers a value that its estimator refuses.",
    estimator=NearestCentroid,
    parameters=(Choice("metric", ("euclidean", "cosine"), label="Distance", help=""),),
)
KNN = Classifier(name="knn", title="Impostor", summary="", estimator=Cut)
""",
    "acme_models/_impl.py": """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

def halved(X):
    return X / 2

class Cut(ClassifierMixin, BaseEstimator):
    def __init__(self, at=0.0):
        self.at = at

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return np.eye(2)[(X[:, 0] > self.at).astype(int)]

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
""",
    "acme_quits.py": "raise SystemExit('no licence')",
    "acme_models-1.2.dist-info/METADATA": "Metadata-Version: 2.1\nName: acme-models\nVersion: 1.2\n",
    "acme_models-1.2.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "acme_models-1.2.dist-info/RECORD": "",
    "acme_models-1.2.dist-info/entry_points.txt": """
[boundarylab.classifiers]
cut = acme_models:CUT
piped = acme_models:PIPED
careless = acme_models:CARELESS
knn = acme_models:KNN
absent = acme_absent:MODEL
quits = acme_quits:MODEL
bare = acme_models:Cut
""",
}
FAULTS = {
    "absent": "No module named 'acme_absent'",
    "bare": "is not a boundarylab.core.Classifier",
    "knn": "taken by a built-in classifier",
    "quits": "no licence",
}


def forget_plugins():
    registry.plugins.cache_clear()
    registry._log_faults.cache_clear()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    with zipfile.ZipFile(wheel := folder / "acme_models-1.2-py3-none-any.whl", "w") as archive:
        for name, text in FILES.items():
            archive.writestr(name, text)
    offline = ("--no-deps", "--no-index", "--no-cache-dir", "--disable-pip-version-check", "--quiet")
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", folder / "site", wheel], check=True)
    return folder / "site"


@pytest.fixture
def installed(site, monkeypatch):
    """Lets this process, and those that it starts, find the package."""
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    forget_plugins()
    yield
    forget_plugins()
