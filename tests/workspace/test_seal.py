"""What is said of the sealed rows is computed from the record of their use."""

from dataclasses import replace

import numpy as np
import pytest

from boundarylab.core.analyses.data_summary import preview
from boundarylab.core.analyses.deciding import sealed, sealed_report
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Builtin, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace.record import Record

START = Experiment(Upload("frame", "frame"), TargetSpec("y"), models=lineup([ModelSpec("lda")]))


@pytest.fixture
def frame(clouds):
    return clouds({"a": 150, "b": 50}).assign(day=np.arange(200) // 2, other=np.arange(200) % 3)


@pytest.fixture
def after(frame):
    """The last board and its seal, for a user who goes through these experiments."""

    def go(*experiments):
        record, job_cache, files = Record(), JobCache(), {"frame": frame}
        board = run(experiments[0], files, job_cache)
        for experiment in experiments[1:]:
            board = record.follow(board, run(experiment, files, job_cache))
        reloaded = run(stored.from_link(stored.to_link(board.experiment)), files, job_cache)
        return board, sealed.seal_of(reloaded, files, JobCache())

    return go


def test_other_seeds_and_modes_leave_it_clean(after):
    _, seal = after(START, replace(START, seed=1), replace(START, split=Splitting("cv")), START)
    assert seal.clean and "40 rows have had no part" in seal.account


def test_scoring_on_training_rows_uses_it_up_even_by_way_of_other_data(after):
    _, seal = after(replace(START, split=Splitting("train")), START.on(Builtin("iris")), START)
    assert not seal.clean and "40 of the 40 test rows" in seal.account and "all the rows were in use" in seal.account


def test_after_another_split_it_counts_the_rows_that_were_used(after):
    first, _ = after(START)
    _, seal = after(START, replace(START, split=Splitting(date="day")))
    assert seal.used == (first.problem.split.unsealed >= 160).sum() > 0


def test_work_on_another_target_does_not_count(after):
    assert after(replace(START, task=TargetSpec("other")), START)[1].clean


def test_going_back_to_an_earlier_experiment_forgets_no_opening(after):
    opened = sealed.opened(after(START)[0])
    assert after(opened, START.deciding(miss=3))[1].openings == 1


def test_the_result_stands_beside_flagging_everyone_and_no_one(after):
    board, _ = after(START.deciding(miss=5))
    costs = {name: own.estimates["cost"].value for name, own in sealed_report.trivial_measures(board).items()}
    assert costs == {"Flag everyone": 30 / 40, "Flag no one": 10 * 5 / 40}


def test_the_preview_shows_no_sealed_row(after):
    board, _ = after(START)
    assert preview(board.prepared.table, board).index.tolist() == board.problem.split.unsealed.tolist()


def test_the_command_counts_openings_and_used_rows_as_the_app_does(command, frame, tmp_path):
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    saved, tests = tmp_path / "saved.json", []
    for source, model in (
        ([data, "--target", "y"], "lda"),
        (["--experiment", saved], "qda"),
        (["--experiment", saved], "tree"),
    ):
        tests.append(
            command("compare", *source, "--model", model, "--open-test", "--save", saved, "--json").json["test"]
        )
    assert [(test["clean"], test["openings"]) for test in tests] == [(True, 1), (False, 2), (False, 3)]
    command("compare", data, "--target", "y", "--model", "lda", "--evaluate", "train", "--save", saved)
    assert (
        "40 of the 40 test rows"
        in command("compare", "--experiment", saved, "--evaluate", "holdout", "--open-test").out
    )
