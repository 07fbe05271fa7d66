"""A challenge's leaderboard and its wall."""

from functools import partial

import streamlit as st

from boundarylab.core.classroom import challenges, standings
from boundarylab.core.evaluation.metrics import METRICS

from ..shared import classroom, display, state
from ..shared.classroom import call
from ..shared.server import class_store
from ..shared.text import plain


def leaderboard(challenge: challenges.Challenge) -> None:
    table, metric = call(standings.leaderboard), METRICS[challenge.metric]
    st.subheader(
        plain(f"{challenge.title}: the {'lowest' if metric.lower_is_better else 'highest'} {metric.title} wins")
    )
    rows = f"Each student's best on the public half of the hidden rows ({challenge.public_rows:,})"
    rest = f"the private half ({challenge.private_rows:,})"
    st.caption(f"{rows}, judged on {rest}." if challenge.closed else f"{rows}. At the close it is judged on {rest}.")
    if table.empty:
        st.info("Nothing has been scored.")
        return
    display.sentences([standings.moral(table, challenge.metric)])
    st.container(key="standings").table(standings.in_words(table).map(plain), hide_index=True, border="horizontal")


def wall() -> None:
    if not (call(challenges.latest) and (tiles := call(standings.wall))):
        st.info("Everyone's boundaries show here, once they have handed in to a challenge.")
        return
    job_cache = state.own().job_cache
    drawings = [call(standings.Drawing.start, tile.number, job_cache) for tile in tiles if tile.picture is None]
    state.own().held["wall"] = tuple(own.surface for own in drawings if own.surface)
    for drawing in drawings:
        with st.spinner("Drawing…"):
            display.finish("tile", *filter(None, [drawing.surface]))
        drawing.keep(class_store())
    with st.container(horizontal=True, key="wall"):
        for tile in call(standings.wall):
            with st.container(width=160, gap="xxsmall"):
                if tile.picture:
                    st.image(tile.picture, width=160, alt=f"The regions of {tile.nickname}'s model")
                opened = (partial(_open, tile),)
                st.button(plain(tile.nickname), f"entry-{tile.number}", on_click=classroom.attempt, args=opened)
                st.caption(plain(tile.model))
    st.caption("Click a name to open that model on your board.")


def _open(tile: standings.Tile) -> None:
    classroom.open_board(call(standings.board_of, tile.number), f"open {tile.nickname}'s model")
