"""A student's page without the browser. It makes the requests that `following.js` and the board make."""

import json
import queue
import threading
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import urlencode, urlsplit

from boundarylab.pages.ui.shared.assets import CLASS_ROUTE

from .visitor import PATIENCE, PageError, Visitor

_OF_BOARD = ("firstLook", "plotData", "charts", "view", "colouring", "verdict", "recommendation")
_OF_CARD = ("thresholdTable", "surface", "agreement", "difference", "ghost", "resamples")


class ClassVisitor:
    """A visitor that is in a class. One request of its own always waits at the server for the class to move on."""

    def __init__(self, visitor: Visitor, url: str, cookie: str) -> None:
        self.visitor, self._address, self._cookie = visitor, urlsplit(url).netloc, cookie
        self._news: queue.SimpleQueue[dict[str, Any] | Exception] = queue.SimpleQueue()
        self._left, self._source = threading.Event(), None

    def join(self, nickname: str) -> None:
        """Joins from the invitation's page, goes where the class has been sent, and fetches the board's scripts."""
        self.visitor.rerun()
        self.visitor.finish()
        self.visitor.type("Nickname", nickname)
        self.visitor.press("Join")
        self._take_in()
        for file in self._watch["files"]:
            self.visitor.get(file)
        threading.Thread(target=self._listen, args=(self._watch["stamp"]["stage"],), daemon=True).start()

    def leave(self) -> None:
        """Asks the server for nothing more."""
        self._left.set()

    def follow(self, seconds: float) -> bool:
        """Waits so long for the class to move on. If it does, this draws the page again, and gives True."""
        try:
            news = self._news.get(timeout=seconds)
        except queue.Empty:
            return False
        if isinstance(news, Exception):
            raise PageError(f"The poll failed: {news!r}")
        if news["stage"] == self._watch["stamp"]["stage"]:  # the page has been drawn since
            return False
        self.visitor.send({"follow": True})
        self.visitor.finish()
        self._take_in()
        return True

    @property
    def _watch(self) -> dict[str, Any]:
        if (data := self.visitor.component("classroom")) is None:
            raise PageError("The page is in no class.")
        return data

    def _take_in(self) -> None:
        """Confirms an arrival, and fetches whatever the page's board lacks."""
        if (watch := self._watch)["reached"] is not None:
            self.visitor.get(f"{CLASS_ROUTE}?arrived={watch['stamp']['due']}", "POST")
        if board := self.visitor.component("board"):
            manifest = board["manifest"]
            keys = {manifest.get(name) for name in _OF_BOARD[manifest["source"] == self._source :]}
            keys |= {card.get(name) for card in manifest["cards"] for name in _OF_CARD}
            self.visitor.fetch_parts(board["parts"], keys)
            self._source = manifest["source"]

    def _listen(self, stage: str) -> None:
        try:
            with closing(HTTPConnection(self._address, timeout=PATIENCE)) as http:
                while not self._left.is_set():
                    http.request(
                        "GET", f"{CLASS_ROUTE}?{urlencode({'stage': stage})}", headers={"Cookie": self._cookie}
                    )
                    if (stamp := json.load(http.getresponse()))["stage"] != stage:
                        stage = stamp["stage"]
                        self._news.put(stamp)
        except (OSError, HTTPException, ValueError) as error:
            self._news.put(error)
