"""Runs the search for the best model until its time is up, and says what it has found after every fit."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import replace
from functools import partial

import numpy as np

from ...comparison.comparison import Comparison
from ...errors import InputError
from ...fitting.fit import Fit
from ...fitting.predictions import Predictions, gathered
from ...fitting.scheduling import find_fold, start_trial
from ...models.spec import ModelSpec
from ...runtime.background import Deadline
from ...runtime.jobs import Job, JobCache
from .course import Course
from .families import starting_models
from .race import Contender, Race, Step
from .standings import Found, Standings

DEFAULT_SECONDS = 60
MOST_TRIALS = 400
LONGEST_FIT = 0.2  # of the search's time; the fits of a blend's card may take as much again
OVERDUE = 0.35  # of the search's time; a worker's fit that has taken so long is stopped
CLOSING = 0.02  # of the search's time, which is kept for working out the expected score


def why_no_search(comparison: Comparison) -> str:
    """Why there can be no search for the best model on this board; empty if there can."""
    if comparison.experiment.fits_nothing:
        return (
            "This board only judges scores that were made elsewhere, so it has no training rows. Add a model first "
            "(--model)."
        )
    if not comparison.problem.split.folds:
        return "There are too few training rows to cross-validate, so models cannot be ranked. Use more rows."
    return ""


def find_best(comparison: Comparison, deadline: Deadline, most_trials: int = MOST_TRIALS) -> Iterator[Found]:
    """Searches the training rows for the best model, and yields what it has found after each fit.

    It ends early enough for the model's card to be fitted by the deadline. However it ends, the last thing that it
    yields names a model. Raises InputError if the board allows no search, or no model can be fitted.
    """
    if reason := why_no_search(comparison):
        raise InputError(reason)
    job_cache, course = comparison.job_cache, Course.of(comparison.problem, comparison.scorer)
    limit = np.inf if comparison.problem.sizing == "full" else job_cache.seconds / 2  # for a fit on the board
    longest, card_fits = LONGEST_FIT * deadline.seconds, _fits_for_a_card(comparison)
    entries, dataset = comparison.experiment.models, course.problem.dataset
    on_board = [entry.spec.on(dataset) for entry in entries]
    # An earlier search's pick would enter as one trial, and the luck that picked it would pass for skill.
    starts = starting_models(dataset, [entry.spec for entry in entries if entry.luck is None])
    race = Race(
        course,
        starts,
        longest_fit=min(longest, limit),
        most_trials=most_trials,
        width=job_cache.workers.width,
        fitted=[spec for spec in starts if _is_fitted(spec, course, job_cache)],
    )
    standings = Standings(race, starts[0], blend_seconds=min(longest / card_fits, limit), on_board=on_board)

    def seconds_left() -> float:
        for_card = min(standings.card_seconds * max(1, card_fits / race.width), longest)
        return (1 - CLOSING) * deadline.seconds - for_card - deadline.used

    yield standings.found()
    for contender in _run(race, comparison, deadline, seconds_left):
        standings.take_in(contender)
        yield standings.found()
    yield replace(standings.concluded(), seconds=deadline.used)


def _run(
    race: Race, comparison: Comparison, deadline: Deadline, seconds_left: Callable[[], float]
) -> Iterator[Contender]:
    """Keeps every worker busy with the race's fits, and yields each one's contender once it has been recorded.

    A job that it lets go of is stopped, as are all that are under way when it ends.
    """
    running: dict[Step, tuple[Job[Predictions], float]] = {}
    while not deadline.spent and (left := seconds_left()) > 0:
        if len(running) < race.width and (step := race.next_step(left)):
            running[step] = (_start(step, race.course, comparison), deadline.used)
        elif not running:
            return
        else:
            wait([job.future for job, _ in running.values()], timeout=0.1, return_when=FIRST_COMPLETED)
        for step in list(running):
            if running[step][0].future.done():
                done, _ = running.pop(step)
                race.record(step, done.error or done.result())
                yield step.contender
            elif deadline.used - running[step][1] > OVERDUE * deadline.seconds and race.finalists:
                del running[step]
                race.give_up(step)


def _start(step: Step, course: Course, comparison: Comparison) -> Job[Predictions]:
    """Starts one fit. A fold that the board has fitted, to score one of its own models, is not fitted again."""
    job_cache, spec, fold = comparison.job_cache, step.contender.spec, course.folds[step.fold]
    if step.share == 1 and (fit := _fit_on_board(spec, step.fold, course, job_cache)):
        return fit.then(fit.key.then("as a trial"), partial(gathered, fold))
    return start_trial(fold, spec, step.share, job_cache, on_board=False)


def _fit_on_board(spec: ModelSpec, fold: int, course: Course, job_cache: JobCache) -> Job[Fit] | None:
    """The board's own fit of a model in one of the course's folds, if it has been made or is under way."""
    board = course.board
    if len(course.problem.split.train) != len(board.split.train):
        return None
    return find_fold(board, spec, len(board.split.folds) - 1 - fold, job_cache)


def _is_fitted(spec: ModelSpec, course: Course, job_cache: JobCache) -> bool:
    """Whether the board has finished fitting a model in all the course's folds."""
    fits = (_fit_on_board(spec, fold, course, job_cache) for fold in range(len(course.folds)))
    return all(fit and fit.succeeded for fit in fits)


def _fits_for_a_card(comparison: Comparison) -> int:
    """How many times the board fits a model: in each fold too if those score it, and for each of several labels."""
    split, labels = comparison.problem.split, comparison.problem.dataset.labels
    in_folds = split.mode == "cv" or comparison.experiment.decision.learns_threshold
    return (1 + in_folds * len(split.folds) * split.repeats) * (len(labels.names) if labels else 1)
