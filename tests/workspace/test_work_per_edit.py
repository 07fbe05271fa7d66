"""What one turn of a knob asks of the server, in calls. A server that many share has time for little else."""

import cProfile
import pstats
from collections import Counter

import pytest

from boundarylab.core.experiment.settings import Experiment, Splitting, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace.workspace import Workspace

MODELS = ("logistic", "tree", "gaussian_nb", "knn")


class Tab:
    """A workspace, with a browser that fetches each part of the board once. Its leaderboard is sorted by cost."""

    def __init__(self, job_cache=None):
        models = lineup([ModelSpec(name) for name in MODELS])
        experiment = Experiment(models=models, split=Splitting("holdout"), chosen=models[0].slot)
        self.work, self.held = Workspace(experiment, {}, job_cache or JobCache()), set()
        self.load()

    def load(self):
        board = self.work.board
        by_cost = board.manifest["verdicts"]["cost"]
        parts = {key: part for key, part in board.parts.items() if key == by_cost or not part.on_demand}
        for key in parts.keys() - self.held:
            parts[key].encode(key)
        self.held = set(parts)

    def turn(self, depth):
        assert self.work.apply(lambda e: e.setting(e.models[1].slot, {"max_depth": depth}))
        self.load()

    def calls(self, depth):
        """How often a turn of the knob calls each function, by file and name."""
        with cProfile.Profile() as profile:
            self.turn(depth)
        found = Counter()
        for (path, _, name), (_, calls, *_) in pstats.Stats(profile).stats.items():
            found[path.replace("\\", "/").rpartition("/")[2], name] += calls
        return found


@pytest.fixture(scope="module")
def calls():
    return Tab().calls(2)


def test_only_the_changed_model_is_measured_and_only_once(calls):
    assert calls["scorer.py", "measure"] == 1


def test_the_intervals_of_profit_and_net_benefit_are_not_found_for_every_stop_of_a_board_that_shows_neither(calls):
    assert calls["gains.py", "gains"] == 2  # at the threshold, and at every stop
    assert calls["intervals.py", "skewed_total"] == 2  # profit and net benefit, at the threshold


def test_only_the_pairs_with_the_changed_model_are_tested_again(calls):
    assert calls["mean_difference.py", "p_value"] == 6
    assert calls["mean_difference.py", "_doubt"] <= 3 * 2  # on each side of no difference


def test_the_band_of_a_chosen_model_that_has_not_changed_is_not_drawn_again(calls):
    assert calls["curves.py", "chance_band"] == 1
    assert calls["reliability.py", "consistency_band"] == 0


def test_only_the_changed_model_has_its_settings_checked(calls):
    assert calls["spec.py", "__post_init__"] == 1


def test_users_who_make_the_same_run_share_its_thumbnail_unless_their_thresholds_differ():
    first = Tab()
    assert first.calls(2)["thumbnails.py", "run_thumbnail"] == len(MODELS)
    assert Tab(first.work.job_cache).calls(2)["thumbnails.py", "run_thumbnail"] == 0
    cautious = Workspace(first.work.experiment.deciding(threshold=0.9), {}, first.work.job_cache)
    mine, theirs = ({row.run.thumbnail for row in work.runs.rows()} for work in (cautious, first.work))
    assert mine - theirs


@pytest.mark.slow
def test_an_edit_after_forty_others_takes_no_more_calls_than_an_early_one():
    tab = Tab()
    for depth in (2, 3):
        tab.turn(depth)
    early = tab.calls(2).total()
    for depth in (*range(4, 43), 3):
        tab.turn(depth)
    assert tab.calls(2).total() <= 1.01 * early
