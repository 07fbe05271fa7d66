"""On loopback the server answers to loopback names alone, and no request makes it call another host."""

import sys
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from benchmarks import harness

pytestmark = pytest.mark.slow

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return tmp_path_factory.mktemp("guard") / "calls"


@pytest.fixture(scope="module")
def status(calls):
    command = [sys.executable, str(Path(__file__).with_name("cut_off.py")), str(calls), "run", "app.py"]
    options = ["--server.address={host}", "--server.port={port}"]
    hosts = [f"--server.allowedHosts={name}" for name in ("proxy.test", "localhost", "127.0.0.1")]
    with harness.serving(command + options + hosts, environment={"PYTHONPATH": str(harness.ROOT)}) as server:

        def get(path, **headers):
            connection = HTTPConnection(urlsplit(server.url).netloc, timeout=60)
            try:
                connection.request("GET", path, headers=headers)
                return connection.getresponse().status
            finally:
                connection.close()

        yield get


@pytest.mark.parametrize("path", ["/", "/_stcore/health"])
def test_only_loopback_names_and_a_named_proxy_are_answered(status, path):
    hosts = {"localhost:1": 200, "[::1]:1": 200, "proxy.test": 200, "other.test": 403, "localhost.other.test": 403}
    assert {host: status(path, Host=host) for host in hosts} == hosts


def test_a_websocket_from_another_site_is_refused_without_a_call_outside(status, calls):
    origins = {"http://localhost:1": 101, "http://other.test": 403, "null": 403, "http://[::1]:2": 403}
    assert {own: status("/_stcore/stream", Host="localhost:1", Origin=own, **UPGRADE) for own in origins} == origins
    assert not calls.exists()
