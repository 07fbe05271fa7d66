import pytest

from boundarylab.core import InputError, compare


def test_python_sets_and_reads_what_the_cell_shows(shop):
    result = compare(shop, "churn", ["lda"])
    board, other, seen = result.board(by="PLAN"), result.board(), []
    board.observe(lambda change: seen.append(change["new"]), "threshold")
    board.cost_fn = 3
    assert (board.threshold, board._state["manifest"]["miss"], other.threshold) == (0.25, 3, 0.5)
    board.threshold = 0.4
    with pytest.raises(InputError, match="from 0 to 1"):
        board.threshold = 2
    assert seen == [0.25, 0.4] and board._state["manifest"]["threshold"] == board.threshold == 0.4

    assert board.selected.empty
    board._received(board, {"sender": "a", "edit": {"number": 1, "group": 0, "by": ["plan"]}}, [])
    assert set(board.selected["plan"]) == {" basic"} and board.selected.equals(shop.loc[board.selected.index])
