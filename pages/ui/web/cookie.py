"""Gives each browser a secret, by which a class knows it again after a reload or a restart."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..shared.records import COOKIE

SECONDS = 90 * 86_400


class BrowserCookie:
    """Sets the cookie with the browser's secret on every page that is served, and makes the secret if there is none."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "text/html" not in (request := HTTPConnection(scope)).headers.get("accept", ""):
            return await self.app(scope, receive, send)
        secret = request.cookies.get(COOKIE, "")
        secret = secret if secret.isascii() and secret.isalnum() else secrets.token_hex(24)

        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                value = f"{COOKIE}={secret}; Path=/; Max-Age={SECONDS}; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("Set-Cookie", value)
            await send(message)

        return await self.app(scope, receive, with_cookie)
