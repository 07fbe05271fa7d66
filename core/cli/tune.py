"""Implements `boundarylab tune`, which searches for good settings by cross-validation on the training rows."""

import argparse

from ..analyses.tuning import outcome, search, space
from ..analyses.tuning.trials import Candidate
from ..comparison.comparison import Comparison
from ..comparison.preface import Preface
from ..comparison.running import prepared
from ..comparison.running import run as start
from ..errors import InputError, counted
from ..evaluation.metrics import METRICS
from ..experiment.settings import Entry
from ..parameters import Value, parse_spec
from ..problems.checklist import checklist
from ..problems.findings import findings_of
from ..runtime.background import Deadline
from . import exports
from .experiment import experiment_of, refuse_idle, with_models
from .options import add_experiment, add_search_options, open_jobs
from .output import add_json, print_json, progress
from .writing import write

TRIALS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the options of `tune`."""
    add_experiment(parser)
    group = parser.add_argument_group("search", "Settings that --model names are held; the others are searched.")
    group.add_argument("--metric", choices=METRICS, default=search.DEFAULT_METRIC, help="default: roc_auc")
    group.add_argument("--grid", action="append", metavar="KEY[=A+B]", help="try every combination; repeatable")
    group.add_argument("--trials", type=int, default=TRIALS, metavar="N", help=f"for each model (default: {TRIALS})")
    group.add_argument("--learning-curve", action="store_true", help="vary the number of rows, not the settings")
    add_search_options(group)
    exports.add_exports(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    """Runs the search, writes any files with each model at its best setting, and prints the trials."""
    experiment, files = experiment_of(arguments)
    with open_jobs(arguments) as job_cache:
        experiment = with_models(arguments, experiment, files, job_cache)
        comparison = prepared(experiment, files, job_cache)
        refuse_idle(arguments, comparison.scorer)
        candidates, writing = _candidates(arguments, comparison), exports.wanted(arguments)
        deadline = Deadline(arguments.budget)
        for found in search.search(comparison, candidates, arguments.metric, job_cache, deadline):
            progress(f"Tried {found.tried} of {len(candidates)}…")
        progress("")
        if writing:  # with each model at its best setting
            tuned = experiment
            for entry in experiment.models:
                if best := found.best(entry.slot):
                    tuned = tuned.tuning(entry.slot, best.candidate.spec)
            write(arguments, start(tuned, files, job_cache), files, tuning=_account(arguments, found, comparison))
    findings = findings_of(comparison.prepared)
    preface = Preface(search.search_question(comparison), tuple(checklist(experiment, comparison.prepared, findings)))
    if arguments.json:
        document = preface.document | outcome.document(found, experiment.models)
        print_json(document | {"findings": [each.document for each in findings]})
        return
    lines = [outcome.table(found, experiment.models).to_string(index=False), ""] if found.trials() else []
    if arguments.learning_curve:
        lines.append(outcome.more_rows(found))
    else:
        for entry in experiment.models:
            named = {"Best": found.best(entry.slot), "Simplest within one standard error": found.simplest(entry.slot)}
            lines += [f"{word}{found.so_far}: --model {trial.candidate.spec}" for word, trial in named.items() if trial]
            lines += filter(None, [outcome.expectation(found, entry.slot)])
        if len(experiment.models) > 1 and (overall := outcome.expectation(found)):
            lines.append(f"Over all the models: {overall[0].lower()}{overall[1:]}")
    print("\n".join([str(preface), "", *lines, *found.notes]))


def _account(arguments: argparse.Namespace, found: search.Search, comparison: Comparison) -> str:
    """Says how the settings were chosen, for a paper's methods. A learning curve chooses none."""
    if arguments.learning_curve:
        return ""
    return (
        f"We tuned the settings by {'a grid search' if arguments.grid else 'a quasi-random search'} of "
        f"{counted(len(found.trials()), 'candidate')} in all, and kept each model's best by "
        f"{METRICS[arguments.metric].title} in {len(comparison.problem.split.folds)}-fold cross-validation on the "
        "training rows."
    )


def _candidates(arguments: argparse.Namespace, comparison: Comparison) -> list[Candidate]:
    """The settings to try: a learning curve, a grid, or else an automatic search."""
    entries = comparison.experiment.models
    if (arguments.grid or arguments.learning_curve) and len(entries) != 1:
        raise InputError("A grid or a learning curve is for one model. Give --model once.")
    if arguments.learning_curve and arguments.grid:
        raise InputError("A learning curve varies the rows, not the settings. Give --grid or --learning-curve.")
    if arguments.learning_curve:
        return search.learning_curve(entries[0])
    if arguments.grid:
        axes = dict(_axis(entries[0], text) for text in arguments.grid)
        if len(axes) < len(arguments.grid):
            raise InputError("--grid names one setting twice. Join its values with +, as in --grid C=1+10.")
        named = [key.strip().casefold() for key in parse_spec(arguments.model[0])[1]] if arguments.model else []
        if "rebalance" in axes and "calibration" in named:  # or it would follow the rebalancing
            axes.setdefault("calibration", [entries[0].spec["calibration"]])
        return search.grid(entries[0], axes)
    if not 1 <= arguments.trials <= space.MOST_TRIALS:
        raise InputError(f"--trials cannot be {arguments.trials}. Use a number from 1 to {space.MOST_TRIALS:,}.")
    held = {
        entry.slot: [space.parameter_of(entry.spec, key).name for key in parse_spec(text)[1]]
        for entry, text in zip(entries, arguments.model or (), strict=False)
    }
    return search.automatic(comparison, entries, arguments.trials, held)


def _axis(entry: Entry, text: str) -> tuple[str, list[Value]]:
    """Reads one --grid as a setting's name and its values. Without values, it spreads nine over the range."""
    name, _, typed = text.partition("=")
    parameter = space.parameter_of(entry.spec, name)
    values = [parameter.check(value) for value in typed.replace(",", "+").split("+")] if typed else None
    return parameter.name, values or space.spaced(parameter, 9)
