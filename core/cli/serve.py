"""Implements `boundarylab serve`, which runs the app's server as a child process and lasts as long as it does."""

import argparse
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import psutil

from ..classroom.store import Store
from ..errors import InputError
from ..projects.folder import GIGABYTES
from ..runtime.holding import HELD_MINUTES
from ..runtime.home import USUAL, VARIABLE, home_folder
from ..runtime.lifeline import when_ended

ROOT = Path(__file__).parents[2]
_EVERY_INTERFACE = ("0.0.0.0", "::")
_THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the options of `serve`."""
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="tables that every visitor can open")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this computer only)")
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="a proxy's host name, beside localhost"
    )
    parser.add_argument("--port", type=int, default=8501, help="default: 8501")
    parser.add_argument(
        "--lessons", type=Path, metavar="FOLDER", help="your own lessons, shown before the built-in ones"
    )
    parser.add_argument("--classes", type=Path, metavar="FOLDER", help=f"where classes are kept (default: {USUAL})")
    keeping = parser.add_mutually_exclusive_group()
    keeping.add_argument(
        "--projects",
        type=Path,
        metavar="FOLDER",
        help=f"where work is kept (default: {USUAL}/projects, and nowhere on a shared server)",
    )
    keeping.add_argument("--no-projects", action="store_true", help="keep no work on disk")
    parser.add_argument(
        "--project-space", type=float, default=GIGABYTES, metavar="GB", help=f"for all projects (default: {GIGABYTES})"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the app in a browser")
    parser.add_argument("--time-limit", type=float, metavar="S", help="processor seconds for each fit (default: 30)")
    parser.add_argument(
        "--hold", type=float, default=HELD_MINUTES, metavar="MINUTES", help="the work of absent users (default: 120)"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run searches and triage on this Dask cluster")
    parser.add_argument("--owner", type=int, help=argparse.SUPPRESS)  # the id of a process to end with, for open_app()


def run(arguments: argparse.Namespace) -> int:
    """Checks the options, runs the server until it ends, and gives the exit status."""
    host, port = arguments.host, arguments.port
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host.") from None
    if arguments.lessons and not arguments.lessons.is_dir():
        raise InputError(f"'{arguments.lessons}' is not a folder. Give the folder that holds the lessons' files.")
    if arguments.time_limit is not None and not 0 < arguments.time_limit < float("inf"):
        raise InputError(f"--time-limit cannot be {arguments.time_limit:g}. Give a number of seconds above 0.")
    if not 0 <= arguments.hold < float("inf"):
        raise InputError(f"--hold cannot be {arguments.hold:g}. Give a number of minutes, or 0.")
    if not 0 < arguments.project_space < float("inf"):
        raise InputError(f"--project-space cannot be {arguments.project_space:g}. Give a number of gigabytes above 0.")
    projects = arguments.projects and arguments.projects.expanduser().resolve()
    if projects and projects.exists() and not projects.is_dir():
        raise InputError(f"'{arguments.projects}' is not a folder. Give --projects a folder to keep work in.")
    _check_files(arguments.files)
    if (store := Store(arguments.classes or home_folder())).exists or arguments.classes:
        with store.transaction():  # a folder that cannot be used is refused now, and not in front of a class
            pass
    if arguments.scheduler is not None:
        from ..runtime.cluster import connect

        connect(arguments.scheduler).close()
    addresses = class_addresses(host, port)
    if addresses:
        print(f"Ask the class to open {' or '.join(addresses)}")
        print("There is no login: anyone who can reach this computer can use the app and its files.", flush=True)
    settings = {
        "files": [str(path.resolve()) for path in arguments.files],
        "lessons": [str(arguments.lessons.resolve())] if arguments.lessons else [],
        "classes": str(store.path.parent.resolve()),
        "projects": str(projects or ""),
        "no_projects": arguments.no_projects,
        "project_space": arguments.project_space,
        "address": next(iter(addresses), ""),
        "seconds": arguments.time_limit,
        "hold": arguments.hold,
        "scheduler": arguments.scheduler,
        "owner": os.getpid(),
    }
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"), f"--server.address={host}"]
    # With no name for itself, Streamlit would ask a host on the internet for its public address.
    named = ["--browser.serverAddress=localhost"] if host in _EVERY_INTERFACE else []
    if arguments.no_browser:
        named.append("--server.headless=true")
    if arguments.allow_host:
        named += [f"--server.allowedHosts={name}" for name in (*arguments.allow_host, *_THIS_COMPUTER, host)]
    variables = {"BOUNDARYLAB_SERVE": json.dumps(settings), VARIABLE: str(home_folder().resolve())}
    # A server that crashes or is killed outright cannot remove its own temporary files.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        server = subprocess.Popen(
            [*command, f"--server.port={port}", *named],
            cwd=ROOT,
            env=os.environ | variables | {"TMPDIR": scratch},
        )
        return _supervise(server, arguments.owner)


def _supervise(server: subprocess.Popen[bytes], owner: int | None) -> int:
    """Waits for the server, and stops it on a signal or when the owner ends. The status is 0 only for such a stop."""
    asked = threading.Event()

    def stop(*_: object) -> None:
        asked.set()
        server.terminate()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    if owner is not None:
        when_ended(owner, stop)
    status = server.wait()
    if asked.is_set():
        return max(status, 0)
    how = f"was killed by signal {-status}" if status < 0 else f"ended by itself, with status {status}"
    print(f"boundarylab: The server {how}. Start it again, and open pages will reconnect.", file=sys.stderr)
    return 128 - status if status < 0 else status or 1


def _check_files(paths: list[Path]) -> None:
    """Raises InputError for a shared file that cannot be read, before the server starts."""
    if paths:
        from ..data.reading import read
        from ..data.sources import File

        for file in map(File.open, paths):
            read(file.data, file.name)


def class_addresses(host: str, port: int) -> list[str]:
    """Lists the addresses at which others on the network find the server: none, if only this computer can."""
    if host in _THIS_COMPUTER:
        return []
    hosts = _network_addresses() if host in _EVERY_INTERFACE else [host]
    return [f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}" for name in hosts]


def _network_addresses() -> list[str]:
    """Lists this computer's addresses on its networks, the likeliest first, or else gives its name."""
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    every = [each for name, addresses in psutil.net_if_addrs().items() if name in up for each in addresses]
    found = [each.address for each in every if each.family == socket.AF_INET]
    reachable = [address for address in found if not address.startswith(("127.", "169.254."))]
    # Home and school networks are likelier to be 192.168 or 10; 172 is often a container's.
    return sorted(reachable, key=lambda address: address.startswith("172.")) or [socket.gethostname()]
