"""Controls for the data that the Compare and Data pages both offer."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.data.canvas import Canvas
from core.data.generators import Generated
from core.data.simulated import Simulated
from core.data.sources import NAMED, Source, Upload, named_source
from core.study.controls import set_source
from core.study.experiment import MOST_SEED, Experiment, View
from core.study.scene import suggested_pairs

from . import state
from .server import lab, shared_files
from .widgets import bound, knob, select

TITLES = {name: entry.title for name, entry in NAMED.items()} | {Canvas.name: Canvas.title}
VIEWS = {"all": "All columns, sliced", "pair": "Two columns only", "pca": "PCA projection", "lda": "LDA projection"}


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


def view() -> None:
    """What the models see and which two columns are drawn, where there is a choice."""
    if state.work().blank:
        return
    comparison = state.work().comparison
    problem, plane, current = comparison.scene.prepared.problem, comparison.scene.plane, comparison.experiment.view
    numbers = problem.dataset.columns.numbers
    if comparison.experiment.task.scores or (
        problem.dataset.features.shape[1] <= 2 and plane and current.kind == "all"
    ):
        return
    kinds = VIEWS if len(numbers) >= 2 else {"all": "All columns", "pca": VIEWS["pca"], "lda": VIEWS["lda"]}
    explained = "What the models are fitted on. Only with all columns do the numbers describe the whole table."
    select(
        "Models see", kinds, current.kind, lambda e, k: replace(e, view=View(k, e.view.axes)), "view", help=explained
    )
    if plane is None or plane.typical is None:
        return
    for which, label in enumerate(("Across", "Up")):
        apply = partial(_set_axis, plane.titles, which)
        select(label, {name: name for name in numbers}, plane.titles[which], apply, f"axis-{which}")
    if len(numbers) > 2:
        pairs = {pair: " and ".join(pair) for pair in suggested_pairs(problem, lab())}
        select(
            "Suggested pairs",
            pairs if plane.titles in pairs else {plane.titles: "Choose a pair…"} | pairs,
            plane.titles,
            lambda e, pair: replace(e, view=View(e.view.kind, pair)),
            "pairs",
            help="The pairs that part the classes best on the training rows, best first.",
        )


def _set_axis(axes: tuple[str, str], which: int, experiment: Experiment, name: str) -> Experiment:
    other = axes[which] if name == axes[1 - which] else axes[1 - which]  # choosing the other axis swaps them
    return replace(experiment, view=View(experiment.view.kind, (other, name) if which else (name, other)))
