import argparse

from ..models.registry import CLASSIFIERS
from ..parameters import spell
from .output import add_json, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.json:
        models = [
            {
                "name": entry.name,
                "title": entry.title,
                "summary": entry.summary,
                "parameters": [
                    {"name": p.name, "default": p.default, "allowed": p.allowed(), "help": p.help}
                    for p in entry.all_parameters
                ],
            }
            for entry in CLASSIFIERS.values()
        ]
        print_json({"models": models})
        return
    for entry in CLASSIFIERS.values():
        print(f"{entry.name}: {entry.title}. {entry.summary}")
        for parameter in entry.all_parameters:
            print(f"  {parameter.name + '=' + spell(parameter.default):30}{parameter.allowed()}")
        print()
