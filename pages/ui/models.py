"""The sidebar's list of models, with widgets made from their declared parameters."""

from dataclasses import replace

import streamlit as st

from core.models.registry import CLASSIFIERS
from core.models.spec import ModelSpec
from core.parameters import Parameter, Value
from core.study.comparison import knows_truth
from core.study.experiment import LONGEST_TITLE, MOST_MODELS, Entry, Experiment

from . import state
from .text import plain
from .widgets import action, bound, knob


def model_list() -> None:
    current = state.work()
    experiment = current.experiment
    st.subheader("Models")
    st.selectbox(
        "Add a model",
        list(CLASSIFIERS),
        index=None,
        format_func=lambda name: CLASSIFIERS[name].title,
        key="add-model",
        on_change=_add,
        placeholder="Add a model…" if len(experiment.models) < MOST_MODELS else f"The board holds {MOST_MODELS} models",
        disabled=len(experiment.models) >= MOST_MODELS,
        label_visibility="collapsed",
    )
    for entry in experiment.models:
        _panel(entry, full=len(experiment.models) >= MOST_MODELS)
    if knows_truth(experiment, current.comparison.scene):
        explained = "The generator knows its true probabilities, so it can show the boundary that no model can beat."
        show = lambda e, on: replace(e, best_possible=on)  # noqa: E731
        bound(st.toggle, "Show the best possible", experiment.best_possible, show, "best", help=explained)


def _add() -> None:
    name, st.session_state["add-model"] = st.session_state["add-model"], None
    if name and state.change(lambda e: e.adding(ModelSpec(name))):
        _open_last()


def _duplicate(slot: int) -> None:
    if state.change(lambda e: e.adding(e.entry(slot).spec)):
        _open_last()


def _open_last() -> None:
    models = state.work().experiment.models
    for entry in models:
        st.session_state[f"model-{entry.slot}"] = entry is models[-1]


def _panel(entry: Entry, full: bool) -> None:
    slot, key = entry.slot, f"model-{entry.slot}"
    st.session_state.setdefault(key, slot == 1)
    panel = st.expander(plain(entry.title), key=key, on_change="rerun")
    if not panel.open:
        return
    with panel:
        knobs(entry, advanced=False)
        more = st.expander("More", key=f"more-{slot}", type="compact", on_change="rerun")
        if more.open:
            with more:
                st.caption(plain(entry.spec.classifier.summary))
                knobs(entry, advanced=True)
        with st.container(horizontal=True, horizontal_alignment="distribute", gap="xxsmall", key=f"actions-{slot}"):
            with st.popover("Rename", type="tertiary"):
                rename = lambda e, title: e.renaming(slot, title)  # noqa: E731
                bound(st.text_input, "Name", entry.title, rename, f"name-{slot}", max_chars=LONGEST_TITLE)
            st.button("Duplicate", f"copy-{slot}", on_click=_duplicate, args=(slot,), type="tertiary", disabled=full)
            action("Reset", lambda e: e.tuning(slot, ModelSpec(entry.spec.name)), f"reset-{slot}", type="tertiary")
            action("Remove", lambda e: e.removing(slot), f"remove-{slot}", type="tertiary")


def knobs(entry: Entry, advanced: bool) -> None:
    settings = dict(entry.spec.settings)
    for parameter in entry.spec.classifier.all_parameters:
        if parameter.advanced == advanced and parameter.applies(settings):
            model_knob(entry, parameter)


def model_knob(entry: Entry, parameter: Parameter) -> None:
    def apply(experiment: Experiment, value: Value) -> Experiment:
        return experiment.tuning(entry.slot, experiment.entry(entry.slot).spec.changed({parameter.name: value}))

    knob(parameter, entry.spec[parameter.name], apply, f"knob-{entry.slot}-{entry.spec.name}-{parameter.name}")
