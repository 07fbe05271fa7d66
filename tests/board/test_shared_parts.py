"""Users with the same experiment share the making of its costly parts, and nobody else does."""

import gc
from dataclasses import replace

from boundarylab.core.board.payload import Part, board
from boundarylab.core.board.sharing import SharedParts
from boundarylab.core.comparison.running import run
from boundarylab.core.data.generators import Generated
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.runtime.workers import InProcess

SMALL = Experiment(Generated(rows=100), models=lineup([ModelSpec("lda"), ModelSpec("knn")]))


def test_a_part_is_made_once_for_one_experiment_and_goes_with_its_boards():
    shared, made = SharedParts(), []

    def part(user, costly=True):
        return Part(lambda: made.append(user) or {"user": user}, costly=costly)

    parts = [part("ana"), part("bo"), part("cy"), part("di", costly=False)]
    experiments = [SMALL, replace(SMALL), replace(SMALL, seed=1), SMALL]
    sent = [shared.encode(each, "key", experiment) for each, experiment in zip(parts, experiments, strict=True)]
    assert made == ["ana", "cy", "di"] and sent[0] == sent[1]
    parts.clear()
    gc.collect()
    assert b"eve" in shared.encode(part("eve"), "key", SMALL)


def test_each_user_gets_the_bytes_that_their_own_board_would_give():
    shared, job_cache = SharedParts(), JobCache(InProcess())
    experiments = [SMALL, SMALL, SMALL.deciding(miss=4), SMALL.deciding(threshold=0.3)]
    boards = [board(run(experiment, {}, job_cache)) for experiment in experiments]
    for experiment, own in zip(experiments, boards, strict=True):
        assert all(own.parts[card["thresholdTable"]].costly for card in own.manifest["cards"])
        for key, part in own.parts.items():
            assert shared.encode(part, key, experiment) == part.encode(key)
