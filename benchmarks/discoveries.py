"""How often Explain claims a segment or a gap in random errors, and how often it finds a planted segment."""

import numpy as np
import pandas as pd

from boundarylab.core.analyses.explaining import report
from boundarylab.core.analyses.explaining.groups import grouping
from boundarylab.core.analyses.explaining.out_of_fold import start_scores_to_search
from boundarylab.core.analyses.explaining.segments import Segments, scored_rows_in, start_segments
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache

SOURCE = Upload("simulated", "simulated")
RANDOM_TABLES, PLANTED_TABLES = 300, 60
MODELS = ("logistic", "lda", "tree:max_depth=1")
BREAKDOWNS = (("plan",), ("region",), ("age",), ("plan", "income"))


def _columns(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    frame = pd.DataFrame(rng.normal(size=(rows, 4)).round(3)).add_prefix("x")
    return frame.assign(
        age=rng.integers(18, 88, rows),
        income=rng.lognormal(10, 0.6, rows).round(),
        plan=rng.choice(["basic", "plus", "gold", "family"], rows),
        region=rng.choice([*"ABCDEFGHIJ"], rows),
    )


def _board(frame: pd.DataFrame, error: np.ndarray | float, given: bool, seed: int) -> Comparison:
    """One column tells the class, but for labels that are flipped at this rate. So those are the errors."""
    rng = np.random.default_rng([seed, 1])
    side = rng.random(len(frame)) < rng.choice([0.3, 0.5])
    truth = side != (rng.random(len(frame)) < error)
    frame = frame.assign(signal=0.2 + 0.6 * side + rng.uniform(-0.1, 0.1, len(frame)), y=np.where(truth, "yes", "no"))
    task, models = TargetSpec("y", keep=("signal",)), lineup([ModelSpec.parse(name) for name in MODELS])
    if given:  # a second model, with random errors of its own
        other = truth != (rng.random(len(frame)) < np.mean(error))
        frame, task = frame.assign(other=0.2 + 0.6 * other), TargetSpec("y", scores=("signal", "other"))
    experiment = Experiment(SOURCE, task, split=Splitting("holdout"), models=models, seed=seed)
    experiment = experiment.deciding(positive="yes", threshold=0.5)
    return run(experiment, {SOURCE.digest: frame}, JobCache())


def _segments(board: Comparison) -> Segments:
    job_cache = board.job_cache
    return start_segments(
        board, board.models, start_scores_to_search(board, board.models, job_cache), job_cache
    ).result()


def _claims(seed: int) -> dict[str, bool]:
    rng = np.random.default_rng(seed)
    frame = _columns(int(rng.choice([500, 2000, 5000])), rng)
    board = _board(frame, float(rng.choice([0.05, 0.1, 0.25])), given=seed % 2 == 0, seed=seed)
    found, breakdown = _segments(board), report.at_thresholds(board, grouping(board, BREAKDOWNS[seed // 2 % 4]))
    segment, gap = bool(found.worst or found.wins), bool(breakdown.sides.any())
    return {"segment": segment, "gap": gap, "either": segment or gap}


def _is_found(seed: int, error: float, given: bool) -> bool:
    """Whether the first model has a segment that holds half of the planted rows, and is half made of them."""
    frame = _columns(5000, np.random.default_rng([seed, 2]))
    planted = [
        frame["region"] == "C",
        (frame["age"] > 59) & (frame["plan"] == "basic"),
        (frame["x0"] > 0) & (frame["x1"] <= -0.25) & (frame["income"] > np.exp(10)),
    ][seed % 3].to_numpy()
    board = _board(frame, np.where(planted, 3 * error, error), given, seed)
    inside = planted[board.problem.dataset.features.index[board.problem.split.scored]]
    found = [scored_rows_in(board, segment) for segment in _segments(board).worst if segment.model == 0]
    return any(2 * (own & inside).sum() >= max(own.sum(), inside.sum()) for own in found)


def segments_and_gaps(quick: bool) -> dict[str, object]:
    """Planted segments have one, two or three conditions, and hold 10% of 5,000 rows, at three times the error."""
    claims = pd.DataFrame([_claims(seed) for seed in range(2 if quick else RANDOM_TABLES)])
    planted = {
        f"{name}_error_{error}": float(
            np.mean([_is_found(s, error, given) for s in range(1 if quick else PLANTED_TABLES)])
        )
        for name, given in (("fitted", False), ("scores", True))
        for error in (0.05, 0.1, 0.2)
    }
    return {"random_tables": len(claims), "claimed": claims.mean().to_dict(), "planted_found": planted}
