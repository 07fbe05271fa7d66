from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.explaining import what_if
from boundarylab.core.analyses.explaining.one_row import explain_row, find_row, row_at
from boundarylab.core.analyses.explaining.shapley import contributions
from boundarylab.core.data.dataset import Columns, TargetSpec
from boundarylab.core.data.splits import Splitting
from boundarylab.core.errors import InputError
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.runtime.jobs import JobCache


def explained(comparison, position, *changes):
    return explain_row(comparison, comparison.models, row_at(comparison, position, changes), JobCache())


def shares(function, row, background):
    columns = Columns(tuple(row))
    return contributions(lambda rows: np.array(function(rows), float)[:, None], row, background, columns, list(row), 0)


def test_and_of_two_fair_coins(study):
    frame = pd.DataFrame([*product([0, 1], repeat=2)] * 25, columns=["a", "b"])
    frame["y"] = frame["a"] & frame["b"]
    (each,) = explained(study(frame, "tree", split=Splitting("train")), 3).each
    found = each.contributions.result()
    assert (found.base[1], found.by_column(1)) == (0.25, {"a": 0.375, "b": 0.375})


def test_contributions_equal_the_mean_over_every_order(study, loans):
    comparison = study(loans[:150], "random_forest:n_estimators=5")
    problem, predict = comparison.problem, comparison.chosen.fit.result().trained.probabilities
    row, background = problem.rows(problem.split.scored[:1]).iloc[0], problem.rows(problem.split.train)
    worth, expected = {}, dict.fromkeys(row.index, 0.0)
    for order in permutations(row.index):
        for count, name in enumerate(order):
            before, after = frozenset(order[:count]), frozenset(order[: count + 1])
            for names in {before, after} - worth.keys():
                worth[names] = predict(background.assign(**row[list(names)]))[:, 1].mean()
            expected[name] += (worth[after] - worth[before]) / 24
    found = explained(comparison, row.name).each[0].contributions.result()
    assert found.by_column(1) == pytest.approx(expected)
    assert found.base[1] == pytest.approx(worth[frozenset()])


@pytest.mark.parametrize(("width", "tolerance"), [(8, 1e-9), (14, 0.03)])
def test_a_product_of_three_is_shared_equally_and_a_sum_term_by_term(width, tolerance):
    background = pd.DataFrame(np.zeros((1, width))).add_prefix("x")
    found = shares(lambda rows: rows["x0"] * rows["x1"] * rows["x2"] + 0.5 * rows["x3"], background + 1, background)
    assert found.values[:, 0] == pytest.approx([1 / 3] * 3 + [0.5] + [0] * (width - 4), abs=3 * tolerance)
    assert (found.base + found.values.sum(axis=0)).tolist() == pytest.approx([1.5])
    assert found.errors.max() == pytest.approx(0, abs=tolerance)


@pytest.mark.parametrize("mode", ["holdout", "cv"])
def test_contributions_add_up_to_the_probability_that_the_board_scored(study, clouds, mode):
    frame = clouds({"a": 60, "b": 50, "c": 40}, columns=130)
    frame.iloc[::3, 4] = np.nan
    comparison = study(frame, "knn", "logistic", split=Splitting(mode))
    for each in explained(comparison, comparison.problem.split.scored[5]).each:
        found = each.contributions.result()
        assert found.base + found.values.sum(axis=0) == pytest.approx(each.model.fit.result().scores[5])
        assert "(other columns)" in found.by_column(0)


def test_a_text_is_explained_word_by_word_and_flipped_by_dropping_one(study):
    rng = np.random.default_rng(0)
    filler, y = "the film was long and had some actors in it".split(), rng.integers(0, 2, 400)  # noqa: SIM905
    texts = [" ".join([*rng.choice(filler, 12), "Awful!" if own else ""]).strip() for own in y]
    comparison = study(pd.DataFrame({"review": texts, "y": y}), "logistic", decision=Decision("1"))
    found = explained(comparison, int(next(at for at in comparison.problem.split.scored if y[at])))
    (word, value), *others = found.each[0].contributions.result().by_word(1)["review"].items()
    assert word == "awful" and value > 0.8 and max(abs(own) for _, own in others) < 0.05
    assert found.flip_text(found.each[0], 1).startswith("review without 'awful': 'y: 0'")


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_the_smallest_flip_just_crosses_the_boundary(study, loans, positive):
    comparison = study(loans, "tree:max_depth=1", decision=Decision(positive))
    position = next(at for at in comparison.problem.split.scored if loans["income"][at] > 58)
    (change,) = explained(comparison, position).each[0].flip.result().changes
    assert (change.column, change.value) == ("income", pytest.approx(45.7, abs=0.4))


@pytest.fixture(scope="module")
def tied(study):
    """Only those with a line have a speed, and those with a fast one leave."""
    speed = np.random.default_rng(0).choice(["no line", "slow", "fast"], 900)
    frame = pd.DataFrame({"line": np.where(speed == "no line", "without", "with"), "speed": speed})
    return frame, study(frame.assign(y=np.where(speed == "fast", "yes", "no")), "tree")


def test_a_flip_never_makes_a_row_that_cannot_exist_and_an_edit_that_does_is_named(tied):
    frame, comparison = tied
    position = next(at for at in comparison.problem.split.scored if frame["speed"][at] == "no line")
    flip = explained(comparison, position).each[0].flip.result()
    assert {change.column: change.value for change in flip.changes} == {"speed": "fast", "line": "with"}
    edited = explained(comparison, position, ("speed", "fast"))
    assert "speed fast together with line without" in edited.caution
    assert edited.table(1)[["P(y: yes)", "Before your changes"]].to_numpy().tolist() == [["1.000", "0.000"]]


def test_the_similar_rows_are_the_nearest_training_rows(study, loans):
    comparison = study(loans, "lda", task=TargetSpec(features=("income", "plan")))
    position, training = comparison.problem.split.scored[0], loans.iloc[comparison.problem.split.train]
    alike = training[training["plan"] == loans["plan"][position]]
    expected = (alike["income"] - loans["income"][position]).abs().nsmallest(8)
    listed = explained(comparison, position).similar_rows()
    assert (listed["income"] - loans["income"][position]).abs().tolist() == pytest.approx(expected.tolist())
    assert listed["loan id"].tolist() == loans["loan id"][listed["row"] - 1].tolist()


def test_a_row_is_found_by_its_id_or_number_unless_it_is_sealed(study, loans):
    comparison = study(loans, "lda")
    shown, sealed = comparison.problem.split.scored[-1], comparison.problem.split.test[0]
    for typed in (f" {loans['loan id'][shown].lower()} ", f"{shown + 1:,}", f"Row {shown + 1}"):
        assert find_row(comparison, typed) == shown
    for typed, cause in ((loans["loan id"][sealed], "sealed"), ("L9", "No row has the loan id"), ("0", "no row 0")):
        with pytest.raises(InputError, match=cause):
            find_row(comparison, typed)


def test_a_date_is_shown_and_edited_as_a_date(study, loans):
    frame = loans[:200].assign(opened=pd.Timestamp("2020-01-01") + pd.to_timedelta(loans["age"][:200], "D"))
    comparison = study(frame, "lda", task=TargetSpec("y", ("income", "opened"), keep=("opened",)))
    position = comparison.problem.split.scored[0]
    assert what_if.editable(comparison, row_at(comparison, position))[1].text == f"{frame['opened'][position]:%Y-%m-%d}"
    assert what_if.typed_value(comparison, "opened", "1970-01-11") == 10
    for name, typed in (("opened", "soon"), ("income", "much"), ("income", "1e99")):
        with pytest.raises(InputError, match=f"'{name}' cannot be '{typed}'"):
            what_if.typed_value(comparison, name, typed)


def test_an_edit_beyond_the_training_rows_is_called_a_guess(study, loans):
    comparison = study(loans[:300], "lda")
    position = comparison.problem.split.scored[0]
    assert "age runs only from 20 to 79" in explained(comparison, position, ("age", 900.0)).caution
    assert explained(comparison, position, ("age", 50.0)).caution == ""
