"""Columns that fix one another change together in every row that is made up and called plausible."""

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.explaining.dependency_search import dependencies_in
from boundarylab.core.analyses.explaining.effects import effect_note, start_effect
from boundarylab.core.analyses.explaining.one_row import explain_row, row_at
from boundarylab.core.runtime.jobs import JobCache

pytestmark = pytest.mark.slow

ROWS = 400
SCHOOLS = dict(zip("none primary lower upper college bachelor master doctor".split(), range(2, 18, 2), strict=True))  # noqa: SIM905


def dummies(rng, **how):
    plan = rng.choice(["basic", "gold", "plus", "pro"], ROWS, p=[0.55, 0.06, 0.33, 0.06])
    return pd.get_dummies(plan, **{"dtype": float} | how), np.isin(plan, ["gold", "pro"])


def schooling(rng):
    school = pd.Series(rng.choice(list(SCHOOLS), ROWS, p=[0.04, 0.06, 0.1, 0.4, 0.2, 0.1, 0.06, 0.04]))
    return pd.DataFrame({"school": school, "years": school.map(SCHOOLS)}), school.map(SCHOOLS) > 10


def total(rng):
    frame = pd.DataFrame(rng.uniform(10, 90, (ROWS, 2)).round(2), columns=["day", "night"])
    return frame.assign(both=frame["day"] + frame["night"]), frame["day"] + frame["night"] > 100


def product(rng):
    frame = pd.DataFrame({"price": rng.uniform(5, 50, ROWS).round(2), "count": rng.integers(1, 9, ROWS)})
    return frame.assign(paid=frame["price"] * frame["count"]), frame["price"] * frame["count"] > 110


def bands(rng):
    age = rng.integers(18, 90, ROWS)
    return pd.DataFrame(
        {"age": age, "band": np.where(age < 40, "young", np.where(age < 65, "middle", "old"))}
    ), age > 60


def logarithm(rng):
    income = rng.lognormal(3, 0.5, ROWS).round(2)
    return pd.DataFrame({"income": income, "log": np.log(income)}), income > 22


TABLES = {
    "dummies": (dummies, lambda row: row["basic"] + row["gold"] + row["plus"] + row["pro"] == 1),
    "true and false": (lambda rng: dummies(rng, dtype=bool), lambda row: sum(v in (1, "True") for v in row[:4]) == 1),
    "all but the first": (lambda rng: dummies(rng, drop_first=True), lambda r: r["gold"] + r["plus"] + r["pro"] <= 1),
    "a level and its code": (schooling, lambda row: row["years"] == SCHOOLS[row["school"]]),
    "total": (total, lambda row: row["both"] == pytest.approx(row["day"] + row["night"])),
    "product": (product, lambda row: row["paid"] == pytest.approx(row["price"] * row["count"])),
    "bands": (bands, lambda r: r["band"] == ("young" if r["age"] < 40 else "middle" if r["age"] < 65 else "old")),
    "logarithm": (logarithm, lambda row: row["log"] == pytest.approx(np.log(row["income"]))),
}


def board(study, make):
    rng = np.random.default_rng(0)
    frame, event = make(rng)
    y = np.where(event != (rng.random(ROWS) < 0.12), "yes", "no")
    return study(frame.assign(noise=rng.normal(size=ROWS), y=y), "logistic")


@pytest.mark.parametrize("kind", TABLES)
def test_the_smallest_change_keeps_the_rule_that_the_table_was_built_by(study, kind):
    make, holds = TABLES[kind]
    comparison, job_cache, together = board(study, make), JobCache(), 0
    model = comparison.chosen.fit.result().trained
    for position in comparison.problem.split.scored[:6]:
        row = row_at(comparison, int(position))
        flip = explain_row(comparison, comparison.models, row, job_cache).each[0].flip.result()
        altered = row.features.assign(**{change.column: change.value for change in flip.changes})
        assert holds(altered.iloc[0]), altered
        assert model.probabilities(altered)[0] == pytest.approx(flip.scores)
        assert flip.scores.argmax() != model.probabilities(row.features).argmax()
        together += len(flip.changes) > 1
    assert together or kind == "all but the first"


def test_an_edit_of_one_such_column_alone_is_called_a_guess(study):
    comparison = board(study, schooling)
    position = int(
        comparison.problem.dataset.features.query("school == 'lower'").index.difference(comparison.problem.split.test)[
            0
        ]
    )

    def caution(*changes):
        return explain_row(comparison, comparison.models, row_at(comparison, position, changes), JobCache()).caution

    assert "years 16 together with school lower" in caution(("years", 16.0))
    assert caution(("years", 16.0), ("school", "doctor")) == ""


def test_an_effect_is_that_of_the_columns_moving_together(study):
    comparison = board(study, schooling)
    found = start_effect(comparison, comparison.chosen, "years", JobCache()).result()
    middling = pd.DataFrame({"school": list(SCHOOLS), "years": np.arange(2.0, 18, 2), "noise": 0.0})
    expected = comparison.chosen.fit.result().trained.probabilities(middling)[:, 1]
    assert np.diff(found.effects[:, 1]) == pytest.approx(np.diff(expected), abs=0.03)
    assert "'school', which must change with it" in effect_note(found)


def test_sets_of_dummies_are_told_apart_in_any_order_and_beside_rare_flags():
    rng = np.random.default_rng(0)
    shares = 0.7 ** np.arange(9) / (0.7 ** np.arange(9)).sum()
    frame = pd.get_dummies(
        pd.DataFrame({name: rng.choice([*"abcdefghi"], 900, p=shares) for name in "pq"}), dtype=float
    )
    flags = pd.DataFrame(rng.random((900, 4)) < 0.005, dtype=float).add_prefix("flag")
    found = dependencies_in(flags.join(frame.sample(frac=1, axis=1, random_state=0)))
    assert sorted(sorted(each.columns) for each in found) == [list(frame)[:9], list(frame)[9:]]
    assert all(each.complete for each in found)


@pytest.mark.parametrize("rows", [12, 40, 600])
def test_columns_that_are_only_related_or_rare_fix_nothing(rows):
    rng = np.random.default_rng(rows)
    cause = rng.normal(size=(rows, 1))
    frame = pd.DataFrame(np.hstack([10 + cause + rng.normal(0, 0.2, (rows, 30)), rng.random((rows, 12)) < 0.02]))
    frame = frame.add_prefix("x").assign(**{name: rng.choice([*"abcdefgh"], rows) for name in "pqr"})
    assert dependencies_in(frame.mask(rng.random(frame.shape) < 0.01)) == ()


@pytest.mark.parametrize("beside", [False, True])
def test_the_base_of_a_text_is_what_its_caption_says(study, beside):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 200)
    texts = [" ".join([*rng.choice([f"word{n}" for n in range(30)], 5), "awful" if bad else "film"]) for bad in y]
    frame = pd.DataFrame({"review": texts} | ({"stars": y + rng.normal(size=200)} if beside else {}))
    comparison = study(frame.assign(y=y), "logistic")
    row = row_at(comparison, int(comparison.problem.split.scored[0]))
    found = explain_row(comparison, comparison.models, row, JobCache())
    wordless = comparison.problem.rows(comparison.problem.split.train).assign(review="")
    expected = comparison.chosen.fit.result().trained.probabilities(wordless).mean(axis=0)
    assert found.each[0].contributions.result().base == pytest.approx(expected, abs=0.005)
    assert ("training rows with no words in 'review'" if beside else "answer for a text with no words") in found.method
