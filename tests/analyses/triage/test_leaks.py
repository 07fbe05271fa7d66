import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from boundarylab.core import read_table
from boundarylab.core.analyses.triage import words

pytestmark = pytest.mark.slow

LEAKS = {
    "numeric": lambda y, rng: y * rng.uniform(20, 30, len(y)) + rng.random(len(y)),
    "categorical": lambda y, rng: [f"code {4 * code + rng.integers(4)}" for code in y],
    "exact number": lambda y, rng: y + rng.normal(0, 0.05, len(y)),
    "noisy number": lambda y, rng: y + rng.normal(0, 0.22, len(y)),
    "noisy copy": lambda y, rng: np.array([*"uvw"])[np.where(rng.random(len(y)) < 0.04, rng.permutation(y), y)],
    "gaps": lambda y, rng: np.where(y == 1, rng.normal(size=len(y)), np.nan),
    "gaps in a category": lambda y, rng: np.where(y == 1, rng.choice(["price", "moved"], len(y)), None),
    "relabelled copy": lambda y, rng: np.array([*"uvw"])[y],
}


def planted(frame, kind):
    return frame.assign(refund=LEAKS[kind](pd.factorize(frame["y"], sort=True)[0], np.random.default_rng(1)))


def bundled(name, classes=None):
    data = getattr(datasets, f"load_{name}")(as_frame=True)
    frame = data.data.assign(y=data.target_names[data.target])
    return frame if classes is None else frame[data.target.isin(classes)]


@pytest.mark.parametrize("kind", LEAKS)
@pytest.mark.parametrize("table", ["even", "rare", "three classes"])
def test_a_planted_leak_is_named_and_left_out(checked, customers, clouds, table, kind):
    frame = {
        "even": customers(400),
        "rare": customers(600, shift=-2.5),
        "three classes": clouds({"p": 200, "q": 120, "r": 80}, columns=4),
    }[table]
    verdict = checked(planted(frame, kind))
    assert verdict.left_out == ("refund",)
    assert (verdict.findings[0].code, verdict.findings[0].columns) == ("leak", ("refund",))


@pytest.mark.parametrize("kind", ["numeric", "exact number", "categorical", "gaps", "relabelled copy"])
@pytest.mark.parametrize("name", ["iris", "breast_cancer"])
def test_a_leak_is_found_in_a_table_that_is_easy_anyway(checked, name, kind):
    assert checked(planted(bundled(name), kind)).leaks == ("refund",)


def test_two_leaks_do_not_vouch_for_each_other(checked, customers):
    frame = planted(planted(customers(), "numeric").rename(columns={"refund": "fee"}), "categorical")
    assert set(checked(frame).leaks) == {"fee", "refund"}


def test_a_leak_is_out_of_the_headline_until_it_is_kept_and_is_scored_both_ways(finished, customers):
    frame = planted(customers(), "numeric")
    honest, doubted, kept = finished(customers()), finished(frame), finished(frame, keep=["refund"])
    assert doubted.best.auc == honest.best.auc < 0.9
    assert doubted.other_way > 0.99
    assert "refund" not in doubted.importances
    assert "That leaves out 'refund'; with it, the AUC is 1.000." in words.signal(doubted).details
    assert (kept.left_out, kept.leaks) == ((), ("refund",))
    assert kept.best.auc > 0.99
    assert kept.other_way == pytest.approx(honest.recommended.auc)


def test_a_table_of_leaks_alone_keeps_them_and_says_so(checked, customers):
    frame = customers()[["y"]]
    case = checked(frame.assign(a=frame["y"] + "!", b=frame["y"] + "?", c=frame["y"] + ".")).case
    assert list(case.features) == ["a", "b", "c"]
    warned = [finding for finding in case.findings if finding.code == "leak" and not finding.heeded]
    assert {name for finding in warned for name in finding.columns} == {"a", "b", "c"}


@pytest.mark.parametrize("classes", [None, (0, 1), (0, 2), (1, 2)])
def test_iris_is_no_leak(checked, classes):
    assert [checked(bundled("iris", classes), seed=seed).leaks for seed in range(8)] == [()] * 8


@pytest.mark.parametrize(
    ("name", "classes"), [("wine", None), ("wine", (0, 1)), ("wine", (0, 2)), ("wine", (1, 2)), ("breast_cancer", None)]
)
def test_other_easy_datasets_are_no_leaks(checked, name, classes):
    assert [checked(bundled(name, classes), seed=seed).leaks for seed in range(3)] == [()] * 3


@pytest.mark.parametrize("spread", [0.05, 0.15, 0.3])
@pytest.mark.parametrize("labels", ["pq", "pqr"])
def test_easy_blobs_are_no_leaks(checked, clouds, labels, spread):
    assert checked(clouds(dict.fromkeys(labels, 100), spread=spread)).leaks == ()


@pytest.mark.parametrize("without", [None, "Adelie", "Chinstrap", "Gentoo"])
def test_penguins_measurements_are_no_leaks(checked, corpus, without):
    frame = read_table(corpus / "files" / "penguins.csv").rename(columns={"species": "y"})
    # Chinstraps and gentoos share no island, so between those two the island does give the answer away.
    assert set(checked(frame[frame["y"] != without]).leaks) <= ({"island"} if without == "Adelie" else set())


def test_gaps_that_fall_at_random_are_no_leak(checked, customers):
    frame = customers()
    assert checked(frame.assign(c=frame["c"].mask(np.random.default_rng(1).random(300) < 0.4))).leaks == ()


def test_text_that_gives_the_answer_away_is_pointed_out(finished, customers):
    frame = customers(150)[["a", "y"]]
    notes = [f"the customer said {answer} in call number {n} with us" for n, answer in enumerate(frame["y"])]
    assert [(f.code, f.columns) for f in finished(frame.assign(note=notes)).findings] == [("dominant", ("note",))]


def test_perfect_columns_that_pass_for_an_easy_table_are_pointed_out(finished, customers):
    frame, noise = customers(150), np.random.default_rng(1).normal(size=(2, 150))
    left = frame["y"] == "yes"
    verdict = finished(frame.assign(refund=50 * left + 3 * noise[0], fee=20 * left + noise[1]))
    assert [(f.code, set(f.columns)) for f in verdict.findings] == [("dominant", {"refund", "fee"})]


def test_a_perfect_column_of_two_is_pointed_out(finished, customers):
    frame = customers(150)[["a", "y"]]
    verdict = finished(frame.assign(refund=frame["y"].map({"yes": "paid", "no": "none paid"})))
    assert [(f.code, f.columns) for f in verdict.findings] == [("dominant", ("refund",))]
