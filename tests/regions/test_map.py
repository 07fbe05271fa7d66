"""The map of a wide table: what it depends on, and whether it tells the truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from boundarylab.core.analyses.inspection.probes import through, true_at_probe
from boundarylab.core.analyses.inspection.views import inspect
from boundarylab.core.board.payload import board
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.simulated import Simulated
from boundarylab.core.data.sources import Builtin
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.figures.regions import region_image
from boundarylab.core.fitting.fit import fit_model
from boundarylab.core.regions.agreement import agreements
from boundarylab.core.regions.layout import lay_out
from boundarylab.core.regions.surface import Question, model_surface, pack
from boundarylab.core.runtime.jobs import JobCache

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def churn():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(900, 5)), columns=["tenure", "price", "age", "calls", "height"])
    frame["contract"] = rng.choice(["monthly", "yearly"], 900)
    risk = -1.5 * frame["tenure"] + 2.5 * (frame["contract"] == "monthly") + 0.5 * frame["price"] - 2
    return frame.assign(y=np.where(risk + rng.logistic(size=900) > 0, "leaves", "stays"))


def colours(comparison, model):
    """Whether each pixel among the rows is flagged."""
    surface = comparison.pictures.surface(model).result()
    return (surface.levels[surface.codes] > 0.5)[comparison.pictures.layout.result().covered(len(surface.codes)) > 0.5]


@pytest.mark.parametrize("source", [Builtin("breast_cancer"), Builtin("wine"), Simulated("spam", rows=200)])
def test_shuffling_the_validation_labels_leaves_the_layout_as_it_is(study, source):
    plot_data = study(source).pictures.plot_data
    problem, y = plot_data.problem, plot_data.problem.dataset.y.copy()
    y[problem.split.scored] = np.random.default_rng(0).permutation(y[problem.split.scored])
    assert (y != problem.dataset.y).any()
    one, other = (
        lay_out(each, plot_data.drawn) for each in (problem, replace(problem, dataset=replace(problem.dataset, y=y)))
    )
    assert np.array_equal(one.points, other.points)
    assert (one.scales, one.clusters) == (other.scales, other.clusters)
    assert one.synthetic_rows.equals(other.synthetic_rows)


def test_the_layout_depends_on_neither_the_models_nor_the_costs_and_changes_no_number(study, churn):
    first = study(churn, "knn")
    second = study(churn, "tree", "lda", decision=Decision("stays", miss=9))
    assert np.array_equal(first.pictures.layout.result().points, second.pictures.layout.result().points)
    sliced = study(churn, "knn", view=FeatureView("all"))
    assert np.array_equal(first.chosen.fit.result().scores, sliced.chosen.fit.result().scores)


@pytest.mark.parametrize("threshold", [0.15, 0.5, 0.8])
@pytest.mark.parametrize("spec", ["logistic", "knn", "svm", "random_forest"])
def test_scored_rows_lie_on_the_colour_of_their_models_answer(study, churn, spec, threshold):
    comparison = study(churn, spec, decision=Decision(threshold=threshold))
    scored, surface = comparison.problem.split.scored, comparison.pictures.surface(comparison.chosen).result()
    column, row = np.rint((len(surface.codes) - 1) * comparison.pictures.layout.result().at(scored)).astype(int).T
    under = surface.levels[surface.codes][row, column] > threshold
    said = comparison.chosen.fit.result().scores[:, comparison.positive_index] > threshold
    by_hand = (under[said].mean() + (~under[~said]).mean()) / 2
    assert comparison.agreement(comparison.chosen) == pytest.approx(by_hand)
    assert by_hand > 0.8


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([0.1] * 90 + [0.9] * 10, 0.5),  # one flat colour
        ([0.1] * 96 + [0.9] * 4, 1.0),  # too few are flagged to count
        ([0.1, 0.1, 0.9], 0.5),  # too few in either class, so both count
    ],
)
def test_agreement_is_averaged_over_the_classes_that_enough_rows_are_given(scores, expected):
    flat, scores = pack(np.full((401, 401), 0.2), Question(1), True), np.array(scores)
    places, both = np.full((len(scores), 2), 0.5), np.column_stack([1 - scores, scores])
    assert agreements(flat, places, both, Question(1), np.array([0.5]))[0].value == expected


@pytest.mark.parametrize("pair", [("knn:n_neighbors=1", "knn:n_neighbors=50"), ("tree:max_depth=1", "random_forest")])
def test_models_that_differ_look_different(study, churn, pair):
    comparison = study(churn, *pair)
    one, other = (
        np.asarray(region_image(comparison, comparison.pictures.surface(r).result(), 0.5)) for r in comparison.models
    )
    shown = (one[..., 3] > 0) | (other[..., 3] > 0)
    assert (np.abs(one.astype(int) - other).max(axis=2)[shown] > 15).mean() > 0.3
    assert np.not_equal(*(colours(comparison, model) for model in comparison.models)).mean() > 0.04


def test_a_model_with_no_skill_is_one_flat_colour(study, churn):
    comparison = study(churn, "baseline")
    assert not colours(comparison, comparison.chosen).any()


@pytest.mark.parametrize("mode", ["holdout", "cv", "train"])
def test_shuffled_classes_are_not_drawn_apart(study, churn, mode):
    """Not even the training rows, whose labels a forest knows by heart."""
    frame = churn.assign(y=np.random.default_rng(1).permutation(churn["y"].tolist()))
    picture = study(frame, split=Splitting(mode)).pictures.layout.result()
    for places in picture.points.T:
        assert roc_auc_score(frame["y"][picture.placed], places) == pytest.approx(0.5, abs=0.07)


def test_a_model_trained_on_shuffled_labels_does_not_part_the_classes(study, churn):
    honest = study(churn, "random_forest")
    problem, y = honest.problem, honest.problem.dataset.y.copy()
    y[problem.split.train] = np.random.default_rng(0).permutation(y[problem.split.train])
    fooled = fit_model(replace(problem, dataset=replace(problem.dataset, y=y)), honest.chosen.spec)
    picture = honest.pictures.layout.result()

    def skill(fit):
        surface = model_surface(fit, picture, honest.pictures.question)
        return roc_auc_score(honest.truth, surface.levels[surface.codes_at(picture.at(problem.split.scored))] > 0.5)

    assert skill(honest.chosen.fit.result()) > 0.72
    assert skill(fooled) < 0.6


def test_the_directions_are_named_by_the_columns_that_decide(study, churn):
    left, right = study(churn).pictures.layout.result().scales[0].ends
    assert set(right.split(", ")) == {"lower tenure", "contract = monthly"}
    assert set(left.split(", ")) == {"higher tenure", "contract = yearly"}


def test_the_two_axes_do_not_name_the_same_column(study):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(1500, 4)), columns=list("abcd"))
    frame["y"] = np.where(2 * frame["a"] - 6 + rng.logistic(size=1500) > 0, "yes", "no")
    across, up = study(frame).pictures.layout.result().scales
    assert [end.split(", ")[0] for end in across.ends] == ["lower a", "higher a"]
    assert not {"lower a", "higher a"} & set(", ".join(up.ends).split(", "))


def test_a_map_of_noise_promises_no_direction(study, churn):
    noise = churn.assign(y=np.random.default_rng(0).permutation(churn["y"].tolist()))
    assert "no better than chance" in study(noise).pictures.layout.result().caption
    assert "likelier to be leaves" in study(churn).pictures.layout.result().caption


def test_equal_rows_lie_together_whatever_their_class_or_part(study):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.integers(0, 2, (400, 3)), columns=list("abc"))
    frame["y"] = np.where(2 * frame["a"] + frame["b"] - 1.5 + rng.logistic(size=400) > 0, "yes", "no")
    picture = study(frame).pictures.layout.result()
    places = pd.DataFrame(picture.points, picture.placed).groupby([frame[name] for name in "abc"])
    assert (places.max() - places.min()).to_numpy().max() < 0.08


def test_the_first_slice_of_categories_is_on_the_two_that_decide(study):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({name: rng.choice(["p", "q", "r"], 400) for name in ("colour", "size", "shape")})
    frame["y"] = np.where((frame["colour"] == "p") ^ (frame["shape"] == "q"), "yes", "no")
    assert study(frame, view=FeatureView("pair")).pictures.layout.result().titles == ("colour", "shape")


def test_a_preview_states_the_agreement_that_its_card_would(study, churn):
    comparison = study(churn, "logistic")
    line = comparison.pictures.agreement_line(comparison.pictures.preview(comparison.chosen.spec).result(), 0.5)
    percent = int(line.removeprefix("Picture ").removesuffix("% faithful"))
    assert percent / 100 == pytest.approx(comparison.agreement(comparison.chosen), abs=0.02)


def test_the_directions_of_a_text_are_its_telling_words(study):
    rng = np.random.default_rng(0)
    filler = ["the", "film", "plot", "actor", "plotData", "was", "music", "story", "and", "long", "set", "cast"]
    y = rng.choice(["liked", "disliked"], 200, p=[0.4, 0.6])
    texts = [" ".join([*rng.choice(filler, 7), "superb" if each == "liked" else "dreadful"]) for each in y]
    left, right = study(pd.DataFrame({"review": texts, "y": y})).pictures.layout.result().scales[0].ends
    assert left.startswith("“dreadful”") and right.startswith("“superb”")


def test_each_cluster_is_labelled_with_the_class_of_the_rows_around_it(study):
    comparison = study(Builtin("digits"), "logistic")
    picture, dataset = comparison.pictures.layout.result(), comparison.problem.dataset
    assert sorted(cluster.label for cluster in picture.clusters) == list("0123456789")
    for cluster in picture.clusters:
        nearest = picture.placed[np.argsort(np.hypot(*(picture.points - (cluster.x, cluster.y)).T))[:40]]
        assert np.mean(dataset.y[nearest] == dataset.classes.index(cluster.label)) >= 0.9
    assert comparison.agreement(comparison.chosen) > 0.9


def test_clusters_of_shuffled_classes_are_called_mixed(study, clouds):
    frame = clouds(dict.fromkeys("abcd", 100), columns=4, spread=100)
    assert {cluster.label[1:] for cluster in study(frame).pictures.layout.result().clusters} == {" (mixed)"}


def test_the_colours_fade_out_away_from_the_rows(study):
    comparison = study(Builtin("wine"), "lda")
    picture = comparison.pictures.layout.result()
    alpha = np.asarray(region_image(comparison, comparison.pictures.surface(comparison.chosen).result(), 0.5))[
        ::-1, :, 3
    ]
    gaps = np.linalg.norm(picture.grid(41)[:, None] - picture.points, axis=2).min(axis=1)
    assert (gaps > 0.18).any()
    assert not alpha[::10, ::10].ravel()[gaps > 0.18].any()
    assert (alpha[::10, ::10].ravel()[gaps < 0.03] > 20).all()


def test_the_best_possible_has_regions_on_the_map(study):
    comparison = study(Generated("linear", rows=400, noise_columns=3), best_possible=True)
    assert comparison.agreement(comparison.runs[-1]) > 0.85


AWKWARD = {
    "six rows": pd.DataFrame({"a": [1, 2, 3, 4, 5, 6], "b": [2, 1, 2, 1, 3, 9], "c": [*"pqpqpq"], "y": [*"nnnyyy"]}),
    "eight distinct rows": pd.DataFrame(
        {"a": [*"pq"] * 100, "b": [*"rrss"] * 50, "c": [*"ttttuuuu"] * 25, "y": [*"nnyyy"] * 40}
    ),
    "a class of one row": pd.DataFrame(np.random.default_rng(0).normal(size=(41, 3))).assign(y=[*"ab" * 20, "c"]),
    "gaps and huge values": pd.DataFrame(
        {"a": [np.nan, 1e30, -1e30, 4] * 10, "b": [None, "x", "z", "x", "x"] * 8, "c": [0, 1] * 20, "y": [*"aabbb"] * 8}
    ),
    "sixty classes": pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3))).assign(
        y=[f"c{i}" for i in range(60)] * 5
    ),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_table_gets_a_map_with_every_row_on_it(study, name):
    comparison = study(AWKWARD[name], "tree")
    picture = comparison.pictures.layout.result()
    places = picture.at(comparison.problem.split.unsealed)
    assert picture.kind == "map" and ((places >= 0) & (places <= 1)).all()
    assert len(np.unique(places, axis=0)) == len(places)
    for key, part in board(comparison).parts.items():
        assert b'"error"' not in part.encode(key)


def test_when_the_layout_fails_the_cards_show_their_scores_and_the_board_says_why(study, churn, monkeypatch):
    monkeypatch.setattr("boundarylab.core.regions.layout.reference", lambda *_: 1 / 0)
    comparison = study(churn, "lda")
    whole = board(comparison)
    plot_data = whole.parts[whole.manifest["plotData"]].make()
    assert plot_data["plane"] is None and "The map could not be laid out" in plot_data["warnings"][0]
    assert comparison.agreement(comparison.chosen) is None


@pytest.mark.parametrize(
    "view", [FeatureView(), FeatureView("all", ("age", "height")), FeatureView("all", ("contract", "age"))]
)
def test_the_star_always_lies_on_the_colour_of_its_rows_answer(study, churn, view):
    comparison = study(churn, "knn:n_neighbors=1", view=view)
    model = comparison.chosen
    for row, scores in zip(comparison.problem.split.scored[:25].tolist(), model.fit.result().scores, strict=False):
        seen = through(comparison, row)
        exhibit, picture = (
            inspect(seen, model, "neighbours", row, 0, JobCache()).result(),
            seen.pictures.layout.result(),
        )
        shown = true_at_probe(seen, seen.pictures.surface(model).result(), row, exhibit.probe_scores, 0.5)
        (under,) = shown.levels[shown.codes_at(picture.shares(picture.at(np.array([row]))))]
        assert (under > 0.5) == (scores[comparison.positive_index] > 0.5)


def test_neighbours_are_ringed_where_the_map_draws_them(study, churn):
    comparison = study(churn.drop(columns="contract"), "knn:n_neighbors=3,scale=none")
    features, split = comparison.problem.dataset.features.to_numpy(), comparison.problem.split
    row = int(split.scored[0])
    nearest = split.train[np.argsort(np.linalg.norm(features[split.train] - features[row], axis=1))[:3]]
    rings = inspect(comparison, comparison.chosen, "neighbours", row, 0, JobCache()).result().overlays[1]
    assert np.array_equal(rings.points, comparison.pictures.layout.result().at(nearest))


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ([], "map"),
        (["--view", "all"], "slice"),
        (["--axes", "ash,hue"], "slice"),
        (["--view", "pair"], "pair"),
        (["--view", "lda"], "lda"),
        (["--view", "scores"], "scores"),
        (["--features", "ash,hue"], "whole"),
    ],
)
def test_the_command_names_its_picture_and_gives_each_models_agreement(command, options, kind):
    document = command("compare", "--dataset", "wine", "--model", "lda", "--json", *options).json
    agreement = document["models"][0]["agreement"]
    assert document["picture"] == {"kind": kind}
    assert agreement is None if kind == "scores" else (0.3 if kind == "slice" else 0.9) < agreement <= 1
