"""What a user does before the server's last answer has arrived must not undo or repeat that answer."""

from contextlib import contextmanager

import pytest

from benchmarks.driver import Driver
from boundarylab.core.experiment.stored import from_link


@pytest.fixture
def slow(browser, server):
    """A tab, and `with delayed():` to keep the server's answers back until the block ends."""
    late = None

    def route(socket):
        socket.connect_to_server().on_message(lambda frame: socket.send(frame) if late is None else late.append(frame))
        sockets.append(socket)

    @contextmanager
    def delayed():
        nonlocal late
        late = []
        yield
        frames, late = late, None
        for frame in frames:
            sockets[-1].send(frame)
        app.page.wait_for_timeout(300)
        app.settle()

    sockets = []
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        page.route_web_socket("**/_stcore/stream", route)
        app = Driver(page, server.url)
        app.open()
        yield app, delayed


def models(app):
    return [str(entry.spec) for entry in from_link(app.page.url.partition("e=")[2]).models]


def test_a_reset_and_an_added_model_outlast_a_click_that_crosses_their_answer(slow):
    app, delayed = slow
    app.turn("k-NN", "Neighbours k", 3)
    with delayed():
        app.press("Reset")
        app.toggle("Show the best possible")
    assert models(app) == ["logistic", "knn", "svm", "random_forest"]
    with delayed():
        app.add_model("Perceptron")
        app.toggle("Show the best possible")
    assert models(app) == ["logistic", "knn", "svm", "random_forest", "perceptron"]
