"""A saved model answers each row alone, holds nothing that it need not, and says what it does hold."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
import skops.io

from boundarylab.core import InputError, read_table
from boundarylab.core.analyses.deciding.identity import opening_of
from boundarylab.core.cli import main
from boundarylab.core.comparison.running import run
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.edits import pooling_rare_levels, with_task
from boundarylab.core.export import saved_model
from boundarylab.core.models.budget import clear_of_ties
from boundarylab.core.runtime.jobs import JobCache
from tests.scripts import script_of

PEOPLE = ("people.csv", "--target", "ill", "--features", "surname,age")
NUMBERS = ("people.csv", "--target", "ill", "--features", "age,weight")


@pytest.fixture(autouse=True)
def people(tmp_path):
    """Eight common surnames, and 160 that one person has."""
    rng, rows = np.random.default_rng(0), 400
    surnames = [f"Common{n % 8}x" for n in range(240)] + [f"Lone{n:03}x" for n in range(160)]
    age = rng.uniform(20, 80, rows).round(3)
    ill = np.where(age + rng.normal(0, 12, rows) > 60, "yes", "no")
    columns = {"surname": rng.permutation(surnames), "age": age, "weight": rng.normal(70, 9, rows).round(1)}
    frame = pd.DataFrame(columns | {"ill": ill})
    frame.to_csv(tmp_path / "people.csv", index=False)
    return frame


def saved(comparison):
    """The model as a user loads it, and every byte of its unzipped file, with NumPy's wide characters narrowed."""
    data = saved_model.to_skops(comparison, comparison.chosen)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unzipped = b"".join(map(archive.read, archive.namelist())).replace(b"\0", b"")
    return skops.io.loads(data, trusted=skops.io.get_untrusted_types(data=data)), unzipped


@pytest.mark.parametrize(
    "options",
    [
        "--model logistic",
        "--model multinomial_nb",
        "--model c45",
        "--model linear_svm --view pca",
        "--model voting:members=logistic+gaussian_nb --evaluate cv",
    ],
)
def test_the_file_names_no_rare_level_and_gives_all_of_them_one_answer(compared, people, options):
    model, unzipped = saved(compared(*PEOPLE, *options.split())[0])
    assert b"Common3x" in unzipped and b"Lone" not in unzipped
    lone = people[people["surname"].str.startswith("Lone")].assign(age=55.0)
    with pytest.warns(UserWarning, match="160 levels that the model pools"):
        assert np.ptp(model.predict_proba(lone)[:, 1]) < 1e-12


def test_the_board_and_the_script_pool_as_the_saved_model_does(compared, people, execute, matrices):
    comparison, files = compared(*PEOPLE, "--evaluate", "holdout", "--model", "logistic")
    with pytest.warns(UserWarning, match="pools"):
        answers = saved(comparison)[0].predict_proba(people.iloc[comparison.problem.split.scored])
    assert answers == pytest.approx(comparison.chosen.fit.result().scores)
    source = script_of(comparison, files)
    assert "Pooled(" in source
    assert matrices(execute(source)) == [comparison.measures(comparison.chosen).confusion.tolist()]


def test_the_file_holds_no_level_range_spelling_or_word_of_a_row_that_did_not_train_it(compared, people):
    people = people.assign(day=range(400), town=["Leeds", "York"] * 200, note=["the parcel came late again"] * 400)
    people["note"] += [f" on day {n}" for n in range(400)]
    people = people.astype({"weight": object})
    people.loc[390, ["age", "town", "note"]] = [123.456, "Secretville", "a letter about xylophones and other things"]
    people.loc[391, ["town", "weight"]] = ["LEEDS", "askdoctor"]
    people.to_csv("people.csv", index=False)
    words = ("people.csv", "--target", "ill", "--features", "age,weight,town,note", "--date", "day")
    comparison, _ = compared(*words, "--model", "logistic")
    assert {390, 391} <= set(comparison.problem.split.test) and comparison.problem.dataset.columns.texts == ("note",)
    model, unzipped = saved(comparison)
    assert b"parcel" in unzipped and b"Leeds" in unzipped
    sealed = (b"123.456", b"Secretville", b"xylophones", b"LEEDS", b"askdoctor")
    assert [word for word in sealed if word in unzipped] == []
    ages = people["age"][comparison.problem.split.train]
    assert json.loads(model.schema)["fields"][0]["span"] == [ages.min(), ages.max()]
    people.iloc[[391]].to_csv("new.csv", index=False)
    row = read_table("new.csv", like=model).iloc[0]
    assert row["town"] == "Leeds" and np.isnan(row["weight"])


def test_a_file_of_rare_levels_with_no_header_is_still_read(compared):
    model, _ = saved(compared(*PEOPLE, "--model", "logistic")[0])
    Path("new.csv").write_text("Lone001x,30.5\nLone002x,71.5\nLone003x,44.5\n")
    assert read_table("new.csv", like=model)["age"].tolist() == [30.5, 71.5, 44.5]


@pytest.mark.parametrize("rebalance", ["oversample", "undersample", "smote"])
def test_the_file_keeps_no_record_of_which_rows_were_resampled(compared, people, rebalance):
    comparison, _ = compared(*NUMBERS, "--evaluate", "holdout", "--model", f"logistic:rebalance={rebalance}")
    model, unzipped = saved(comparison)
    assert b"sample_indices_" not in unzipped and b"_fit_X" not in unzipped
    scored = people.iloc[comparison.problem.split.scored]
    assert model.predict_proba(scored) == pytest.approx(comparison.chosen.fit.result().scores)


@pytest.mark.parametrize("spec", ["random_forest:min_samples_leaf=9", "bagging:estimator=logistic"])
def test_the_file_keeps_no_class_weight_for_each_row(compared, people, spec):
    comparison, _ = compared(*NUMBERS, "--evaluate", "holdout", "--model", f"{spec},n_estimators=2,rebalance=weights")
    with zipfile.ZipFile(io.BytesIO(saved_model.to_skops(comparison, comparison.chosen))) as archive:
        arrays = [np.load(io.BytesIO(archive.read(name))) for name in archive.namelist() if name.endswith(".npy")]
    assert arrays and (len(comparison.problem.split.train),) not in [array.shape for array in arrays]
    scored = people.iloc[comparison.problem.split.scored]
    assert saved(comparison)[0].predict_proba(scored) == pytest.approx(comparison.chosen.fit.result().scores)


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("logistic", "It holds no training row."),
        ("tree:min_samples_leaf=5", "It holds no training row."),
        ("knn", "holds training rows"),
        ("voting:members=logistic+svm", "holds training rows"),
        ("tree", "leaf can rest on one row"),
        ("tree:min_samples_leaf=5,rebalance=oversample", "leaf can rest on one row"),
        ("gradient_boosting:n_estimators=3", "leaf can rest on one row"),
        ("logistic:calibration=isotonic", "isotonic"),
    ],
)
def test_each_kind_of_model_says_what_it_holds(compared, spec, says):
    comparison, _ = compared(*NUMBERS, "--model", spec)
    assert says in saved_model.contents(comparison, comparison.chosen)


def test_words_and_the_rare_levels_of_a_small_category_are_owned_up_to(compared, shop):
    shop.assign(plan=["alone", *shop["plan"][1:]]).to_csv("shop.csv", index=False)
    words = ("shop.csv", "--target", "churn", "--features", "plan,note", "--evaluate", "train")
    comparison, _ = compared(*words, "--model", "logistic")
    said = saved_model.contents(comparison, comparison.chosen)
    assert "the words of 'note'" in said and "some values of 'plan' have fewer than 5" in said
    assert "no training row" not in said


def test_an_experiment_of_format_2_keeps_its_levels_apart_and_its_model_says_so(compared):
    comparison, files = compared(*PEOPLE, "--model", "logistic")
    document = json.loads(stored.to_file(comparison.experiment, files)) | {"version": 2}
    del document["experiment"]["task"]["rare_levels_apart"]
    old = run(*stored.from_file(json.dumps(document).encode()), JobCache())
    model, unzipped = saved(old)
    surnames = old.problem.dataset.features["surname"]
    named = {name for name in surnames if name.encode() in unzipped}
    assert named == set(surnames.iloc[old.problem.split.train])
    assert "some values of 'surname' have fewer than 5 training rows" in model.contents


@pytest.mark.parametrize("task", [{}, {"pool_levels": True}])
def test_the_command_names_the_option_that_takes_an_old_experiments_rare_levels_out(compared, capsys, task):
    comparison, files = compared(*PEOPLE, "--model", "logistic")
    old = with_task(comparison.experiment, rare_levels_apart=True, **task)
    Path("old.json").write_bytes(stored.to_file(old, files))

    def names_someone(*more):
        assert main(["compare", "--experiment", "old.json", "--save-model", "m.skops", *more]) == 0
        with zipfile.ZipFile("m.skops") as archive:
            return b"Lone" in b"".join(map(archive.read, archive.namelist())).replace(b"\0", b"")

    assert names_someone() and "add --pool-rare-levels" in capsys.readouterr().err
    assert not names_someone("--pool-rare-levels")
    assert capsys.readouterr().err.endswith("It holds no training row.\n")
    assert opening_of(run(old, files, JobCache())) != opening_of(run(pooling_rare_levels(old), files, JobCache()))


def test_the_command_says_what_the_file_holds_and_the_file_names_its_libraries(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["compare", *PEOPLE, "--model", "logistic", "--save-model", "m.skops"]) == 0
    model = skops.io.load("m.skops", trusted=skops.io.get_untrusted_types(file="m.skops"))
    assert "in 'surname', only those with at least 5 rows" in model.contents
    assert f"m.skops: {model.contents}" in capsys.readouterr().err
    assert (model.versions["scikit-learn"], model.versions["numpy"]) == (sklearn.__version__, np.__version__)


@pytest.mark.parametrize("spec", ["logistic", "knn:n_neighbors=3"])
@pytest.mark.parametrize("budget", ["--top 20", "--rule budget --level 0.1"])
def test_under_a_budget_a_row_gets_one_answer_in_any_batch(compared, people, spec, budget):
    model, _ = saved(compared(*NUMBERS, "--model", spec, *budget.split())[0])
    rows = people.sort_values("age").iloc[::21]
    together, scores = model.predict(rows), model.predict_proba(rows)[:, 1]
    assert together.tolist() == [model.predict(rows.iloc[[at]])[0] for at in range(len(rows))]
    assert together.tolist() == np.where(scores > model.threshold, "yes", "no").tolist()
    assert (together[scores.argmin()], together[scores.argmax()]) == ("no", "yes")


def test_the_cut_off_flags_the_boards_rows_and_ranking_spends_the_budget_on_any_batch(compared, people):
    comparison, _ = compared(*NUMBERS, "--model", "logistic", "--top", "20")
    model, _ = saved(comparison)
    assert (model.predict(people.iloc[comparison.problem.split.scored]) == "yes").sum() == 20
    best = np.argsort(-model.predict_proba(people)[:, 1])
    for budget, count in (({}, 20), ({"top": 3}, 3), ({"share": 0.1}, 40)):
        assert set(np.flatnonzero(model.predict_top(people, **budget) == "yes")) == set(best[:count])
    for budget in ({"top": 0}, {"top": 2.5}, {"share": 10}, {"top": 3, "share": 0.1}):
        with pytest.raises(InputError, match=r"`top`|`share`"):
            model.predict_top(people, **budget)


@pytest.mark.parametrize(
    ("scores", "budget", "flagged"),
    [
        ([0.9, 0.5, 0.5, 0.5, 0.1], 2, 1),
        ([0.9, 0.5, 0.5, 0.5, 0.1], 3, 4),
        ([1.0, 1.0, 1.0, 1.0, 0.1], 1, 4),
        ([0.9, 0.0, 0.0, 0.0, 0.0], 4, 1),
        ([0.3, 0.3, 0.3, 0.3, 0.3], 4, 0),
    ],
)
def test_rows_that_tie_at_the_cut_off_go_together(scores, budget, flagged):
    scores = np.array(scores)
    cut_off = clear_of_ties(scores[budget], scores, np.arange(5) < budget)
    assert [(scores + noise > cut_off).sum() for noise in (-2e-16, 0, 2e-16)] == [flagged] * 3


def test_a_file_from_before_predict_top_also_judges_each_row_alone_and_can_still_rank(compared, people):
    model, _ = saved(compared(*NUMBERS, "--model", "logistic", "--top", "20")[0])
    del model.versions, model.contents
    least_likely = people.iloc[[model.predict_proba(people)[:, 1].argmin()]]
    assert model.predict(least_likely).tolist() == ["no"]
    assert (model.predict_top(people) == "yes").sum() == 20
