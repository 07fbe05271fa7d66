"""The problem that a board's models are fitted on: a sample of a large table, narrowed as the view may ask.

Most views only choose a picture. A refit on two columns, or on PCA or LDA, also changes what the models see.
"""

from functools import partial

from ..errors import InputError, listing
from ..experiment.settings import Experiment, FeatureView
from ..runtime.jobs import JobCache
from .pairs import best_pairs
from .preparation import Prepared
from .problem import Problem
from .sizing import sized


def board_problem(experiment: Experiment, prepared: Prepared, job_cache: JobCache) -> Problem:
    """What the board's models are fitted and scored on. Raises InputError if the view does not suit the table."""
    sample = partial(sized, prepared.problem, prepared.table, experiment.sizing)
    problem, view = job_cache.value(prepared.problem.key.then("sized", experiment.sizing), sample), experiment.view
    if problem.dataset.only_scores:
        return problem
    split = problem.split
    if experiment.split.repeats > 1 and split.mode == "cv" and not split.in_time and len(split.scored):
        problem = job_cache.value(problem.key.then("repeated"), partial(problem.repeated, experiment.split))
    if view.kind == "pca" or view.kind == "lda":
        return job_cache.value(problem.key.then("view", view.kind), partial(problem.projected, view.kind))
    if view.kind != "pair":
        return problem
    if (axes := axes_of(view, prepared, job_cache)) is None:
        raise InputError("There are not two columns to fit on. Use all the columns, or a projection.")
    if problem.dataset.features.shape[1] == 2:
        return problem
    return job_cache.value(problem.key.then("view", axes), partial(problem.on_pair, axes))


def axes_of(view: FeatureView, prepared: Prepared, job_cache: JobCache) -> tuple[str, str] | None:
    """The two columns that a view names, or else the best pair; None if the table has no pair."""
    axes = view.axes or next(iter(suggested_pairs(prepared.problem, job_cache)), None)
    return axes and _checked_axes(prepared, axes)


def axis_columns(problem: Problem) -> list[str]:
    """The features that can be an axis, in the table's order."""
    return [name for name in problem.dataset.features.columns if name not in problem.dataset.columns.texts]


def suggested_pairs(problem: Problem, job_cache: JobCache) -> tuple[tuple[str, str], ...]:
    """The best pairs of columns for axes, best first."""
    return job_cache.value(problem.key.then("pairs"), lambda: best_pairs(problem)).best_first


def _checked_axes(prepared: Prepared, axes: tuple[str, str]) -> tuple[str, str]:
    """The axes as the table spells them. Raises InputError unless they are two different, usable features."""
    across, up = (prepared.table.column(name).name for name in axes)
    usable = axis_columns(prepared.problem)
    for name in (across, up):
        if name not in usable:
            raise InputError(
                f"'{name}' is not a numeric or category feature, so it cannot be an axis. Use {listing(usable)}."
            )
    if across == up:
        raise InputError(f"Both axes are '{across}'. Choose two different columns.")
    return across, up
