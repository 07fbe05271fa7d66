"""Turns away requests that a page on another site makes a browser send here."""

from fnmatch import fnmatch
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class OwnRequestsOnly:
    """Refuses a request that names a foreign host, or comes from another site.

    It must act before Streamlit, which answers a foreign origin by looking up its own address on the internet.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] != "lifespan" and (reason := _refusal(Headers(scope=scope))):
            answer = PlainTextResponse(reason, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send)


def _refusal(headers: Headers) -> str:
    """Why a request with these headers is refused; empty if it is not."""
    host, origin = headers.get("host", ""), headers.get("origin")
    address, allowed = st.get_option("server.address") or "", st.get_option("server.allowedHosts")
    # Any site can point a name of its own at this computer, and its pages could then read the answers.
    if address in LOOPBACK or address.startswith("127."):
        names = (*LOOPBACK, "*.localhost", address, *allowed)
        if not any(fnmatch(_name(host), pattern.lower()) for pattern in names):
            return "This server answers only to localhost. Behind a proxy, name its host with --allow-host."
    if origin is None or origin.partition("://")[2] == host or not st.get_option("server.enableCORS"):
        return ""
    trusted = ("localhost", "127.0.0.1", *map(_name, st.get_option("server.corsAllowedOrigins")))
    return "" if "://" in origin and _name(origin) in trusted else "This request comes from another site."


def _name(address: str) -> str:
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""
