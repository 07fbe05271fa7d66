"""Implements `boundarylab best`, which searches for the best model and shows it beside the others."""

import argparse

from ..analyses.best import cards, words
from ..analyses.best.finding import DEFAULT_SECONDS, find_best
from ..comparison.running import run as start
from ..runtime.background import Deadline
from . import compare, exports
from .experiment import experiment_of, start_models
from .options import open_jobs, positive_number
from .output import progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the options of `best`, which are those of `compare` and the search's own."""
    compare.add_arguments(parser)
    group = parser.add_argument_group("search", "Models that --model names are tried too, and stay on the board.")
    explained = f"the time to spend (default: {DEFAULT_SECONDS} s)"
    group.add_argument("--seconds", type=positive_number, default=DEFAULT_SECONDS, metavar="S", help=explained)
    group.add_argument("--scheduler", metavar="ADDRESS", help="run the search's fits on this Dask cluster")


def run(arguments: argparse.Namespace) -> None:
    """Runs the search, and then does as `compare` does, with the model that it found first and decided on."""
    experiment, files = experiment_of(arguments)
    exports.wanted(arguments)
    with open_jobs(arguments) as job_cache:
        board = start_models(arguments, experiment, files, job_cache)
        cards.refuse_full(len(board.models))
        for found in find_best(board, Deadline(arguments.seconds)):
            progress(words.progress(found))
        comparison = start(cards.led_by(board.experiment, found.spec, found.luck), files, job_cache)
        more = {"search": words.document(found)}
        compare.show(arguments, comparison, files, more=more, ending=words.text(found), tuning=words.account(found))
