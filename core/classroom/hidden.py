"""A challenge's data: the rows that students get, the rows that they never do, and a model's score on those."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..comparison.comparison import Comparison
from ..comparison.running import prepared, run
from ..data.checks.groups.ids import headed_as_cases
from ..data.checks.groups.search import LARGEST_GROUP
from ..data.dataset import TargetSpec, model_inputs
from ..data.date_parts import with_parts
from ..data.generators import Generated
from ..data.outcomes import Shaping
from ..data.parts import VALIDATION, Rows, assign_parts, joined, keeps_whole
from ..data.reading import from_frame
from ..data.references import columns_named
from ..data.simulated import Simulated
from ..data.sources import File, Files, Upload
from ..data.splits import Splitting
from ..data.steps import Step, apply_steps
from ..data.table import USABLE_KINDS, Reading
from ..errors import InputError
from ..evaluation.intervals import Estimate
from ..experiment.edits import without
from ..experiment.settings import MOST_SEED, Experiment, FeatureView
from ..fitting.fit import Fit
from ..problems.preparation import Prepared, prepare
from ..runtime.jobs import JobCache
from .limits import MOST_CHALLENGE_ROWS
from .sending import Handout

HIDDEN_SHARE = 0.4  # of a table
FRESH_ROWS = (200, 5000)  # the fewest and the most that a generator draws for each half
FEWEST_ROWS, FEWEST_OF_A_CLASS = 20, 3  # in each half


@dataclass(frozen=True, eq=False)
class Hidden:
    """The rows that judge a challenge: a public half for the leaderboard, and a private half for the close."""

    file: File
    public_rows: int  # they come first
    private_rows: int
    origin: str = ""  # the digest of the file that they come from


@dataclass(frozen=True)
class Score:
    """One submission's metric on each half of the hidden rows, and the threshold that it used."""

    threshold: float | None
    public: Estimate
    private: Estimate


def hide(comparison: Comparison, files: Files, known: Collection[str], job_cache: JobCache) -> tuple[Handout, Hidden]:
    """Makes a challenge's data from a board: what the students get, and the rows that are hidden from them.

    `known` has the digests of the files that students can open. No seed that chose a hidden row is kept.
    """
    now = comparison.experiment
    if now.painting or now.task.scores or comparison.problem.dataset.labels:
        raise InputError("A challenge needs one target, and no painted points or scores made elsewhere.")
    decision = now.deciding(threshold=None, level=None, shared=False, positive=comparison.positive).decision
    decision = replace(decision, review_cost=None, one_threshold=bool(decision.stake_columns))  # students pick one
    start = Experiment(now.source, now.task, split=now.split, models=now.models, decision=decision, seed=now.seed)
    start = replace(start, offered=())  # the teacher has chosen these models
    if isinstance(now.source, Generated | Simulated) and not now.split.test_file:
        source = replace(now.source, rows=int(np.clip(now.source.rows, *FRESH_ROWS)))
        halves = [source.frame(secrets.randbits(128)) for _ in range(2)]
        halves = [half[apply_steps(from_frame(half).frame, now.task.steps).kept] for half in halves]
        handout = Handout(start, {})
        hidden = Hidden(_parquet("hidden", pd.concat(halves)), len(halves[0]), len(halves[1]))
    else:
        origin = now.split.test_file or now.source
        if not isinstance(origin, Upload) or origin.digest in known:
            raise InputError(
                f"The students can open {origin.title}, or have had rows of it, so none of it can be hidden. Use "
                "generated data, or upload a table or a test file that they have not seen."
            )
        features = tuple(comparison.prepared.problem.dataset.features)
        handout, hidden = _held_out(start, features, files, job_cache)
        hidden = replace(hidden, origin=origin.digest)
    _check_halves(handout, hidden, job_cache)
    return handout, hidden


def _held_out(
    start: Experiment, features: tuple[str, ...], files: Files, job_cache: JobCache
) -> tuple[Handout, Hidden]:
    """Splits a table into rows to hand out and rows to hide. Copies, groups and dates guide it as any other split.

    The teacher's steps are applied once, here: both parts have only the rows that are kept, with the derived columns.
    """
    how, seed = start.split, secrets.randbelow(MOST_SEED)
    hiding = how if how.test_file else replace(how, mode="holdout", validation=HIDDEN_SHARE, test=0.0)
    whole = prepare(replace(start, split=hiding, seed=seed), files, job_cache)
    if customer := _id_to_keep_whole(start, whole):
        how = replace(how, group=customer)
        whole = prepare(replace(start, split=replace(hiding, group=customer), seed=seed), files, job_cache)
    dataset, split, table = whole.problem.dataset, whole.problem.split, whole.table
    if len(table.frame) > MOST_CHALLENGE_ROWS:
        raise InputError(f"A challenge takes {MOST_CHALLENGE_ROWS:,} rows at most. Use a smaller table.")
    rows = Rows(dataset.y, split.groups).take(split.scored)
    public = assign_parts(rows, Splitting(validation=0.5, test=0.0), seed) == VALIDATION
    # Students get only what a model, the split or the costs need, and the classes as the board names them.
    guides = [name for check in whole.checks if check.code == "groups" for name in check.columns]
    guides += filter(None, [split.date])
    needed = {*features, *guides, *(table.column(name).name for name in columns_named(how, start.decision))}
    frame = table.frame.loc[dataset.features.index, [name for name in table.frame if name in needed]]
    frame[dataset.target] = pd.Categorical.from_codes(dataset.y, dataset.classes, ordered=True)
    given, hidden = frame.iloc[split.train], frame.iloc[np.append(split.scored[public], split.scored[~public])]
    if rare := [name for name in dataset.classes if name not in set(given[dataset.target])]:
        raise InputError(f"No row of the class '{rare[0]}' would be handed out. Drop that class, or merge it.")
    file = _parquet("challenge", given)
    kinds = {
        column.name: column.kind for column in table.columns if column.name in features and column.kind in USABLE_KINDS
    }
    # Their fewer rows may not show that the date matters, so it is named, unless that would cost rows.
    if split.date and not (frame[split.date].hasnans or split.kept_together or guides[1:]):
        how = replace(how, date=split.date)
    # It has been tidied once already.
    reading = Reading(missing=(), kinds=(*kinds.items(), (dataset.target, "category")), as_written=tuple(frame))
    start = replace(
        start,
        source=Upload(file.name, file.digest, reading),
        task=TargetSpec(
            dataset.target, features, pool_levels=start.task.pool_levels, rare_levels_apart=start.task.rare_levels_apart
        ),
        split=replace(
            how, mode="holdout" if how.mode == "holdout" else None, validation=0.25, test=0.0, test_file=None
        ),
    )
    halves = int(public.sum()), int((~public).sum())
    return Handout(start, {file.digest: file}), Hidden(_parquet("hidden", hidden), *halves)


def _id_to_keep_whole(start: Experiment, whole: Prepared) -> str | None:
    """An id, such as a customer's, whose rows must be hidden together, or students could look their classes up.

    The teacher's own split lets such an id cross where no score suffers. None if there is no such id.
    """
    dataset, split = whole.problem.dataset, whole.problem.split
    if start.split.group or start.split.test_file or split.date:
        return None
    for name, groups in headed_as_cases(whole.table, dataset.features.index):
        is_wanted = not without([name], start.task.keep) or list(dataset.features) == [name]
        if is_wanted or name in dataset.targets or keeps_whole(split.groups, groups):
            continue
        both = joined(split.groups, groups)
        if both is not None and np.bincount(both).max() <= LARGEST_GROUP * len(both):
            return name
    return None


def _parquet(name: str, frame: pd.DataFrame) -> File:
    return File(f"{name}.parquet", frame.to_parquet(index=False))


def _on_hidden_rows(handout: Handout, hidden: Hidden, job_cache: JobCache) -> tuple[Comparison, np.ndarray]:
    """The challenge with the hidden rows as its test file, and which of those are public."""
    experiment = handout.experiment.tested_on(Upload(hidden.file.name, hidden.file.digest))
    files = handout.files | {hidden.file.digest: hidden.file}
    tested = prepared(replace(experiment, view=FeatureView("scores"), sizing="full"), files, job_cache)
    places = tested.problem.dataset.features.index[tested.problem.split.scored] - len(tested.prepared.as_read.frame)
    return tested, np.asarray(places < hidden.public_rows)


def _check_halves(handout: Handout, hidden: Hidden, job_cache: JobCache) -> None:
    """Raises InputError unless the challenge can be run, and each hidden half has enough rows to judge it."""
    prepared(handout.experiment, handout.files, job_cache)
    tested, public = _on_hidden_rows(handout, hidden, job_cache)
    codes = tested.scorer.board_codes(tested.problem.dataset.y[tested.problem.split.scored])
    for half in (codes[public], codes[~public]):
        if len(half) < FEWEST_ROWS or (np.bincount(half) >= FEWEST_OF_A_CLASS).sum() < 2:
            raise InputError(
                f"Each hidden half needs {FEWEST_ROWS} rows, with {FEWEST_OF_A_CLASS} or more in each of two classes. "
                "Use more rows."
            )


def score(handout: Handout, hidden: Hidden, entry: Experiment, metric: str, job_cache: JobCache) -> Score:
    """Scores the very model that a student's board has on the hidden rows, at the challenge's costs. Waits for it."""
    board = run(entry, handout.files, job_cache)
    (model,), (tested, public) = board.models, _on_hidden_rows(handout, hidden, job_cache)
    if model.error:
        raise InputError(model.error)
    rows, y = tested.problem.split.scored, tested.problem.dataset.y
    features = _students_features(board, tested)
    job = job_cache.job(model.fit.key.then(hidden.file.digest), _probabilities, model.fit, features, keep=False)
    if job.error:
        raise InputError(job.error)
    threshold = board.threshold_of(model) if board.two_class else None
    halves = [
        tested.scorer.at_any_threshold.measure(y[rows[half]], rows[half], job.result()[half], threshold).estimates[
            metric
        ]
        for half in (public, ~public)
    ]
    if undefined := [estimate.reason for estimate in halves if estimate.value is None]:
        raise InputError(undefined[0])
    return Score(threshold, *halves)


def students_steps(board: Comparison, start: Experiment) -> tuple[tuple[Step, ...], tuple[str, ...]]:
    """The steps by which a student makes their features, and the challenge's columns that the features come from.

    Their filters are not among the steps. Those choose the rows that they learn from, and never those that judge them.
    """
    table = board.prepared.table
    added = Shaping(table.shaping.outcomes[len(start.task.steps) :])
    return added.needed_for(table.sources(board.problem.dataset.features), filters=False)


def _students_features(board: Comparison, tested: Comparison) -> pd.DataFrame:
    """The features of a student's board, for every hidden row."""
    dataset, (steps, names) = board.problem.dataset, students_steps(board, tested.experiment)
    positions = tested.problem.dataset.features.index[tested.problem.split.scored]
    frame = apply_steps(tested.prepared.table.frame.loc[positions, list(names)], steps).frame
    frame = with_parts(frame, [part for part in board.prepared.table.date_parts if part.name in dataset.features])
    return model_inputs(frame[dataset.features.columns], dataset.columns.texts)


def _probabilities(fit: Fit, features: pd.DataFrame) -> np.ndarray:
    return fit.trained.probabilities(features)
