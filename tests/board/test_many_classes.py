"""With many classes, the figures by class are scikit-learn's, and a click selects the rows that they count."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from boundarylab.core.board.payload import board, to_json
from boundarylab.core.comparison.results import matrix_text
from boundarylab.core.data.dataset import MOST_CLASSES
from boundarylab.core.data.sources import named_source
from boundarylab.core.evaluation.by_class import by_class, confused_pairs
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.figures.regions import plane_figure
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace import inbox
from boundarylab.core.workspace.workspace import Workspace
from tests.board.test_payload import received


def overlapping(classes, each=30):
    """A table of classes along a line, each mixed with its neighbours."""
    y = np.repeat(np.arange(classes), each)
    noise = np.random.default_rng(0).normal(0, 0.7, (2, len(y)))
    return pd.DataFrame({"u": y + noise[0], "v": noise[1], "label": [f"kind {code:03}" for code in y]})


def card_numbers(sent):
    return received(sent, sent.manifest["cards"][0]["thresholdTable"])


def assert_as_scikit_learn_counts(sent, y, predicted, classes):
    labels = range(classes)
    matrix = confusion_matrix(y, predicted, labels=labels)
    precision, recall, _, rows = precision_recall_fscore_support(y, predicted, labels=labels, zero_division=np.nan)
    figures = sent["byClass"]
    assert sent["confusion"] == [matrix.ravel().tolist()]
    assert (figures["rows"], figures["predicted"]) == (rows.tolist(), matrix.sum(axis=0).tolist())
    np.testing.assert_allclose(np.array(figures["precision"], dtype=float), precision)
    np.testing.assert_allclose(np.array(figures["recall"], dtype=float), recall)
    wrong = sorted((-count, i * classes + j) for (i, j), count in np.ndenumerate(matrix) if count and i != j)
    assert wrong and figures["mistakes"] == [place for _, place in wrong]


@pytest.mark.parametrize("dear", [1, 1e9], ids=["equal costs", "one answer too dear to give"])
def test_a_cards_figures_by_class_are_those_of_its_cheapest_answers(study, dear):
    costs = 1 - np.eye(9)
    costs[:, 4] *= dear
    comparison = study(overlapping(9), "lda", decision=Decision(matrix=tuple(map(tuple, costs.tolist()))))
    y = comparison.problem.dataset.y[comparison.problem.split.scored]
    sent = card_numbers(board(comparison))
    assert_as_scikit_learn_counts(sent, y, (comparison.chosen.fit.result().scores @ costs).argmin(axis=1), 9)
    assert (sent["byClass"]["precision"][4] is None) == (dear > 1)


@pytest.mark.parametrize(("classes", "many"), [(8, False), (9, True)])
def test_the_heat_map_starts_past_eight_classes(study, classes, many):
    sent = board(study(overlapping(classes), "lda"))
    assert received(sent, sent.manifest["plotData"])["manyClasses"] == many
    assert bool(card_numbers(sent)["byClass"]) == many


def test_a_class_selects_its_rows_a_narrowed_board_counts_them_alone_and_undo_goes_back():
    source = named_source("blobs:rows=600,classes=10,noise=0.3")
    work = Workspace(Experiment(source, models=lineup([ModelSpec("lda")])), {}, JobCache())
    y = work.comparison.problem.dataset.y[work.comparison.problem.split.scored]
    predicted = work.comparison.chosen.fit.result().scores.argmax(axis=1)
    inbox.take(work, {"trueClass": 3})
    assert (work.focus.selection.inside == (y == 3)).all()

    inbox.take(work, {"group": 2, "by": ["x1"]})
    inbox.take(work, {"narrow": True})
    inside = work.focus.selection.inside
    sent = card_numbers(work.board)
    assert None in sent["byClass"]["recall"]
    assert_as_scikit_learn_counts(sent, y[inside], predicted[inside], 10)
    code = int(y[inside][0])
    inbox.take(work, {"trueClass": code})
    assert (work.focus.selection.inside == inside & (y == code)).all()
    work.undo()
    assert (work.focus.selection.inside == inside).all()

    inbox.take(work, {"trueClass": 10})
    assert "The board changed" in work.refusal


def test_the_fullest_matrix_of_the_most_classes_is_small_to_send():
    matrix = np.random.default_rng(0).integers(1, 100, (MOST_CLASSES, MOST_CLASSES))
    assert len(to_json([matrix, by_class(matrix)])) < 90_000


def test_pairs_name_the_true_class_first():
    pairs = confused_pairs(confusion_matrix(list("aabbbc"), list("abccbc")), ["a", "b", "c"])
    assert pairs.to_numpy().tolist() == [["b", "c", 2], ["a", "b", 1]]


def test_text_and_figures_leave_out_names_that_would_swamp_them(study):
    comparison = study(overlapping(17), "lda")
    y = comparison.problem.dataset.y[comparison.problem.split.scored]
    matrix = confusion_matrix(y, comparison.chosen.fit.result().scores.argmax(axis=1))
    lines, wrong = matrix_text(comparison, matrix).splitlines(), matrix * (1 - np.eye(17, dtype=int))
    actual, said = np.unravel_index(wrong.argmax(), wrong.shape)
    assert len(lines) == 12 and lines[2].split() == f"kind {actual:03} kind {said:03} {wrong.max()}".split()
    assert matrix_text(comparison, np.eye(17, dtype=int)) == "It made no mistakes."
    assert not any(trace.showlegend for trace in plane_figure(comparison, None, []).data)


def test_a_maps_legend_names_every_class_or_none(study, clouds):
    frame = clouds({"a": 60, "b": 60, "c": 60}, columns=5, spread=0.1)
    frame.loc[frame.index[frame["y"] == "b"][:25], "y"] = "d"  # only this cluster is mixed
    comparison = study(frame, "lda")
    assert [trace.name[-1] for trace in plane_figure(comparison, None, []).data if trace.showlegend] == list("abcd")
