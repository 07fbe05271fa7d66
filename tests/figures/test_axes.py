import numpy as np
import pytest

from core.figures.board.payload import axes


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (0, 10, ["2", "4", "6", "8"]),
        (0.0475, 0.1525, ["0.06", "0.08", "0.1", "0.12", "0.14"]),  # 0.05 and 0.15 would hang over the ends
        (-2500, 2500, ["−2k", "−1k", "0", "1k", "2k"]),
    ],
)
def test_an_axis_has_round_labels(low, high, labels):
    across, _ = axes(("x", "y"), ((low, high), (0, 1)))
    assert [text for _, text in across["ticks"]] == labels


def test_every_axis_has_enough_labels_to_read_its_scale_and_none_at_its_ends():
    rng = np.random.default_rng(0)
    for width in 10 ** rng.uniform(-6, 9, 2000):
        low = width * rng.uniform(-3, 3)
        across, _ = axes(("x", "y"), ((low, low + width), (0, 1)))
        places = [(value - low) / width for value, _ in across["ticks"]]
        assert 2 <= len(places) <= 6
        assert all(0.029 < place < 0.971 for place in places)
