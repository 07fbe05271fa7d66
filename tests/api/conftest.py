import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="package")
def shop():
    """A frame as an analyst has it: with an id, an index, categoricals, booleans, dates, gaps and untidy words."""
    rng, rows = np.random.default_rng(0), 600
    frame = pd.DataFrame(
        {
            "customer id": [f"C{number:04}" for number in range(rows)],
            "spend": np.where(rng.random(rows) < 0.05, np.nan, rng.normal(50, 15, rows)),
            "visits": rng.integers(1, 4, rows),
            "plan": rng.choice([" basic", "plus", "NA"], rows),
            "size": pd.Categorical(rng.choice(["s", "m", "l"], rows)),
            "member": rng.random(rows) < 0.4,
            "joined": pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), "D"),
        },
        index=rng.permutation(rows) + 1000,
    )
    odds = (frame["spend"].fillna(50) - 55) / 8 + 1.5 * (frame["plan"] == "NA") - frame["member"]
    return frame.assign(churn=np.where(rng.random(rows) < 1 / (1 + np.exp(-odds)), "yes", "no"))


@pytest.fixture(scope="package")
def reviews():
    rng = np.random.default_rng(0)
    words, y = np.array("the film plot was quite long and very".split()), rng.integers(0, 2, 300)  # noqa: SIM905
    telling = np.where((rng.random(300) < 0.85) == y, "great", "awful")
    texts = [" ".join([*rng.choice(words, 8), word]) for word in telling]
    return pd.DataFrame({"review": texts, "stars": rng.integers(1, 6, 300), "liked": y})
