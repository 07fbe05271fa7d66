"""Implements `boundarylab triage`, which gives a verdict on a table."""

import argparse

from ..analyses.triage import words
from ..analyses.triage.case import open_case
from ..analyses.triage.procedure import triage
from ..comparison.running import run as start
from ..runtime.background import Deadline
from . import exports
from .experiment import experiment_of, refuse_idle
from .options import add_experiment, add_search_options, open_jobs
from .output import add_json, print_json, progress
from .writing import write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the options of `triage`."""
    add_experiment(parser, models=False)
    group = parser.add_argument_group("triage")
    add_search_options(group)
    exports.add_exports(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    """Studies the table until it is done or its time is up, writes any files, and prints the verdict."""
    experiment, files = experiment_of(arguments)
    with open_jobs(arguments) as job_cache:
        case = open_case(experiment, files, job_cache)
        refuse_idle(arguments, case.scorer)
        writing = exports.wanted(arguments)
        for verdict in triage(case, job_cache, Deadline(arguments.budget)):
            progress(verdict.doing and f"{verdict.doing}…")
        if writing:
            write(arguments, start(verdict.on_board(experiment), files, job_cache), files, verdict=verdict)
    if arguments.json:
        print_json(words.document(verdict))
    else:
        print(words.text(verdict))
