import argparse

from ..study import comparison as study
from ..study import results
from .options import add_experiment, experiment_of, open_lab
from .output import add_json, print_json, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_experiment(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    experiment, files = experiment_of(arguments)
    with open_lab(arguments) as lab:
        comparison = study.run(experiment, files, lab)
        for contender in comparison.contenders:
            progress(f"Fitting {contender.title}…")
            contender.jobs[-1].future.exception()
        progress("")
        if arguments.json:
            print_json(results.document(comparison))
        else:
            print(results.text(comparison))
