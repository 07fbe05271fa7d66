"""The route on which a member's page waits for its class to move on, and says that it has arrived somewhere."""

import asyncio
import contextlib
import time
from dataclasses import asdict, dataclass, field

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from streamlit.runtime import Runtime, RuntimeState

from boundarylab.core.classroom.following import arrive
from boundarylab.core.classroom.stamps import Stamp, Stamps
from boundarylab.core.classroom.store import digest_of
from boundarylab.core.errors import InputError

from ..shared.records import COOKIE
from ..shared.server import class_store

LONGEST_WAIT = 10.0  # seconds; well within any proxy's patience
PAUSE = 0.1  # seconds between two looks at the classes, while anyone waits


@dataclass(eq=False)
class _Waiter:
    """A request that is held until its browser's stamp differs from the one that it names."""

    digest: str
    stage: str
    activity: str | None  # None from a page that does not show it
    deadline: float
    answer: asyncio.Future[Stamp | None] = field(default_factory=asyncio.Future)  # None if the classes cannot be read

    def is_over(self, stamp: Stamp) -> bool:
        return (
            stamp.stage != self.stage or self.activity not in (None, stamp.activity) or time.monotonic() > self.deadline
        )


class ClassRoute:
    """Holds every page's request, and looks at the classes once for all of them."""

    def __init__(self) -> None:
        self._waiters: list[_Waiter] = []
        self._looking: asyncio.Task[None] | None = None

    async def wait(self, request: Request) -> Response:
        """Answers with the browser's stamp, as soon as that is not the one in the query, or after `LONGEST_WAIT`."""
        query, digest = request.query_params, digest_of(request.cookies.get(COOKIE, ""))
        waiter = _Waiter(digest, query.get("stage", ""), query.get("activity"), time.monotonic() + LONGEST_WAIT)
        self._waiters.append(waiter)
        if self._looking is None or self._looking.done():
            self._looking = asyncio.create_task(self._look())
        if (stamp := await waiter.answer) is None:
            return Response(status_code=503)
        return JSONResponse(asdict(stamp), headers={"Cache-Control": "no-store"})

    async def _look(self) -> None:
        stamps = Stamps(class_store())
        while self._waiters:
            # A request that comes during the reading may know of a later state, so it waits for the next.
            asking, readable = list(self._waiters), False
            with contextlib.suppress(InputError):
                await asyncio.to_thread(stamps.refresh)
                readable = True
            # A server that is stopping closes the pages' sockets, and then waits for every request to end.
            stopping = Runtime.instance().state != RuntimeState.ONE_OR_MORE_SESSIONS_CONNECTED
            for waiter in asking:
                stamp = stamps.of(waiter.digest)
                if not waiter.answer.done() and (stopping or not readable or waiter.is_over(stamp)):
                    waiter.answer.set_result(stamp if readable else None)
            self._waiters = [waiter for waiter in self._waiters if not waiter.answer.done()]
            await asyncio.sleep(PAUSE)


def arrived(request: Request) -> Response:
    """Hears from a student's page that it shows the destination whose number is in the query."""
    try:
        arrive(class_store(), request.cookies.get(COOKIE, ""), int(request.query_params.get("arrived", "")))
    except (InputError, ValueError):
        return Response(status_code=409)
    return Response(status_code=204)
