"""The button that finds the best model, with the search's rising score and its result."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from boundarylab.core import wording
from boundarylab.core.analyses.best import cards, words
from boundarylab.core.analyses.best.finding import DEFAULT_SECONDS, find_best, why_no_search
from boundarylab.core.analyses.best.standings import Found
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.experiment.settings import MOST_MODELS, Experiment
from boundarylab.core.runtime.background import Background
from boundarylab.core.workspace.workspace import Notice

from ..shared import display, state
from ..shared.text import advice, plain
from ..shared.widgets import action

SECONDS = {seconds: f"{seconds} s" for seconds in (DEFAULT_SECONDS, 15, 180, 600)}
RISES_SHOWN = 6
HELP = "Tries many kinds of model, their settings and blends of them on the training rows, and adds the best as a card."
_CHOOSING = "best-choosing"
OUTDATED = "The search for the best has stopped, since the rows, the columns or the classes have changed."


@dataclass(eq=False)
class _Asked:
    """What a search was asked about, and whether its result has been offered to the board, which happens once."""

    about: object
    offered: bool = False


def _about(comparison: Comparison) -> object:
    """All that a search depends on. The models on the board and the prices of two-class mistakes are no part of it."""
    costs = None if comparison.two_class else comparison.experiment.decision.matrix
    return comparison.problem.key, comparison.two_class and comparison.positive_index, comparison.two_class, costs


def stop_if_outdated() -> None:
    """Stops a search whose rows, columns or classes have changed, and says so."""
    work = state.work()
    asked, run = work.searches.get("best", (None, None))
    if isinstance(asked, _Asked) and run and run.running and not work.draft and asked.about != _about(work.comparison):
        run.deadline.cancelled.set()
        del work.searches["best"]
        work.notices += (Notice(OUTDATED),)


def button() -> None:
    """Shows the button that opens the choice of a search's time, and starts it."""
    work = state.work()
    _, run = work.searches.get("best", (None, None))
    reason = why_no_search(work.comparison)
    idle = not (reason or work.draft or (run and run.running))
    with st.popover("Find the best", key=_CHOOSING, on_change="rerun", width="stretch"), st.container(width=260):
        st.markdown(advice(reason or HELP))
        display.choice("Time for the search", SECONDS, "best-seconds")
        st.button("Start the search", "find-best", on_click=_start, disabled=not idle, type="primary")


def panel() -> None:
    """Shows a search while it runs, and then its result. It keeps its place when silent, so that nothing remounts."""
    work, place = state.work(), st.empty()
    asked, run = work.searches.get("best", (None, None))
    if not isinstance(asked, _Asked) or run is None or work.draft or work.presenting:
        return
    if asked.about != _about(work.comparison):
        return
    with place.container(gap="xxsmall", border=True):
        if run.running:
            st.fragment(_under_way, run_every=display.POLL_SECONDS)(run)
        elif run.error or run.latest is None:
            st.warning(plain(run.error))
        else:
            _result(asked, run.latest)


def _start() -> None:
    work = state.work()
    st.session_state[_CHOOSING] = False
    run = Background(partial(find_best, work.comparison), work.choices.get("best-seconds", DEFAULT_SECONDS))
    work.searches["best"] = (_Asked(_about(work.comparison)), run)


def _under_way(run: Background[Found]) -> None:
    if not run.running:
        st.rerun()
    found, stopping = run.latest, run.deadline.cancelled.is_set()
    st.button("Stop", "stop-best", on_click=run.cancel, icon=":material/stop:", disabled=stopping)
    share = min(run.deadline.used / run.deadline.seconds, 1.0)
    st.progress(share, plain(words.progress(found) if found else "Starting…"))
    scores = list(dict.fromkeys(wording.number(pick.score) for pick in found.leaders)) if found else []
    st.caption(" → ".join(scores[-RISES_SHOWN:]) if scores[1:] else "")


def _result(asked: _Asked, found: Found) -> None:
    work, spec = state.work(), found.spec
    if not asked.offered:
        asked.offered = True
        if cards.has_room(work.experiment) and state.change(partial(cards.with_card, spec=spec, luck=found.luck)):
            st.rerun()
    card = cards.card_of(work.experiment, spec)
    display.sentences([words.conclusion(found) + (f" Its card is '{card.title}'." if card else "")])
    with st.expander("How it was found", type="compact"):
        display.sentences(words.notes(found), quiet=True, apart=True)
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        if card is None:
            _way_in(found)
        elif work.experiment.chosen != card.slot:
            action("Decide on it", partial(cards.deciding_on, spec=spec), "decide-best", type="tertiary")
        st.button("Close", "close-best", type="tertiary", on_click=_close)


def _close() -> None:
    state.work().searches.pop("best", None)


def _way_in(found: Found) -> None:
    """The way to put the found model on the board: as a further card, or on a full board in another's place."""
    experiment, with_card = state.work().experiment, partial(cards.with_card, spec=found.spec, luck=found.luck)
    if cards.has_room(experiment):
        action("Add it to the board", with_card, "add-best")
        return

    def in_place_of(slot: int, experiment: Experiment) -> Experiment:
        return with_card(experiment.removing(slot))

    with st.popover("Make room", type="primary"):
        st.caption(f"The board is full, at {MOST_MODELS} models. Put this one in the place of:")
        for entry in experiment.models:
            action(plain(entry.title), partial(in_place_of, entry.slot), f"best-for-{entry.slot}", type="tertiary")
