import argparse

from ..study.background import Budget
from ..study.triage import words
from ..study.triage.case import open_case
from ..study.triage.procedure import triage
from .options import add_budget, add_experiment, experiment_of, names, open_lab
from .output import add_json, print_json, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_experiment(parser, models=False)
    group = parser.add_argument_group("triage")
    group.add_argument("--keep", type=names, default=(), metavar="A,B", help="suspected leaks that you vouch for")
    add_budget(group)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    experiment, files = experiment_of(arguments)
    with open_lab(arguments) as lab:
        case = open_case(experiment, files, lab)
        kept = [case.table.column(name).name for name in arguments.keep]
        for verdict in triage(case, kept, lab, Budget(arguments.budget)):
            progress(verdict.doing and f"{verdict.doing}…")
    if arguments.json:
        print_json(words.document(verdict))
    else:
        print(words.text(verdict))
