"""Two moons to train on, and rows to score that a test can tell apart in a picture."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_moons

TRAIN_X, TRAIN_Y = make_moons((90, 70), noise=0.35, random_state=1)
TRAIN_X = TRAIN_X.round(4)
# Scored rows lie on a lattice, so that no two rings touch.
X = np.array([(x, y) for x in np.arange(-1.2, 2.3, 0.48) for y in np.arange(-0.8, 1.4, 0.36)]).round(2)
Y = (X[:, 1] + np.random.default_rng(0).normal(0, 0.5, len(X)) < 0.1).astype(int)


def _csv(points, y):
    return pd.DataFrame({"u": points[:, 0], "v": points[:, 1], "label": np.array(["no", "yes"])[y]}).to_csv(index=False)


def put_on_board(app):
    """Uploads the training rows, scores on the lattice, and goes to the Compare page."""
    app.visit("Data")
    app.upload(("train.csv", _csv(TRAIN_X, TRAIN_Y)))
    with app.part("split"):
        app.choose("Score on", "A separate test file")
        app.upload(("scored.csv", _csv(X, Y)), "Test file")
    app.visit("Compare")
