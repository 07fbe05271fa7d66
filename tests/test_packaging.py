"""A wheel, and an install from a git URL, hold the whole app and serve it from any folder."""

import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.harness import ROOT, serving

pytestmark = pytest.mark.exhaustive

SHIPPED = ("app.py", "core", "pages", ".streamlit")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check")


def run(*command, folder=None):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the working tree, so that builds leave nothing behind and find nothing stale."""
    copy = tmp_path_factory.mktemp("source")
    patterns = [line.rstrip("/") for line in (ROOT / ".gitignore").read_text().splitlines()]
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", *patterns), dirs_exist_ok=True)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, source)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def git_url(source):
    if shutil.which("git") is None:
        pytest.skip("git is not on PATH")
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for words in (("init",), ("add", "."), ("commit", "--no-verify", "-m", "Everything")):
        run(*git, *words, folder=source)
    return f"git+{source.as_uri()}"


def first_run(url):
    """What the server sends a new session, up to the end of its script."""
    request = BackMsg()
    request.rerun_script.SetInParent()
    messages = []
    with connect(f"ws://{urlsplit(url).netloc}/_stcore/stream", max_size=None, proxy=None) as socket:
        socket.send(request.SerializeToString())
        while not messages or not messages[-1].HasField("script_finished"):
            messages.append(ForwardMsg.FromString(socket.recv(timeout=90)))
    return messages


def fetch(url, path):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    try:
        connection.request("GET", path)
        response = connection.getresponse()
        assert response.status == 200, path
        return response.read()
    finally:
        connection.close()


def test_the_wheel_holds_every_module_and_data_file_and_nothing_else(source, wheel):
    files = [path.relative_to(source) for path in source.rglob("*") if path.is_file()]
    wanted = {f"boundarylab/{path.as_posix()}" for path in files if path.parts[0] in SHIPPED}
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_an_install_serves_the_app_with_its_theme_and_board_from_any_folder(origin, request, tmp_path):
    target, elsewhere = tmp_path / "site", tmp_path / "another folder"
    elsewhere.mkdir()
    run(sys.executable, "-m", "pip", "install", *OFFLINE, "--target", target, request.getfixturevalue(origin))
    # The development install has the same name, so these marks tell whose files are served.
    installed = target / "boundarylab"
    for name, mark in (("board.js", "// installed"), ("board.css", "/* installed */")):
        with (installed / "core/board" / name).open("a") as file:
            file.write(mark)

    command = [str(target / "bin" / "boundarylab"), "serve", "--host={host}", "--port={port}"]
    with serving(command, elsewhere, {"PYTHONPATH": str(target)}) as server:
        messages = first_run(server.url)
        theme = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["theme"]
        (sent,) = [message.new_session.custom_theme for message in messages if message.HasField("new_session")]
        assert sent.light.primary_color == theme["light"]["primaryColor"]
        assert sent.dark.background_color == theme["dark"]["backgroundColor"]

        elements = [message.delta.new_element for message in messages]
        assert any("/* installed */" in element.html.body for element in elements)
        (data,) = [json.loads(e.bidi_component.json) for e in elements if "manifest" in e.bidi_component.json]
        for module in (installed / "core/board").glob("*.js"):
            assert fetch(server.url, f"{data['files']}/{module.name}") == module.read_bytes()
        assert b"plotly.js" in fetch(server.url, f"{data['files']}/plotly.min.js")[:200]

        # The workers must find the installed code too. The answer is empty until the fit is done.
        sheet = f"{data['parts']}?keys={data['manifest']['cards'][0]['thresholdTable']}"
        assert b'"confusion"' in (fetch(server.url, sheet) or fetch(server.url, sheet))
        assert "Traceback" not in server.log.read_text()
    assert list(elsewhere.iterdir()) == []


@pytest.mark.parametrize("method", ["forkserver", "spawn"])
def test_a_bare_clone_serves_with_either_way_of_starting_workers(source, method, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        f"""import multiprocessing, sys
multiprocessing.get_all_start_methods = lambda: [{method!r}]
sys.meta_path[:] = [finder for finder in sys.meta_path if "boundarylab" not in str(finder)]
sys.path[:] = [entry for entry in sys.path if "__editable__" not in entry]
"""
    )
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port={port}"]
    with serving(command, source, {"PYTHONPATH": str(tmp_path)}) as server:
        elements = [message.delta.new_element for message in first_run(server.url)]
        (data,) = [json.loads(e.bidi_component.json) for e in elements if "manifest" in e.bidi_component.json]
        table = f"{data['parts']}?keys={data['manifest']['cards'][0]['thresholdTable']}"
        assert b'"confusion"' in (fetch(server.url, table) or fetch(server.url, table))
