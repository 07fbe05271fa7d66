import sys

import pytest
from streamlit.testing.v1 import AppTest

from boundarylab.core.data.sources import source_name
from boundarylab.core.runtime.workers import InProcess
from boundarylab.core.workspace import column_edits, inbox
from boundarylab.pages.ui.shared import server

# Links between pages are resolved from the entry script's folder. But if a `pages` folder is there when a run starts,
# AppTest runs a page without the entry script, and so without the frame around it. So it is there only during a run.
ENTRY = """
from pathlib import Path

import app

pages = Path(__file__).with_name("pages")
pages.symlink_to(app.ROOT / "pages")
try:
    app.main()
finally:
    pages.unlink()
"""


@pytest.fixture(scope="session")
def entry_script(tmp_path_factory):
    """AppTest cannot run an `st.App`, so this script calls its main function."""
    script = tmp_path_factory.mktemp("app") / "entry.py"
    script.write_text(ENTRY)
    return script


@pytest.fixture(scope="session")
def job_cache():
    """The lab that all sessions share, fitting in this process."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(server, "open_workers", lambda *_, **__: InProcess())
        server.job_cache.cache_clear()
        shared = server.job_cache()
    yield shared
    server.job_cache.cache_clear()


class Visit:
    """One user's session. Each step runs the page, and fails if the page raises."""

    def __init__(self, script, root):
        self.app, self.root = AppTest.from_file(str(script), default_timeout=120), root
        self.page = "compare"
        self.run()

    def run(self):
        # A browser reports which panels are open with every run, and AppTest does not.
        for key, value in self.app.session_state.to_dict().items():
            if key.startswith("model-"):
                self.app.session_state[key] = value
        self.app.run()
        assert [error.message for error in self.app.exception] == []
        if not self.app.sidebar.children and self.page != "class":  # only the board ran; a browser would keep the rest
            self.run()

    def follow(self, link):
        """Starts again from a link."""
        del self.app.session_state["work"]
        self.app.query_params["e"] = link
        self.run()

    def open(self, page):
        self.page = page
        self.app.switch_page(str(self.root / "pages" / f"{page}.py"))
        self.run()

    def widget(self, kind, key):
        (found,) = (widget for widget in self.app.get(kind) if (widget.key or "").split("--")[0] == key.split("--")[0])
        return found

    def set(self, kind, key, value):
        self.widget(kind, key).set_value(value)
        self.run()

    def turn(self, slot, name, value):
        """As a model's knob does, which AppTest cannot move."""
        self.work.apply(lambda experiment: experiment.setting(slot, {name: value}))
        self.run()

    def edit_column(self, column, **change):
        """As a row of the list of columns does, which AppTest cannot reach."""
        listed = column_edits.column_list(self.work)
        where = {"key": listed.key(listed.table.column(column)), "of": source_name(self.work.drafted.source)}
        inbox.take(self.work, {"column": where | change})
        self.run()

    def click(self, key):
        self.set("button", key, True)

    def expand(self, key):
        self.app.session_state[key] = True
        self.run()

    def upload(self, name, text):
        self.set("file_uploader", "upload", (name, text.encode(), "text/csv"))

    @property
    def work(self):
        return self.app.session_state["work"]

    @property
    def models(self):
        return {entry.title: str(entry.spec) for entry in self.work.experiment.models}

    @property
    def refusal(self):
        """As it reads on screen, without Markdown's escapes."""
        return " ".join(error.value.replace("\\", "") for error in self.app.error)


@pytest.fixture
def visit(job_cache, entry_script, pytestconfig, monkeypatch):
    # Streamlit leaves its script in place as __main__, which the workers of later tests would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    return Visit(entry_script, pytestconfig.rootpath)
