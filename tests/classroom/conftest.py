import pytest

from boundarylab.core.classroom import members
from boundarylab.core.classroom.limits import WrongCodes
from boundarylab.core.classroom.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "classes")


@pytest.fixture
def code(store):
    """Of a class that the browser "teacher" runs, with the browsers "ana" and "bo" in it."""
    started = members.start(store, "teacher")
    for browser in ("ana", "bo"):
        members.join(store, browser, started, browser.title(), WrongCodes())
    return started
