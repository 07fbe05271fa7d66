"""Implements `boundarylab models`, which lists the classifiers and their settings."""

import argparse

from ..models.registry import all_classifiers, report_plugin_faults
from ..parameters import spell
from .output import add_json, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the options of `models`."""
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    """Prints every classifier, those of other packages too, with each setting's default and range."""
    report_plugin_faults()
    if arguments.json:
        models = [
            {
                "name": entry.name,
                "title": entry.title,
                "summary": entry.summary,
                "package": entry.package or None,
                "parameters": [
                    {"name": p.name, "default": p.default, "allowed": p.allowed(), "help": p.help}
                    for p in entry.all_parameters
                ],
            }
            for entry in all_classifiers().values()
        ]
        print_json({"models": models})
        return
    for entry in all_classifiers().values():
        origin = f" From the package {entry.package}." if entry.package else ""
        print(f"{entry.name}: {entry.title}. {entry.summary}{origin}")
        for parameter in entry.all_parameters:
            print(f"  {parameter.name + '=' + spell(parameter.default):30}{parameter.allowed()}")
        print()
