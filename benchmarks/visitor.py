"""One browser tab without the browser: Streamlit's websocket protocol, and the board's own requests."""

import json
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

PATIENCE = 600  # seconds


class PageError(Exception):
    """The page showed a failure, or did not do what a browser would wait for."""


@contextmanager
def visiting(url: str, query: str, cookie: str = "", page: str = "") -> Iterator["Visitor"]:
    address = urlsplit(url).netloc
    stream, protocols = f"ws://{address}/_stcore/stream", [Subprotocol("streamlit")]
    with (
        connect(
            stream,
            additional_headers={"Cookie": cookie} if cookie else None,
            subprotocols=protocols,
            proxy=None,
            max_size=None,
            ping_interval=None,
            open_timeout=PATIENCE,
        ) as socket,
        closing(HTTPConnection(address, timeout=PATIENCE)) as http,
    ):
        yield Visitor(socket, http, query, cookie, page)


class Visitor:
    def __init__(self, socket: ClientConnection, http: HTTPConnection, query: str, cookie: str, page: str) -> None:
        self._socket, self._http, self._query = socket, http, query
        self._headers, self._first_page = {"Cookie": cookie} if cookie else {}, page
        self._page: dict[tuple[int, ...], ForwardMsg] = {}  # the latest message for each place on the page
        self._drawn: set[tuple[int, ...]] = set()  # the places that the present run has filled
        self._cached: dict[str, ForwardMsg] = {}
        self._states: dict[str, WidgetState] = {}
        self._script, self._running, self._edits = "", False, 0
        self.parts: set[str] = set()  # the keys of those that the board holds

    def rerun(self, state: WidgetState | None = None, fragment: str = "") -> None:
        if state:
            self._states[state.id] = state
        self._cached = {message.hash: message for message in self._page.values() if message.metadata.cacheable}
        message = BackMsg()
        client = message.rerun_script
        client.query_string, client.page_script_hash, client.fragment_id = self._query, self._script, fragment
        client.page_name = "" if self._script else self._first_page
        client.widget_states.widgets.extend(self._states.values())
        client.cached_message_hashes.extend(self._cached)
        self._socket.send(message.SerializeToString())
        self._running = True

    def finish(self) -> None:
        """Waits until the script has run."""
        while self._running:
            self._receive()

    def open_panel(self, key: str) -> None:
        for message in self._page.values():
            if (panel := message.delta.add_block.expandable).id.endswith(f"-{key}"):
                self.rerun(WidgetState(id=panel.id, bool_value=True), message.delta.fragment_id)
                return self.finish()
        raise PageError(f"The page has no panel '{key}'.")

    def _widget(self, kind: str, label: str) -> Any:
        found = [getattr(message.delta.new_element, kind) for message in self._page.values()]
        if not (found := [widget for widget in found if widget.label == label]):
            raise PageError(f"The page has no {kind} '{label}'.")
        return found[-1]

    def type(self, label: str, text: str) -> None:
        """Into a form, which sends it with its button."""
        state = WidgetState(id=self._widget("text_input", label).id, string_value=text)
        self._states[state.id] = state

    def choose(self, kind: str, label: str, place: int) -> None:
        widget = self._widget(kind, label)
        self.rerun(WidgetState(id=widget.id, string_value=widget.options[place % len(widget.options)]))
        self.finish()

    def press(self, label: str) -> None:
        self.rerun(trigger := WidgetState(id=self._widget("button", label).id, trigger_value=True))
        del self._states[trigger.id]
        self.finish()

    def slide(self, label: str, value: float) -> None:
        for message in self._page.values():
            knob = message.delta.new_element.bidi_component
            if knob.component_name == "knob" and json.loads(knob.json)["label"] == label:
                data = json.loads(knob.json)
                return self.send({"knob": {"slot": data["slot"], "name": data["name"], "value": f"{value:g}"}})
            if (slider := message.delta.new_element.slider).label == label:
                state = WidgetState(id=slider.id)
                if not slider.options:
                    state.double_array_value.data.append(value)
                elif f"{value:g}" in slider.options:
                    state.string_array_value.data.append(f"{value:g}")
                else:
                    raise PageError(f"The slider '{label}' has no stop at {value:g}.")
                return self.rerun(state, message.delta.fragment_id)
        raise PageError(f"The page has no slider '{label}'.")

    def send(self, edit: dict[str, Any]) -> None:
        """As the browser's outbox does. A trigger is sent once, and is no part of the page's state."""
        components = (message.delta.new_element.bidi_component for message in self._page.values())
        wire = next(component for component in components if component.component_name == "wire")
        self._edits += 1
        event = {"event": "message", "value": {"sender": "visitor", "edits": [edit | {"number": self._edits}]}}
        trigger = WidgetState(id=f"$$STREAMLIT_INTERNAL_KEY_{wire.id}__events", json_trigger_value=json.dumps([event]))
        self.rerun(trigger)
        del self._states[trigger.id]

    def load_board(self) -> dict[str, Any]:
        """Waits for the next manifest, and fetches every part of it that the board lacks."""
        route, manifest = self._next_manifest()
        keys = {manifest.get(name) for name in ("plotData", "charts", "view", "verdict")}
        keys |= {card.get(name) for card in manifest["cards"] for name in ("thresholdTable", "surface", "agreement")}
        self.fetch_parts(route, keys)
        return manifest

    def fetch_parts(self, route: str, keys: set[Any]) -> None:
        """Fetches those of these parts that the board lacks, and lets go of all others. A key may be None."""
        self.parts &= keys
        while missing := sorted(key for key in keys - self.parts if key):
            for part in _parts(self.get(f"{route}?keys={','.join(missing)}")):
                if "error" in part:
                    raise PageError(part["error"])
                self.parts.add(part["key"])

    def component(self, name: str) -> dict[str, Any] | None:
        """The data of the component with this name, if the page has it."""
        components = (message.delta.new_element.bidi_component for message in self._page.values())
        return next((json.loads(each.json) for each in components if each.component_name == name), None)

    def shows(self, text: str) -> bool:
        """Whether any Markdown on the page holds this text, once its escapes are taken out."""
        bodies = (message.delta.new_element.markdown.body for message in self._page.values())
        return any(text in body.replace("\\", "") for body in bodies)

    def _next_manifest(self) -> tuple[str, dict[str, Any]]:
        """The route of the board's parts, and the manifest that follows a change."""
        while self._running:
            if (component := self._receive().delta.new_element.bidi_component).component_name == "board":
                data = json.loads(component.json)
                return data["parts"], data["manifest"]
        raise PageError("The script ended without showing the board.")

    def get(self, path: str, method: str = "GET") -> bytes:
        # The server drops a connection that has been idle for a few seconds, so none is kept.
        with closing(self._http):
            self._http.request(method, path, headers=self._headers)
            if (response := self._http.getresponse()).status not in (200, 204):
                raise PageError(f"The board's request got status {response.status}.")
            return response.read()

    def _receive(self) -> ForwardMsg:
        message = ForwardMsg.FromString(self._socket.recv(PATIENCE, decode=False))
        place, kind = tuple(message.metadata.delta_path), message.WhichOneof("type")
        if kind == "ref_hash":
            message = self._cached[message.ref_hash]
        if message.HasField("delta"):
            self._page[place], element = message, message.delta.new_element
            self._drawn.add(place)
            if element.HasField("exception") or element.alert.format == Alert.ERROR:
                raise PageError(element.exception.message or element.alert.body)
        elif kind == "new_session":
            self._drawn.clear()
        elif kind == "navigation":
            self._script = message.navigation.page_script_hash
        elif kind == "script_finished":
            self._running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:  # the whole page, and not a fragment
                self._page = {place: drawn for place, drawn in self._page.items() if place in self._drawn}
        return message


def _parts(body: bytes) -> Iterator[dict[str, Any]]:
    at = 0
    while at < len(body):
        text, binary = struct.unpack_from("<II", body, at)
        yield json.loads(body[at + 8 : at + 8 + text])
        at += 8 + text + binary
