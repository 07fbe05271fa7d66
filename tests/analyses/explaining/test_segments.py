import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.explaining.conditions import Condition
from boundarylab.core.analyses.explaining.doubts import doubted_rows
from boundarylab.core.analyses.explaining.out_of_fold import start_scores_to_search
from boundarylab.core.analyses.explaining.segments import scored_rows_in, start_segments
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.runtime.jobs import JobCache


def segments(comparison):
    job_cache, models = JobCache(), comparison.models
    return start_segments(comparison, models, start_scores_to_search(comparison, models, job_cache), job_cache).result()


def of_scores(study, frame, *names):
    return study(frame, task=TargetSpec("y", scores=names), decision=Decision("1"))


@pytest.mark.parametrize("mode", ["holdout", "cv"])
def test_a_planted_segment_is_found(study, loans, mode):
    (segment,) = segments(study(loans, "tree:max_depth=1", split=Splitting(mode))).worst
    age, plan = sorted(segment.conditions, key=lambda condition: condition.column)
    assert (age.column, age.test, plan.predicate) == ("age", "above", "is basic")
    assert age.value == pytest.approx(60, abs=4)


def test_a_segments_figures_are_those_of_the_rows_that_confirmed_it(study, loans):
    comparison = study(loans, "tree:max_depth=1")
    (segment,), rows = segments(comparison).worst, loans.iloc[comparison.problem.split.scored]
    cut = next(condition.value for condition in segment.conditions if condition.column == "age")
    inside = (rows["age"] > cut) & (rows["plan"] == "basic")
    wrong = (comparison.chosen.fit.result().scores[:, 1] > 0.5) != (rows["y"] == "yes")
    assert segment.rule == f"age above {cut:.0f} and plan is basic"
    assert (segment.rows, segment.error) == (inside.sum(), pytest.approx(wrong[inside].mean()))
    assert segment.other_error == pytest.approx(wrong[~inside].mean())
    assert scored_rows_in(comparison, segment).tolist() == inside.tolist()


def test_a_segment_of_the_training_rows_that_the_scored_rows_do_not_bear_out_is_not_shown(study, loans):
    later = loans.assign(y=np.where((loans["income"] < 46) != (np.arange(3000) % 9 == 0), "yes", "no"))
    assert segments(study(loans, "tree:max_depth=1", test=later.assign(income=later["income"] + 0.01))).worst == ()


def test_random_errors_have_no_segments(study):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(1000, 8))).add_prefix("x").assign(y=rng.integers(0, 2, 1000))
        frame = frame.assign(**{name: (frame["y"] + (rng.random(1000) < 0.2)) % 2 for name in "ab"})
        found = segments(of_scores(study, frame, "a", "b"))
        assert found.worst + found.wins == ()


def test_each_model_is_found_to_beat_the_other_where_it_does_also_by_a_word(study):
    rng = np.random.default_rng(0)
    words, y = np.array("red green blue small large old new round".split()), rng.integers(0, 2, 2000)  # noqa: SIM905
    urgent = rng.random(2000) < 0.25
    notes = [" ".join([*rng.choice(words, 6), *(["URGENT!"] if own else [])]) for own in urgent]
    frame = pd.DataFrame({"note": notes, "size": rng.normal(size=2000), "y": y})
    frame["a"] = (y + (rng.random(2000) < np.where(urgent, 0.4, 0.1))) % 2
    frame["b"] = (y + (rng.random(2000) < np.where(frame["size"] > 1, 0.5, 0.1))) % 2
    wins = {(each.model, each.beaten): each.rule for each in segments(of_scores(study, frame, "a", "b")).wins}
    assert "note has the word 'urgent'" in wins[1, 0] and "size above" in wins[0, 1]


def test_flipped_labels_are_doubted_and_sealed_ones_are_never_seen(study, clouds):
    frame = clouds({"a": 300, "b": 300}, spread=0.2)
    flipped = frame.index[::30]
    frame.loc[flipped, "y"] = frame.loc[flipped, "y"].map({"a": "b", "b": "a"})
    comparison = study(frame, "knn:n_neighbors=30", "tree:max_depth=1")
    listed = doubted_rows(
        comparison, comparison.models, start_scores_to_search(comparison, comparison.models, JobCache())
    )
    unsealed = set(flipped) - set(comparison.problem.split.test)
    assert set(listed["row"] - 1) <= unsealed and len(listed) >= len(unsealed) / 2
    assert listed["label"].tolist() == frame["y"][listed["row"] - 1].tolist()


def test_a_rare_class_is_not_doubted_for_being_rare(study):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 3))).add_prefix("x").assign(y=(rng.random(3000) < 0.03).astype(int))
    comparison = study(frame, "logistic")
    assert doubted_rows(comparison, comparison.models, []).empty


def test_a_rule_about_dates_takes_whole_days():
    cells = pd.DataFrame({"when": pd.to_datetime(["2023-01-17 00:00", "2023-01-17 18:30", "2023-01-18 00:00"])})
    after = Condition("when", "above", pd.Timestamp("2023-01-17"))
    assert (after.predicate, after.holds(cells).tolist()) == ("after 2023-01-17", [False, False, True])
