import argparse

from ..analyses.triage import words
from ..analyses.triage.case import open_case
from ..analyses.triage.procedure import triage
from ..comparison.running import run as start
from ..runtime.background import Deadline
from . import exports
from .experiment import experiment_of, refuse_idle
from .options import add_budget, add_experiment, open_jobs
from .output import add_json, print_json, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_experiment(parser, models=False)
    group = parser.add_argument_group("triage")
    add_budget(group)
    exports.add_exports(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    experiment, files = experiment_of(arguments)
    with open_jobs(arguments) as job_cache:
        case = open_case(experiment, files, job_cache)
        refuse_idle(arguments, case.scorer)
        writing = exports.wanted(arguments)
        for verdict in triage(case, job_cache, Deadline(arguments.budget)):
            progress(verdict.doing and f"{verdict.doing}…")
        if writing:
            exports.write(arguments, start(verdict.on_board(experiment), files, job_cache), files, verdict=verdict)
    if arguments.json:
        print_json(words.document(verdict))
    else:
        print(words.text(verdict))
