"""Works a Streamlit page as a user would, and waits for what each action causes."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from playwright.sync_api import FilePayload, Locator, Page, WebSocket
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

LONGEST_WAIT = 90_000  # milliseconds
IDLE = """() => document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-testid="stSkeleton"], button[aria-busy="true"]')
    && !document.querySelector('.bl-board [aria-busy="true"], .st-key-board:not(:has(.bl-board))')
    && !document.querySelector('.st-key-column-list:not(:has([aria-busy="false"]))')
    && !document.querySelector('.st-key-status:not(:has([aria-busy="false"]))')
    && !document.querySelector('.bl-board:has(.bl-card) .bl-charts:not([aria-busy="false"])')"""
_HANDLE = """range => range.matches('.bl-paired input') ? {
    x: (range.matches('.bl-lower') ? 6 : 10) + range.value / range.max * (range.clientWidth - 16),
    y: range.clientHeight / 2,
} : null"""
_PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done, 20)))"


class Driver:
    """One browser tab, which is one session. Each action returns when the page has settled."""

    def __init__(self, page: Page, url: str) -> None:
        self.page, self.url = page, url
        self.runs = 0  # script runs that have ended
        self.running = False
        self.frames_sent = 0
        self._starts = 0  # script runs that have begun
        self._files: dict[str, int] = {}  # for each uploaded file's id, the runs that began before it was announced
        self.requests: list[str] = []
        self.errors: list[str] = []
        page.set_default_timeout(LONGEST_WAIT)
        page.on("websocket", self._listen)
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))

    def _listen(self, socket: WebSocket) -> None:
        def sent(frame: bytes | str) -> None:
            self.frames_sent += 1
            message = BackMsg.FromString(frame)
            self.running |= message.HasField("rerun_script")
            for widget in message.rerun_script.widget_states.widgets:
                for file in widget.file_uploader_state_value.uploaded_file_info:
                    self._files.setdefault(file.file_id, self._starts)

        def received(frame: bytes | str) -> None:
            message = ForwardMsg.FromString(frame)
            if message.HasField("new_session"):
                self._starts, self.running = self._starts + 1, True
            if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                self.runs, self.running = self.runs + 1, False

        self.requests.append(socket.url)
        if "/_stcore/" in socket.url:
            socket.on("framesent", sent)
            socket.on("framereceived", received)

    @contextmanager
    def rerun(self, settle: bool = True) -> Iterator[None]:
        """Around an action that makes the script run."""
        before = self.runs
        yield
        self._wait_until(lambda: self.runs > before and not self.running, "The script did not run to its end.")
        if settle:
            self.settle()

    def _wait_until(self, holds: Callable[[], bool], failure: str) -> None:
        for _ in range(LONGEST_WAIT // 20):
            if holds():
                return
            self.page.wait_for_timeout(20)
        raise TimeoutError(failure)

    def settle(self) -> None:
        """Waits until the script has ended and every card and chart is drawn."""
        self.painted()
        self.page.wait_for_function(IDLE, polling=30)
        self.painted()

    def painted(self) -> None:
        self.page.evaluate(_PAINTED)

    def open(self, path: str = "/") -> None:
        """Starts a new session."""
        with self.rerun():
            self.page.goto(self.url + path)

    def visit(self, title: str) -> None:
        """Goes to another page of the same session."""
        with self.rerun():
            self.page.get_by_role("navigation").get_by_role("link", name=title, exact=True).click()

    def press(self, button: str, within: Locator | None = None) -> None:
        with self.rerun():
            (within or self.page).get_by_role("button", name=button).click()

    def toggle(self, label: str) -> None:
        with self.rerun():
            self.page.get_by_text(label, exact=True).click()

    def select(self, option: str) -> None:
        """Picks from a row of tabs."""
        with self.rerun():
            self.page.get_by_role("radio", name=option, exact=True).click()

    @staticmethod
    def unfold(control: Locator) -> Locator:
        """Opens the fold or the menu of the board that hides a control, if one does, and returns the control."""
        control.wait_for(state="attached")
        button = control.locator("xpath=ancestor::*[@class='bl-folded'][@hidden]/preceding-sibling::button[1]")
        if button.count():
            button.click()
        return control

    def tune(self, way: str | None = None) -> None:
        """Starts the search that Tune offers, or one of another `way`, and does not wait for it to end."""
        if way:
            self.expand("Search options")
            self.select(way)
        self.page.locator(".st-key-search button").click()

    def enter(self, label: str, text: object) -> None:
        field = self.unfold(self.page.get_by_label(label, exact=True))
        field.fill(str(text))
        with self.rerun():
            field.press("Enter")

    def choose(self, label: str, option: str, within: Locator | None = None) -> None:
        """Picks from a drop-down."""
        box = (within or self.page).get_by_role("combobox", name=label, exact=True)
        if box.input_value() != option:
            box.click()
            box.fill(option)
            with self.rerun():
                self.page.get_by_role("option", name=option, exact=True).click()

    def choose_lesson(self, words: str) -> None:
        """Picks the lesson whose title holds these words, on the Learn page."""
        box = self.page.get_by_role("combobox", name="Lesson", exact=True)
        if words not in box.input_value():
            box.click()
            box.fill(words)
            with self.rerun():
                self.page.get_by_role("option", name=words).first.click()

    def open_column(self, name: str) -> None:
        """Opens the ways to change a column in the Data page's list."""
        opener = self.page.get_by_role("button", name=f"Change {name}", exact=True)
        if opener.get_attribute("aria-expanded") == "false":
            opener.click()

    def set_column(self, name: str, what: str, value: str) -> None:
        """Picks a column's "Kind" or "Role" in the Data page's list."""
        self.open_column(name)
        box = self.page.get_by_role("combobox", name=f"{what} of {name}", exact=True)
        if box.input_value() != value:
            with self.rerun():
                box.select_option(value)

    def await_choice(self, label: str, start: str) -> None:
        """Waits until a drop-down shows a choice that starts with these words."""
        self.page.wait_for_function(
            """([label, start]) => [...document.querySelectorAll('[role=combobox]')]
                .some(box => box.ariaLabel === label && box.value.startsWith(start))""",
            arg=[label, start],
        )

    def expand(self, title: str, settle: bool = True) -> Locator:
        """Opens an expander, and returns it. Without `settle`, it does not wait for fits that are under way."""
        summary = self.page.locator("summary").filter(has=self.page.get_by_text(title, exact=True))
        panel = summary.locator("..")
        if panel.get_attribute("open") is None:
            summary.click()
            panel.get_by_test_id("stElementContainer").first.wait_for()
            if settle:
                self.settle()
            # While it slides open, its controls move from under the mouse.
            handle = panel.element_handle()
            self.page.wait_for_function("panel => !panel.getAnimations().length", arg=handle)
            handle.dispose()  # or it would keep the panel alive, with all that surrounds it
        return panel

    def part(self, name: str) -> AbstractContextManager[Locator]:
        """Holds open the controls of a part of the question: target, positive, columns or split."""
        return self._popover(f"part-{name}")

    def things_to_check(self) -> AbstractContextManager[Locator]:
        """Holds open the panel of things to check."""
        return self._popover("to-check")

    @contextmanager
    def _popover(self, key: str) -> Iterator[Locator]:
        self.page.locator(f".st-key-{key}").get_by_role("button").click()
        body = self.page.get_by_test_id("stPopoverBody")
        body.wait_for()
        self.settle()
        yield body
        self.page.keyboard.press("Escape")
        body.wait_for(state="hidden")

    def upload(self, file: Path | tuple[str, str], label: str = "Your own table") -> None:
        """Uploads a file, or a name and its text, and waits for the run that has it.

        Replacing a file first makes a run without any, after which the page still shows the old file's results.
        """
        given = file if isinstance(file, Path) else FilePayload(name=file[0], mimeType="", buffer=file[1].encode())
        earlier = set(self._files)
        with self.rerun():
            self.page.get_by_role("region", name=label).locator("input[type=file]").set_input_files(given)
            self._wait_until(
                lambda: any(self._starts > starts for key, starts in self._files.items() if key not in earlier),
                "No run began with the uploaded file.",
            )

    def add_model(self, title: str) -> None:
        self.choose("Add a model", title)

    def slider(self, label: str, within: Locator | None = None) -> Locator:
        return (within or self.page).locator(f'input[type=range][aria-label="{label}"]')

    def slide(self, label: str, value: float, within: Locator | None = None) -> None:
        slider = self.slider(label, within)
        self.grab(slider)
        self.drag(slider, value)
        with self.rerun():
            self.page.mouse.up()

    def turn(self, model: str, label: str, value: float) -> None:
        """Opens a model in Compare's sidebar, and slides one of its settings."""
        self.slide(label, value, self.expand(model))

    def grab(self, slider: Locator) -> None:
        """Presses the mouse on the middle of a slider, or on the handle if it is one of two, and keeps it down."""
        _track(slider).hover(position=slider.evaluate(_HANDLE))
        self.page.mouse.down()

    def drag(self, slider: Locator, value: float) -> tuple[float, float]:
        """Moves the held mouse until the slider reads this value, and gives that place."""
        box = _track(slider).bounding_box()
        assert box is not None
        left, right = box["x"], box["x"] + box["width"]
        while right - left > 0.25:
            middle = (left + right) / 2
            self.page.mouse.move(middle, box["y"] + box["height"] / 2)
            self.painted()  # Streamlit's slider answers in a later task
            text = slider.get_attribute("aria-valuetext") or ""
            shown = (
                float(text)
                if re.match(r"-?\d", text)
                else math.copysign(math.inf, middle - box["x"] - box["width"] / 2)
            )
            if shown == value:
                return middle, box["y"] + box["height"] / 2
            left, right = (middle, right) if shown < value else (left, middle)
        raise ValueError(f"The slider has no stop at {value}.")


def _track(slider: Locator) -> Locator:
    """Streamlit hides its input inside the thumb; the board's input is its own track."""
    return slider.locator("xpath=(ancestor::div[@data-orientation][1] | .)[1]")
