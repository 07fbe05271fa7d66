from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from boundarylab.core.analyses.explaining.listing import selected_rows
from boundarylab.core.data.sources import named_source
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace import focusing, inbox
from boundarylab.core.workspace.workspace import Workspace


def opened(data="moons:rows=400,noise=0.4"):
    return Workspace(
        Experiment(named_source(data), models=lineup([ModelSpec("lda"), ModelSpec("knn")])), {}, JobCache()
    )


def part(work, key):
    return work.board.parts[key].make()


@pytest.mark.parametrize("positive", ["A", "B"])
def test_each_cell_of_the_matrix_selects_its_own_rows(positive):
    work = opened()
    classes = work.comparison.classes
    positive = classes["AB".index(positive)]
    work.apply(lambda e: e.deciding(positive=positive, threshold=0.3))
    for (actual, said), count in np.ndenumerate(work.comparison.measures(work.comparison.chosen).confusion):
        inbox.take(work, {"cell": [0, actual, said]})
        listed = selected_rows(work.comparison, work.focus.selection.inside)
        assert listed.iloc[:, -1].tolist() == [classes[actual]] * count
        assert ((listed[f"LDA: P({positive})"] > 0.3) == (classes[said] == positive)).all()
        assert listed["x1"].tolist() == work.experiment.source.frame(0)["x1"][listed["row"] - 1].tolist()


def test_narrowed_numbers_are_those_of_the_selected_rows_and_say_so():
    work = opened()
    inbox.take(work, {"group": 2, "by": ["x1"]})
    inbox.take(work, {"narrow": True})
    inside, comparison, manifest = work.focus.selection.inside, work.comparison, work.board.manifest
    truth, score = comparison.truth[inside], comparison.chosen.fit.result().scores[inside, 1]
    table = part(work, manifest["cards"][0]["thresholdTable"])
    assert table["confusion"][list(table["stops"]).index(0.5)].tolist() == [
        *confusion_matrix(truth, score > 0.5).ravel()
    ]
    assert table["metrics"]["roc_auc"]["value"] == [pytest.approx(roc_auc_score(truth, score))]
    assert len(table["answers"]) == 80 and len(manifest["selection"]["points"]) == inside.sum() == 16
    assert "only the 16 selected rows" in part(work, manifest["plotData"])["warnings"][0]
    assert part(work, manifest["runs"])["rows"][0]["scoredOn"].count("80 validation rows") == 1


@pytest.mark.parametrize("data", ["moons", "iris", "digits", "overlapping", "spam"])
def test_a_board_can_be_narrowed_to_one_row(data):
    work = opened(data)
    inbox.take(work, {"points": [0], "picture": work.board.manifest["picture"]})
    inbox.take(work, {"narrow": True})
    for key, own in work.board.parts.items():
        assert b'"error"' not in own.encode(key)
    assert part(work, work.board.manifest["cards"][0]["thresholdTable"])["confusion"][0].sum() == 1


def test_a_selection_outlasts_a_refit_is_put_aside_for_other_rows_and_comes_back_with_undo():
    work = opened("breast_cancer")
    inbox.take(work, {"cell": [0, 1, 1]})
    selection = work.focus.selection
    work.apply(lambda e: e.setting(1, {"n_neighbors": 3}).deciding(threshold=0.9, positive="benign"))
    assert work.focus.selection == selection
    work.apply(lambda e: replace(e, seed=5))
    assert "selection" not in work.board.manifest and "put aside" in work.notices[0].text
    work.undo()
    assert work.board.manifest["selection"]["text"] == selection.text


def test_changes_to_a_row_can_be_undone_and_a_late_or_sealed_pick_is_refused():
    work = opened()
    first, second = map(int, work.comparison.problem.split.scored[:2])
    focusing.change_row(work, first, "x1", 0.25)
    focusing.pick_row(work, second)
    work.undo()
    assert (work.focus.row, work.focus.changes) == (first, (("x1", 0.25),))
    inbox.take(work, {"point": 0, "picture": "of an earlier board"})
    assert "board changed" in work.refusal and work.focus.row == first
    sealed = replace(work.focus, row=int(work.comparison.problem.split.test[0]))
    assert sealed.on(work.comparison).row is None
