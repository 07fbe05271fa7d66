"""The sentence that each question of the Explain page opens with, on tables whose truth is planted."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.explaining import answers, importance, report
from boundarylab.core.analyses.explaining.flips import Change, Flip
from boundarylab.core.analyses.explaining.groups import grouping
from boundarylab.core.analyses.explaining.one_row import explain_row, row_at
from boundarylab.core.analyses.explaining.segments import start_segments


@pytest.fixture(scope="module")
def loans():
    """Low incomes default. On the gold plan, half of the labels are the other way round."""
    rng, rows = np.random.default_rng(0), 3000
    frame = pd.DataFrame({"income": rng.normal(50, 10, rows).round(1), "plan": rng.choice(["basic", "gold"], rows)})
    frame["side"] = rng.choice(["left", "right"], rows)
    flipped = (frame["plan"] == "gold") & (rng.random(rows) < 0.4)
    return frame.assign(y=np.where((frame["income"] < 50) != flipped, "yes", "no"))


@pytest.fixture(scope="module")
def board(study, loans):
    return study(loans, "baseline", "tree:max_depth=1")


def test_only_a_column_that_a_model_uses_is_named(board):
    baseline, tree = (
        answers.relied_on_columns(
            model.title, importance.importances(importance.start_importances(board, model, board.job_cache))
        )
        for model in board.models
    )
    assert tree == "Tree relies most on 'income'." and baseline.startswith("No single column clearly matters to")


def test_the_worst_segment_is_the_named_models_own(board):
    found = start_segments(board, board.models, [], board.job_cache).result()
    assert answers.worst_segment(found, 1).startswith("Tree does worst where plan is gold: it is wrong on")
    assert answers.worst_segment(replace(found, worst=()), 1).startswith("No kind of row was confirmed on which Tree")


def test_a_gap_in_mistakes_is_named_with_the_share_that_pandas_gives(board, loans):
    scored = loans.iloc[board.problem.split.scored]
    scored = scored.assign(flagged=board.models[1].fit.result().scores[:, board.positive_index] > 0.5)
    shares = scored.groupby(["y", "plan"])["flagged"].mean().map("{:.1%}".format)
    true = [
        f"Tree {does} {shares[y, 'basic']} of the {rows} rows where plan is basic, against {shares[y, 'gold']} where "
        "plan is gold."
        for y, does, rows in (("yes", "catches", "positive"), ("no", "wrongly flags", "negative"))
    ]
    by_plan, by_side = (report.at_thresholds(board, grouping(board, [name])) for name in ("plan", "side"))
    assert answers.clearest_gap(by_plan, model=1, stop=0) in true
    assert answers.clearest_gap(by_side, model=1, stop=0) == "For Tree, no gap between these groups is beyond chance."


def test_groups_that_are_too_small_are_not_said_to_be_alike(study, loans):
    small = study(loans[:100], "tree")
    found = report.at_thresholds(small, grouping(small, ["plan"]))
    assert answers.clearest_gap(found, model=0, stop=0) == "These groups have too few rows to compare."


def test_a_rows_answer_names_its_reason_and_follows_the_users_change(board, loans):
    position = next(int(at) for at in board.problem.split.scored if loans["income"][at] > 60)
    real, changed = (
        explain_row(board, board.models[1:], row_at(board, position, changes), board.job_cache)
        for changes in ((), (("income", 35.0),))
    )
    code = board.positive_index
    said = answers.row_answer(real, real.each[0], code)
    assert said.startswith(f"Tree answers 'y: no' for row {position + 1:,},")
    assert said.endswith(f"lowered most by income = {loans['income'][position]:g}.")
    assert answers.row_answer(changed, changed.each[0], code).endswith("raised most by income = 35.")
    assert answers.what_if(changed, changed.each[0], code).startswith("Tree now answers 'y: yes'")


def test_a_smallest_change_of_many_columns_is_counted_and_not_listed(board):
    found = explain_row(board, board.models[1:], row_at(board, int(board.problem.split.scored[0])), board.job_cache)
    (each,) = found.each
    many = Flip((Change("income", 1.0, size=1),) * 200, scores=np.array([0.1, 0.9]))
    each = replace(each, flip=each.flip.then(each.flip.key.then("many"), lambda _: many))
    said = found.flip_text(each, 1)
    assert said.startswith("200 columns at once, such as income") and said.count("income") == 1
