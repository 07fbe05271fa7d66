"""What all sessions share: the lab, and the private routes that the board loads from."""

import asyncio
import contextlib
import gc
import hashlib
import json
import os
import secrets
import weakref
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from core.data.sources import File, Upload
from core.errors import InputError
from core.figures.board import ASSETS, PLOTLY_JS
from core.figures.board.payload import Part, board
from core.study.comparison import prepared, run
from core.study.experiment import Experiment
from core.study.lab import FIT_SECONDS, Lab
from core.study.workers import open_workers

from .leaving import sweep

PREFIX = "/_board"
LONGEST_WAIT = 20.0
MODULES = sorted(path.name for path in ASSETS.glob("*.js"))
_FILES = {name: ASSETS / name for name in MODULES} | {PLOTLY_JS.name: PLOTLY_JS}
# In the address of every file, so that browsers can keep them for good.
VERSION = hashlib.sha1(repr([(p.name, p.stat().st_mtime) for p in sorted(_FILES.values())]).encode()).hexdigest()[:10]


@dataclass(eq=False)
class Feed:
    """One session's board parts. Only that session learns the token, and the feed ends with it."""

    parts: dict[str, Part] = field(default_factory=dict)
    token: str = field(default_factory=secrets.token_urlsafe)

    def __post_init__(self) -> None:
        _feeds[self.token] = self


_feeds: weakref.WeakValueDictionary[str, Feed] = weakref.WeakValueDictionary()


@cache
def lab() -> Lab:
    # Each worker runs the `streamlit` command's imports again, unless they were made before it forked.
    workers = open_workers(_serving("scheduler", None), preload=("streamlit.web.cli",))
    return Lab(workers, seconds=_serving("seconds", None) or FIT_SECONDS)


def _serving(name: str, default: Any) -> Any:
    """One of the settings that `boundarylab serve` hands over."""
    return json.loads(os.environ.get("BOUNDARYLAB_SERVE", "{}")).get(name, default)


@cache
def shared_files() -> dict[str, File]:
    return {file.digest: file for file in map(File.open, _serving("files", []))}


def lesson_folders() -> list[Path]:
    return [Path(folder) for folder in _serving("lessons", [])]


def shared_address() -> str:
    return _serving("address", "")


@cache
def opening_experiment() -> Experiment:
    """What a visitor with no link sees: the first shared file that can be run as it is, or else generated data."""
    for file in shared_files().values():
        with contextlib.suppress(InputError):
            return prepared(Experiment(Upload(file.name, file.digest)), shared_files(), lab()).experiment
    return Experiment()


@contextlib.asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    opening_board = board(run(opening_experiment(), shared_files(), lab()))  # held, so that first visits find it ready
    gc.freeze()  # what the imports made is here for good, so the sweep's collections need not look at it
    sweeping = asyncio.create_task(sweep(lab()))
    try:
        yield
    finally:
        sweeping.cancel()
        del opening_board
        lab().workers.close()


async def _file(request: Request) -> Response:
    if (path := _FILES.get(request.path_params["name"])) is None:
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
    return FileResponse(path, media_type="text/javascript", headers=headers)


async def _parts(request: Request) -> Response:
    """Those of the wanted parts that are ready, as soon as there is one."""
    if (feed := _feeds.get(request.path_params["token"])) is None:
        return Response(status_code=404)
    keys = request.query_params.get("keys", "").split(",")
    if not any(key in feed.parts for key in keys):
        return Response(status_code=409)  # the board has moved on, and its next manifest is on the way

    # Only futures are held during the wait, so that a fit which is no longer wanted can be cancelled.
    waits = [feed.parts[key].waiting for key in keys if key in feed.parts]
    if all(waits):
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        for futures in waits:
            futures[-1].add_done_callback(lambda _: loop.is_closed() or loop.call_soon_threadsafe(woken.set))
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(woken.wait(), LONGEST_WAIT)
    ready = [(key, part) for key in keys if (part := feed.parts.get(key)) and not part.waiting]
    body = await run_in_threadpool(lambda: b"".join(part.encode(key) for key, part in ready))
    headers = {"Cache-Control": "no-store", "Content-Encoding": "identity"}  # the bulk is compressed already
    return Response(body, media_type="application/octet-stream", headers=headers)


def routes() -> list[Route]:
    prefix = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/") + PREFIX
    return [Route(prefix + "/files/{version}/{name}", _file), Route(prefix + "/parts/{token}", _parts)]
