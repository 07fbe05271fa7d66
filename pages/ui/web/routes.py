"""The private routes that the board loads from."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from concurrent.futures import Future
from typing import Any

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response, StreamingResponse
from starlette.routing import Route

from boundarylab.core.board.payload import framed
from boundarylab.core.board.sharing import SharedParts
from boundarylab.core.export.spreadsheet import to_csv

from ..shared.assets import FILES, PREFIX
from ..shared.session import Session, sessions
from .class_route import ClassRoute, arrived

LONGEST_WAIT = 20.0
TRIAL_WAIT = 0.3  # short, since a proxy may hold back the manifest until the answer ends
STRAGGLER_WAIT = 0.08
_FRESH = {
    "Cache-Control": "no-store",
    "Content-Encoding": "identity",  # the bulk is compressed already
    "Content-Type": "application/octet-stream",
    "X-Content-Type-Options": "nosniff",  # or a browser may hold back the first bytes, to guess their type
}
_shared = SharedParts()


async def _file(request: Request) -> Response:
    """Serves one of the browser's scripts, which may be cached for good, since its address holds a version."""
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


async def _ready(work: Session, keys: list[str], seconds: float) -> AsyncIterator[bytes]:
    """The parts as they become ready, until the next is not close behind."""

    def take_ready() -> bytes:
        ready = {key: part for key in keys if (part := work.part(key)) and not part.waiting}
        keys[:] = [key for key in keys if key not in ready]
        return b"".join(_shared.encode(part, key, work.experiment) for key, part in ready.items())

    for patience in (seconds, STRAGGLER_WAIT):  # a picture and its numbers are quicker to draw together
        # Only futures are held during a wait, so that a fit which is no longer wanted can be cancelled.
        await _first_of([part.waiting for part in filter(None, map(work.part, keys))], patience)
        yield await run_in_threadpool(take_ready)


async def _parts(request: Request) -> Response:
    """Streams the parts of a tab's board whose keys are in the query, as they become ready."""
    if (work := sessions.get(request.path_params["token"])) is None:
        return Response(status_code=404)
    keys = request.query_params.get("keys", "").split(",")
    if not any(map(work.part, keys)):
        return Response(status_code=409)  # the board has moved on, and its next manifest is on the way
    return StreamingResponse(_ready(work, keys, LONGEST_WAIT), headers=_FRESH)


def _trial(request: Request) -> Response:
    """Streams the board for a knob that is still being dragged: its manifest, and then the parts that the knob changes.

    A second request for those would take the processor from the fit.
    """
    work, query = sessions.get(request.path_params["token"]), request.query_params
    trial = work and work.try_knob(*(query.get(name, "") for name in ("slot", "name", "value")))
    if not (work and trial):
        return Response(status_code=204)
    manifest = framed(trial.manifest)
    keys = [key for key, part in trial.parts.items() if key not in work.board.parts and not part.on_demand]

    async def body() -> AsyncIterator[bytes]:
        yield manifest
        async for parts in _ready(work, keys, TRIAL_WAIT):
            yield parts

    return StreamingResponse(body(), headers=_FRESH)


def _runs(request: Request) -> Response:
    """Serves a tab's table of runs as CSV."""
    if (work := sessions.get(request.path_params["token"])) is None:
        return Response(status_code=404)
    return Response(to_csv(work.runs.frame()), media_type="text/csv", headers={"Cache-Control": "no-store"})


def routes() -> list[Route]:
    """The routes for the board's files and results, and for a class's pages."""
    prefix = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/") + PREFIX
    return [
        Route(prefix + "/files/{version}/{name}", _file),
        Route(prefix + "/parts/{token}", _parts),
        Route(prefix + "/parts/{token}/trial", _trial),
        Route(prefix + "/parts/{token}/runs.csv", _runs),
        Route(prefix + "/class", ClassRoute().wait),
        Route(prefix + "/class", arrived, methods=["POST"]),
    ]
