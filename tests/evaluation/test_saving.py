"""A volume is read as it is typed, and the total saving is what a count by hand gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core import InputError, compare, evaluate
from boundarylab.core.analyses.deciding import sealed
from boundarylab.core.analyses.deciding.threshold import account
from boundarylab.core.comparison.running import run
from boundarylab.core.comparison.saving import judged_on_board, saving_on_board
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.evaluation.saving import best_saving
from boundarylab.core.experiment.money import Money, Volume

# Above 0.5, the score catches 3 of the 4 positives, and flags 1 of the 6 negatives.
TEN = pd.DataFrame(
    {
        "p": [0.95, 0.9, 0.7, 0.6, 0.45, 0.15, 0.12, 0.1, 0.05, 0.02],
        "worth": [100.0, 2, 50, 3, 80, 1, 60, 2, 4, 70],
        "y": ["ill", "ill", "well", "ill", "ill", "well", "well", "well", "well", "well"],
    }
)


def result(frame=TEN, **options):
    return evaluate(frame[["p", "y", *(["worth"] if "miss_column" in options else [])]], "y", "p", **options)


def saving(**options):
    return result(positive="ill", **options).to_dict()["saving"]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (20000, (20_000, "", "")),
        ("20 000", (20_000, "", "")),
        ("20\u202f000 men", (20_000, "men", "")),
        ("20.000/month", (20_000, "", "per month")),
        ("20,000 customers a month", (20_000, "customers", "a month")),
        ("20k orders per week", (20_000, "orders", "per week")),
        ("about 1,5 million B2B calls every 2 years", (1_500_000, "B2B calls", "every 2 years")),
        ("1,00,000 daily claims", (100_000, "claims", "a day")),
        ("2 hundred thousand", (200_000, "", "")),
    ],
)
def test_a_volume_is_read_as_people_type_it_and_as_it_is_shown(typed, read):
    assert Volume.parse(typed) == Volume(*read) == Volume.parse(str(Volume(*read)))


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("many", "does not start with a number"),
        ("-5", "does not start with a number"),
        ("0", "cannot be 0"),
        ("20-30k", "a range"),
        ("20 to 30 thousand", "a range"),
        ("5%", "a share"),
        ("2.5", "no whole number"),
        ("20,00", "groups of three"),
        ("1.500k", "decimals or for thousands"),
        ("9" * 400, "cannot be"),
    ],
)
def test_a_volume_that_could_be_misread_is_refused_with_the_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        Volume.parse(typed)


def test_a_sign_leads_an_amount_and_a_name_follows_it():
    said = [Money(currency).amount(-1234.5 * size) for currency, size in (("€", 10), ("US$", 0.002), ("hours", 10))]
    assert said == ["−€12,345", "−US$2.469", "−12,345 hours"] and Money("£").amount(2.5) == "£2.50"


@pytest.mark.parametrize(
    ("options", "against", "per_ten"),
    [
        # The model costs 10 + 30. Flagging everyone costs 6 × 10, and no one 4 × 30.
        ({"cost_fp": 10, "cost_fn": 30, "threshold": 0.5}, "flag_everyone", 60 - 40),
        ({"cost_fp": 30, "cost_fn": 20, "threshold": 0.5}, "flag_no_one", 80 - 50),
        ({"cost_fp": 1, "cost_fn": 30, "threshold": 0.5}, "flag_everyone", 6 - 31),
        # It earns 3 × 20 − 4 × 5, and contacting everyone earns 4 × 20 − 10 × 5.
        ({"contact": 5, "gain": 20, "threshold": 0.5}, "flag_everyone", 40 - 30),
        # The top 2 earn 2 × 15. Any 2 earn a fifth of what everyone does.
        ({"contact": 5, "gain": 20, "rule": "budget", "level": 0.2}, "flag_at_random", 30 - 6),
        ({"contact": 9, "gain": 20, "rule": "budget", "level": 0.2}, "flag_no_one", 22 - 0),
        # Scores from 0.2 to 0.8 are cheaper to review. There are 3 of them, and no mistake is left.
        ({"cost_fp": 10, "cost_fn": 10, "review_cost": 2}, "review_everyone", 20 - 6),
        # Of 10 cases in use, 1 is positive: it misses 1/4 of that, and flags 1/6 of the 9 others.
        ({"cost_fp": 10, "cost_fn": 80, "threshold": 0.5, "prevalence": 0.1}, "flag_no_one", 80 - (20 + 15)),
        # Flagging all that are worth over 70 misses 2 + 3. The model misses 80, and has a false alarm.
        ({"cost_fp": 10, "miss_column": "worth", "threshold": 0.5}, "flag_by_stakes", 5 - 90),
        # The two with most at stake leave 2 + 3. By expected value, the model flags 100 and a false alarm of 50.
        ({"cost_fp": 10, "miss_column": "worth", "rule": "budget", "level": 0.2}, "flag_highest_stakes", 5 - 95),
        ({"cost_fp": 10, "cost_fn": 10, "threshold": 0.99}, "flag_no_one", 0),
    ],
)
def test_the_total_is_what_a_count_by_hand_gives(options, against, per_ten):
    found = saving(currency="€", volume="20k patients a year", **options)
    assert (found["against"], found["total"]) == (against, pytest.approx(2000 * per_ten))
    assert found["interval"][0] <= found["total"] <= found["interval"][1]
    said = "saves about €" if per_ten > 0 else "makes a loss of about €" if per_ten else "does no better"
    assert f"On 20,000 patients a year, the model {said}" in found["message"]


def test_a_budget_in_rows_is_kept_on_the_volume():
    found = saving(contact=5, gain=20, top=4, volume=20)  # a fifth of them, and so 2 of these 10
    assert found["total"] == pytest.approx(2 * (30 - 6)) and "out of those 20, which is 20%" in found["message"]


def test_without_costs_it_counts_mistakes_or_catches_and_speaks_of_no_money():
    mistakes, catches = saving(volume=100), saving(volume=100, rule="budget", level=0.2)
    assert "makes about 20 fewer mistakes" in mistakes["message"] and "flagging none" in mistakes["message"]
    assert "catches about 12 more 'ill'" in catches["message"] and "as many at random" in catches["message"]
    assert not any(word in each["message"] for word in ("sav", "cost", "loss") for each in (mistakes, catches))
    with pytest.raises(InputError, match="`currency` has no effect without costs"):
        saving(currency="€")


def test_many_classes_are_set_against_the_cheapest_single_answer(clouds):
    costs = np.array([[0, 1, 1], [9, 0, 9], [1, 1, 0]])
    found = compare(clouds({"a": 100, "b": 30, "c": 70}), "y", ["lda"], cost_matrix=costs, volume=500).to_dict()
    counts = np.array(found["models"][0]["confusion"])
    always_b = counts.sum(axis=1) @ costs[:, 1]
    assert found["saving"]["total"] == pytest.approx(500 * (always_b - (counts * costs).sum()) / counts.sum())
    assert "answering 'y: b' for them all" in found["saving"]["message"]


def test_repeats_give_the_saving_that_their_mean_cost_implies_and_do_not_narrow_its_interval(clouds):
    frame = clouds({"a": 100, "b": 100}, spread=1.5)
    once, often = (compare(frame, "y", ["knn"], cost_fn=2, evaluate="cv", repeats=n).to_dict() for n in (1, 4))
    assert often["saving"]["per_case"] == pytest.approx(0.5 - often["models"][0]["metrics"]["cost"])
    assert np.ptp(often["saving"]["interval"]) == pytest.approx(np.ptp(once["saving"]["interval"]), rel=0.15)


def test_copies_of_a_customer_do_not_narrow_the_interval(study, clouds):
    def width(frame, **split):
        board = study(frame, "lda", split=Splitting("cv", test=0, **split))
        low, high = saving_on_board(board, board.chosen).interval
        return high - low

    once = clouds({"a": 100, "b": 100}, spread=1.5)
    copies = once.loc[once.index.repeat(9)].reset_index(names="customer")
    assert width(copies, group="customer") == pytest.approx(width(once), rel=0.25)


@pytest.mark.slow
@pytest.mark.parametrize(("prevalence", "width"), [(None, 0.478), (0.05, 0.102)])
def test_the_interval_holds_the_true_saving_nineteen_times_in_twenty(prevalence, width):
    """The score flags 80% of the positives and 10% of the negatives. `width` is 3.92 true standard errors."""
    rng, share, held = np.random.default_rng(0), prevalence or 0.3, []
    true = min(share * 8, 1 - share) - (share * 0.2 * 8 + (1 - share) * 0.1)
    for _ in range(100):
        ill = rng.random(300) < 0.3
        flagged = rng.random(300) < np.where(ill, 0.8, 0.1)
        frame = pd.DataFrame({"p": 0.1 + 0.7 * flagged + rng.random(300) / 10, "y": np.where(ill, "ill", "well")})
        board = result(frame, positive="ill", cost_fn=8, threshold=0.5, prevalence=prevalence)._comparison
        low, high = saving_on_board(board, board.chosen).per_case.interval
        held.append((low <= true <= high, high - low))
    assert np.mean(held, axis=0)[0] >= 0.9 and np.mean(held, axis=0)[1] == pytest.approx(width, rel=0.15)


def test_the_text_and_the_words_on_costs_carry_the_currency():
    found = result(positive="ill", cost_fp=10, cost_fn=30, threshold=0.5, currency="CHF", volume="1k a day")
    assert "On 1,000 cases a day, the model saves about 2,000 CHF against the best rule" in repr(found)
    said = " ".join(account(found._comparison, found._comparison.chosen))
    assert "costs 4 CHF" in said and "costs 6 CHF" in said


def test_a_currency_and_a_volume_change_no_fit_and_leave_the_test_clean(clouds):
    first = compare(clouds({"a": 100, "b": 100}), "y", ["lda"], cost_fn=3)
    board, files = first._comparison, first._files
    later = run(replace(sealed.opened(board), money=Money("€", Volume(500))), files, board.job_cache)
    seal = sealed.seal_of(later, files, board.job_cache)
    assert later.chosen.fit is board.chosen.fit and seal.current and seal.clean


@pytest.mark.slow
def test_the_command_gives_the_saving_on_the_board_and_on_the_opened_test(command):
    words = ("--dataset", "moons", "--model", "lda", "--cost-fn", 3, "--currency", "€", "--volume", "20 000")
    found = command("compare", *words, "--open-test", "--json").json
    for each in (found | found["models"][0], found["test"]):
        (passed, _), (missed, _) = each["confusion"]  # flagging them all would cost 1 for each that it rightly passes
        assert each["saving"]["total"] == pytest.approx(20_000 * (passed - 3 * missed) / np.sum(each["confusion"]))
    assert command("compare", *words, "--open-test").out.count("On 20,000 cases, the model saves about €") == 2


@pytest.mark.parametrize(
    ("options", "against", "per_ten"),
    [
        # To catch all 4, the model raises 1 false alarm. Flagging no one would be cheaper, and would catch none.
        ({"rule": "recall", "level": 1, "cost_fp": 10}, "flag_everyone", 60 - 10),
        # Three in four at random miss 1 and raise 4.5 false alarms. The model misses none, and raises 1.
        ({"rule": "recall", "level": 0.75, "cost_fp": 10}, "flag_share_at_random", 46 - 10),
        # Flagging everyone would be cheaper than missing 4, and has a precision of only 0.4.
        ({"rule": "precision", "level": 0.8, "cost_fn": 10}, "flag_no_one", 40 - 1),
    ],
)
def test_the_rule_without_a_model_meets_the_users_minimum(options, against, per_ten):
    board = result(pd.concat([TEN] * 3, ignore_index=True), positive="ill", threshold=0.3)._comparison
    names = {"cost_fp": "false_alarm", "cost_fn": "miss"}
    decision = Decision(positive="ill", **{names.get(name, name): value for name, value in options.items()})
    judged = judged_on_board(board, board.chosen)
    rule, lead = best_saving(replace(judged, scorer=replace(judged.scorer, decision=decision, mean_miss=decision.miss)))
    assert (rule.kind, 10 * lead.value) == (against, pytest.approx(per_ten))


@pytest.mark.slow
def test_with_stakes_of_very_unequal_sizes_the_interval_holds_and_is_not_vast():
    """Each row's chance is known, so the true saving against reviewing everyone comes from a million more rows."""
    rng = np.random.default_rng(0)

    def draw(rows):
        p, worth = rng.beta(0.7, 2, rows), rng.lognormal(6.5, 0.6, rows)
        ill = rng.random(rows) < p
        cost = np.choose(
            np.argmin([p * worth, (1 - p) * 200, np.full(rows, 40)], axis=0), [ill * worth, ~ill * 200, 40]
        )
        return pd.DataFrame({"p": p, "worth": worth, "y": np.where(ill, "ill", "well")}), 40 - cost

    savings, found = draw(10**6)[1], []
    for _ in range(60):
        board = result(draw(900)[0], positive="ill", miss_column="worth", cost_fp=200, review_cost=40)._comparison
        low, high = saving_on_board(board, board.chosen).per_case.interval
        found.append((low <= savings.mean() <= high, (high - low) / (3.92 * savings.std() / 30)))
    held, width = np.mean(found, axis=0)
    assert held >= 0.9 and width < 1.8


def test_money_shows_no_cents_that_it_does_not_have():
    said = [Money("€").per_row(value) for value in (143.63, 338.22, 97.414, 200, 106.2, -999.999, 1234.56)]
    assert said == ["€143.63", "€338.22", "€97.41", "€200", "€106.20", "−€1,000", "€1,235"]
    comparison = result()._comparison
    saving = replace(saving_on_board(comparison, comparison.chosen), money=Money("€"), unit="costs")
    assert saving.size(12.34) == "€12"
