"""An opening of the test is known by what it showed: the same flagged rows are the same opening."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from boundarylab.core.analyses.deciding import sealed
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Builtin, File, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.data.table import Reading
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.renaming import with_class_renamed, with_column_renamed
from boundarylab.core.experiment.settings import Experiment, FeatureView, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache, Key

RANDOM = np.random.default_rng(0)  # the rows are independent, so that exactly 40 are sealed
FRAME = pd.DataFrame(RANDOM.normal(size=(200, 3)), columns=["x", "z", "w"])
FRAME["y"] = np.where(FRAME["x"] + RANDOM.normal(size=200) > 0.8, "yes", "no")
FILE = File("data.csv", FRAME.to_csv(index=False).encode())
START = Experiment(Upload(FILE.name, FILE.digest), TargetSpec("y"), models=lineup([ModelSpec("lda")]))
BUDGET = START.deciding(rule="budget", level=0.25)


@pytest.fixture
def reopened(shared_cache):
    """How many openings there are, and whether one is the present one, after an opening and then an edit."""

    def go(experiment, edit, file=FILE):
        files = {file.digest: file}
        opened = stored.from_link(stored.to_link(sealed.opened(run(experiment, files, shared_cache))))
        seal = sealed.seal_of(run(edit(opened), files, shared_cache), files, shared_cache)
        return seal.openings, seal.current

    return go


SAME = {
    "a gain under a budget": (BUDGET, lambda e: e.deciding(gain=30.0)),
    "a budget in rows": (BUDGET, lambda e: e.deciding(rule="budget", level=None, top=10)),
    "costs in other terms": (START.deciding(miss=3.0), lambda e: replace(e, decision=e.decision.in_terms_of(True))),
    "costs in another currency": (START.deciding(miss=3.0), lambda e: e.deciding(false_alarm=0.1, miss=0.3)),
    "costs under a typed threshold": (START.deciding(threshold=0.3), lambda e: e.deciding(miss=9.0)),
    "costs under a rule that ignores them": (START.deciding(rule="f1"), lambda e: e.deciding(miss=9.0)),
    "a column's name": (START, lambda e: with_column_renamed(e, "x", "height", "y")),
    "the target's name": (START, lambda e: with_column_renamed(e, "y", "sold", "y")),
    "a class's name": (START, lambda e: with_class_renamed(e, ("no", "yes"), "no", "lost")),
    "the file's name": (START, lambda e: replace(e, source=replace(e.source, title="copy.csv"))),
    "a guess made explicit": (START, lambda e: replace(e, source=replace(e.source, reading=Reading(separator=",")))),
    "every row of a small table": (START, lambda e: replace(e, sizing="full")),
    "another model beside it": (START, lambda e: e.adding(ModelSpec("qda")).renaming(0, "Mine")),
    "a setting that has no effect here": (START, lambda e: e.setting(0, {"multilabel": "powerset"})),
}
OTHER = {
    "the budget": (BUDGET, lambda e: e.deciding(level=0.5)),
    "the costs, and so the threshold": (START, lambda e: e.deciding(miss=20.0)),
    "a setting": (START, lambda e: e.setting(0, {"shrinkage": 0.5})),
    "the features": (START, lambda e: replace(e, task=TargetSpec("y", left_out=("w",)))),
    "a view that refits": (START, lambda e: replace(e, view=FeatureView("pca"))),
    "the training rows": (START, lambda e: replace(e, seed=1)),
    "the test rows": (START, lambda e: replace(e, split=Splitting(test=0.1))),
    "the positive class": (START, lambda e: e.deciding(positive="no")),
}


@pytest.mark.parametrize("change", SAME)
def test_a_change_that_flags_the_same_rows_keeps_the_opening(reopened, change):
    assert reopened(*SAME[change]) == (1, True)


@pytest.mark.parametrize("change", OTHER)
def test_another_decision_has_not_been_opened(reopened, change):
    assert reopened(*OTHER[change]) == (1, False)


def test_a_threshold_may_move_until_it_passes_a_test_rows_score(reopened, shared_cache):
    split = run(START, {FILE.digest: FILE}, shared_cache).problem.split
    features = FRAME.drop(columns="y")
    model = LinearDiscriminantAnalysis().fit(features.iloc[split.train], FRAME["y"][split.train])
    low, middle, high = np.sort(model.predict_proba(features.iloc[split.test])[:, 1])[25:28].tolist()
    first = START.deciding(threshold=low + (middle - low) / 3)
    assert reopened(first, lambda e: e.deciding(threshold=middle - (middle - low) / 3)) == (1, True)
    assert reopened(first, lambda e: e.deciding(threshold=(middle + high) / 2)) == (1, False)


def test_a_cost_matrix_matters_only_through_the_answers(reopened):
    iris = START.on(Builtin("iris"))
    doubled, lopsided = ((0, 2, 2), (2, 0, 2), (2, 2, 0)), ((0, 1, 1), (1e9, 0, 1e9), (1, 1, 0))
    assert reopened(iris, lambda e: e.deciding(matrix=doubled)) == (1, True)
    assert reopened(iris, lambda e: e.deciding(matrix=lopsided)) == (1, False)


def test_each_sheet_of_a_workbook_has_a_record_of_its_own(reopened):
    with pd.ExcelWriter(data := io.BytesIO()) as book:
        FRAME.to_excel(book, sheet_name="North", index=False)
        FRAME[50:].to_excel(book, sheet_name="South", index=False)
    file = File("book.xlsx", data.getvalue())
    guessed, north, south = (Upload(file.name, file.digest, Reading(sheet=name)) for name in (None, "North", "South"))
    assert reopened(replace(START, source=guessed), lambda e: replace(e, source=north), file) == (1, True)
    assert reopened(replace(START, source=guessed), lambda e: replace(e, source=south), file) == (0, False)


def test_an_opening_owes_nothing_to_the_caches_keys(monkeypatch):
    files, then = {FILE.digest: FILE}, Key.then
    opened = sealed.opened(run(START, files, JobCache()))
    monkeypatch.setattr(Key, "then", lambda key, *parts: then(key, "other keys", *parts))
    assert sealed.seal_of(run(opened, files, JobCache()), files, JobCache()).current


def test_opening_the_same_decision_again_adds_nothing(shared_cache):
    files = {FILE.digest: FILE}
    repriced = sealed.opened(run(BUDGET, files, shared_cache)).deciding(gain=30.0)
    assert len(sealed.opened(run(repriced, files, shared_cache)).openings) == 1
