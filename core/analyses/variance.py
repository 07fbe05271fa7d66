"""Noise, bias and variance along one knob of a model."""

from contextlib import suppress
from dataclasses import asdict

import numpy as np
import pandas as pd

from ..comparison.comparison import Comparison
from ..comparison.reference_scores import knows_truth
from ..data.generators import Generated
from ..errors import InputError
from ..experiment.controls import controls
from ..fitting.scheduling import fit_key, scheduling
from ..fitting.variance import SAMPLES, ErrorParts, error_parts
from ..models.spec import ModelSpec
from ..parameters import Integer, Real, spell
from ..problems.sizing import seconds
from ..runtime.jobs import Job
from ..runtime.tasks import Priority

STEPS = 9
LONGEST_FIT = 0.5  # seconds, as estimated; each step takes twenty


def why_no_parts(comparison: Comparison) -> str:
    """Why the error cannot be split into noise, bias and variance on this board; empty if it can."""
    if not knows_truth(comparison.experiment, comparison.problem):
        return "Noise, bias and variance can be told apart only on generated shapes, where the truth is known."
    if not knobs(comparison):
        return "No model has a knob along which it can be refitted quickly. Add one, or use fewer rows."
    return ""


def knobs(comparison: Comparison) -> dict[str, str]:
    """The titles of the numeric settings of quick models, by control name.

    Those that govern a model's complexity come first, and among them counts such as k.
    """
    problem, experiment = comparison.problem, comparison.experiment
    quick = {str(entry.slot) for entry in experiment.models if seconds(problem, entry.spec) <= LONGEST_FIT}
    found = {name: control.parameter for name, control in controls(experiment, problem.dataset).items()}
    ranged = {
        name: parameter
        for name, parameter in found.items()
        if isinstance(parameter, Real) and name.partition(".")[0] in quick
    }
    order = sorted(ranged, key=lambda name: (ranged[name].search is None, not isinstance(ranged[name], Integer)))
    return {name: ranged[name].label for name in order}


def start_parts(comparison: Comparison, spec: ModelSpec) -> Job[ErrorParts]:
    """Starts splitting one model's error into noise, bias and variance. The data must be generated."""
    problem, source = comparison.problem, comparison.experiment.source
    if not (knows_truth(comparison.experiment, comparison.problem) and isinstance(source, Generated)):
        raise InputError(why_no_parts(comparison))
    key, how = fit_key(problem, spec).then("error parts"), scheduling(problem, spec, Priority.LONG, SAMPLES)
    return comparison.job_cache.job(key, error_parts, problem, source, spec, **how)


def start_along(comparison: Comparison, knob: str) -> dict[str, Job[ErrorParts]]:
    """Starts splitting the error at several values of a knob, the present one among them.

    The jobs are keyed by the knob's value, as it is spelt.
    """
    experiment, jobs = comparison.experiment, {}
    control, slot = controls(experiment)[knob], int(knob.partition(".")[0])
    parameter = control.parameter
    assert isinstance(parameter, Real)
    low, high = parameter.search or (parameter.low, parameter.high)
    stops = [stop for stop in parameter.numbers() if low <= stop <= high]
    numbers = {stops[place] for place in np.linspace(0, len(stops) - 1, STEPS).round().astype(int)}
    before, after = ([v for v in end if v == control.value] for end in (parameter.below, parameter.above))
    if isinstance(control.value, int | float) and not (before or after):
        numbers.add(control.value)
    for value in (*before, *sorted(numbers), *after):
        with suppress(InputError):
            jobs[spell(value)] = start_parts(comparison, control.apply(experiment, value).entry(slot).spec)
    return jobs


def parts_table(jobs: dict[str, Job[ErrorParts]]) -> pd.DataFrame:
    """A table of noise, bias and variance, with a row for each value at which the model could be fitted."""
    return pd.DataFrame.from_dict(
        {value: asdict(job.result()) for value, job in jobs.items() if not job.error}, "index"
    )
