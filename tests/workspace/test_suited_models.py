"""Until the user has chosen models, the board has those that suit its data."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.best.cards import with_card
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin, File, Upload
from boundarylab.core.experiment.edits import leaving_out, with_target
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.problems.offering import with_suited_models
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace import datasets
from boundarylab.core.workspace.workspace import Workspace

FOUR = ["logistic", "knn", "svm", "random_forest"]
FOR_COLUMNS = ["logistic", "booster", "svm", "random_forest"]
FOR_TEXT = ["logistic", "multinomial_nb", "linear_svm"]


def names(work):
    return [model.name for model in work.comparison.models]


@pytest.fixture
def work(shared_cache):
    return Workspace(Experiment(Generated(rows=60)), {}, shared_cache)


@pytest.fixture
def reviews():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"word{n}" for n in rng.integers(0, 90, 12)) for _ in range(120)]
    frame = pd.DataFrame({"review": texts, "price": rng.normal(size=120).round(2), "label": ["good", "bad"] * 60})
    return File("reviews.csv", frame.to_csv(index=False).encode())


def test_an_upload_gets_a_booster_and_other_data_keeps_the_four(work, table):
    datasets.choose(work, work.keep_file(table))
    assert names(work) == FOR_COLUMNS and not work.notices
    datasets.choose(work, Builtin("iris"))
    assert names(work) == FOUR
    work.undo()
    assert names(work) == FOR_COLUMNS


@pytest.mark.parametrize(
    ("columns", "classes", "boosted"), [(750, 2, True), (751, 2, False), (75, 10, True), (76, 10, False)]
)
def test_the_booster_is_left_out_where_columns_and_classes_make_it_too_slow(columns, classes, boosted):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, columns)).round(3)).add_prefix("gene ")
    frame["label"] = [f"kind {row % classes}" for row in np.random.default_rng(1).permutation(100)]
    file = File("genes.csv", frame.to_csv(index=False).encode())
    offered = with_suited_models(Experiment(Upload(file.name, file.digest)), {file.digest: file}, JobCache())
    expected = FOR_COLUMNS if boosted else ["logistic", "svm", "random_forest"]
    assert [entry.spec.name for entry in offered.models] == expected


def test_the_models_follow_the_columns_and_the_user_is_told(work, reviews):
    datasets.choose(work, work.keep_file(reviews))
    assert names(work) == [*FOR_TEXT, "booster"]
    work.apply(partial(leaving_out, ["price"]))
    assert names(work) == FOR_TEXT and "To suit these columns" in work.notices[-1].text


def test_the_model_that_is_decided_on_stays_through_edits_and_a_visit_to_other_data(work, reviews):
    datasets.choose(work, work.keep_file(reviews))
    work.apply(lambda e: replace(e, chosen=3))
    work.apply(partial(leaving_out, ["price"]))
    datasets.choose(work, Builtin("iris"))
    assert names(work) == FOUR
    datasets.choose(work, work.keep_file(reviews))
    assert work.comparison.chosen.name == "booster"


def test_models_that_the_user_changed_stay_and_the_suited_ones_are_one_click_away(work, table):
    work.apply(lambda e: e.setting(1, {"n_neighbors": 3}))
    datasets.choose(work, work.keep_file(table))
    assert names(work) == FOUR and work.experiment.entry(1).spec["n_neighbors"] == 3
    work.apply(work.notices[-1].fix)
    assert names(work) == FOR_COLUMNS


def test_a_found_card_is_called_the_best_only_for_the_question_that_it_was_found_for(work, table, reviews):
    datasets.choose(work, work.keep_file(table))
    work.apply(partial(with_card, spec=ModelSpec.parse("booster:max_leaf_nodes=4")))
    datasets.choose(work, work.keep_file(reviews))
    assert names(work) == [*FOR_TEXT, "booster"]
    datasets.choose(work, work.keep_file(table))
    assert work.experiment.models[-1].title == "Best found (Booster)"
    work.apply(lambda e: with_target(e, "plan"))
    assert work.experiment.models[-1].title == "Booster 2"
