"""Test files, new rows, the saved model and the script all apply a table's steps, once, to the file's own columns."""

import io
import warnings
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import skops.io

from boundarylab.core import InputError, apply_steps, read_table
from boundarylab.core.api.handover import as_stored
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.schema import pieces
from boundarylab.core.data.sources import File, Upload, named_source
from boundarylab.core.data.splits import Splitting
from boundarylab.core.data.steps import Step
from boundarylab.core.experiment.settings import Experiment, FeatureView, lineup
from boundarylab.core.export.saved_model import contents, saved_model, to_skops
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from tests.export.answering import answered
from tests.scripts import script_of
from tests.sweeps import sweep

CITY = Step("hotel == 'City'")
MODELS = lineup([ModelSpec("logistic")])


def stays(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    rate, nights = rng.gamma(4, 25, rows).round(2), rng.integers(0, 9, rows)
    return pd.DataFrame(
        {
            "hotel": rng.choice(["City", "Resort"], rows, p=[0.7, 0.3]),
            "rate": np.where(rng.random(rows) < 0.04, np.nan, rate),
            "nights": nights,
            "room type": rng.choice(["A-1", "A-2", "B-1", "C-7"], rows),
            "year": rng.integers(2020, 2024, rows),
            "month": rng.choice(["February", "April", "July", "October"], rows),
            "day": rng.integers(1, 32, rows),
            "gone": np.where(rate / 50 + nights / 4 + rng.normal(size=rows) > 3.2, "yes", "no"),
        }
    )


def csv(frame, name="new.csv"):
    return File(name, frame.to_csv(index=False).encode())


def board(*steps, frame=None, test=None, target="gone", decision=None, **task):
    """The comparison of one logistic model under these steps, and its files."""
    files = [csv(stays() if frame is None else frame, "stays.csv"), *([] if test is None else [csv(test, "test.csv")])]
    source, *tested = (Upload(file.name, file.digest) for file in files)
    experiment = Experiment(
        source, TargetSpec(target, steps=steps, **task), split=Splitting("holdout"), models=MODELS
    ).deciding(**decision or {})
    files = {file.digest: file for file in files}
    return run(experiment.tested_on(*tested) if tested else experiment, files, JobCache()), files


def predicted(comparison, frame):
    answers = answered(comparison, csv(frame))
    return answers, pd.read_csv(io.BytesIO(answers.csv))


def script_scope(comparison, files, folder=None):
    """The variables of the script once it has run. With a `folder`, it reads its tables from there."""
    scope, paths = {}, {digest: folder and str(folder / file.name) for digest, file in files.items()}
    for file in files.values() if folder else ():
        (folder / file.name).write_bytes(file.data)
    exec(script_of(comparison, files, paths), scope)
    return scope


def random_steps(rng):
    """Up to six steps, which build on each other, and may replace a column or filter by the target."""
    numbers, labels, steps = ["rate", "nights"], ["`room type`", "hotel"], []
    for at in range(rng.integers(2, 7)):
        a, b, label, k = rng.choice(numbers), rng.choice(numbers), rng.choice(labels), rng.integers(2, 6)
        family, formulas = [
            (numbers, [f"{a} * {b}", f"{a} / {b}", f"log({a})", f"where({label} == 'A-1', {a}, {k})", f"{a} + {k}"]),
            (labels, [f"before({label}, '-')", f"bands({a}, {k}, 90)", f"recode({label}, {{'A-1': 'B-1'}})"]),
            (labels, [f"{label} + hotel", f"{a} > {k}", f"missing({a})"]),
            ([], ["date(year, month, day)"]),
            (
                None,
                [
                    "hotel == 'City'",
                    "nights != 3",
                    "rate > 30 or day > 15",
                    "day > 2 or gone == 'no'",
                    f"{label} != 'C-7'",
                ],
            ),
        ][rng.integers(5)]
        name, on = None if family is None else f"made{at}", bool(rng.random() < 0.9)
        if family and rng.random() < 0.4:
            name = family[0].strip("`")
        elif family and on:
            family.append(name)
        steps.append(Step(str(rng.choice(formulas)), name, on=on))
    return steps


@pytest.mark.parametrize("seed", sweep(range(40), 4))
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_random_steps_give_the_same_probabilities_on_every_path(seed, tmp_path):
    frame, test = stays(), stays(120, seed=1) if seed % 2 else None
    comparison, files = board(*random_steps(np.random.default_rng(seed)), frame=frame, test=test)
    problem, rows = comparison.problem, pd.concat([frame, test], ignore_index=True).drop(columns="gone")
    scored = problem.dataset.features.index[problem.split.scored]
    expected = comparison.chosen.fit.result().scores

    said = predicted(comparison, rows)[1][["P(no)", "P(yes)"]].to_numpy()
    np.testing.assert_allclose(said[scored], expected, atol=1e-6)
    saved = to_skops(comparison, comparison.chosen)
    model = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
    np.testing.assert_allclose(model.predict_proba(rows), said, atol=1e-6)
    np.testing.assert_allclose(model.predict_proba(read_table(csv(rows).data, like=model)), said, atol=1e-6)
    scope = script_scope(comparison, files, folder=tmp_path if seed % 4 < 2 else None)
    np.testing.assert_allclose(scope["scores"], expected, atol=1e-6)
    experiment, handed = as_stored(comparison)
    again = run(experiment, {file.digest: file for file in handed}, JobCache())
    np.testing.assert_allclose(again.chosen.fit.result().scores, expected, atol=1e-6)


@pytest.mark.parametrize("piece_bytes", [2**21, 700])
def test_an_excluded_row_keeps_its_place_with_a_reason_and_takes_none_of_the_budget(monkeypatch, piece_bytes):
    monkeypatch.setattr(pieces, "PIECE_BYTES", piece_bytes)
    comparison, _ = board(CITY, decision={"rule": "budget", "level": 0.25})
    new = stays(100, seed=1).sort_values("hotel", ascending=False, ignore_index=True)
    (answers, said), city = predicted(comparison, new), new["hotel"] == "City"
    assert said["predicted"].notna().tolist() == city.tolist()
    assert set(said["note"][~city]) == {"The model is only for rows where hotel is 'City'."}
    assert sorted(said["rank"][city]) == list(range(1, city.sum() + 1))
    assert (said["predicted"] == "yes").sum() == city.sum() // 4
    assert answers.warnings == (
        f"The model is only for rows where hotel is 'City', so {(~city).sum()} rows got no answer.",
    )

    model = saved_model(comparison, comparison.chosen)
    with pytest.warns(UserWarning, match="got no answer"):
        top, alone = model.predict_top(new), model.predict(new)
    assert top.tolist() == [label if kept else None for label, kept in zip(said["predicted"], city, strict=True)]
    assert [label is None for label in alone] == (~city).tolist()


def test_a_file_of_nothing_but_excluded_rows_is_answered_with_their_reasons():
    comparison, _ = board(CITY)
    new = stays(5).assign(hotel="Resort")
    assert predicted(comparison, new)[1]["note"].notna().tolist() == [True] * 5
    with pytest.warns(UserWarning, match="5 rows got no answer"):
        assert np.isnan(saved_model(comparison, comparison.chosen).predict_proba(new)).all()


def test_new_rows_need_neither_the_target_nor_its_source_nor_a_column_that_no_feature_uses():
    steps = (Step("rate > 100", "dear"), Step("rate > 20"), Step("nights + 1", "days"), Step("day * 2", "unused"))
    comparison, _ = board(*steps, target="dear", features=("days",))
    assert predicted(comparison, pd.DataFrame({"nights": [1, 2]}))[1]["predicted"].notna().all()


def test_gaps_and_unseen_levels_that_steps_make_are_counted_in_the_rows_that_are_answered():
    frame = stays().query("nights > 0 and not (`room type` == 'C-7' and month == 'July')")
    steps = (CITY, Step("day / nights", "pace"), Step("`room type` + month", "pair"))
    comparison, _ = board(*steps, frame=frame, features=("pace", "pair"))
    new = frame[:4].assign(hotel=["City", "City", "City", "Resort"], nights=[0, 0, 1, 0])
    new = new.assign(**{"room type": ["A-1", "A-1", "C-7", "C-7"], "month": "July"})
    assert predicted(comparison, new)[0].warnings[1:] == (
        "'pace' has a gap in 2 rows because of a division by zero.",
        "'pair' has 1 level that the training rows lack: 'C-7July' (1 row).",
        "'nights' is far outside its training range (1 to 8) in 2 rows, such as 0.",
    )


def test_a_cell_that_a_step_refuses_costs_only_its_own_row():
    comparison, _ = board(Step("`room type` + `room type`", "twice"), Step("day ** 20", "power"))
    new = stays(6, seed=1)
    new.loc[2, "room type"], new.loc[4, "day"] = "x" * 30_000, 400
    said = predicted(comparison, new)[1]
    assert said["predicted"].isna().tolist() == [False, False, True, False, True, False]
    assert "at most 50,000 bytes" in said["note"][2] and "too large" in said["note"][4]


def test_the_saved_model_holds_no_rare_level_of_a_column_that_only_a_step_uses():
    frame = stays()
    frame.loc[:39, "room type"] = [f"A-secret{at}" for at in range(40)]
    comparison, _ = board(Step("hotel != 'Resort'"), Step("before(`room type`, '-')", "room type"), frame=frame)
    with zipfile.ZipFile(io.BytesIO(to_skops(comparison, comparison.chosen))) as file:
        assert not any(b"secret" in file.read(name) for name in file.namelist())
    assert "formulas" in contents(comparison, comparison.chosen)
    with warnings.catch_warnings(record=True, action="always") as caught:
        said = saved_model(comparison, comparison.chosen).predict(frame[:2].assign(hotel=["CITY", "RESORT"]))
    assert [label is None for label in said] == [False, True] and len(caught) == 1


def with_rare_rooms(spelling):
    """Stays in 60 rooms of a row each, whose first character tells the class."""
    frame = stays().assign(**{"room type": spelling.format(wing=1, room=10)})
    frame.loc[:59, "room type"] = [
        spelling.format(wing=int(frame["gone"][at] == "no"), room=at + 11) for at in range(60)
    ]
    return frame


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("written", "typed"),
    [("WING {wing}-{room}", str.lower), ("Wing {wing}-{room}", str.upper), ("McWing {wing}-{room}", str.upper)],
)
def test_a_rare_level_that_the_saved_model_withholds_gets_the_same_answer_in_another_spelling(written, typed):
    frame = with_rare_rooms(written)
    comparison, _ = board(Step("before(`room type`, '-')", "room type"), frame=frame, features=("room type",))
    expected = predicted(comparison, frame[:60])[1]["P(yes)"]
    assert expected.max() - expected.min() > 0.3
    new = frame[:60].assign(**{"room type": frame["room type"].map(typed).str.replace(" ", "  ")})
    np.testing.assert_allclose(predicted(comparison, new)[1]["P(yes)"], expected)
    np.testing.assert_allclose(saved_model(comparison, comparison.chosen).predict_proba(new)[:, 1], expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("typed", [str, str.lower, str.upper])
@pytest.mark.parametrize("formula", ["contains(`room type`, 'Wing 1')", "left(`room type`, 8) + hotel"])
def test_the_saved_model_and_new_rows_agree_on_a_withheld_level_in_mixed_case(formula, typed):
    frame = with_rare_rooms("McWing {wing}-{room}")
    frame.loc[299, "room type"] = "old wing 1"
    comparison, _ = board(Step(formula, "made"), frame=frame, features=("made",))
    new = frame[:60].assign(**{"room type": frame["room type"].map(typed)})
    expected = predicted(comparison, new)[1]["P(yes)"]
    assert typed is not str or expected.max() - expected.min() > 0.3
    np.testing.assert_allclose(saved_model(comparison, comparison.chosen).predict_proba(new)[:, 1], expected, atol=1e-6)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_saved_model_does_not_take_a_withheld_code_for_a_listed_one_that_is_equal_as_a_number():
    frame = stays().assign(code=[f"V{at}" for at in range(300)])
    frame["code"] = frame["code"].where(frame.index < 60, np.where(frame["gone"] == "yes", "250.1", "401.9"))
    frame.loc[0, "code"] = "250.10"
    comparison, _ = board(frame=frame, features=("code",))
    new = frame[:3].assign(code=["250.10", "V1", "250.1"])
    twin, rare, common = saved_model(comparison, comparison.chosen).predict_proba(new)[:, 1]
    assert twin == rare < common - 0.2
    np.testing.assert_allclose(predicted(comparison, new)[1]["P(yes)"], [twin, rare, common], atol=1e-6)


def test_the_saved_model_refuses_a_withheld_code_that_has_lost_its_zeros_and_takes_it_as_text():
    frame = with_rare_rooms("0{wing}{room}")
    frame.loc[297:, "room type"] = ["V57", "V58", "E878"]
    comparison, _ = board(Step("left(`room type`, 2)", "room type"), frame=frame, features=("room type",))
    model, new = saved_model(comparison, comparison.chosen), frame[:60]
    np.testing.assert_allclose(model.predict_proba(new)[:, 1], predicted(comparison, new)[1]["P(yes)"], atol=1e-6)
    with pytest.raises(InputError, match="needs the code as text"):
        model.predict_proba(pd.read_csv(io.BytesIO(csv(new).data)))


def test_a_test_file_is_filtered_and_gives_derived_costs():
    test, steps = stays(120, seed=1), (CITY, Step("day > 9 or gone == 'no'"), Step("nights * 10 + 1", "value"))
    comparison, _ = board(*steps, test=test, left_out=("value",), decision={"miss_column": "value"})
    kept, problem = test.query("hotel == 'City' and (day > 9 or gone == 'no')"), comparison.problem
    scored = problem.dataset.features.index[problem.split.scored]
    assert (scored - 300).tolist() == kept.index.tolist()
    assert comparison.prepared.table.frame["value"][scored].tolist() == (kept["nights"] * 10 + 1).tolist()
    with pytest.raises(InputError, match="leave no row of the test file"):
        board(CITY, test=test.assign(hotel="Resort"))


@pytest.mark.parametrize(
    ("name", "steps", "view"),
    [
        ("moons", (Step("x1 * x2", "both"), Step("x1 > -0.5")), "pca"),
        ("digits", (Step("digit % 4 == 0"),), "scores"),
    ],
)
def test_the_script_applies_the_steps_to_data_that_needs_no_file(name, steps, view):
    experiment = Experiment(named_source(name), TargetSpec(steps=steps), view=FeatureView(view), models=MODELS)
    comparison = run(experiment, {}, JobCache())
    np.testing.assert_allclose(script_scope(comparison, {})["scores"], comparison.chosen.fit.result().scores, atol=1e-6)


def test_a_formula_is_only_a_string_in_the_script():
    name = "x'\"); raise SystemExit #"
    comparison, files = board(replace(CITY, formula="hotel != '\"); raise SystemExit #'"), Step("day + 1", name))
    assert name in script_scope(comparison, files)["X"]


def test_apply_steps_gives_the_kept_rows_with_their_index_and_leaves_the_frame_alone():
    frame = pd.DataFrame({"a": [1, 2, 3]}, index=["x", "y", "z"])
    shaped = apply_steps(frame, ["a > 1", ("a", "a * 2"), ("b", "a + 1", "category")])
    assert shaped.to_dict("index") == {"y": {"a": 4, "b": "5"}, "z": {"a": 6, "b": "7"}}
    assert frame["a"].tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="is not a step"):
        apply_steps(frame, [("a",)])
