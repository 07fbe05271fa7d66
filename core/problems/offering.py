"""Puts the models that suit the data on a board whose models the user has not chosen."""

from ..data.sources import Files, Upload
from ..experiment.settings import DEFAULT_MODELS, Experiment, lineup
from ..models.suiting import suited_models
from ..runtime.jobs import JobCache
from .preparation import prepare


def with_suited_models(experiment: Experiment, files: Files, job_cache: JobCache) -> Experiment:
    """The experiment with the models that its data starts with, whatever models it had.

    An upload gets those that suit its features. Other data gets four that draw unlike boundaries. Raises InputError if
    an upload cannot be prepared.
    """
    if not isinstance(experiment.source, Upload):
        return experiment.offering(DEFAULT_MODELS)
    if experiment.fits_nothing:
        return experiment
    return experiment.offering(lineup(suited_models(prepare(experiment, files, job_cache).problem.dataset)))


def with_offered_models(experiment: Experiment, files: Files, job_cache: JobCache) -> Experiment:
    """The experiment with the models that suit its data, unless the user has chosen the models."""
    return with_suited_models(experiment, files, job_cache) if experiment.has_offered_models else experiment
