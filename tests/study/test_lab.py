import gc
from dataclasses import replace

import numpy as np
import pytest

from core.data.generators import Generated
from core.data.sources import File, Upload
from core.errors import FitError
from core.figures.board.payload import board
from core.models.spec import ModelSpec
from core.study.comparison import run
from core.study.experiment import Experiment, lineup
from core.study.lab import Key, Lab
from core.study.problem import MissingFile
from core.study.workers import Urgency

KEY = Key("", "")


class ByHand:
    """Workers that run nothing until they are told to."""

    width = 1

    def __init__(self):
        self.errands = []

    def submit(self, errand):
        self.errands.append(errand)

    def finish(self):
        while self.errands:
            errand = self.errands.pop(0)
            errand.settle(lambda errand=errand: errand.function(*errand.arguments))


@pytest.fixture
def lab():
    return Lab(ByHand(), cache_bytes=100_000)


def test_all_who_ask_share_one_job_and_it_lasts_while_any_of_them_waits(lab):
    first, second = lab.job(KEY, abs, -1), lab.job(KEY, abs, -1)
    assert len(lab.workers.errands) == 1
    future = first.future
    del first
    assert not future.cancelled()
    del second
    assert future.cancelled()


def test_the_lab_is_idle_unless_a_board_waits_for_a_fit(lab):
    search = lab.job(Key("", "search"), abs, -2, urgency=Urgency.BACKGROUND)
    assert lab.idle and not search.future.done()
    fit = lab.job(KEY, abs, -1)
    assert not lab.idle
    lab.workers.finish()
    assert lab.idle and fit.result(timeout=0) == 1


def test_a_result_outlives_its_job_in_the_cache(lab):
    job = lab.job(KEY, abs, -1)
    lab.workers.finish()
    del job
    assert lab.job(KEY, abs, -1).result(timeout=0) == 1


def test_the_cache_is_bounded_in_bytes_and_drops_the_least_recently_used(lab):
    made = []

    def ask(name):
        lab.value(KEY.then(name), lambda: made.append(name) or np.zeros(30_000, dtype=np.uint8))
        assert lab.cached_bytes <= 100_000

    for name in "abcadab":
        ask(name)
    assert "".join(made) == "abcdb"


def test_a_value_too_large_to_cache_is_shared_while_it_is_held(lab):
    held = lab.value(KEY, lambda: np.zeros(100_000))
    assert lab.value(KEY, lambda: np.ones(1)) is held
    assert lab.cached_bytes == 0


def test_a_job_gets_the_results_of_those_that_it_needs_and_keeps_them_alive(lab):
    total = lab.job(KEY, pow, lab.job(KEY.then(1), abs, -2), lab.job(KEY.then(2), abs, -5))
    lab.workers.finish()
    assert total.result(timeout=0) == 32


def test_dropping_a_job_cancels_what_only_it_needed(lab):
    job = lab.job(KEY, abs, lab.job(KEY.then(1), abs, -2))
    del job
    assert [errand.future.cancelled() for errand in lab.workers.errands] == [True]


def test_a_failure_reaches_the_jobs_that_need_it_in_plain_words(lab):
    job = lab.job(KEY, abs, lab.job(KEY.then(1), int, "many"))
    lab.workers.finish()
    with pytest.raises(FitError, match=r"^It could not be fitted: invalid literal"):
        job.result(timeout=0)


def test_a_failure_is_tried_again_only_on_request(lab):
    failed, fine = lab.job(KEY, int, "many"), lab.job(KEY.then(1), int, "1")
    lab.workers.finish()
    assert lab.job(KEY, int, "2") is failed
    lab.retry()
    again = lab.job(KEY, int, "2")
    lab.workers.finish()
    assert again.result(timeout=0) == 2
    assert lab.job(KEY.then(1), int, "1") is fine


def test_costs_refit_nothing_and_a_knob_refits_only_its_model():
    lab = Lab(ByHand())
    experiment = Experiment(Generated(rows=50), models=lineup([ModelSpec("lda"), ModelSpec("knn")]))
    held = [run(experiment, {}, lab)]
    for edited, fits in [
        (experiment.deciding(threshold=0.1, miss=5, positive="A"), 0),
        (experiment.renaming(0, "Mine").adding(ModelSpec("knn")), 0),
        (experiment.tuning(1, ModelSpec.parse("knn:n_neighbors=3")), 1),
        (replace(experiment, seed=1), 2),
    ]:
        lab.workers.finish()
        held.append(run(edited, {}, lab))
        assert len(lab.workers.errands) == fits


def test_a_file_is_its_holders_alone_and_can_be_forgotten(clouds):
    lab, file = Lab(), File("mine.csv", clouds({"a": 10, "b": 10}).to_csv(index=False).encode())
    experiment = Experiment(Upload(file.name, file.digest), models=lineup([ModelSpec("lda")]))
    run(experiment, {file.digest: file}, lab)
    gc.collect()
    assert lab.cached_bytes > 0
    with pytest.raises(MissingFile, match=r"mine\.csv"):
        run(experiment, {}, lab)
    lab.forget(file.digest)
    assert lab.cached_bytes == 0


def test_a_picture_is_imminent_only_once_its_fit_is_done(lab):
    whole = board(run(Experiment(Generated(rows=60), models=lineup([ModelSpec("lda"), ModelSpec("qda")])), {}, lab))
    first, second = ([whole.parts[card[name]] for name in ("sheet", "surface")] for card in whole.manifest["cards"])
    assert not any(part.imminent for part in first + second)
    fit = lab.workers.errands.pop(0)
    fit.settle(lambda: fit.function(*fit.arguments))
    assert first[1].waiting and all(part.imminent for part in first)
    assert not any(part.imminent for part in [*second, whole.parts[whole.manifest["verdict"]]])
