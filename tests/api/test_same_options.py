"""The commands and the Python functions accept and refuse the same things. Each case runs both ways."""

import inspect
import re
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core import InputError, compare, evaluate, read_table, triage
from boundarylab.core.cli import _Parser
from boundarylab.core.cli.experiment import experiment_of, start_models
from boundarylab.core.cli.options import add_experiment
from boundarylab.core.experiment.options import Options
from boundarylab.core.runtime.jobs import JobCache

TWO, THREE = {"target": "y", "features": ["a", "b"]}, {"target": "tier", "features": ["a", "b"]}
MATRIX = [[0, 1, 1], [5, 0, 1], [1, 1, 0]]

# The keywords, and something that must then hold of the comparison.
ACCEPTED = [
    (TWO | {"validation_share": 0.3, "test_share": 0.1}, lambda c: len(c.problem.split.scored) == 60),
    (TWO | {"evaluate": "cv", "folds": 3, "test_share": 0}, lambda c: len(c.problem.split.folds) == 3),
    (TWO | {"repeats": 2, "test_share": 0}, lambda c: c.problem.split.repeats == 2),
    (TWO | {"rule": "recall", "confidence": 0.95}, lambda c: c.experiment.decision.confidence == 0.95),
    (TWO | {"target": "amt", "cut": 50}, lambda c: len(c.classes) == 2),
    (THREE | {"merge": [["low", "mid"]]}, lambda c: sorted(c.problem.dataset.counts) == [50, 150]),
    (THREE | {"drop": ["mid"]}, lambda c: set(c.classes) == {"low", "high"}),
    (THREE | {"cost_matrix": MATRIX}, lambda c: c.scorer.matrix.tolist() == MATRIX),
    (THREE | {"positive": "low", "cost_fn": 3}, lambda c: c.threshold == 0.25),
    (TWO | {"contact": 2, "gain": 10}, lambda c: c.threshold == 0.2),
    (TWO | {"gain": "amt", "top": 7}, lambda c: c.measures(c.chosen).estimates["flagged"].value == 7 / 160),
    (TWO | {"rule": "recall", "level": 0.8, "shared": True}, lambda c: c.experiment.decision.shared),
    (TWO | {"duplicates_together": True, "checks": False, "seed": 3}, lambda c: c.problem.seed == 3),
    (TWO | {"test": "rows.csv"}, lambda c: len(c.problem.split.scored) == 200),
    (TWO | {"scores": ["p"], "turn": ["p"]}, lambda c: c.experiment.task.turned == ("p",)),
    (TWO | {"axes": ["b", "a"], "all_rows": True}, lambda c: c.experiment.view.kind == "all"),
]
# The keywords, and those of them that the refusal must name.
REFUSED = [
    (TWO | {"cost_fn": 50, "miss_column": "amt"}, ["cost_fn", "miss_column"]),
    (TWO | {"cost_fn": 1, "miss_column": "amt"}, ["cost_fn", "miss_column"]),
    (TWO | {"top": 5, "shared": True}, ["shared"]),
    (TWO | {"rule": "budget", "level": 0.2, "shared": True}, ["shared"]),
    (TWO | {"shared": True}, ["shared", "rule"]),
    (TWO | {"level": 0.5}, ["level", "rule"]),
    (TWO | {"top": 5, "rule": "f1"}, ["top", "rule", "level"]),
    (TWO | {"contact": 2}, ["contact", "gain"]),
    (TWO | {"contact": 2, "gain": 9, "cost_fp": 1}, ["contact", "cost_fp"]),
    (TWO | {"cost_matrix": MATRIX}, ["cost_matrix", "cost_fp", "cost_fn"]),
    (THREE | {"cost_fp": 1}, ["cost_fp", "positive"]),
    (THREE | {"threshold": 0.3}, ["threshold", "positive"]),
    (TWO | {"test": "rows.csv", "evaluate": "cv"}, ["test", "evaluate"]),
    (TWO | {"axes": ["a"]}, ["axes"]),
    (TWO | {"axes": ["a", "b"], "view": "pca"}, ["axes", "view"]),
    (TWO | {"turn": ["p"]}, ["turn", "scores"]),
    (TWO | {"scores": ["p"], "models": None}, ["scores", "features", "test", "models"]),
    (TWO | {"rule": "f1", "threshold": 0.3}, []),
    (TWO | {"folds": 1}, []),
    (TWO | {"test_share": 0.9}, []),
    (THREE | {"drop": ["absent"]}, []),
]


@pytest.fixture(autouse=True)
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 200)).round(3)
    columns = {"a": a, "b": b, "amt": rng.uniform(1, 99, 200).round(2), "p": rng.random(200).round(3)}
    classes = {"y": np.where(a + rng.normal(size=200) > 0.5, "yes", "no"), "tier": ["low", "mid", "low", "high"] * 50}
    pd.DataFrame(columns | classes).to_csv("rows.csv", index=False)
    return read_table("rows.csv")


def flag(keyword):
    return "--" + {"test": "test-file", "models": "model"}.get(keyword, keyword.replace("_", "-"))


def by_command(keywords):
    words = ["rows.csv"]
    for name, value in ({"models": ["logistic"]} | keywords).items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        elif isinstance(value, list):
            rows = value if isinstance(value[0], list) else [value]
            words += [flag(name), "/".join(",".join(map(str, row)) for row in rows)]
        elif value is not None:
            words += [flag("gain_column" if name == "gain" and isinstance(value, str) else name), str(value)]
    add_experiment(parser := _Parser())
    arguments = parser.parse_args(words)
    return start_models(arguments, *experiment_of(arguments), JobCache())


def by_function(frame, keywords):
    test = {"test": read_table(keywords["test"])} if "test" in keywords else {}
    return compare(frame, **{"models": ["logistic"]} | keywords | test)._comparison


def case_name(case):
    return " ".join(name for name in case[0] if name not in TWO)


@pytest.mark.parametrize(("keywords", "holds"), ACCEPTED, ids=map(case_name, ACCEPTED))
def test_both_make_the_same_experiment(frame, keywords, holds):
    command, function = by_command(keywords), by_function(frame, keywords)
    assert holds(command) and holds(function)
    split = replace(function.experiment.split, test_file=command.experiment.split.test_file)
    assert replace(function.experiment, source=command.experiment.source, split=split) == command.experiment
    assert (command.measures(command.chosen).confusion == function.measures(function.chosen).confusion).all()


@pytest.mark.parametrize(("keywords", "named"), REFUSED, ids=map(case_name, REFUSED))
def test_both_refuse_and_each_names_the_options_as_its_caller_spells_them(frame, keywords, named):
    with pytest.raises(InputError) as command:
        by_command(keywords)
    with pytest.raises(InputError) as function:
        by_function(frame, keywords)
    assert re.findall(r"`(\w+)`", str(function.value)) == named
    respelt = re.sub(r"`(\w+)`", lambda found: flag(found[1]), str(function.value))
    assert respelt == str(command.value).replace(" or --gain-column", "")


def test_every_option_is_a_keyword():
    under_other_names = {"model", "test_file", "gain_column", "labels"}
    options = {each.name for each in fields(Options)} - under_other_names
    assert options - set(inspect.signature(compare).parameters) == set()
    assert options - set(inspect.signature(triage).parameters) == set()


def test_evaluate_and_triage_refuse_an_idle_cost_too(frame):
    for call in (lambda **costs: evaluate(frame, "y", "p", **costs), lambda **costs: triage(frame, "y", **costs)):
        with pytest.raises(InputError, match="`cost_fn` has no effect beside `miss_column`"):
            call(cost_fn=50, miss_column="amt")


def test_a_way_out_from_deeper_down_names_the_keyword(frame):
    guesses = pd.DataFrame({"y": frame["y"], "predicted_probability": 0.5 * (frame["y"] == "yes") + frame["p"] / 2})
    with pytest.raises(InputError, match=r"\(`keep`\)"):
        compare(guesses, "y", ["logistic"])


@pytest.mark.parametrize("keywords", [{"cut": "high"}, {"cost_matrix": "0,1/1,0"}, {"cost_matrix": [0, 1]}])
def test_a_keyword_of_the_wrong_type_is_named(frame, keywords):
    with pytest.raises(InputError, match=f"`{next(iter(keywords))}`"):
        compare(frame, "tier", ["logistic"], **keywords)


def test_without_checks_the_seed_does_not_move_the_sealed_rows_and_no_finding_is_acted_on(frame):
    doubled = pd.concat([frame[["a", "b", "y"]]] * 2)
    splits = [
        compare(doubled, "y", ["logistic"], evaluate="holdout", checks=checks, seed=seed)._comparison.problem.split
        for checks, seed in ((True, 0), (False, 0), (False, 1))
    ]
    assert splits[0].test.tolist() == splits[1].test.tolist() == splits[2].test.tolist()
    assert [bool(set(split.train % 200) & set(split.scored % 200)) for split in splits] == [False, True, True]
