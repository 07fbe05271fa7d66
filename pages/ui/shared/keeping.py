"""Decides whose projects a tab's work belongs to, and where those are kept."""

import ipaddress

import streamlit as st

from boundarylab.core.projects.folder import Folder

from . import records
from .server import project_folder

_SHORTEST_COOKIE = 32  # the server's own are longer; one that a visitor made up might be guessed


def folder_here() -> Folder | None:
    """The folder of the user whose page is being drawn; None if nothing is kept for them."""
    if is_private():
        return project_folder(None)
    cookie = records.browser()
    return project_folder(cookie if len(cookie) >= _SHORTEST_COOKIE else "")


def is_private() -> bool:
    """Whether the server listens only to this computer, and the request shows no sign of a proxy."""
    headers = {name.lower() for name in st.context.headers}
    forwarded = any(name in ("forwarded", "via", "x-real-ip") or name.startswith("x-forwarded-") for name in headers)
    proxied = forwarded or st.get_option("server.allowedHosts") or st.get_option("server.baseUrlPath").strip("/")
    return "host" in headers and _is_loopback(st.get_option("server.address") or "") and not proxied


def _is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"
