"""Which folder, if any, a request's work is kept in."""

import json
from types import SimpleNamespace

import pytest
import streamlit as st

from boundarylab.pages.ui.shared import keeping, records

LOCAL = {"server.address": "127.0.0.1", "server.allowedHosts": [], "server.baseUrlPath": ""}
COOKIE = "c" * 48
SHARED = [
    ({"server.address": "0.0.0.0"}, {}),
    ({"server.address": None}, {}),
    ({"server.address": "127.example.org"}, {}),
    ({"server.allowedHosts": ["lab.example.org"]}, {}),
    ({"server.baseUrlPath": "lab"}, {}),
    ({}, {"Forwarded": "for=192.0.2.1"}),
    ({}, {"X-Forwarded-Proto": "https"}),
]


@pytest.fixture
def folder_for(monkeypatch, tmp_path):
    def found(options=(), headers=(), cookie=COOKIE, **serving):
        request = SimpleNamespace(headers={"Host": "localhost", **dict(headers)}, cookies={records.COOKIE: cookie})
        monkeypatch.setattr(st, "context", request)
        monkeypatch.setattr(st, "get_option", (LOCAL | dict(options)).get)
        monkeypatch.setenv("BOUNDARYLAB_HOME", str(tmp_path))
        monkeypatch.setenv("BOUNDARYLAB_SERVE", json.dumps(serving))
        return (folder := keeping.folder_here()) and folder.path

    return found


@pytest.mark.parametrize("address", ["127.0.0.1", "localhost", "::1"])
def test_on_this_computer_every_browser_has_the_same_folder_unless_none_is_wanted(folder_for, tmp_path, address):
    options = {"server.address": address}
    assert folder_for(options) == folder_for(options, cookie="") == tmp_path / "projects"
    assert folder_for(options, projects=str(tmp_path / "mine")) == tmp_path / "mine"
    assert folder_for(options, no_projects=True) is None


@pytest.mark.parametrize(("options", "headers"), SHARED)
def test_a_shared_server_keeps_nothing_unless_asked_and_then_apart_for_each_cookie(
    folder_for, tmp_path, options, headers
):
    assert folder_for(options, headers) is None
    one, two, guessable, none = (
        folder_for(options, headers, cookie, projects=str(tmp_path)) for cookie in (COOKIE, "d" * 48, "abc", "")
    )
    assert one.parent == two.parent == tmp_path / "visitors" and one != two and guessable is none is None
