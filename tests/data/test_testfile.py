import numpy as np
import pandas as pd
import pytest

from boundarylab.core import InputError, compare
from boundarylab.core.data.dataset import TargetSpec

TRAINING = pd.DataFrame(
    {
        "size": [1.5, 2.5, 3.5, 4.5, 1.6, 2.6, 3.6, 4.6],
        "colour": ["Red"] * 4 + ["Blue"] * 4,
        "y": ["Yes"] * 4 + ["No"] * 4,
    }
)


def confusion(test):
    document = compare(TRAINING, "y", ["tree"], test=pd.DataFrame(test)).to_dict()
    return document["classes"], document["models"][0]["confusion"]


def test_all_of_the_first_file_trains_and_all_of_the_second_scores(study, clouds):
    test = clouds({"a": 7, "b": 5}, seed=1)
    problem = study(clouds({"a": 20, "b": 20}), test=test).problem
    assert (len(problem.split.train), len(problem.split.test)) == (40, 0)
    assert problem.rows(problem.split.scored)["x1"].tolist() == test["x1"].tolist()


def test_columns_and_labels_match_in_any_order_and_letter_case():
    test = {"Y": ["yes", "no", "no"], "extra": [7, 8, 7], "COLOUR": ["red", "blue", "red"], "size": [1.1, 2.2, 3.3]}
    assert confusion(test) == (["No", "Yes"], [[1, 1], [0, 1]])


def test_a_column_that_is_empty_in_the_test_file_is_imputed():
    test = {"size": [np.nan] * 2, "colour": ["Red", "Blue"], "y": ["Yes", "No"]}
    assert confusion(test) == (["No", "Yes"], [[1, 0], [0, 1]])


def test_a_class_that_only_the_test_file_has_gets_a_row_and_is_never_predicted():
    test = {"size": [1.1, 2.2, 3.3], "colour": ["Red", "Blue", "Red"], "y": ["Yes", "No", "Maybe"]}
    assert confusion(test) == (["Maybe", "No", "Yes"], [[0, 0, 1], [0, 1, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ({"size": [1.1, 2.2], "y": ["Yes", "No"]}, "test file has no column colour"),
        ({"size": ["big", "small"], "colour": ["Red", "Blue"], "y": ["Yes", "No"]}, "'size' holds numbers.*'big'"),
        ({"size": [1.1, 2.2], "colour": ["Red", "Blue"], "y": ["oui", "non"]}, r"classes \(oui, non\) are not those"),
    ],
)
def test_a_test_file_that_does_not_match_is_refused(test, message):
    with pytest.raises(InputError, match=message):
        confusion(test)


def test_numeric_classes_that_the_training_file_lacks_altogether_are_refused(clouds):
    with pytest.raises(InputError, match="are not those of the training file"):
        compare(clouds({0: 10, 1: 10}), "y", ["tree"], test=clouds({5: 4, 6: 4}))


def test_a_numeric_class_that_only_the_test_file_has_keeps_its_rows(command, clouds, tmp_path):
    clouds({1: 10, 2: 10}).to_csv(tmp_path / "train.csv", index=False)
    clouds({1: 3, 2: 3, 3: 4}).to_csv(tmp_path / "test.csv", index=False)
    words = [tmp_path / "train.csv", "--test-file", tmp_path / "test.csv", "--target", "y", "--model", "lda"]
    document = command("compare", *words, "--json").json
    assert document["classes"] == ["1", "2", "3"]
    assert np.sum(document["models"][0]["confusion"], axis=1).tolist() == [3, 3, 4]


def test_a_target_that_is_cut_may_have_other_values_in_the_test_file(study, clouds):
    comparison = study(clouds({1: 10, 9: 10}), test=clouds({2: 3, 8: 4}), task=TargetSpec(cut=5))
    assert np.bincount(comparison.problem.dataset.y[comparison.problem.split.scored]).tolist() == [3, 4]
