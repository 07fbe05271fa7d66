"""The sentence that a board opens with is true of every kind of board."""

import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from boundarylab.core.comparison.answer import answer
from boundarylab.core.evaluation.decision import Decision


def truth_and_scores(comparison):
    return comparison.problem.dataset.y[comparison.problem.split.scored], comparison.chosen.fit.result().scores


def test_with_two_classes_it_gives_the_recommended_models_auc_and_the_reason(study, clouds):
    comparison = study(clouds({"no": 90, "yes": 90}, spread=3), "knn", "logistic")
    y, scores = truth_and_scores(comparison)
    assert answer(comparison) == (
        f"Logistic is recommended, with an AUC of {roc_auc_score(y, scores[:, 1]):.3f}: "
        "it is the simplest model that no other clearly beats."
    )


@pytest.mark.parametrize("matrix", [None, ((0, 9, 9), (1, 0, 1), (1, 1, 0))])
def test_with_three_classes_it_gives_the_accuracy_unless_costs_move_that(study, clouds, matrix):
    comparison = study(clouds(dict.fromkeys("abc", 60), spread=3), "logistic", decision=Decision(matrix=matrix))
    y, scores = truth_and_scores(comparison)
    auc, accuracy = roc_auc_score(y, scores, multi_class="ovr"), accuracy_score(y, scores.argmax(axis=1))
    score = f"an AUC of {auc:.3f}" if matrix else f"an accuracy of {accuracy:.3f}"
    assert answer(comparison) == f"Logistic is the only model on the board, and has {score}."


def test_it_says_so_when_every_fit_fails(study, clouds, monkeypatch):
    def fit(*_, **__):
        raise ValueError("It cannot be fitted.")

    monkeypatch.setattr(KNeighborsClassifier, "fit", fit)
    comparison = study(clouds({"no": 20, "yes": 20}), "knn")
    assert comparison.chosen.error
    assert answer(comparison) == "No model could be fitted. Each card says why."


@pytest.mark.parametrize(
    ("sizes", "doubt"),
    [({"no": 90, "yes": 90}, "guessing"), ({"ant": 120, "bee": 40, "cat": 40}, "always answering 'ant'")],
)
def test_it_says_so_when_the_model_is_not_shown_to_beat_guessing(study, clouds, sizes, doubt):
    frame = clouds(sizes, spread=1000)
    assert f"(not shown to beat {doubt}): it is" in answer(study(frame, "knn", "logistic"))


def test_it_says_that_a_weak_model_makes_more_mistakes_than_no_model(study, corpus):
    births = pd.read_csv(corpus / "published" / "birthwt.csv")
    comparison = study(births[["age", "lwt", "race", "smoke", "ptl", "ht", "ui", "ftv", "low"]], "knn:n_neighbors=1")
    y, scores = truth_and_scores(comparison)
    assert (scores.argmax(axis=1) != y).sum() > y.sum()
    assert answer(comparison).endswith("At a threshold of 0.5, k-NN makes more mistakes than flagging no one.")


def test_it_says_why_the_model_in_first_place_is_passed_over(study, clouds):
    passed_over = 0
    for seed in range(6):
        comparison = study(clouds({"no": 90, "yes": 90}, spread=2, seed=seed), "knn", "logistic")
        y = truth_and_scores(comparison)[0]
        knn, logistic = (round(roc_auc_score(y, run.fit.result().scores[:, 1]), 3) for run in comparison.models)
        assert ("The lead of k-NN could be luck." in answer(comparison)) == (knn > logistic)
        passed_over += knn > logistic
    assert 0 < passed_over < 6
