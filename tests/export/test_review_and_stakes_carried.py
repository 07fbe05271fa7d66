"""The board, new rows, the saved model and the script give the same answers under review and each row's own stakes."""

import io
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io

from boundarylab.core import InputError
from boundarylab.core.comparison.running import run
from boundarylab.core.data.sources import File
from boundarylab.core.experiment import stored
from boundarylab.core.export import predictions, saved_model
from boundarylab.core.runtime.jobs import JobCache
from tests.export.answering import answered
from tests.scripts import script_of

pytestmark = pytest.mark.slow

FIT = "shop.csv --features age,plan --model lda --evaluate holdout"
OWN = "--target churn --miss-column worth --cost-fp 20"


@pytest.fixture(autouse=True)
def table(tmp_path, shop):
    rng = np.random.default_rng(0)
    frame = pd.concat([shop] * 2, ignore_index=True).assign(age=lambda rows: rows["age"] + rng.random(300).round(3))
    frame["worth"] = rng.lognormal(3, 1, 300).round(2)
    frame.loc[(frame["churn"] == "stay") & (frame.index % 10 == 0), "worth"] = np.nan
    frame["verdict"] = frame["churn"].replace({"gone": "review"})
    frame.to_csv(tmp_path / "shop.csv", index=False)
    return frame


def loaded(comparison):
    saved = saved_model.to_skops(comparison, comparison.chosen)
    return skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))


def as_file(rows):
    return File("new.csv", rows.to_csv(index=False).encode())


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("options", "answers"),
    [
        ("--target churn --review-cost 0.25", {"gone", "stay", "review"}),
        (
            "--target churn --positive stay --review-cost 9 --review-above 0.4 --threshold 0.8",
            {"gone", "stay", "review"},
        ),
        ("--target verdict --review-cost 0.25", {"review", "stay", "review by a person"}),
        ("--target tier --review-cost 0.45", {"low", "high", "review"}),
        ("--target tier --review-cost 0.6 --cost-matrix 0,1,3/2,0,1/1,1,0", {"review"}),
        (OWN, {"gone", "stay"}),
        (f"{OWN} --review-cost 5 --prevalence 0.5", {"gone", "stay", "review"}),
        (f"{OWN} --top 15", {"gone", "stay"}),
        (f"{OWN} --top 15 --prevalence 0.1", {"gone", "stay"}),
        (
            "--target churn --derive 'value=2 * worth + age' --gain-column VALUE --contact 30 --review-cost 6",
            {"review"},
        ),
    ],
)
def test_every_way_out_gives_the_boards_answers(compared, execute, matrices, table, options, answers):
    comparison, files = compared(*shlex.split(f"{FIT} {options}"))
    listed = predictions.scored_rows(comparison)
    board, rows = listed["LDA: predicted"].tolist(), table.iloc[listed["row"] - 1]
    assert answers <= set(board) and len(set(board)) > 1

    assert pd.read_csv(io.BytesIO(answered(comparison, as_file(rows)).csv))["predicted"].tolist() == board
    model = loaded(comparison)
    assert model.predict(rows).tolist() == board
    assert [model.predict(rows.iloc[[at]])[0] for at in range(8)] == board[:8]
    if "--top" in options:
        assert model.predict_top(rows).tolist() == board

    counts = pd.crosstab(listed["true class"], listed["LDA: predicted"])
    counts = counts.reindex(index=comparison.classes, columns=comparison.scorer.answer_names, fill_value=0)
    source = script_of(comparison, files)
    assert matrices(execute(source)) == [counts.to_numpy().tolist()]


def test_new_rows_with_one_score_are_decided_by_their_own_amounts(compared, table):
    comparison, _ = compared(*f"{FIT} {OWN}".split())
    rows = pd.DataFrame({"age": 45, "plan": "basic", "worth": [0, 0.5, 5000, np.nan, -3]})
    answers = answered(comparison, as_file(rows))
    average = table.iloc[comparison.problem.split.train].query("churn == 'gone'")["worth"].mean()
    assert answers.rows["at stake"].tolist() == pytest.approx([0, 0.5, 5000, average, average])
    assert answers.rows["predicted"].tolist()[:3] == ["stay", "stay", "gone"]
    assert "The average stands in for a blank or negative amount in 2 rows." in answers.warnings


def test_new_rows_without_the_amounts_are_refused_unless_one_threshold_decides(compared):
    rows = pd.DataFrame({"age": [25, 70], "plan": "basic"})
    comparison, _ = compared(*f"{FIT} {OWN}".split())
    for answer in (lambda: answered(comparison, as_file(rows)), lambda: loaded(comparison).predict(rows)):
        with pytest.raises(InputError, match="no column worth, by which each row's own stakes decide it"):
            answer()
    comparison, _ = compared(*f"{FIT} {OWN} --one-threshold".split())
    assert loaded(comparison).predict(rows).tolist() == ["gone", "stay"]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("field", ["miss_column", "gain_column"])
def test_an_experiment_of_an_earlier_format_keeps_its_one_threshold(version, field):
    name = {1: "1e94aa1/churn.json", 2: "bec8588/shops.json"}[version]
    document = json.loads((Path(__file__).parent / "released" / name).read_text())
    experiment, files = stored.from_file(json.dumps(document).encode())
    assert not experiment.decision.one_threshold
    frame = run(experiment, files, JobCache()).prepared.table.frame
    column = next(name for name in frame.select_dtypes(float) if frame[name].min(skipna=False) > 0)
    document["experiment"]["decision"] |= {field: column, "threshold": None, "rule": None, "false_alarm": 40}
    comparison = run(stored.from_file(json.dumps(document).encode())[0], files, JobCache())
    listed = predictions.scored_rows(comparison).filter(like=f"{comparison.chosen.title}: ")
    score, said = listed.iloc[:, 0], listed.iloc[:, 1]
    assert (said == comparison.positive).tolist() == (score > comparison.scorer.cost_threshold).tolist()
    assert comparison.experiment.decision.one_threshold
