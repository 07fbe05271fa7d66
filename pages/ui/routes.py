"""The private routes that the board loads from."""

import asyncio
import contextlib
from concurrent.futures import Future
from typing import Any

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.routing import Route

from core.figures.board.payload import to_json

from . import opening
from .files import FILES, PREFIX
from .state import works

LONGEST_WAIT = 20.0
STRAGGLER_WAIT = 0.08
_FRESH = {"Cache-Control": "no-store", "Content-Encoding": "identity"}  # the bulk is compressed already


def _index(request: Request) -> Response:
    """A link names an experiment of its own, so it gets Streamlit's page as it is."""
    headers = {"Cache-Control": "no-cache"}
    if request.query_params:
        return FileResponse(opening.INDEX, headers=headers)
    return HTMLResponse(opening.page(), headers=headers)


async def _file(request: Request) -> Response:
    if (path := FILES.get(request.path_params["name"])) is None:
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
    return FileResponse(path, media_type="text/javascript", headers=headers)


async def _first_of(waits: list[list[Future[Any]]], seconds: float) -> None:
    """Waits until the last future of one list is done."""
    if not (waits and all(waits)):
        return
    loop, woken = asyncio.get_running_loop(), asyncio.Event()
    for futures in waits:
        futures[-1].add_done_callback(lambda _: loop.is_closed() or loop.call_soon_threadsafe(woken.set))
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(woken.wait(), seconds)


async def _parts(request: Request) -> Response:
    """Those of the wanted parts that are ready, as soon as there is one."""
    if (work := works.get(request.path_params["token"])) is None:
        return Response(status_code=404)
    keys = request.query_params.get("keys", "").split(",")
    if not any(map(work.part, keys)):
        return Response(status_code=409)  # the board has moved on, and its next manifest is on the way

    # Only futures are held during a wait, so that a fit which is no longer wanted can be cancelled.
    def waits(only_imminent: bool = False) -> list[list[Future[Any]]]:
        return [part.waiting for part in filter(None, map(work.part, keys)) if part.imminent or not only_imminent]

    def take_ready() -> bytes:
        ready = {key: part for key in keys if (part := work.part(key)) and not part.waiting}
        keys[:] = [key for key in keys if key not in ready]
        return b"".join(part.encode(key) for key, part in ready.items())

    await _first_of(waits(), LONGEST_WAIT)
    body = await run_in_threadpool(take_ready)
    if stragglers := waits(only_imminent=True):  # the browser is quicker to draw a picture and its numbers together
        await _first_of(stragglers, STRAGGLER_WAIT)
        body += await run_in_threadpool(take_ready)
    return Response(body, media_type="application/octet-stream", headers=_FRESH)


def _trial(request: Request) -> Response:
    """The manifest for a knob that is still being dragged, if there is one to give."""
    work, query = works.get(request.path_params["token"]), request.query_params
    trial = work and work.try_knob(*(query.get(name, "") for name in ("slot", "name", "value")))
    if not trial:
        return Response(status_code=204)
    return Response(to_json(trial.manifest), media_type="application/json", headers=_FRESH)


def routes() -> list[Route]:
    base = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    prefix = base + PREFIX
    return [
        Route(base + "/", _index),
        Route(prefix + "/files/{version}/{name}", _file),
        Route(prefix + "/parts/{token}", _parts),
        Route(prefix + "/parts/{token}/trial", _trial),
    ]
