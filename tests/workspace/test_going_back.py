"""Each dataset has costs, a threshold and a decided model of its own, which come back with it."""

from dataclasses import replace

import pytest

from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin, File
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.workspace import datasets, inbox


@pytest.mark.parametrize("source", [Builtin("breast_cancer"), Generated.of("circles")])
def test_a_built_in_dataset_comes_back_as_it_was_left(moons, source):
    datasets.choose(moons, source)
    moons.apply(lambda e: replace(e, chosen=1).deciding(miss=7, threshold=0.3))
    left = moons.experiment
    datasets.choose(moons, Builtin("iris"))
    moons.apply(lambda e: replace(e, chosen=0))
    datasets.choose(moons, source)
    assert (moons.comparison.chosen.title, moons.experiment.decision) == ("k-NN", left.decision)
    assert datasets.own_datasets(moons) == {}


def test_a_new_table_starts_from_the_default_costs_and_the_old_one_keeps_its_own(uploaded, table):
    uploaded.apply(lambda e: e.deciding(miss=20, threshold=0.2))
    datasets.choose(uploaded, uploaded.keep_file(File("next.csv", table.data.replace(b"gold", b"best"))))
    notice, _about_models = uploaded.notices
    assert uploaded.experiment.decision == Decision()
    assert notice.text.endswith("costs, threshold. They are kept for customers.csv.")
    assert notice.fix(uploaded.experiment).decision == Decision(miss=20)
    datasets.choose(uploaded, uploaded.keep_file(table))
    assert uploaded.experiment.decision == Decision(miss=20, threshold=0.2)


def test_removing_a_table_leads_to_the_first_dataset_as_it_was_left(moons, table):
    moons.apply(lambda e: e.deciding(miss=3))
    datasets.choose(moons, moons.keep_file(table))
    moons.apply(lambda e: e.deciding(miss=20))
    datasets.remove(moons, moons.drafted)
    assert (moons.experiment.source.rows, moons.experiment.decision.miss) == (200, 3)


def test_a_painting_and_its_plain_dataset_each_keep_their_costs(moons):
    inbox.take(moons, {"stroke": {"code": 0, "spots": [[0.5, 0.5]]}})
    moons.apply(lambda e: e.deciding(miss=5))
    datasets.choose(moons, Generated())
    moons.apply(lambda e: e.deciding(miss=2))
    datasets.come_back(moons, datasets.own_datasets(moons)["Moons (painted)"])
    assert moons.experiment.decision.miss == 5
    datasets.choose(moons, Generated())
    assert (bool(moons.experiment.painting), moons.experiment.decision.miss) == (False, 2)
