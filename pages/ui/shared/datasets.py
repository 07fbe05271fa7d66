"""The sidebar's controls for the data."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import streamlit as st

from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.simulated import Simulated
from boundarylab.core.data.sources import NAMED, Upload, named_source, source_name
from boundarylab.core.experiment.controls import set_source
from boundarylab.core.experiment.settings import MOST_SEED
from boundarylab.core.parameters import Real
from boundarylab.core.workspace.datasets import choose, come_back, own_datasets

from . import projects, state
from .fields import one_of
from .server import shared_files
from .widgets import bound, knob, select

TITLES = {name: entry.title for name, entry in NAMED.items()} | {Canvas.name: Canvas.title}


def go_to(name: str) -> None:
    """A generator, a bundled dataset or a shared file."""
    if file := shared_files().get(name):
        choose(state.work(), Upload(file.name, file.digest))
    else:
        choose(state.work(), Canvas() if name == Canvas.name else named_source(name))


def picker() -> None:
    work, shared = state.work(), shared_files()
    own = {title: e for title, e in own_datasets(work).items() if source_name(e.source) not in shared}
    shown = next((title for title, e in own.items() if e is work.drafted), source_name(work.drafted.source))
    labels = {title: projects.label_of(e.source.digest) for title, e in own.items() if isinstance(e.source, Upload)}
    titles = {title: f"{label.name} (your data)" if (label := labels.get(title)) else title for title in own}
    for label in projects.elsewhere():
        labels[label.id], title = label, f"{label.name} ({'your work' if label.source in TITLES else 'your data'})"
        titles[label.id] = f"{label.name} (kept)" if title in titles.values() else title
    titles |= {digest: f"{file.name} (shared)" for digest, file in shared.items()}

    def moved(name: str) -> None:
        if label := labels.get(name):
            projects.go_to(label.id)
        elif name in own:
            come_back(state.work(), own[name])
        else:
            go_to(name)

    one_of(
        st.selectbox, "Dataset", titles | TITLES, value=shown, moved=moved, key="dataset", label_visibility="collapsed"
    )


def generator_knobs() -> None:
    """The noise of generated data, with its other settings and the seed folded away. A table has none of these."""
    source = state.work().experiment.source
    knobs = source.knobs if isinstance(source, Generated | Simulated | Canvas) else ()

    def show(parameters: Iterable[Real]) -> None:
        for each in parameters:
            knob(each, getattr(source, each.name), partial(set_source, each.name), key=f"data-{each.name}")

    with st.container():
        show(each for each in knobs if each.name == "noise")
    if seed_is_with_split():
        st.empty()  # it keeps the place, so that nothing below remounts
        return
    more = st.expander(
        "Size, classes and seed" if knobs else "Random seed", key="more-data", type="compact", on_change="rerun"
    )
    if more.open:
        with more:
            show(each for each in knobs if each.name != "noise")
            seed()


def seed_is_with_split() -> bool:
    """Whether the seed is set beside the split. It is in the sidebar where it makes the data, or nothing is split."""
    work = state.work()
    generated = isinstance(work.experiment.source, Generated | Simulated | Canvas)
    return not generated and work.comparison.problem.split.mode != "given"


def seed() -> None:
    explained = "Decides the generated points, the split, and every random step of the models."
    value, apply = state.work().experiment.seed, lambda e, seed: replace(e, seed=seed)
    bound(
        st.number_input,
        "Seed",
        value,
        apply=apply,
        key="seed",
        min_value=0,
        max_value=MOST_SEED,
        step=1,
        help=explained,
    )


def positive_class() -> None:
    comparison = state.work().comparison
    dataset, classes = comparison.problem.dataset, comparison.problem.dataset.classes
    if dataset.labels:
        show = lambda e, name: replace(e, task=replace(e.task, target=name))  # noqa: E731
        explained = "The regions, matrices and curves show one label at a time."
        select(
            "Label shown",
            {name: name for name in dataset.labels.names},
            dataset.target,
            apply=show,
            key="label",
            help=explained,
        )
        return
    select(
        "Positive class",
        {label: label for label in classes},
        comparison.positive,
        apply=lambda e, label: e.deciding(positive=label),
        key="positive",
        help="The class that a model flags, and that the curves are drawn for. "
        "By default it is the one that means yes or names an event, or else the rarest.",
    )
    if len(classes) > 2 and not comparison.experiment.task.scores:
        bound(
            st.toggle,
            "This class against the rest",
            comparison.two_class,
            apply=lambda e, on: e.deciding(against_rest=on, positive=comparison.positive),
            key="against-rest",
            help="Turns the whole board two-class, with a threshold slider.",
        )
