import numpy as np
import pytest
from scipy.stats import norm

from boundarylab.core.evaluation.gains import Payoffs, gains

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("rows", "share", "apart", "cut"), [(260, 0.27, 1.1, -0.4), (1400, 0.27, 1.4, 2.7), (100, 0.5, 3, 3.0)]
)
def test_lifts_interval_holds_the_true_lift_95_times_in_100(rows, share, apart, cut):
    recall = norm.sf(cut - apart)
    true, rng, held = recall / (share * recall + (1 - share) * norm.sf(cut)), np.random.default_rng(0), []
    for _ in range(1000):
        truth = rng.random(rows) < share
        score = rng.normal(size=rows) + apart * truth
        _, low, high = gains(truth, score, np.array([cut]), Payoffs(np.zeros(rows), np.zeros(rows)))["lift"][:, 0]
        held.append(low <= true <= high)
    assert 0.92 <= np.mean(held) <= 0.98
