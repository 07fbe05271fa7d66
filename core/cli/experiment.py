"""Turns a command's arguments into an experiment, and starts its comparison."""

import argparse
from dataclasses import fields, replace

from ..comparison.comparison import Comparison
from ..comparison.running import run
from ..data.sources import File, Files, Upload, named_source
from ..data.table import Reading
from ..errors import InputError
from ..evaluation.scorer import Scorer
from ..experiment import options
from ..experiment.edits import pooling_rare_levels, with_reading, with_task
from ..experiment.options import Options, with_options
from ..experiment.settings import Experiment, lineup
from ..experiment.uses import after_use
from ..models.registry import report_plugin_faults
from ..models.spec import ModelSpec
from ..problems.offering import with_suited_models
from ..runtime.jobs import JobCache
from .reading import reading_of
from .steps import with_kinds_given


def experiment_of(arguments: argparse.Namespace) -> tuple[Experiment, dict[str, File]]:
    """Builds the experiment that the arguments ask for. It comes with the files that it reads, by their digests."""
    report_plugin_faults()
    a, files = arguments, dict[str, File]()

    def upload(path: str, reading: Reading) -> Upload:
        file = File.open(path)
        files[file.digest] = file
        return Upload(file.name, file.digest, reading)

    if [a.file, a.dataset, a.experiment].count(None) != 2:
        raise InputError("Give one source of data: a FILE, --dataset NAME or --experiment FILE.")
    if a.experiment is None:
        base = Experiment(upload(a.file, reading_of(a)) if a.file is not None else named_source(a.dataset))
    else:
        from ..experiment.stored import from_file  # only now, since it imports pydantic

        base, saved = from_file(File.open(a.experiment).data)
        files |= saved
    test_file = upload(a.test_file, Reading(skip_unreadable=a.skip_unreadable)) if a.test_file else None
    experiment = with_options(base, replace(_options(a), test_file=test_file), _flag)
    steps, reading = with_kinds_given(experiment.task.steps, reading_of(a))
    experiment = with_task(experiment, steps=steps)
    if a.file is not None:
        experiment = with_reading(experiment, kinds=reading.kinds)
    if a.pool_rare_levels:
        experiment = pooling_rare_levels(experiment)
    return experiment if a.experiment is None else after_use(base, experiment), files


def with_models(arguments: argparse.Namespace, experiment: Experiment, files: Files, job_cache: JobCache) -> Experiment:
    """The experiment with the models that suit its data, unless the arguments name models or a stored experiment."""
    named = arguments.model is not None or arguments.experiment is not None
    return experiment if named else with_suited_models(experiment, files, job_cache)


def start_models(
    arguments: argparse.Namespace, experiment: Experiment, files: Files, job_cache: JobCache
) -> Comparison:
    """Starts the experiment's models. Raises InputError if there are none, or if an option has no effect on them."""
    comparison = run(with_models(arguments, experiment, files, job_cache), files, job_cache)
    refuse_idle(arguments, comparison.scorer)
    if not comparison.models:
        raise InputError("This experiment has no models. Give at least one with --model.")
    return comparison


def refuse_idle(arguments: argparse.Namespace, scorer: Scorer) -> None:
    """Raises InputError for an argument that changes nothing on this data."""
    options.refuse_idle(_options(arguments), scorer, _flag)


def _options(arguments: argparse.Namespace) -> Options:
    """The arguments that the Python functions have too, but for the test file, which must be opened first."""
    given = {each.name: getattr(arguments, each.name) for each in fields(Options)}
    models = arguments.model and lineup([ModelSpec.parse(spec) for spec in arguments.model])
    return replace(Options(**given), model=models, merge=arguments.merge and tuple(arguments.merge), test_file=None)


def _flag(option: str) -> str:
    return f"--{option.replace('_', '-')}"
