"""The script of a repeated cross-validation prints every repeat's matrix, and the board's means."""

import pytest

from tests.scripts import script_of


@pytest.mark.slow
@pytest.mark.parametrize("options", ["--target churn --rule recall --level 0.8", "--target tier"])
def test_the_script_makes_every_repeat(compared, execute, matrices, shop, options):
    shop.to_csv("shop.csv", index=False)
    words = f"shop.csv --features age,plan --model logistic --repeats 3 --test-share 0 {options}".split()
    comparison, files = compared(*words)
    output = execute(script_of(comparison, files))
    repeats = comparison.each_repeat(comparison.chosen)
    assert len(repeats) == 3 and matrices(output) == [each.measures(run).confusion.tolist() for each, run in repeats]
    if comparison.two_class:
        assert float(output.split()[-1]) == pytest.approx(
            comparison.measures(comparison.chosen).estimates["roc_auc"].value
        )
