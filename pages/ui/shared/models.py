"""The sidebar's list of models, with widgets made from their declared parameters."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.comparison.reference_scores import knows_truth
from boundarylab.core.errors import counted
from boundarylab.core.experiment.edits import with_task
from boundarylab.core.experiment.settings import LONGEST_TITLE, MOST_MODELS, Entry, Experiment
from boundarylab.core.models.members import Members, as_member
from boundarylab.core.models.registry import all_classifiers, plugins, report_plugin_faults
from boundarylab.core.parameters import Parameter, Real, Value, spell

from . import state
from .assets import OUTBOX
from .fields import one_of
from .text import plain
from .widgets import Apply, action, bound, knob, several, stops_with

_KNOB = Path(__file__).with_name("knob.js").read_text(encoding="utf-8")


def model_list() -> None:
    current = state.work()
    experiment = current.experiment
    st.subheader("Models")
    if experiment.fits_nothing:
        st.caption("The board judges columns of scores on every row, so nothing is fitted.")
        action("Fit models beside them", lambda e: with_task(e, challengers=True), "challenge")
        return
    one_of(
        st.selectbox,
        "Add a model",
        {name: classifier.title for name, classifier in all_classifiers().items()},
        value=None,
        moved=_add,
        key="add-model",
        placeholder="Add a model…" if len(experiment.models) < MOST_MODELS else f"The board holds {MOST_MODELS} models",
        disabled=len(experiment.models) >= MOST_MODELS,
        label_visibility="collapsed",
    )
    _plugin_faults()
    for entry in experiment.models:
        _panel(entry, full=len(experiment.models) >= MOST_MODELS)
    if knows_truth(experiment, current.comparison.problem):
        explained = "The generator knows its true probabilities, so it can show the boundary that no model can beat."
        show = lambda e, on: replace(e, best_possible=on)  # noqa: E731
        bound(st.toggle, "Show the best possible", experiment.best_possible, apply=show, key="best", help=explained)


def _plugin_faults() -> None:
    """Says, under the list of classifiers and in the server's log, which of other packages' are missing from it."""
    report_plugin_faults()
    if faults := plugins().faults:
        with st.expander(f"{counted(len(faults), 'classifier')} did not load", type="compact"):
            for fault in faults:
                st.caption(plain(fault))


def _add(name: str) -> None:
    if state.change(lambda e: e.adding(e.fresh(name))):
        _open_last()


def _duplicate(slot: int) -> None:
    if state.change(lambda e: e.adding(e.entry(slot).spec)):
        _open_last()


def _rename(slot: int, experiment: Experiment, title: str) -> Experiment:
    st.session_state[f"model-{slot}"] = True  # under a new title, Streamlit would take the panel for a new, closed one
    return experiment.renaming(slot, title)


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
                bound(
                    st.text_input,
                    "Name",
                    entry.title,
                    apply=partial(_rename, slot),
                    key=f"name-{slot}",
                    max_chars=LONGEST_TITLE,
                )
            st.button("Duplicate", f"copy-{slot}", on_click=_duplicate, args=(slot,), type="tertiary", disabled=full)
            action("Reset", lambda e: e.tuning(slot, e.fresh(entry.spec.name)), f"reset-{slot}", type="tertiary")
            action("Remove", lambda e: e.removing(slot), f"remove-{slot}", type="tertiary")


def knobs(entry: Entry, advanced: bool) -> None:
    for parameter in entry.spec.in_force(state.work().comparison.problem.dataset):
        if parameter.advanced == advanced:
            model_knob(entry, parameter)


def model_knob(entry: Entry, parameter: Parameter) -> None:
    def apply(experiment: Experiment, value: Value) -> Experiment:
        return experiment.setting(entry.slot, {parameter.name: value})

    key = f"knob-{entry.slot}-{entry.spec.name}-{parameter.name}"
    if isinstance(parameter, Members):
        _members(entry, parameter, apply, key)
    elif isinstance(parameter, Real):
        _slider(entry, parameter, key)
    else:
        knob(parameter, entry.spec[parameter.name], apply, key=key)


def _slider(entry: Entry, parameter: Real, key: str) -> None:
    value = entry.spec[parameter.name]
    stops = stops_with(parameter, value)
    data = {"label": parameter.label, "help": parameter.help, "stops": stops, "at": stops.index(spell(value))}
    data |= {"slot": entry.slot, "name": parameter.name, "outbox": OUTBOX, "heard": state.own().inbox.heard}
    st.components.v2.component("knob", js=_KNOB, isolate_styles=False)(key=key, data=data)


def _members(entry: Entry, parameter: Members, apply: Apply, key: str) -> None:
    """Offers the models on the board, and any member that is no longer there."""
    members = list(dict.fromkeys(entry.spec[parameter.name]))
    titles = {member: member.strip("()") for member in members}
    titles |= {as_member(other.spec): other.title for other in state.work().experiment.models if not other.spec.members}
    several(plain(parameter.label), titles, members, apply=apply, key=key, help=plain(parameter.help))


def chooser(deciding: bool) -> ModelRun | None:
    """The sidebar of a page about one model: which one it is, and its settings. None if the board is empty.

    Only on a page that is for `deciding` does the box change the experiment. Elsewhere it picks a model to look at.
    """
    comparison = state.work().comparison
    if not comparison.models:
        return None
    model = comparison.chosen if deciding else _viewed()
    st.subheader("Model to decide on" if deciding else "Model to look at")
    one_of(
        st.selectbox,
        "Model",
        {each.slot: each.title for each in comparison.models},
        value=model.slot,
        moved=_decide_on if deciding else _look_at,
        key="chosen" if deciding else "viewed",
        label_visibility="collapsed",
    )
    with st.container():  # it keeps its place, so that the knobs below are not made anew
        if model is not comparison.chosen:
            st.caption(plain(f"The decision, the report and the saved model are about {comparison.chosen.title}."))
            st.button(plain(f"Decide on {model.title}"), "decide-on", on_click=_decide_on, args=(model.slot,))
    if model.spec:
        entry = comparison.experiment.entry(model.slot)
        knobs(entry, advanced=False)
        with st.expander("More", type="compact"):
            knobs(entry, advanced=True)
    return model


def _viewed() -> ModelRun:
    """The model that the user last picked to look at, if it is still there, or else the one that is decided on."""
    comparison, picked = state.work().comparison, state.work().choices.get(state.VIEWED)
    return next((model for model in comparison.models if (model.slot, model.name) == picked), comparison.chosen)


def _look_at(slot: int) -> None:
    work = state.work()
    work.choices[state.VIEWED] = next(((m.slot, m.name) for m in work.comparison.models if m.slot == slot), None)


def _decide_on(slot: int) -> None:
    """Makes a model the one that is tested and handed over. The other pages then open on it too."""
    if state.change(lambda experiment: replace(experiment, chosen=slot)):
        state.work().choices.pop(state.VIEWED, None)
