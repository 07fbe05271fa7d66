import numpy as np
import pytest

from boundarylab.core.evaluation import paired
from boundarylab.core.evaluation.formulas import Answers


def models():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 100)
    for score in ((0.3 * y + 0.7 * rng.random(100)).round(digits) for digits in (1, 6)):
        predicted = (score > 0.5).astype(int)
        yield Answers(y, predicted, score[:, None], costs=(predicted != y).astype(float))


def test_a_bootstrap_in_many_parts_sorts_no_more_often_and_finds_the_same(monkeypatch):
    sorts, argsort, found = [], np.argsort, []
    monkeypatch.setattr(np, "argsort", lambda *given, **named: sorts.append(1) or argsort(*given, **named))
    monkeypatch.setattr(paired, "MOST_RESAMPLES", paired.FEWEST_RESAMPLES)
    for cells in (paired.CELLS, 200):
        monkeypatch.setattr(paired, "CELLS", cells)
        sorts.clear()
        tests = paired.bootstrap(list(models()), metrics=["average_precision", "f1", "brier"])
        found.append([(*test.interval, test.p_value) for test in tests])
        assert len(sorts) == 2  # once for each model
    assert len(found[0]) == 3 and np.array(found[1]) == pytest.approx(np.array(found[0]))
