"""The report's first page tells the decision truly, in plain words."""

import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest

from boundarylab.core import compare, evaluate
from boundarylab.core.analyses.deciding import sealed
from boundarylab.core.comparison.running import run
from boundarylab.core.export.report_first_page import first_page

JARGON = re.compile(r"AUC|t\*|Brier|precision|recall|threshold|\bfolds?\b|validation|\blift\b|\bpositives?\b|\brows?\b")
MONEY = re.compile(r"cost|sav(?:e|ing)|loss|earn[si]\b")
COSTS = {"cost_fp": 10, "cost_fn": 40, "currency": "€", "volume": "20,000 customers a month"}


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.normal(size=500), "visits": rng.normal(size=500)}).round(3)
    risk = frame["age"] + 0.7 * rng.normal(size=500)
    frame["worth"] = rng.uniform(5, 90, 500).round()
    return frame.assign(status=np.where(risk > 0.5, "gone", "loyal"), tier=pd.cut(risk, 3, labels=["lo", "mid", "hi"]))


def compared(customers, target="status", models=("logistic",), **options):
    return compare(customers, target, list(models), features=["age", "visits"], **options)


def page_of(result, comparison=None):
    made = first_page(comparison or result._comparison, result._files, title="T", about="", relied_on=(), shifted=False)
    return made.page + made.overflow


def words(html):
    return unescape(re.sub(r"<[^>]*>", " ", html)).replace("  ", " ")


def marks(html):
    """How many marks of each kind the picture draws."""
    drawn = html.split("</svg>")[0]
    return {fate: steps.count("M") for fate, steps in re.findall(r'<path class="(\w+)" d="([^"]*)"', drawn)}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "That rule is flagging none of them. All mistakes count alike."),
        ({"evaluate": "cv", "test_share": 0}, "500 cases, each judged by a version of the model that had not learnt"),
        ({"evaluate": "train"}, "will probably do worse on new ones"),
        ({"rule": "budget", "level": 0.1}, "and flag the top 10%"),
        ({"rule": "recall", "level": 0.8}, "at least 80% of the 'gone' cases are caught"),
        ({"rule": "precision", "level": 0.6}, "With 90% confidence, at least 60% of those flagged are really 'gone'"),
        ({"rule": "recall", "level": 0.999}, "That is no promise, since the past cases cannot show it"),
        ({"evaluate": "cv", "repeats": 2}, "the average of 2 such trials on the same cases"),
        ({"target": "tier"}, "The commonest mistake is to take"),
        (COSTS, "a false alarm costs €10 and a miss costs €40"),
        (COSTS | {"review_cost": 3}, "that score from 0.075 to 0.7 to a person"),
        (COSTS | {"prevalence": 0.05}, "assumes that 5% of new customers are 'gone'"),
        (COSTS | {"threshold": 0.99}, "not worth using: flagging them all did better"),
        (COSTS | {"gain": 1, "cost_fp": 500}, "After its costs, the decision loses about €"),
        (COSTS | {"cost_fn": None, "miss_column": "worth"}, "the more there is at stake"),
        ({"target": "tier", "review_cost": 0.3, "currency": "€"}, "a wrong answer costs €1, and a review €0.30"),
    ],
)
def test_every_kind_of_decision_is_told_without_jargon_and_drawn_as_1000_marks(customers, options, said):
    text = words(html := page_of(compared(customers, **options)))
    assert said in text and JARGON.findall(text) == [] and sum(marks(html).values()) == 1000
    assert bool(MONEY.search(text)) == ("currency" in options)


def test_the_picture_counts_a_column_of_scores_as_a_person_would():
    frame = pd.DataFrame({"test": np.repeat([0.9, 0.5, 0.1], [20, 30, 50])})
    frame["y"] = np.repeat(["ill", "well"] * 3, [17, 3, 14, 16, 4, 46])
    text = words(html := page_of(evaluate(frame, "y", "test", positive="ill", cost_fp=5, cost_fn=5, review_cost=1)))
    expected = {
        "caught": 170,
        "false_alarm": 30,
        "reviewed_positive": 140,
        "reviewed": 160,
        "missed": 40,
        "passed": 460,
    }
    assert marks(html) == expected and "catches 89% (" in text
    assert "scores come from elsewhere" in text and "only 35 were 'ill'" in text


def test_the_page_follows_the_test_from_sealed_to_opened_to_opened_again(customers):
    result = compared(customers, evaluate="holdout", **COSTS)
    board, files = result._comparison, result._files
    assert "is still sealed" in words(page_of(result))

    opened = run(sealed.opened(board), files, board.job_cache)
    text = words(html := page_of(result, opened))
    (caught, missed), (alarms, passed) = (
        sealed.sealed_measures(opened, opened.chosen, board.job_cache).result().confusion
    )
    assert list(marks(html).values()) == [10 * caught, 10 * alarms, 10 * missed, 10 * passed]
    assert "a final test on 100 customers, which played no part" in text and "sealed" not in text

    moved = run(opened.experiment.deciding(threshold=0.6), files, board.job_cache)
    assert "has been used for an earlier choice" in (text := words(page_of(result, moved)))
    assert "come from a final test" not in text
    text = words(page_of(result, run(sealed.opened(moved), files, board.job_cache)))
    assert "was opened 2 times" in text and "played no part" not in text


def test_a_model_that_is_not_top_of_the_leaderboard_has_its_reason(customers):
    result = compared(customers, models=["baseline", "logistic"], **COSTS)
    text = words(page_of(result))
    assert "'Logistic' came top" in text and "is unlikely to be luck" in text and "the author's choice" in text
    board = result._comparison
    assert "came top" not in page_of(result, replace(board, experiment=replace(board.experiment, chosen=1)))


def test_users_text_stays_text(customers):
    frame = customers.rename(columns={"status": "<b>s"}).replace({"gone": "<b>g"})
    options = COSTS | {"currency": "<b>", "volume": "9 x<b> a <b>"}
    html = page_of(compared(frame, "<b>s", positive="<b>g", **options))
    assert "<b>" not in html and "On 9 x<b> a <b>, the model" in words(html)
