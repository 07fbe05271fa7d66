"""What `serve` tells a teacher. Nothing here listens on any address."""

import socket
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from boundarylab.core.cli import serve


@pytest.fixture(autouse=True)
def laptop(monkeypatch):
    cards = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wifi": "192.168.1.20", "unplugged": "10.0.0.2"}
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=own)] for name, own in cards.items()}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: addresses)
    monkeypatch.setattr("psutil.net_if_stats", lambda: {n: SimpleNamespace(isup=n != "unplugged") for n in cards})
    monkeypatch.setattr("socket.create_server", MagicMock())
    monkeypatch.setattr("signal.signal", MagicMock())
    monkeypatch.setattr("subprocess.Popen", MagicMock(**{"return_value.wait.return_value": 0}))


def test_the_class_is_sent_to_the_likeliest_address_first():
    assert serve.class_addresses("0.0.0.0", 8501) == ["http://192.168.1.20:8501", "http://172.17.0.1:8501"]
    assert serve.class_addresses("127.0.0.1", 8501) == []


def test_serving_to_the_network_prints_the_address_and_says_there_is_no_login(command):
    out = command("serve", "--host", "0.0.0.0").out
    assert "http://192.168.1.20:8501" in out
    assert "no login" in out
    assert "no login" not in command("serve").out
