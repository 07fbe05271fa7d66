import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="package")
def loans():
    """Income tells the class, but on basic plans past 60 half of the labels are flipped. Sex says nothing."""
    rng, rows = np.random.default_rng(0), 3000
    frame = pd.DataFrame(
        {
            "loan id": [f"L{number:05}" for number in rng.permutation(rows)],
            "income": rng.normal(50, 10, rows).round(1),
            "age": rng.integers(20, 80, rows),
            "plan": rng.choice(["basic", "plus", "gold"], rows),
            "sex": rng.choice(["f", "m"], rows),
        }
    )
    flipped = rng.random(rows) < np.where((frame["age"] > 60) & (frame["plan"] == "basic"), 0.5, 0.08)
    return frame.assign(y=np.where((frame["income"] < 46) != flipped, "yes", "no"))
