import pytest

SMALL = ["--dataset", "moons:rows=150,noise=0.3", "--folds", 3]


def test_json_gives_every_trial_and_the_best(command):
    grid = ["--grid", "C=1e-4+inf", "--grid", "polynomial=1+3"]
    document = command("tune", *SMALL, "--model", "logistic", *grid, "--metric", "brier", "--json").json
    trials = document["trials"]
    assert [trial["parameters"] for trial in trials] == [
        {"C": c, "polynomial": p} for c in (1e-4, "inf") for p in (1, 3)
    ]
    assert document["best"].pop("expected") >= document["best"]["score"]
    assert document["best"] == min(trials, key=lambda trial: trial["score"])
    assert (document["best"]["parameters"]["C"], document["lower_is_better"]) == ("inf", True)


def test_settings_that_are_named_are_held_and_the_others_searched(command):
    trials = command("tune", *SMALL, "--model", "tree:max_depth=2", "--trials", 3, "--json").json["trials"]
    assert [list(trial["parameters"]) for trial in trials] == [["min_samples_leaf"]] * 3
    assert all("max_depth=2" in trial["model"] for trial in trials)


def test_the_pick_is_printed_as_an_option_that_compare_takes(command):
    out = command("tune", *SMALL, "--model", "knn", "--grid", "n_neighbors=1+9").out
    assert "Best: --model knn:n_neighbors=9\n" in out


def test_a_budget_too_short_for_any_trial_is_still_a_result(command):
    document = command("tune", *SMALL, "--model", "knn", "--budget", 1e-9, "--trials", 5, "--json").json
    assert (document["best"], document["trials"]) == (None, [])
    assert "ran out after 0 of 5 trials" in document["notes"][0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--model knn --grid k=1+2", "n_neighbors"),
        ("--model knn --grid n_neighbors=0+2", "cannot be"),
        ("--model svm:kernel=linear --grid gamma=1+2", "makes no difference"),
        ("--model knn --model lda --learning-curve", "for one model"),
        ("--grid C", "for one model"),
        ("--model knn --trials 0", "from 1 to 1,000"),
        ("--model knn --metric luck", "luck"),
        ("--model knn --budget -1", "above 0"),
        ("--scores x1", "enough training rows"),
    ],
)
def test_bad_input_exits_with_2_and_one_plain_message(command, line, words):
    outcome = command("tune", *SMALL, *line.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err
