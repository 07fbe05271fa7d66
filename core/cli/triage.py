import argparse

from ..study.background import Budget
from ..study.comparison import run as start
from ..study.triage import words
from ..study.triage.case import open_case
from ..study.triage.procedure import triage
from . import exports
from .options import add_budget, add_experiment, experiment_of, open_lab, refuse_idle
from .output import add_json, print_json, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_experiment(parser, models=False)
    group = parser.add_argument_group("triage")
    add_budget(group)
    exports.add_exports(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    experiment, files = experiment_of(arguments)
    with open_lab(arguments) as lab:
        case = open_case(experiment, files, lab)
        refuse_idle(arguments, case.judge)
        writing = exports.wanted(arguments)
        for verdict in triage(case, lab, Budget(arguments.budget)):
            progress(verdict.doing and f"{verdict.doing}…")
        if writing:
            exports.write(arguments, start(verdict.on_board(experiment), files, lab), files, verdict)
    if arguments.json:
        print_json(words.document(verdict))
    else:
        print(words.text(verdict))
