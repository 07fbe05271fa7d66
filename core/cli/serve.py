import argparse
import signal
import socket
import subprocess
import sys
from pathlib import Path

from ..errors import InputError

ROOT = Path(__file__).parents[2]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this computer only)")
    parser.add_argument("--port", type=int, default=8501, help="default: 8501")


def run(arguments: argparse.Namespace) -> int:
    host, port = arguments.host, arguments.port
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host.") from None
    # In a process of its own, since the pages import the core as `core` and this one knows it as `boundarylab.core`.
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), f"--server.address={host}"]
    server = subprocess.Popen([*command, f"--server.port={port}"], cwd=ROOT)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.terminate())
    return max(server.wait(), 0)
