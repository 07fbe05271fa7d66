from dataclasses import replace

import pandas as pd
import pytest

from boundarylab.core import compare
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.edits import with_target
from boundarylab.core.experiment.settings import Experiment


def table(target, counts):
    labels = [label for label, count in counts.items() for _ in range(count)]
    return pd.DataFrame({"x": [(7 * n) % 23 / 3 for n in range(len(labels))], target: labels})


@pytest.mark.parametrize(
    ("target", "common", "rare"),
    [
        ("y", "1", "0"),
        ("y", "1", "-1"),
        ("bought", "Yes", "No"),
        ("bought", "Y", "N"),
        ("bought", "TRUE", "FALSE"),
        ("gekauft", "ja", "nein"),
        ("outcome", "fraud", "ok"),
        ("outcome", "Churned", "Stayed"),
        ("outcome", "disease", "no disease"),
        ("outcome", "smoker", "non-smoker"),
        ("outcome", "Positive", "Negative"),
        ("is_renewal", "renewed", "lapsed"),
        ("survived", "Survived", "Died"),
        ("No-show", "No show", "Show"),
    ],
)
def test_the_event_is_positive_though_it_is_the_commoner_class(study, target, common, rare):
    assert study(table(target, {common: 45, rare: 15})).positive == common


@pytest.mark.parametrize(
    ("target", "common", "rare"),
    [("sex", "M", "F"), ("sex", "F", "M"), ("y", "1", "2"), ("y", "2", "1"), ("Class", "Class1", "Class2")],
)
def test_where_no_class_is_an_event_the_rarest_is_positive(study, target, common, rare):
    assert study(table(target, {common: 45, rare: 15})).positive == rare


def test_among_many_classes_a_word_marks_the_event_and_a_number_does_not(study):
    assert study(table("outcome", {"ok": 60, "fraud": 70, "refund": 55})).positive == "fraud"
    assert study(table("grade", {"0": 60, "1": 70, "2": 55})).positive == "2"


def test_renaming_a_class_leaves_it_positive(study):
    task = TargetSpec(class_names=(("1", "stayed"), ("0", "left")))
    assert study(table("y", {"1": 45, "0": 15}), task=task).positive == "stayed"


def test_true_is_positive_in_a_frame_of_booleans():
    result = compare(table("y", {True: 45, False: 15}), "y", ["baseline"], view="scores")
    assert result.to_dict()["positive"].casefold() == "true"


def test_an_experiment_of_format_2_keeps_the_rarest_class_until_its_target_changes(study):
    old = stored.from_link("2." + stored.to_link(Experiment(task=TargetSpec("y"))).partition(".")[2])
    frame = table("y", {"yes": 45, "no": 15})
    assert study(frame, task=old.task).positive == "no"
    assert study(frame, task=stored.from_link(stored.to_link(old)).task).positive == "no"
    assert study(frame.rename(columns={"y": "z"}), task=with_target(old, "z").task).positive == "yes"
    assert study(frame, task=replace(old.task, by_rarity=False)).positive == "yes"
