"""The columns and words that a model relies on, and how a column moves its answers."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.explaining import answers, effects, importance, word_reliance
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.errors import listing
from boundarylab.core.figures.explanations import effect_figure, importance_chart, word_figure
from boundarylab.core.names import short_names
from boundarylab.core.runtime.jobs import Job

from ..shared import display, state
from .explaining import MOST_OFFERED, askable_models, class_choice, every_model, leading

Weighing = dict[ModelRun, list[Job[pd.DataFrame]]]


def show(comparison: Comparison, top: DeltaGenerator) -> None:
    """Names and draws what the model relies on most: columns, or words where a text matters most."""
    job_cache, dataset = state.work().job_cache, comparison.problem.dataset
    asked = [model for model in comparison.models if model.estimator_spec is not None]  # fitted or not
    if not (every := every_model(asked, top)):
        if not (models := askable_models(comparison)):
            return
        asked = [leading(comparison, models)]
    jobs = {model: importance.start_importances(comparison, model, job_cache) for model in asked}
    removals = {model.slot: word_reliance.start_removals(comparison, model, job_cache) for model in asked}
    started = [job for its in (*jobs.values(), *removals.values()) for job in its]
    if not display.long_work("importances", started, "Shuffling columns", partial(_so_far, comparison, jobs, set())):
        return
    if not (models := askable_models(comparison) if every else asked):
        return
    display.failures([job for model in models for job in (*jobs[model], *removals[model.slot])])
    lead, found = leading(comparison, models), _weighed({model: jobs[model] for model in models})
    names = importance.ranked(list(found.values())) if found else list(dataset.features)[:MOST_OFFERED]
    texts = dataset.columns.texts
    words = word_reliance.relied_on(comparison, {model.slot: removals[model.slot] for model in models})
    if (found[lead].index[0] if lead in found else names[0]) in texts:
        own_words = word_reliance.relied_on(comparison, {lead.slot: removals[lead.slot]})
        if not any(job.error for job in removals[lead.slot]):
            display.answer(answers.relied_on_words(lead.title, own_words))
        _words(words, models)
        if found and dataset.features.shape[1] > 1:
            with st.expander("The columns that it relies on"):
                _columns(comparison, found, "importance")
    else:
        if lead in found:
            display.answer(answers.relied_on_columns(lead.title, found[lead]))
        elif not any(job.error for job in jobs[lead]):
            display.answer("The scored rows hold only one class, so the columns cannot be weighed.")
        if found:
            _columns(comparison, found, "importance")
        if words:
            with st.expander("The words that it relies on"):
                _words(words, models)
    if movable := [name for name in names if name not in texts]:  # a text has no scale to move along
        with st.expander("How a column moves the answer"):
            _effect(comparison, models, movable)


def _columns(comparison: Comparison, found: dict[ModelRun, pd.DataFrame], key: str) -> None:
    display.chart(importance_chart(found, importance.ranked(list(found.values()))), key)
    display.sentences([f"{importance.METHOD} {importance.account(comparison)}"], quiet=True)


def _words(words: list[word_reliance.ReliedOn], models: list[ModelRun]) -> None:
    if words:
        display.chart(word_figure(word_reliance.word_table(words, models), models), "words")
        display.sentences([word_reliance.METHOD], quiet=True)


def _weighed(jobs: Weighing) -> dict[ModelRun, pd.DataFrame]:
    """The importances of each model whose jobs have all ended, if it has any."""
    ended = {model: started for model, started in jobs.items() if all(job.future.done() for job in started)}
    return {model: found for model, started in ended.items() if len(found := importance.importances(started))}


def _so_far(comparison: Comparison, jobs: Weighing, drawn: set[int], place: DeltaGenerator) -> None:
    """Shows the models that are weighed already, unless as many have been `drawn`. It names those still to come."""
    waiting = [model.title for model, started in jobs.items() if not all(job.future.done() for job in started)]
    if not waiting or not (found := _weighed(jobs)) or len(found) in drawn:
        return
    drawn.add(len(found))
    with place.container():
        display.sentences([f"Still to come: {listing(waiting)}. The columns that are listed may change."])
        _columns(comparison, found, f"early-{len(found)}")


def _effect(comparison: Comparison, models: list[ModelRun], names: list[str]) -> None:
    with st.container(horizontal=True):
        name = display.choice("Column", short_names(names), "effect-column", width=260)
        code = class_choice(comparison, "effect-class", comparison.positive_index)
    curves = {model: effects.start_effect(comparison, model, name, state.work().job_cache) for model in models}
    if not display.long_work("effects", list(curves.values()), "Moving rows a step at a time"):
        return
    display.failures(curves.values())
    if done := {model: job.result() for model, job in curves.items() if not job.error}:
        first = next(iter(done.values()))
        if first.known.any():
            display.chart(effect_figure(comparison, done, code), "effect")
        display.sentences([effects.effect_note(first), effects.METHOD], quiet=True)
