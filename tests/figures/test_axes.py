import numpy as np
import pandas as pd
import pytest

from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.figures.ticks import ticks, ticks_of, title_of
from boundarylab.core.regions.scales import Scale, number_scale


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (0, 10, ["2", "4", "6", "8"]),
        (0.0475, 0.1525, ["0.06", "0.08", "0.1", "0.12", "0.14"]),  # 0.05 and 0.15 would hang over the ends
        (-2500, 2500, ["−2k", "−1k", "0", "1k", "2k"]),
    ],
)
def test_an_axis_has_round_labels(low, high, labels):
    assert [text for _, text in ticks(low, high)] == labels


def test_every_axis_has_enough_labels_to_read_its_scale_and_none_at_its_ends():
    rng = np.random.default_rng(0)
    for width in 10 ** rng.uniform(-6, 9, 2000):
        low = width * rng.uniform(-3, 3)
        places = [(value - low) / width for value, _ in ticks(low, low + width)]
        assert 2 <= len(places) <= 6
        assert all(0.029 < place < 0.971 for place in places)


@pytest.mark.parametrize(
    ("low", "high", "shift", "values", "labels"),
    [
        (0.8, 5.2, 0, [10, 100, 1000, 10_000, 100_000], ["10", "100", "1k", "10k", "100k"]),
        (0.2, 1.4, 0, [2, 5, 10, 20], ["2", "5", "10", "20"]),
        (-0.2, 3.2, 1, [0, 10, 100, 1000], ["0", "10", "100", "1k"]),
    ],
)
def test_a_log_axis_is_labelled_in_the_columns_own_units(low, high, shift, values, labels):
    places, texts = zip(*ticks_of(Scale("x", low, high, shift)), strict=True)
    assert list(texts) == labels
    assert places == pytest.approx(np.log10(np.add(values, shift)))


@pytest.mark.parametrize(
    ("values", "labels"), [([1, 2, 3], ["1", "2", "3"]), ([1, 2.5, 3], ["1", "1.5", "2", "2.5", "3"])]
)
def test_a_column_of_whole_numbers_has_only_whole_ticks(values, labels):
    scale = number_scale(pd.Series(values)).framing(np.array(values))
    assert [text for _, text in ticks_of(scale)] == labels


@pytest.mark.parametrize("kind", ["pca", "lda"])
def test_a_projections_axis_names_the_column_that_it_follows(study, kind):
    rng = np.random.default_rng(0)
    size, noise = rng.normal(size=200), rng.normal(size=(4, 200))
    frame = pd.DataFrame({"noise": noise[0], "mass": size + noise[1], "size": size, "girth": size + noise[2]})
    frame["y"] = np.where(size + 0.5 * noise[3] > 0, "big", "small")
    plane = study(frame, "logistic", view=FeatureView(kind)).pictures.plot_data.plane
    rising = np.corrcoef(plane.points[:, 0], size[plane.placed])[0, 1] > 0
    assert title_of(plane.scales[0]).endswith(f": {'higher' if rising else 'lower'} size →")
