"""A map's axes name a column only when the rows show that it matters."""

import numpy as np
import pandas as pd
import pytest


def noise(seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(600, 10))).add_prefix("m")


def named_columns(picture):
    ends = [end for scale in picture.scales for end in scale.ends if end]
    return {phrase.split()[-1] for end in ends for phrase in end.split(", ")}


@pytest.mark.parametrize("seed", range(3))
def test_no_noise_is_named_where_two_columns_decide_only_together(study, seed):
    frame = noise(seed)
    frame["fail"] = np.where(frame["m0"] * frame["m1"] > 0, "yes", "no")
    picture = study(frame, "logistic").pictures.layout.result()
    assert named_columns(picture) == set()
    assert "no one column" in picture.caption


@pytest.mark.parametrize("cuts", [[0], [-0.5, 0.5]])
def test_of_ten_columns_only_the_one_that_decides_is_named(study, cuts):
    frame = noise(0)
    frame["grade"] = np.digitize(frame["m3"] + noise(1)["m0"], cuts)
    picture = study(frame, "logistic").pictures.layout.result()
    assert named_columns(picture) == {"m3"}
    assert "no one column" not in picture.caption
