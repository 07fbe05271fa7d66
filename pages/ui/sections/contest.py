"""A challenge's leaderboard and its wall."""

from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core import wording
from boundarylab.core.classroom import challenges, side_by_side, standings
from boundarylab.core.evaluation.metrics import METRICS

from ..shared import classroom, display, state
from ..shared.classroom import call
from ..shared.fields import field
from ..shared.server import class_store
from ..shared.text import plain

_SIDE = 160  # of a tile's picture, in pixels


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
    if not ((challenge := call(challenges.latest)) and (tiles := call(standings.wall))):
        st.info("Everyone's boundaries show here, once they have handed in to a challenge.")
        return
    work = state.own()
    with st.container(horizontal=True, vertical_alignment="center"):
        # Not a callback, which could run before that of a tick that came with the click.
        if st.button("Open in Compare"):
            classroom.attempt(partial(_open, tiles))
            st.rerun()
        half = "private" if challenge.closed else "public"
        st.caption(f"Ranks and scores are from the {half} half. Tick one model to open, or several to compare.")
    with st.container(horizontal=True, key="wall"):
        places = {tile.number: _tile(tile) for tile in tiles}
    undrawn = [tile for tile in tiles if tile.picture is None]
    drawings = [call(standings.Drawing.start, tile.number, work.job_cache) for tile in undrawn]
    work.held["wall"] = tuple(own.surface for own in drawings if own.surface)
    for tile, drawing in zip(undrawn, drawings, strict=True):
        display.finish("tile", *filter(None, [drawing.surface]))
        _picture(places[tile.number], replace(tile, picture=drawing.keep(class_store())))


def _tile(tile: standings.Tile) -> DeltaGenerator:
    """Shows one student's tile, and gives the place of its picture."""
    choices, key = state.own().choices, f"wall-{tile.person}"
    at = "" if tile.threshold is None else f", at threshold {wording.threshold(tile.threshold)}"
    with st.container(width=_SIDE, gap="xxsmall"):
        _picture(place := st.empty(), tile)
        label = plain(f"{tile.rank} · {tile.nickname}")
        field(st.checkbox, label, value=choices.get(key, False), moved=partial(choices.__setitem__, key), key=key)
        st.markdown(f"**{plain(tile.score)}**")
        display.sentences([tile.earlier, f"{tile.model}{at}"], quiet=True)
    return place


def _picture(place: DeltaGenerator, tile: standings.Tile) -> None:
    if tile.picture:
        place.image(tile.picture, width=_SIDE, alt=f"The regions of {tile.nickname}'s model")
    else:
        place.container(height=_SIDE).caption("Drawing…" if tile.picture is None else "This model has no picture.")


def _open(tiles: list[standings.Tile]) -> None:
    work = state.own()
    ticked = [tile for tile in tiles if work.choices.get(f"wall-{tile.person}")]
    call(side_by_side.open_models, ticked, work)
    work.choices.update({f"wall-{tile.person}": False for tile in ticked} | {"class-page": "pages/compare.py"})
