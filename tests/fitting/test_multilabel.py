import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from boundarylab.core import compare, generate, read_table
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.simulated import Simulated
from boundarylab.core.data.splits import Splitting
from boundarylab.core.errors import InputError
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.evaluation.multilabel import label_sweep

LABELS = ["sport", "politics", "science"]
SOURCE = Simulated("overlapping", rows=300)
SCHEMES = ("logistic", "logistic:multilabel=powerset")


def by_scikit_learn(on, said):
    return {
        "hamming_loss": metrics.hamming_loss(on, said),
        "subset_accuracy": metrics.accuracy_score(on, said),
        "micro_f1": metrics.f1_score(on, said, average="micro"),
        "macro_f1": metrics.f1_score(on, said, average="macro"),
    }


def plain_scores(scheme, X, on, fit, held):
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    if scheme == "relevance":
        return np.array(MultiOutputClassifier(model).fit(X[fit], on[fit]).predict_proba(X[held]))[:, :, 1].T
    sets, y = np.unique(on[fit], axis=0, return_inverse=True)
    return model.fit(X[fit], y).predict_proba(X[held]) @ sets


@pytest.mark.parametrize("mode", ["holdout", "cv"])
@pytest.mark.parametrize("scheme", ["relevance", "powerset"])
def test_scores_and_metrics_equal_scikit_learns(study, scheme, mode):
    parts = {"split": Splitting(mode, folds=2), "decision": Decision(threshold=0.4), "task": TargetSpec("politics")}
    comparison, frame = study(SOURCE, f"logistic:multilabel={scheme}", **parts), SOURCE.frame(0)
    X, on, split = frame[["x1", "x2"]].to_numpy(), (frame[LABELS] == "yes").to_numpy(), comparison.problem.split
    scores = np.zeros(on.shape)
    for fit, held in split.folds if mode == "cv" else [(split.train, split.scored)]:
        scores[held] = plain_scores(scheme, X, on, fit, held)
    on, scores = on[split.scored], scores[split.scored]
    assert comparison.chosen.fit.result().label_scores == pytest.approx(scores, abs=1e-6)
    expected = by_scikit_learn(on, scores > 0.4) | {"roc_auc": metrics.roc_auc_score(on[:, 1], scores[:, 1])}
    estimates = comparison.measures(comparison.chosen).estimates
    assert {name: estimates[name].value for name in expected} == pytest.approx(expected)


def test_the_sweep_equals_scikit_learn_where_scores_tie_with_the_threshold():
    rng, stops = np.random.default_rng(0), np.arange(5) / 4
    scores = rng.choice(stops, (60, 3))
    on = rng.random((60, 3)) < 0.1 + 0.8 * scores
    swept = label_sweep(on, scores, stops)
    for index, stop in enumerate(stops):
        assert {name: stack[0, index] for name, stack in swept.items()} == pytest.approx(
            by_scikit_learn(on, scores > stop)
        )


def test_showing_another_label_moves_neither_the_split_nor_the_overall_metrics(study):
    first, other = (study(SOURCE, *SCHEMES, task=TargetSpec(label)) for label in ("sport", "science"))
    assert (first.truth != other.truth).any()
    assert np.array_equal(first.problem.split.scored, other.problem.split.scored)
    assert np.array_equal(first.problem.split.test, other.problem.split.test)
    for one, two in zip(first.runs, other.runs, strict=True):
        assert one.fit.result().label_scores == pytest.approx(two.fit.result().label_scores)


def test_a_calibrated_powerset_survives_label_sets_that_occur_once():
    frame = generate("overlapping", rows=120).assign(rare=["yes"] * 4 + ["no"] * 116)
    document = compare(frame, [*LABELS, "rare"], ["linear_svm:multilabel=powerset", "baseline"]).to_dict()
    model, baseline = document["models"]
    assert document["features"] == ["x1", "x2"]
    assert model["metrics"]["hamming_loss"] < baseline["metrics"]["hamming_loss"]
    assert any("label set occurs once" in note for note in model["notes"])


def test_a_label_of_three_values_is_refused_by_name():
    with pytest.raises(InputError, match="'mood' has a, b, c"):
        compare(generate("overlapping", rows=30).assign(mood=[*"abc"] * 10), ["sport", "mood"])


def test_emotions_warns_of_its_other_labels_and_fits_all_six_once_they_are_named(command, corpus):
    path = corpus / "files" / "emotions.arff"
    names = list(read_table(path).columns)
    assert "look like further labels" in command("compare", path, "--model=baseline").out
    models = [f"--model={spec}" for spec in (*SCHEMES, "baseline")]
    document = command("compare", path, "--labels", ",".join(names[72:]), *models, "--json").json
    assert (document["features"], document["labels"]) == (names[:72], names[72:])
    *fitted, baseline = (model["metrics"] for model in document["models"])
    assert all(model["hamming_loss"] < 0.27 < baseline["hamming_loss"] and model["micro_f1"] > 0.55 for model in fitted)
