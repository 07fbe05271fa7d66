"""Implements `boundarylab compare`, which fits models and scores them side by side."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..analyses.deciding import sealed_report
from ..analyses.deciding.sealed import opened, seal_of, sealed_measures, why_no_test
from ..comparison import results
from ..comparison.comparison import Comparison
from ..data.sources import Files
from ..errors import InputError
from ..evaluation.metrics import Measures
from ..runtime.jobs import JobCache
from . import exports
from .experiment import experiment_of, start_models
from .options import add_experiment, open_jobs
from .output import add_json, print_json, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the options of `compare`."""
    add_experiment(parser)
    parser.add_argument("--open-test", action="store_true", help="also score the chosen model on the sealed test rows")
    exports.add_exports(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> None:
    """Fits the models, opens the test if asked, writes any files, and prints the results."""
    experiment, files = experiment_of(arguments)
    exports.wanted(arguments)
    with open_jobs(arguments) as job_cache:
        show(arguments, start_models(arguments, experiment, files, job_cache), files)


def show(
    arguments: argparse.Namespace,
    comparison: Comparison,
    files: Files,
    more: Mapping[str, Any] | None = None,
    ending: str = "",
    tuning: str = "",
) -> None:
    """Waits for the fits, and writes and prints their results. `more` joins the JSON, and `ending` closes the text.

    `tuning` tells a paper how a search chose the models.
    """
    job_cache = comparison.job_cache
    for model in comparison.runs:
        progress(f"Fitting {model.title}…")
        model.jobs[-1].future.exception()
    progress("")
    test = _opened(comparison, job_cache) if arguments.open_test else None
    if test:
        comparison = replace(comparison, experiment=opened(comparison))
    outlook = None
    if exports.wanted(arguments):
        from .writing import write  # only now, since it imports the code for every report and chart

        outlook = write(arguments, comparison, files, tuning=tuning)
    if arguments.json:
        document = results.document(comparison) | dict(more or {})
        if test:
            document["test"] = sealed_report.document(comparison, test, seal_of(comparison, files, job_cache))
        if outlook:
            document["findings"] += outlook.findings
            document["new_rows"] = outlook.sentences
        print_json(document)
    else:
        blocks = [results.text(comparison)]
        if test:
            blocks.append(sealed_report.text(comparison, test, seal_of(comparison, files, job_cache)))
            if not arguments.experiment:
                blocks[-1] += "\nThis counts no earlier command. To keep the record, use --save and --experiment."
        if outlook:
            blocks.append("\n".join(outlook.sentences))
        print("\n\n".join(filter(None, [*blocks, ending])))


def _opened(comparison: Comparison, job_cache: JobCache) -> Measures:
    """The chosen model's measures on the sealed test. Raises InputError if that cannot be opened."""
    if reason := why_no_test(comparison) or comparison.chosen.error:
        raise InputError(f"The test cannot be opened. {reason}")
    if (job := sealed_measures(comparison, comparison.chosen, job_cache)).error:
        raise InputError(f"The test rows cannot be scored. {job.error}")
    return job.result()
