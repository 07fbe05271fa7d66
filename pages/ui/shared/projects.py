"""The user's projects on screen: recent work, the whole list, and any trouble in keeping them."""

from datetime import UTC, datetime, timedelta, timezone
from functools import partial

import streamlit as st

from boundarylab.core.data.sources import Upload, source_name
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.projects.folder import LONGEST_NAME, Label, size_text
from boundarylab.core.projects.keeper import Keeper
from boundarylab.core.projects.parts import is_on
from boundarylab.core.projects.saving import Trouble

from . import state, wire
from .fields import field
from .text import plain

MOST_RECENT, MOST_LISTED = 3, 20


def elsewhere() -> list[Label]:
    """The projects that can be opened, and are not among the datasets that this tab holds."""
    work = state.work()
    if work.keeper is None:
        return []
    ties, held = work.keeper.saver.ties, (work.drafted, *work.state.shelf)
    here = {ties[name].id for name in (source_name(each.source) for each in held) if name in ties}
    return [label for label in work.keeper.folder.labels() if label.id not in here and not label.fault]


def label_of(source: str) -> Label | None:
    """The project that this tab's work on a table belongs to, if that is on the disk."""
    keeper = state.work().keeper
    if keeper is None or (tie := keeper.saver.ties.get(source)) is None:
        return None
    return next((label for label in keeper.folder.labels() if label.id == tie.id), None)


def name_of(experiment: Experiment) -> str:
    """What an experiment's data is called: an upload by its project's name, which the user may have changed."""
    label = label_of(experiment.source.digest) if isinstance(experiment.source, Upload) else None
    return label.name if label else experiment.source.title


def go_to(project: str) -> None:
    if keeper := state.work().keeper:
        state.attempt(lambda work: keeper.go_to(work, project))


def recent() -> None:
    """The latest projects, for as long as the app shows the data that it opens with."""
    work = state.work()
    if work.presenting or not work.keeper or not is_on(work.drafted, source_name(work.opening.source)):
        return
    labels, faulty = elsewhere(), sum(bool(label.fault) for label in work.keeper.folder.labels())
    if not (labels or faulty):
        return
    with st.container(gap="xsmall", key="recent"):
        _pictures("recent", labels[:MOST_RECENT])
        for label in labels[:MOST_RECENT]:
            _tile(label, "recent", on_click=partial(go_to, label.id))
        button("All projects" + f" ({faulty} cannot be opened)" * bool(faulty), key="all-projects", kind="tertiary")


def button(label: str, key: str, kind: str = "secondary", width: str = "content") -> None:
    if st.button(label, key, type=kind, width=width):  # type: ignore[arg-type]
        st.session_state["project-asked"] = None
        _dialog()


def _pictures(place: str, labels: list[Label]) -> None:
    rules = (f".st-key-project-{place}-{x.id} button {{--picture: url({x.picture})}}" for x in labels if x.picture)
    st.html(f"<style>/* projects */{''.join(rules)}</style>")


def _tile(label: Label, place: str, on_click: partial[None] | None = None) -> bool:
    text = f"**{plain(label.name)}** :small[{_when(label.changed)}]"
    key, off = f"project-{place}-{label.id}", bool(label.fault)
    return st.button(text, key, on_click=on_click, disabled=off, width="stretch", wrap=True)


def _when(seconds: float) -> str:
    """A time as the browser's clock would give it."""
    zone = timezone(-timedelta(minutes=st.context.timezone_offset or 0))
    then, now = (moment.astimezone(zone) for moment in (datetime.fromtimestamp(seconds, UTC), datetime.now(UTC)))
    day = {0: "Today", 1: "Yesterday"}.get((now.date() - then.date()).days, f"{then.day} {then:%b %Y}")
    return plain(f"{day}, {then:%H:%M}")


@st.dialog("Projects", width="medium", on_dismiss="rerun")
def _dialog() -> None:
    wire.announce_run("projects")
    if (keeper := state.own().keeper) is None:
        return
    keeper.saver.wait()
    labels, folder = keeper.folder.labels(), keeper.folder
    place = "on the server, for this browser alone" if folder.among else f"in {folder.path}"
    st.caption(plain(f"Your work is kept {place}. It takes {size_text(folder.used())} of {size_text(folder.limit)}."))
    if not labels:
        st.info("There are no projects yet. One starts when you upload a table, or change anything on the board.")
    shown = labels[: st.session_state.get("projects-listed", MOST_LISTED)]
    _pictures("listed", shown)
    for label in shown:
        _row(keeper, label)
    if len(shown) < len(labels):
        more = {"projects-listed": len(shown) + MOST_LISTED}
        st.button("Show older projects", on_click=st.session_state.update, args=(more,), type="tertiary")


def _ask(what: str | None, project: str = "") -> None:
    st.session_state["project-asked"], st.session_state["project-refusal"] = what and (what, project), ""


def _row(keeper: Keeper, label: Label) -> None:
    with st.container(gap="xsmall", key=f"row-of-{label.id}"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            if _tile(label, "listed"):
                go_to(label.id)
                st.rerun()
            st.caption(size_text(label.size), width="content")
            for what in ("Delete",) if label.fault else ("Rename", "Delete"):
                st.button(what, f"{what}-{label.id}", on_click=_ask, args=(what, label.id), type="tertiary")
        if label.fault:
            st.caption(plain(label.fault))
        if (asked := st.session_state.get("project-asked")) and asked[1] == label.id:
            (_renaming if asked[0] == "Rename" else _deleting)(keeper, label)
            if not keeper.folder.among:
                st.caption(plain(f"Its file is {keeper.folder.file_of(label.id)}"))
            if refusal := st.session_state.get("project-refusal"):
                st.error(plain(refusal))


def _renaming(keeper: Keeper, label: Label) -> None:
    def rename(name: str) -> None:
        try:
            keeper.rename(state.own(), label.id, name)
        except InputError as error:
            st.session_state["project-refusal"] = _sentence(error)
        else:
            _ask(None)

    field(st.text_input, "New name", label.name, moved=rename, key="project-name", max_chars=LONGEST_NAME)


def _deleting(keeper: Keeper, label: Label) -> None:
    st.markdown(plain(f"Delete '{label.name}', with its copy of the table, its history and its runs?"))
    with st.container(horizontal=True):
        confirmed = st.button("Delete it, with no Undo", type="primary")
        st.button("Keep it", on_click=_ask, args=(None,))
    if confirmed:
        try:
            keeper.delete(state.own(), label.id)
        except InputError as error:
            st.session_state["project-refusal"] = _sentence(error)
        else:
            _ask(None)
            st.rerun(scope="fragment")


def _sentence(error: InputError) -> str:
    return str(error) if str(error).endswith(".") else f"That could not be done, because {error}."


def _trouble() -> Trouble | None:
    if (keeper := state.own().keeper) is None:
        return None
    fault, accepted = keeper.saver.fault, st.session_state.get("fault-accepted")
    return (None if fault is accepted else fault) or keeper.saver.news


def trouble() -> None:
    """Says that work is not being kept, or has been kept as a copy. It keeps its place when silent."""
    place, keeper = st.empty(), state.own().keeper
    found = st.session_state["trouble"] = _trouble()
    if not (found and keeper):
        return

    def accept() -> None:
        if found is keeper.saver.news:
            keeper.saver.news = None
        else:
            st.session_state["fault-accepted"] = found

    with place.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="floating-keeping"):
        st.warning(plain(found.text), icon=":material/save:")
        if found.no_room:
            button("Choose what to delete", key="make-room", kind="primary")
        st.button("Go on in memory" if found.no_room else "OK", "trouble-read", on_click=accept)


def settle() -> None:
    """Ends a run: once the page has been sent, it waits for the save, and draws the page again if there is news."""
    if keeper := state.own().keeper:
        state.own().keep_lesson()
        keeper.saver.wait()
        if _trouble() is not st.session_state.get("trouble"):
            st.rerun()
