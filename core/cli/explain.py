"""Implements `boundarylab explain`, which says where each model fails, for whom, and what it relies on."""

import argparse

from ..analyses.explaining import report, words
from ..analyses.explaining.groups import grouping
from ..analyses.explaining.one_row import checked_row
from .experiment import experiment_of, start_models
from .options import add_experiment, names, open_jobs
from .output import add_json, print_json, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the options of `explain`."""
    add_experiment(parser)
    group = parser.add_argument_group("what to explain")
    explained = "break the scored rows down by a column, or by two as A,B; repeatable"
    group.add_argument("--by", action="append", default=[], metavar="COL", help=explained)
    group.add_argument("--row", type=int, metavar="N", help="explain this row: the `row` of compare's --predictions")
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    """Fits the models, and prints their explanations, with any breakdowns and row that were asked for."""
    experiment, files = experiment_of(arguments)
    with open_jobs(arguments) as job_cache:
        comparison = start_models(arguments, experiment, files, job_cache)
        columns = comparison.prepared.table.frame
        groupings = [grouping(comparison, [by] if by in columns else names(by)) for by in dict.fromkeys(arguments.by)]
        position = None if arguments.row is None else checked_row(comparison, arguments.row - 1)
        found = report.explain(comparison, groupings, position, progress=progress)
        if arguments.json:
            print_json(words.document(found))
        else:
            print(words.text(found))
