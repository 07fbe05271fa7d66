"""Controls for the data that the Compare and Data pages both offer."""

from dataclasses import replace
from functools import partial

import streamlit as st

from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.simulated import Simulated
from boundarylab.core.data.sources import NAMED, Source, Upload, named_source
from boundarylab.core.experiment.controls import set_source
from boundarylab.core.experiment.settings import MOST_SEED, Experiment

from . import state
from .server import shared_files
from .widgets import bound, knob, select

TITLES = {name: entry.title for name, entry in NAMED.items()} | {Canvas.name: Canvas.title}


def source_name(source: Source) -> str:
    return source.digest if isinstance(source, Upload) else source.name


def switch(experiment: Experiment, name: str) -> Experiment:
    if name == source_name(experiment.source):
        return experiment
    if file := shared_files().get(name):
        return experiment.on(Upload(file.name, file.digest))
    return experiment.on(Canvas() if name == Canvas.name else named_source(name))


def picker() -> None:
    source = state.work().experiment.source
    titles = {digest: f"{file.name} (shared)" for digest, file in shared_files().items()} | TITLES
    titles = titles if source_name(source) in titles else {source_name(source): f"{source.title} (your data)"} | titles
    select("Dataset", titles, source_name(source), switch, "dataset", label_visibility="collapsed")


def generator_knobs(*names: str) -> None:
    """The named settings, or all of them, if the data is generated."""
    source = state.work().experiment.source
    if isinstance(source, Generated | Simulated | Canvas):
        for parameter in source.knobs:
            if parameter.name in names or not names:
                knob(
                    parameter,
                    getattr(source, parameter.name),
                    partial(set_source, parameter.name),
                    f"data-{parameter.name}",
                )


def seed() -> None:
    explained = "Decides the generated points, the split, and every random step of the models."
    value, apply = state.work().experiment.seed, lambda e, seed: replace(e, seed=seed)
    bound(st.number_input, "Seed", value, apply, "seed", min_value=0, max_value=MOST_SEED, step=1, help=explained)


def positive_class() -> None:
    comparison = state.work().comparison
    dataset, classes = comparison.problem.dataset, comparison.problem.dataset.classes
    if dataset.labels:
        show = lambda e, name: replace(e, task=replace(e.task, target=name))  # noqa: E731
        explained = "The regions, matrices and curves show one label at a time."
        select(
            "Label shown", {name: name for name in dataset.labels.names}, dataset.target, show, "label", help=explained
        )
        return
    select(
        "Positive class",
        {label: label for label in classes},
        comparison.positive,
        lambda e, label: e.deciding(positive=label),
        "positive",
        help="The class that a model flags, and that the curves are drawn for. By default, the rarest.",
    )
    if len(classes) > 2 and not comparison.experiment.task.scores:
        bound(
            st.toggle,
            "This class against the rest",
            comparison.two_class,
            lambda e, on: e.deciding(against_rest=on),
            "against-rest",
            help="Turns the whole board two-class, with a threshold slider.",
        )
