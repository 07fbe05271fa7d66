"""Resampled boundaries, and the error as noise, bias and variance."""

from dataclasses import astuple, replace

import numpy as np
import orjson
import pytest
from sklearn.metrics import brier_score_loss
from sklearn.neighbors import KNeighborsClassifier

from boundarylab.core.analyses import variance
from boundarylab.core.board.payload import board, to_json
from boundarylab.core.board.resamples import with_resamples
from boundarylab.core.comparison.running import run
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin
from boundarylab.core.experiment.settings import Experiment, FeatureView, lineup
from boundarylab.core.fitting.variance import split_error
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache

pytestmark = pytest.mark.slow

SPECS = [ModelSpec.parse(f"knn:n_neighbors={k},scale=none") for k in (1, 50)]
NOISY = Experiment(Generated(rows=250, noise=0.3), view=FeatureView(resamples=True), models=lineup(SPECS))


def test_the_parts_of_a_worked_example():
    scores = np.array([[[0.9, 0.1]], [[0.7, 0.3]]])
    assert astuple(split_error(np.array([[0.4, 0.6]]), scores)) == pytest.approx((0.24, 0.4**2 - 0.02 / 2, 0.02))


@pytest.mark.parametrize("spec", SPECS, ids=str)
def test_the_parts_add_up_to_the_brier_score_on_new_rows(spec):
    rng, found = np.random.default_rng(5), []
    for _ in range(30):
        model = KNeighborsClassifier(spec["n_neighbors"]).fit(*NOISY.source.draw(np.array([75, 75]), rng))
        X, y = NOISY.source.draw(np.array([500, 500]), rng)
        found.append(brier_score_loss(y, model.predict_proba(X)[:, 1]))
    parts = variance.start_parts(run(NOISY, {}, JobCache()), spec).result()
    assert sum(astuple(parts)) == pytest.approx(np.mean(found), rel=0.1)


def drawn(experiment, job_cache):
    comparison = run(experiment, {}, job_cache)
    whole = with_resamples(board(comparison), comparison)
    return [
        orjson.loads(to_json(whole.parts[card["resamples"]].make()))["boundaries"] for card in whole.manifest["cards"]
    ]


def test_each_card_gets_twenty_boundaries_that_follow_the_threshold():
    jumpy, smooth = drawn(NOISY, job_cache := JobCache())
    assert len({str(lines) for lines in smooth}) == len(jumpy) == 20
    assert sum(map(len, jumpy)) > 2 * sum(map(len, smooth))
    assert drawn(NOISY.deciding(threshold=0.2), job_cache)[1] != smooth


def test_a_map_of_many_classes_has_resamples_but_no_parts():
    wine = replace(NOISY, source=Builtin("wine"), models=lineup([ModelSpec("svm")]))
    assert all(drawn(wine, JobCache())[0])
    assert "only on generated shapes" in variance.why_no_parts(run(wine, {}, JobCache()))
