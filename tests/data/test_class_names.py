"""A class is shown with its target where its label says nothing alone, and data keeps the labels."""

import pandas as pd
import pytest

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import Generated
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.figures.style import class_styles


def table(target, labels):
    return pd.DataFrame({"age": [row // 6 * 7 % 20 for row in range(120)], target: labels * (120 // len(labels))})


def legend(comparison):
    return {style.label for style in class_styles(comparison)}


@pytest.mark.parametrize(
    ("target", "labels", "shown"),
    [
        ("low", [0, 1], {"low: 0", "low: 1"}),
        ("Churn", ["No", "Yes"], {"Churn: No", "Churn: Yes"}),
        ("krank", ["ja", "nein"], {"krank: ja", "krank: nein"}),
        ("class", ["e", "p"], {"class: e", "class: p"}),
        ("income", ["<=50K", ">50K"], {"income: <=50K", "income: >50K"}),
        ("Paid?", ["N", "Y"], {"Paid? N", "Paid? Y"}),
        ("stars", ["1", "2", "unrated"], {"stars: 1", "stars: 2", "stars: unrated"}),
        ("speed", ["F", "M", "VF"], {"speed: F", "speed: M", "speed: VF"}),
        ("outcome", ["died", "survived"], {"died", "survived"}),
        ("pet", ["猫", "犬"], {"猫", "犬"}),
        ("abcdefghij" * 13, [0, 1], {"abcdefghijabcdefghijabc…: 0", "abcdefghijabcdefghijabc…: 1"}),
    ],
)
def test_a_label_that_says_nothing_alone_is_shown_with_its_target(study, target, labels, shown):
    assert legend(study(table(target, labels), "logistic")) == shown


def test_a_name_that_the_user_gave_is_shown_as_given(study):
    task = TargetSpec("low", class_names=(("1", "L"),))
    assert legend(study(table("low", [0, 1]), "logistic", task=task)) == {"low: 0", "L"}


def test_the_sides_of_a_cut_and_the_rest_name_their_target(study):
    stars = table("stars", [1, 2, 3])
    assert legend(study(stars, "logistic", task=TargetSpec("stars", cut=2))) == {"stars: 2 or less", "stars: over 2"}
    against_rest = Decision(positive="3", against_rest=True)
    assert legend(study(stars, "logistic", decision=against_rest)) == {"stars: not 3", "stars: 3"}


def test_generated_classes_keep_their_letters(study):
    assert legend(study(Generated("moons"), "logistic")) == {"A", "B"}


def test_a_command_names_the_target_in_its_text_and_not_in_its_json(command, tmp_path):
    table("low", [0, 0, 1]).to_csv(file := tmp_path / "births.csv", index=False)
    words = ("compare", str(file), "--target", "low", "--model", "logistic")
    assert "'low: 1' is flagged above" in command(*words).out
    document = command(*words, "--json").json
    assert (document["classes"], document["positive"]) == (["0", "1"], "1")
