"""What a member of a class has on every page: the line above it, the question, and being sent along."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from boundarylab.core.classroom import challenges, members, polls, seats, sending, standings
from boundarylab.core.classroom.polls import Poll
from boundarylab.core.classroom.store import Seat
from boundarylab.core.classroom.submissions import BACK, OtherBoardError, has_other_data
from boundarylab.core.errors import InputError, counted
from boundarylab.core.workspace.datasets import supply
from boundarylab.core.workspace.shelf import same_source, with_models_of

from . import display, following, state
from .fields import one_of
from .records import browser
from .server import class_store, grader
from .tallies import show_tally
from .text import plain

PAGE = "pages/class.py"


def seat() -> Seat | None:
    return members.seat(class_store(), browser())


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls one of the classroom's functions on behalf of this browser."""
    return function(class_store(), browser(), *arguments)


def attempt(step: Callable[[], object], done: str = "") -> None:
    """Takes a step, and notes what the page is to say of it: `done`, or else the refusal with its type."""
    try:
        step()
        st.session_state["class-said"] = (done, None)
    except InputError as error:
        st.session_state["class-said"] = (str(error), type(error))


def button(label: str, function: Callable[..., Any], *arguments: Any, done: str = "", **more: Any) -> None:
    st.button(label, on_click=attempt, args=(partial(call, function, *arguments), done), **more)


def open_board(given: sending.Handout, name: str) -> None:
    """Opens a class's board as one step of the user's own history, and goes to it."""
    following.open_handout(state.own(), given, name)
    state.own().choices["class-page"] = "pages/compare.py"


def keep_up(title: str) -> None:
    """Goes from the page with this title to where the class was sent, and fetches any file that the class was given."""
    work = state.own()
    if secret := st.session_state.pop("teach", None):
        attempt(partial(call, members.take_over, secret))
    own = seat()
    following.lead(browser(), own, title)
    if own and work.missing and (file := call(sending.file_for, work.missing.digest)):
        supply(work, file)
        work.start_here()
    if page := work.choices.pop("class-page", None):
        st.switch_page(page)


def line(page: str) -> None:
    """It takes no room outside a class."""
    own, place = seat(), st.empty()
    if st.session_state.setdefault("page", page) != page:
        st.session_state.update({"page": page, "class-said": ("", None)})
    if st.session_state.get("class-member") and not own and not st.session_state.get("class-said", ("",))[0]:
        why = "it has ended, you were taken out, or your seat went to another device"
        st.session_state["class-said"] = (f"You are no longer in the class: {why}.", None)
    st.session_state["class-member"] = bool(own)
    said, refusal = st.session_state.get("class-said", ("", None))
    if not (own or said):
        return
    lesson = state.own().choices.get("lesson") if page == "Learn" else None
    poll: Poll | None = call(polls.above_the_page, lesson) if own and not own.teaches else None
    with place.container(key="class-line", gap="xsmall"):
        if own:
            following.watch(browser(), own, page, None if own.teaches else poll or _asked_in(lesson))
            _controls(own, page)
        with st.container():
            if refusal:
                with st.container(horizontal=True, wrap=False, gap="xsmall", key="floating-class"):
                    st.error(plain(said))
                    forget = partial(st.session_state.update, {"class-said": ("", None)})
                    st.button("Dismiss", "dismiss-class", on_click=forget, type="tertiary")
            elif said:
                st.caption(plain(said))
        if poll:
            with st.container(key="class-question", border=True, gap="xsmall"):
                st.markdown(f"**{plain(poll.text)}**")
                show_poll(poll, apart=bool(poll.lesson))
        elif own and own.teaches:
            _teachers_question(page, lesson)


def _asked_in(lesson: str | None) -> Poll | None:
    """The class's current question, if it is this lesson's."""
    poll: Poll | None = call(polls.current) if lesson else None
    return poll if poll and poll.lesson == lesson else None


def _teachers_question(page: str, lesson: str | None) -> None:
    """The current question, fit for a projector, unless the page shows it already."""
    poll: Poll | None = call(polls.current)
    under_ask = page == "Class" and state.own().choices.get("class-tab") == "Ask"
    if poll is None or under_ask or (lesson and poll.lesson == lesson):
        return
    place = f"apart-{poll.number}"
    with st.container(key="class-question", border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(poll.text)}**", width="content")
            if poll.revealed:
                button("Put it away", polls.put_away, key=f"put-away-{place}", type="tertiary")
            else:
                _revealing(poll, place)
        if poll.revealed:
            with st.container(key="floating-tally"):  # so that the board stays where the class is looking at it
                show_tally(poll, place)


def _controls(own: Seat, page: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.page_link(PAGE, label=plain(f"Class {own.code} · {own.nickname or 'teaching'}"), icon=":material/groups:")
        if own.teaches:
            students, asking = counted(len(call(members.students)), "student"), len(call(seats.requests))
            waiting = f" :orange-badge[{counted(asking, 'request')} for a seat, under Roster]" if asking else ""
            st.caption(students + waiting, width="content")
            if page == "Compare" and not state.own().draft:
                st.button("Send everyone to this board", on_click=lambda: attempt(_send_board, _once_sent()))
        elif (challenge := call(challenges.latest)) and not challenge.closed:
            _handing_in(challenge)
        elif challenge and page != "Class":
            st.page_link(PAGE, label="The challenge has closed. See the results", icon=":material/trophy:")


def _send_board() -> None:
    call(sending.to_board, state.own().experiment, state.own().files)


def _once_sent() -> str:
    """The confirmation. It is worded at the click, since pinning a card does not draw the class's line again."""
    work = state.own()
    if pins := sum(same_source(pin.experiment, work.experiment) for pin in work.state.pins):
        return f"The board is sent, without its {counted(pins, 'pinned card')}. Pins stay on your screen."
    return "The board is sent."


def _handing_in(challenge: challenges.Challenge) -> None:
    work, own = state.own(), call(standings.own)
    given = st.session_state["challenge-board"] = call(challenges.board_of)  # held, so that its data stays read
    titles = {entry.slot: entry.title for entry in work.experiment.models}
    if elsewhere := has_other_data(work.experiment, given.experiment):
        keeping = lambda: _back(keep_models=not state.own().experiment.has_offered_models)  # noqa: E731
        st.button("Open the challenge's board", on_click=attempt, args=(keeping,), type="primary")
    elif titles:
        display.choice("Model to hand in", titles, "entry", label_visibility="collapsed", width=150)
        st.button("Hand in", "hand-in", on_click=attempt, args=(_hand_in,), type="primary")
    left = f"{challenge.most - own.used} of {challenge.most} left, judged by {challenges.TITLES[challenge.metric]}."
    st.caption(plain(f"{left} {own.account}"), width="content")
    _, refusal = st.session_state.get("class-said", ("", None))
    if not elsewhere and (refusal is OtherBoardError or not titles):
        st.button(BACK, on_click=attempt, args=(_back,), type="tertiary")


def _hand_in() -> None:
    work = state.own()
    grader().hand_in(browser(), work.comparison, work.choices["entry"])


def _back(keep_models: bool = True) -> None:
    given, own = call(challenges.board_of), state.own().experiment
    experiment = with_models_of(own, given.experiment) if own.models and keep_models else given.experiment
    open_board(sending.Handout(experiment, given.files), "go back to the challenge")


def poll_of(lesson: str) -> Poll | None:
    """This lesson's question, if the class has been sent to it."""
    poll: Poll | None = call(polls.of_lesson, lesson) if seat() else None
    return poll


def show_poll(poll: Poll, apart: bool = False) -> None:
    """Draws a question's choices, or its tally once that is revealed.

    A lesson's question that is drawn `apart` from its lesson has keys of its own.
    """
    place = f"apart-{poll.number}" if apart else str(poll.number)
    if poll.tally is None:
        guessed = lambda choice: attempt(partial(call, polls.guess, poll.number, choice))  # noqa: E731
        titles = {choice: plain(choice) for choice in poll.choices}
        one_of(
            st.radio,
            "Your guess",
            titles,
            value=poll.mine,
            moved=guessed,
            key=f"poll-{place}",
            label_visibility="collapsed",
        )
        st.caption("Your guess is in. You can change it until the tally is shown." if poll.mine else "Choose one.")
        return
    if poll.revealed:
        show_tally(poll, place)
    else:
        st.markdown("  \n".join(f"◦ {plain(choice)}" for choice in poll.choices))
        _revealing(poll, place)


def _revealing(poll: Poll, place: str) -> None:
    st.caption(f"{counted(sum((poll.tally or {}).values()), 'guess', 'guesses')} so far.", width="content")
    button("Reveal the tally", polls.reveal, poll.number, key=f"reveal-{place}", type="primary")
