"""The sidebar's list of models, with widgets made from their declared parameters."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from boundarylab.core.analyses.tuning.space import SET_ON_TUNE
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.comparison.reference_scores import knows_truth
from boundarylab.core.data.sources import source_name
from boundarylab.core.errors import InputError, counted
from boundarylab.core.experiment.edits import with_task
from boundarylab.core.experiment.settings import LONGEST_TITLE, MOST_MODELS, Entry, Experiment, free_title
from boundarylab.core.models.labels import model_shown, settings_shown
from boundarylab.core.models.members import MOST_MEMBERS, Members, as_member
from boundarylab.core.models.registry import all_classifiers, plugins, report_plugin_faults
from boundarylab.core.parameters import Parameter, Real, Value, spell

from . import state
from .assets import OUTBOX
from .fields import one_of
from .text import plain
from .widgets import Apply, action, bound, knob, several, stops_with

_KNOB = Path(__file__).with_name("knob.js").read_text(encoding="utf-8")
_FOLLOW = MOST_MODELS  # in the box of models to decide on, it stands for the recommended one. No model has this slot.
_OPENED_ON = "opened-on"  # among the choices: the data and the model that the present page opened on


def model_list() -> None:
    current = state.work()
    experiment = current.experiment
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
        if parameter.advanced == advanced and parameter.name not in SET_ON_TUNE:
            model_knob(entry, parameter)
    if not advanced and (in_force := [name for name in SET_ON_TUNE if entry.spec[name] != "none"]):
        st.caption(plain(f"{settings_shown(entry.spec, in_force)}. Change that on Tune."))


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
    titles = {as_member(member): model_shown(member) for member in entry.spec.members}
    titles |= {as_member(other.spec): other.title for other in state.work().experiment.models if not other.spec.members}

    def checked(experiment: Experiment, chosen: list[str]) -> Experiment:
        if not 2 <= len(chosen) <= MOST_MEMBERS:
            raise InputError(f"A vote needs 2 to {MOST_MEMBERS} members, so the last change was not made.")
        return apply(experiment, chosen)

    several(plain(parameter.label), titles, members, apply=checked, key=key, help=plain(parameter.help))


def decision_box() -> None:
    """The box that decides on a model, or leaves that to the recommendation. It waits for no fit."""
    comparison = state.work().comparison
    titles, chosen = {each.slot: each.title for each in comparison.models}, comparison.users_choice
    if comparison.models[1:]:
        titles = {_FOLLOW: free_title("The recommended model", [*titles.values()])} | titles
    one_of(
        st.selectbox,
        "Model to decide on",
        titles,
        value=chosen.slot if chosen else next(iter(titles)),
        moved=lambda slot: _decide_on(None if slot == _FOLLOW else slot),
        key="chosen",
    )


def viewing_box() -> ModelRun:
    """The box that picks a model to look at, which changes no experiment. It waits for no fit."""
    comparison, model = state.work().comparison, _viewed()
    titles = {each.slot: each.title for each in comparison.models}
    summary = plain(model.spec.classifier.summary) if model.spec else None
    one_of(st.selectbox, "Model to look at", titles, value=model.slot, moved=_look_at, key="viewed", help=summary)
    with st.container():  # it keeps its place, so that the knobs below are not made anew
        if not comparison.is_decided or model is not comparison.chosen:
            chosen = comparison.chosen.title if comparison.is_decided else "the recommended model"
            st.caption(plain(f"The decision, the report and the saved model are about {chosen}."))
            st.button(plain(f"Decide on {model.title}"), "decide-on", on_click=_decide_on, args=(model.slot,))
    return model


def settings_of(model: ModelRun) -> None:
    """The knobs of the one model that a page is about, folded away."""
    if model.spec:
        entry = state.work().comparison.experiment.entry(model.slot)
        with st.expander("Its settings"):
            knobs(entry, advanced=False)
            with st.expander("More", type="compact"):
                knobs(entry, advanced=True)


def _viewed() -> ModelRun:
    """The model that the user last picked to look at, if it is still there, or else the one that is decided on.

    A page keeps the model that it opened on, since turning that model's knobs may change the recommendation.
    """
    work, comparison = state.work(), state.work().comparison
    places = {(model.slot, model.name): model for model in comparison.models}
    if picked := places.get(work.choices.get(state.VIEWED, ())) or comparison.users_choice:
        return picked
    data = source_name(comparison.experiment.source)
    opened_with, place = work.choices.get(_OPENED_ON, ("", None))
    if state.own().arriving or opened_with != data or place not in places:
        model = comparison.chosen if comparison.is_decided else comparison.models[0]
        work.choices[_OPENED_ON] = (data, place := (model.slot, model.name))
    return places[place]


def _look_at(slot: int) -> None:
    work = state.work()
    work.choices[state.VIEWED] = next(((m.slot, m.name) for m in work.comparison.models if m.slot == slot), None)


def _decide_on(slot: int | None) -> None:
    """Makes a model, or else the recommended one, the one that is tested and handed over. Other pages open on it."""
    if state.change(lambda experiment: replace(experiment, chosen=slot)):
        state.work().choices.pop(state.VIEWED, None)
