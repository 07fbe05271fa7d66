import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, softmax
from sklearn import metrics

from boundarylab.core.evaluation.formulas import Answers
from boundarylab.core.evaluation.paired import bootstrap, delong, holm

BY_HAND = {
    "accuracy": lambda y, p: np.mean((p > 0.5) == y),
    "cost": lambda y, p: np.mean(((p > 0.5) != y) * (1 + 4 * y)),
    "precision": lambda y, p: y[p > 0.5].mean(),
    "recall": lambda y, p: np.mean(p[y == 1] > 0.5),
    "f1": lambda y, p: 2 * y[p > 0.5].sum() / (y.sum() + (p > 0.5).sum()),
    "brier": lambda y, p: np.mean((p - y) ** 2),
    "log_loss": lambda y, p: -np.log(np.where(y, p, 1 - p)).mean(),
    "average_precision": metrics.average_precision_score,
}


def answers(y, p):
    return Answers(y, (p > 0.5) * 1, p[:, None], ((p > 0.5) != y) * (1.0 + 4 * y))


@pytest.fixture(scope="module")
def models():
    """The classes, then a good model's scores and a worse one's, both with ties."""
    rng = np.random.default_rng(0)
    y = (rng.random(500) < 0.4) * 1
    seen = 2 * y - 1 + rng.normal(size=500)
    return y, *(expit(seen + rng.normal(0, blur, 500)).round(2).clip(0.01, 0.99) for blur in (0.3, 1.5))


@pytest.mark.parametrize("metric", BY_HAND)
def test_the_paired_bootstrap_agrees_with_scipys(models, metric):
    y, good, poor = models
    (found,) = (c for c in bootstrap([answers(y, good), answers(y, poor)]) if c.metric == metric)

    def difference(y, a, b):
        return BY_HAND[metric](y, a) - BY_HAND[metric](y, b)

    plain = stats.bootstrap(models, difference, n_resamples=300, paired=True, method="basic", rng=0)
    assert found.difference == pytest.approx(difference(*models))
    assert 0.9 < np.ptp(found.interval) / (2 * 1.96 * plain.standard_error) < 1.25  # with its continuity correction
    assert (found.p_value < 0.05) == (found.interval[0] * found.interval[1] > 0)


def test_many_class_differences_are_those_of_macro_averages():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 90)
    scores = [softmax(gap * np.eye(3)[y] + rng.normal(size=(90, 3)), axis=1) for gap in (2, 1)]
    models = [Answers(y, s.argmax(axis=1), s, (s.argmax(axis=1) != y) * 1.0) for s in scores]
    found = {c.metric: c.difference for c in delong(models) + bootstrap(models)}
    plain = {
        "f1": lambda s: metrics.f1_score(y, s.argmax(axis=1), average="macro"),
        "roc_auc": lambda s: metrics.roc_auc_score(y, s, multi_class="ovr"),
        "average_precision": lambda s: metrics.average_precision_score(np.eye(3)[y], s),
        "log_loss": lambda s: metrics.log_loss(y, s),
    }
    assert {name: found[name] for name in plain} == pytest.approx(
        {n: f(scores[0]) - f(scores[1]) for n, f in plain.items()}
    )


def test_a_model_never_beats_itself(models):
    duplicates = [answers(*models[:2])] * 2
    assert {(c.difference, c.p_value) for c in delong(duplicates) + bootstrap(duplicates)} == {(0, 1)}


@pytest.mark.parametrize("rows", [4, 5])
def test_a_handful_of_rows_that_all_fall_one_way_prove_nothing(rows):
    """By an exact sign test, 4 of 4 has p = 0.125, and 5 of 5 has p = 0.0625."""
    y = np.arange(200) % 2
    right = np.where(y, 0.9, 0.1)
    found = bootstrap([answers(y, right), answers(y, np.where(np.arange(200) < rows, 1 - right, right))])
    assert next(c.p_value for c in found if c.metric == "accuracy") > 0.05


def test_a_perfect_ranking_of_four_rows_is_no_proof_by_any_metric():
    y = np.array([0, 0, 1, 1])
    models = [answers(y, np.where(y, 0.9, 0.1)), answers(y, np.where(y, 0.1, 0.9))]
    assert {c.metric: c.p_value for c in delong(models) + bootstrap(models) if c.p_value < 0.05} == {}


def test_scores_on_any_scale_are_compared_without_the_metrics_of_probabilities(models):
    y, good, poor = models
    found = {c.metric for c in bootstrap([answers(y, good), answers(y, 10 * poor - 5)])}
    assert found == set(BY_HAND) - {"brier", "log_loss"}


def test_holm_follows_the_hand_calculation():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]).tolist() == [1, 1]


def test_the_delong_figures_of_asah_are_reproduced(command, corpus):
    words = ["--target", "outcome", "--positive", "Poor", "--scores", "wfns,s100b,ndka"]
    document = command("compare", corpus / "published" / "aSAH.csv", *words, "--json").json
    models, pairs = document["models"], [pair for pair in document["pairs"] if pair["metric"] == "roc_auc"]
    assert [model["metrics"]["roc_auc"] for model in models] == pytest.approx([0.823679, 0.731369, 0.611958], abs=1e-6)
    assert models[2]["intervals"]["roc_auc"] == pytest.approx([0.501245, 0.722671], abs=1e-6)
    assert [pair["p_value"] for pair in pairs[:2]] == pytest.approx([0.027176, 0.005146], abs=1e-6)
    # Holm doubles 0.027, so wfns is not named the winner over s100b.
    said = command("compare", corpus / "published" / "aSAH.csv", *words).out
    assert "AUC: wfns and s100b are too close to call on 113 rows. wfns is clearly ahead of ndka." in said
