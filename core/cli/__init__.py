"""Implements the `boundarylab` command. Each of its commands is a module with `add_arguments` and `run`."""

import argparse
import importlib
import io
import signal
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import NoReturn

from ..comparison import WORKER_SET_UP
from ..errors import InputError
from ..runtime.starting import imports_without_gc, start_fork_server
from ..version import __version__

COMMANDS = {
    "serve": "Start the dashboard.",
    "inspect": "Show how a file is read: its columns, classes and every guess.",
    "models": "List the classifiers and their settings.",
    "compare": "Fit models and score them side by side.",
    "best": "Find the best model that a number of seconds allows, and compare it with the others.",
    "explain": "Say where each model fails, for whom, what it relies on, and why a row gets its answer.",
    "tune": "Search for good settings, by cross-validation on the training rows.",
    "triage": "Say whether a table has signal, what is wrong with it, and which model and threshold to use.",
}
_WITH_WORKERS = ("compare", "best", "explain", "tune", "triage")


class _Parser(argparse.ArgumentParser):
    """Reports a mistake in the arguments as any other refusal is reported."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


def _start(words: Sequence[str]) -> ModuleType:
    """Imports the command that this process was started for, while its workers make their own imports."""
    if words[0] in _WITH_WORKERS and not {"-h", "--help"} & set(words):
        start_fork_server([WORKER_SET_UP])
    with imports_without_gc():
        return importlib.import_module(f".{words[0]}", __name__)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command that the words ask for, and gives its exit status: 0 for a result, and 2 for unusable input."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="boundarylab", description="Compare classifiers by eye.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if words and words[0] in COMMANDS:  # the others' imports would take seconds
            module = _start(words) if argv is None else importlib.import_module(f".{words[0]}", __name__)
            module.add_arguments(commands.choices[words[0]])
        arguments = parser.parse_args(words)
        return module.run(arguments) or 0
    except InputError as error:
        print(f"boundarylab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 0
