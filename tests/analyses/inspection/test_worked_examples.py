"""Figures that can be worked out by hand, or that are in print, as the Inspect page shows them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from boundarylab.core import read_table
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Builtin
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.models.pipeline import uncalibrated

PLANE = FeatureView("all", ("x1", "x2"))


def points(*rows):
    return pd.DataFrame(rows, columns=["x1", "x2", "y"])


def said(exhibit):
    return " ".join(exhibit.text)


def weights_of(coefficients, intercepts):
    def change(model):
        model[-1].coef_, model[-1].intercept_ = np.array(coefficients, float), np.array(intercepts, float)

    return change


THREE = points((1, 1, "red"), (3, 1, "blue"), (4, 4, "blue"))


def test_three_neighbours_vote_blue(textbook, look):
    exhibit = look(textbook(THREE, "knn:n_neighbors=3,scale=none", view=PLANE), "neighbours", (2, 2))
    assert exhibit.table["Distance"].tolist() == ["1.414", "1.414", "2.828"]
    assert "vote: blue 2, red 1." in said(exhibit)
    assert "tie" not in said(exhibit)


def test_one_neighbour_at_equal_distances_is_shown_as_a_tie(textbook, look):
    exhibit = look(textbook(THREE, "knn:n_neighbors=1,scale=none", view=PLANE), "neighbours", (2, 2))
    assert "A tie for the last place: 2 rows (blue, red) lie at the same distance, 1.414" in said(exhibit)
    assert exhibit.table["Vote"].tolist() == ["1", "tied, left out"]


@pytest.mark.parametrize(
    ("settings", "column", "expected"),
    [
        ("metric=manhattan", "Distance", ["2.000", "2.000", "4.000"]),
        ("metric=minkowski,p=3", "Distance", ["1.260", "1.260", "2.520"]),
        ("weights=distance", "Vote", ["0.7071", "0.7071", "0.3536"]),
    ],
)
def test_other_distances_and_votes_follow_their_formulas(textbook, look, settings, column, expected):
    comparison = textbook(THREE, f"knn:n_neighbors=3,scale=none,{settings}", view=PLANE)
    assert look(comparison, "neighbours", (2, 2)).table[column].tolist() == expected


def test_noise_columns_undo_nearest_neighbours(study, clouds):
    def auc(columns):
        comparison = study(clouds({"a": 200, "b": 200}, columns, spread=0.6), "knn:n_neighbors=1")
        return comparison.measures(comparison.chosen).estimates["roc_auc"].value

    assert auc(102) < 0.75 < 0.85 < auc(2)


def test_naive_bayes_multiplies_a_prior_by_a_likelihood_for_each_word(textbook, look):
    free = [1] * 12 + [0] * 8 + [1] * 3 + [0] * 27
    money = [1] * 10 + [0] * 10 + [0] * 27 + [1] * 3
    frame = pd.DataFrame({"free": free, "money": money, "y": ["spam"] * 20 + ["ham"] * 30})
    exhibit = look(textbook(frame, "bernoulli_nb:alpha=1e-9"), "factors", 0)
    figures = {name: [cell.split()[0] for cell in exhibit.table[name]] for name in ("spam", "ham")}
    assert figures == {"spam": ["0.4", "0.6", "0.5", "0.12", "0.952"], "ham": ["0.6", "0.1", "0.1", "0.006", "0.048"]}
    assert exhibit.table["spam"][3] == "0.12 (−2.12)"
    assert "'spam' scores 20 times as much as 'ham'" in said(exhibit)


def test_a_logistic_score_goes_through_the_sigmoid(textbook, look, clouds):
    comparison = textbook(clouds({"a": 12, "b": 8}), "logistic:scale=none", view=PLANE)
    text = said(look(comparison, "weights", (2, 1), change=weights_of([[1, -2]], [0.5])))
    for figure in (
        "0.500 here",
        "the probability 0.622",
        "is 0.474 if the row is 'y: b', and 0.974",
        "'y: b' 0.622, 'y: a' 0.378",
    ):
        assert figure in text


def test_softmax_turns_three_scores_into_probabilities(textbook, look, clouds):
    comparison = textbook(clouds(dict.fromkeys("abc", 6)), "logistic:scale=none", view=PLANE)
    text = said(look(comparison, "weights", (1, 0), change=weights_of([[2, 0], [1, 0], [0.1, 0]], [0, 0, 0])))
    assert "probabilities: 0.659, 0.242, 0.099." in text
    assert "The answer here: 'y: a' 0.659, 'y: b' 0.242, 'y: c' 0.099." in text


def test_the_logistic_weights_of_islr_are_reproduced_with_scaling_on(textbook, look, corpus):
    frame = pd.read_csv(corpus / "published" / "Default.csv")
    table = look(textbook(frame, "logistic:C=inf", task=TargetSpec("default", ("balance",))), "weights").table
    intercept, slope = (float(cell.replace("−", "-")) for cell in table["Weight per unit"])
    assert (intercept, slope) == (pytest.approx(-10.6513, abs=0.005), pytest.approx(0.0055, abs=5e-5))


def test_six_against_four_has_a_gini_of_048(textbook, look, clouds):
    assert "it holds 6 'y: a', 4 'y: b' (Gini 0.480)" in said(look(textbook(clouds({"a": 6, "b": 4}), "tree"), "rules"))


def test_id3_grows_quinlans_tennis_tree(textbook, look):
    exhibit = look(textbook(Builtin("tennis"), "id3"), "rules")
    assert "5 leaves and 8 nodes" in said(exhibit)
    assert "asks about outlook: it holds 5 'play: no', 9 'play: yes' (gain 0.247 bits, gain ratio 0.156)" in said(
        exhibit
    )
    assert exhibit.listing.splitlines() == [
        "outlook: overcast → play: yes  (4 'play: yes')",
        "outlook: rain",
        "│  wind: strong → play: no  (2 'play: no')",
        "│  wind: weak → play: yes  (3 'play: yes')",
        "outlook: sunny",
        "│  humidity: high → play: no  (3 'play: no')",
        "│  humidity: normal → play: yes  (2 'play: yes')",
    ]


@pytest.mark.parametrize("path", ["published/weather.numeric.arff", "files/weather.nominal.arff"])
def test_c45_grows_the_tree_that_j48_does(textbook, look, corpus, path):
    comparison = textbook(read_table(corpus / path), "c45")
    assert "5 leaves and 8 nodes" in said(look(comparison, "rules"))
    assert comparison.measures(comparison.chosen).confusion.tolist() == [[5, 0], [0, 9]]


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_the_margin_is_as_wide_as_the_gap_between_the_classes(textbook, look, scale):
    frame = points((0, 0, "a"), (0, 2, "a"), (-3, 1, "a"), (4, 0, "b"), (4, 2, "b"), (7, 1, "b"))
    exhibit = look(textbook(frame, f"svm:kernel=linear,C=1e6,calibration=none,scale={scale}", view=PLANE), "margins")
    wording = "2/‖w‖ = 4 wide" if scale == "none" else "In the table's own units it is 4"
    assert wording in said(exhibit)
    edges, middle, rings = exhibit.overlays
    assert sorted(path[:, 0].mean() for path in (*edges.paths, *middle.paths)) == pytest.approx([0, 2, 4], abs=0.01)
    assert set(rings.points[:, 0].round(6)) == {0, 4}


def test_a_quadratic_kernel_equals_the_dot_product_of_the_lifted_points(textbook, look):
    frame = points((3, 4, "a"), (6, 8, "a"), (1, 0, "b"), (0, 0.5, "b"))
    comparison = textbook(frame, "svm:kernel=poly,degree=2,gamma=1,scale=none,calibration=none", view=PLANE)
    text = said(look(comparison, "kernel", (1, 2)))
    assert "most like it, it is 121." in text
    assert "(1, 4, 2.828) and (9, 16, 16.97). Their dot product is 121." in text


def test_gamma_is_given_as_the_width_of_a_bell(textbook, look, clouds):
    assert "σ = 2." in said(look(textbook(clouds({"a": 9, "b": 9}), "svm:gamma=0.125"), "kernel"))


@pytest.mark.parametrize(("answers", "learnt"), [("0001", True), ("0110", False)], ids=["and", "xor"])
def test_the_perceptron_learns_and_but_never_xor(textbook, look, answers, learnt):
    comparison = textbook(points(*zip((0, 0, 1, 1), (0, 1, 0, 1), answers, strict=True)), "perceptron")
    exhibit = look(comparison, "updates")
    assert ("It converges after" in said(exhibit)) == learnt
    assert (exhibit.chart.series["training"].min() == 0) == learnt
    assert any("Has not converged" in note for note in comparison.chosen.notes) != learnt


@pytest.mark.parametrize(("priors", "cut"), [("0.5+0.5", 2), ("0.8+0.2", 2.35)])
def test_priors_move_the_cut_of_lda(textbook, look, priors, cut):
    corners = [(a + mean, b + 5, y) for mean, y in ((0, "a"), (4, "b")) for a in (-1, 1) for b in (-1, 1)]
    exhibit = look(textbook(points(*corners * 100), f"lda:priors={priors}", view=PLANE), "ellipses")
    assert float(said(exhibit).split("the cut falls at (")[1].split(",")[0]) == pytest.approx(cut, abs=0.005)
    assert exhibit.table["Mean x1"].tolist() == ["0", "4"]


@pytest.mark.parametrize(("scheme", "models"), [("ovr", 10), ("ovo", 45)])
def test_ten_classes_take_10_or_45_models(textbook, look, clouds, scheme, models):
    exhibit = look(textbook(clouds(dict.fromkeys("abcdefghij", 4)), f"gaussian_nb:multiclass={scheme}"), "parts")
    assert len(exhibit.table) == models
    assert f"10 models one-vs-rest, and 45 one-vs-one. This one has {models}." in said(exhibit)


@pytest.mark.parametrize(
    ("vote", "scores"), [("hard", "'y: a' 0.667, 'y: b' 0.333, 'y: c' 0.000"), ("soft", "'y: b' 0.403, 'y: a' 0.397")]
)
def test_hard_and_soft_votes_can_disagree(textbook, look, clouds, vote, scores):
    def seat_members(model):
        shares = [(36, 49, 15), (44, 41, 15), (39, 31, 30)]
        members = [DummyClassifier().fit(np.zeros((3, 2)), [0, 1, 2], sample_weight=share) for share in shares]
        uncalibrated(model)[-1].estimators_ = members

    comparison = textbook(clouds(dict.fromkeys("abc", 6)), f"voting:voting={vote}")
    exhibit = look(comparison, "votes", change=seat_members)
    assert exhibit.table.iloc[-2:, 1:].to_numpy().tolist() == [
        ["0.397", "0.403", "0.200", "y: b"],
        ["2", "1", "0", "y: a"],
    ]
    assert "A hard vote picks 'y: a' (2–1)." in said(exhibit)
    assert f"The answer here: {scores}" in said(exhibit)


def test_adaboosts_first_stump_weighs_the_log_odds_of_being_right(textbook, look):
    frame = points(*((x + 0.5, 0.1, y) for x, y in enumerate("aaaabbbbab")))
    comparison = textbook(frame, "adaboost:n_estimators=3")
    assert "gets 0.100 of the row weight wrong, so its vote weighs 2.197" in said(look(comparison, "rounds"))
    (rings,) = look(comparison, "rounds", step=1).overlays
    assert (rings.size[0] / rings.size[1:]) ** 2 == pytest.approx([9] * 9)


def test_adaboost_starts_from_the_class_weights(textbook, look):
    frame = points(*((x + 0.5, 0.1, y) for x, y in enumerate("aaaaaaabab")))
    (rings,) = look(textbook(frame, "adaboost:n_estimators=3,rebalance=weights"), "rounds").overlays
    assert (rings.size / rings.size.min()) ** 2 == pytest.approx([4] * 2 + [1] * 8)


def test_every_row_in_a_tie_for_the_last_place_is_counted(textbook, look):
    frame = points(*[(1.5, 1.5, "a")] * 40, *[(1.5, 1.5, "b")] * 10, (9.5, 9.5, "b"))
    exhibit = look(textbook(frame, "knn:n_neighbors=3,scale=none", view=PLANE), "neighbours", (1.5, 2.5))
    assert "50 rows (y: a, y: b) lie at the same distance, 1.000" in said(exhibit)


def test_the_support_vector_most_like_a_point_is_not_its_opposite(textbook, look):
    frame = points((-3, 0, "a"), (-5, 1, "a"), (1, 0, "b"), (4, 1, "b"))
    comparison = textbook(frame, "svm:kernel=linear,C=1e6,scale=none,calibration=none", view=PLANE)
    assert "most like it, it is 2." in said(look(comparison, "kernel", (2, 0)))  # (2, 0)·(1, 0), and not (−3, 0)


def test_the_mean_of_a_level_is_its_share(textbook, look):
    frame = pd.DataFrame({"colour": ["red", "red", "red", "blue", "red", "blue"] * 2, "y": list("aaaabb") * 2})
    table = look(textbook(frame, "lda"), "ellipses").table
    assert table["Mean colour = red"].tolist() == ["0.75", "0.5"]


def test_a_weighted_tree_does_not_pass_its_weights_off_as_rows(textbook, look, clouds):
    exhibit = look(textbook(clouds({"a": 6, "b": 4}), "tree:rebalance=weights"), "rules")
    assert "it holds 5 'y: a', 5 'y: b' by weight" in said(exhibit)


def test_a_network_counts_its_biases_as_such(textbook, look, clouds):
    exhibit = look(textbook(clouds({"a": 6, "b": 4}), "mlp:hidden_layer_sizes=3"), "units")
    assert "2 → 3 → 1 units, with 13 weights and biases" in said(exhibit)


def test_a_model_with_too_few_rows_to_calibrate_is_not_called_calibrated(textbook, look):
    assert "After calibration" not in said(look(textbook(THREE, "svm", view=PLANE), "kernel"))
