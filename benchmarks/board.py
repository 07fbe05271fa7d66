"""The board beside the plain script: milliseconds from an input event to the repaint, in headless Chromium."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Browser, Locator

from boundarylab.core.experiment.settings import DEFAULT_MODELS, Experiment
from boundarylab.core.experiment.stored import to_link
from boundarylab.core.models.registry import CLASSIFIERS

from .driver import Driver
from .harness import chromium, serving, serving_baseline

OPENING = tuple(entry.spec.name for entry in DEFAULT_MODELS)
SIX = (*OPENING, "tree", "gaussian_nb")
THRESHOLDS = (0.3, 0.6, 0.4, 0.7, 0.2)
QUIET = 1000  # milliseconds without a repaint, after which a page is taken to be done

Figures = dict[str, float]


@dataclass(frozen=True)
class Knob:
    model: str
    label: str
    values: tuple[float, ...]  # none is the default, a repeat or next to an earlier one, so none can be cached


KNOBS = (
    Knob("knn", "Neighbours k", (5, 30, 9, 18, 2)),
    Knob("svm", "C", (10, 0.1, 100, 3, 0.03)),
    Knob("random_forest", "Depth", (4, 12, 7, 16, 2)),
)


def measure(quick: bool) -> dict[str, Any]:
    repeats, rows = (1, 700) if quick else (len(THRESHOLDS), 5000)
    with chromium() as browser:
        with serving_baseline() as server:
            baseline = _baseline(browser, server.url, repeats, rows)
        with serving() as server:
            product = _product(browser, server.url, repeats, rows)
            handles = handle_steps(browser, server.url, repeats)
    drags = ("threshold", "threshold_breakdown", "threshold_12_models")
    script, frame = ({name: product.pop(f"{name}_{part}") for name in drags} for part in ("script", "frame"))
    ratios = {name: baseline[name] / product[name] for name in baseline}
    # The plain script has one wait for each change: its whole rerun. It does show a model's regions before that ends,
    # so the ratio to that earlier moment is given too.
    ratios["knob_regions_like_for_like"] = ratios["knob_regions"]
    ratios["knob_regions"] = baseline["knob_all"] / product["knob_regions"]
    ratios["first_visit_live"] = ratios["first_visit"]
    for name in ("regions", "all"):
        ratios[f"released_knob_{name}"] = baseline["knob_all"] / product[f"released_knob_{name}"]
    return {
        "ratios": ratios,
        "baseline_ms": baseline,
        "product_ms": product,
        "script_ms_per_frame": script,
        "page_ms_per_frame": frame,
        "handle_steps_ms": handles,
        "repeats": repeats,
        "rows_with_12_models": rows,
        "chromium": browser.version,
    }


def _baseline(browser: Browser, url: str, repeats: int, rows: int) -> Figures:
    def step(app: Driver) -> float:
        return median(_release(app, "Threshold", value)["all"] for value in THRESHOLDS[:repeats])

    figures = _first_visit(browser, url, f"/?models={','.join(OPENING)}", repeats)
    with _tab(browser, url, f"/?models={','.join(SIX)}") as app:
        figures["threshold"] = figures["threshold_breakdown"] = step(app)
        figures |= _knobs(app, repeats, _release, panels=False)
    with _tab(browser, url, f"/?models={','.join(SIX * 2)}&rows={rows}") as app:
        figures["threshold_12_models"] = step(app)
    return figures


def _product(browser: Browser, url: str, repeats: int, rows: int) -> Figures:
    figures = _first_visit(browser, url, "/", repeats)
    with _tab(browser, url, "/") as app:
        _add(app, SIX[len(OPENING) :])
        figures |= _drag(app, repeats, "threshold")
        figures |= _knobs(app, repeats, _hold, panels=True)
        app.visit("Explain")
        app.select("By group")
        for more in ("Every model", "Further metrics"):  # the most that a drag can have to draw
            app.page.get_by_label(more).check()
        app.page.get_by_role("button", name="The maps", exact=True).click()
        app.slider("Threshold").scroll_into_view_if_needed()
        figures |= _drag(app, repeats, "threshold_breakdown")
    # A busy server fits a knob's value only when it is let go. With another seed, none of these fits is cached.
    with _tab(browser, url, f"/?e={to_link(Experiment(seed=1))}") as app:
        _add(app, SIX[len(OPENING) :])
        figures |= {f"released_{name}": wait for name, wait in _knobs(app, repeats, _release, panels=True).items()}
    with _tab(browser, url, "/") as app:
        app.slide("Rows", rows, app.expand("Size, classes and seed"))
        _add(app, (SIX * 2)[len(OPENING) :])
        figures |= _drag(app, repeats, "threshold_12_models")
    return figures


def handle_steps(browser: Browser, url: str, repeats: int) -> dict[str, Figures]:
    """One step of a drag with six models: of the one threshold, and then of each handle under review."""
    with _tab(browser, url, "/") as app:
        _add(app, SIX[len(OPENING) :])
        figures = {"one_threshold": _steps(app, "Threshold", range(30, 71, 4), repeats)}
        with app.rerun():
            app.page.mouse.up()
        app.enter("Review", 0.2)
        # Each handle ends far from the middle, and so is never in the way of the other.
        for name, shares in (("lower", range(48, 27, -2)), ("upper", range(52, 73, 2))):
            _times(app)
            figures[f"{name}_handle"] = _steps(app, f"{name.title()} threshold", shares, repeats)
            with app.rerun():
                app.page.mouse.up()
    return figures


@contextmanager
def _tab(browser: Browser, url: str, path: str) -> Iterator[Driver]:
    """A visitor whose browser has nothing cached."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
        app = Driver(context.new_page(), url)
        app.open(path)
        _times(app)
        yield app
        if faults := app.errors + app.page.locator(".stException, .bl-failure:visible").all_inner_texts():
            raise RuntimeError(f"The page failed: {faults[0]}")


def _times(app: Driver) -> dict[str, Any]:
    """The stopwatch, once the page has repainted and fallen quiet."""
    done = f"stopwatch.any > stopwatch.input && performance.now() - stopwatch.any > {QUIET}"
    app.page.wait_for_function(done, polling=200)
    # A long task can pass for quiet, so ask again after the frames that it held up.
    app.settle()
    app.page.wait_for_function(done, polling=200)
    return app.page.evaluate("stopwatch")


def _first_visit(browser: Browser, url: str, path: str, repeats: int) -> Figures:
    """From navigation until the live board shows every model's regions. An uncounted visit pays for the imports."""
    shown = []
    for _ in range(1 + repeats):
        with _tab(browser, url, path) as app:
            times = app.page.evaluate("stopwatch")
            shown.append(max(times["regions"][str(model)] for model in range(len(OPENING))))
    return {"first_visit": median(shown[1:])}


def _add(app: Driver, names: tuple[str, ...]) -> None:
    for name in names:
        app.add_model(CLASSIFIERS[name].title)


def _release(app: Driver, label: str, value: float, within: Locator | None = None) -> Figures:
    """Moves a Streamlit slider. The waits, from letting go, for each model's regions and for all the panels."""
    app.page.evaluate("Object.assign(stopwatch, {regions: {}, trials: false})")
    app.slide(label, value, within)
    return _waits(app)


def _hold(app: Driver, label: str, value: float, within: Locator | None = None) -> Figures:
    """The same waits from one move of the held mouse, which is the first that the server hears of the value."""
    app.page.evaluate("stopwatch.trials = false")
    app.grab(slider := app.slider(label, within))
    place = app.drag(slider, value)
    app.page.mouse.move(0, place[1])
    app.page.wait_for_timeout(QUIET)
    app.page.evaluate("Object.assign(stopwatch, {regions: {}, trials: true})")
    app.page.mouse.move(*place)
    waits = _waits(app)
    with app.rerun():
        app.page.mouse.up()
    return waits


def _waits(app: Driver) -> Figures:
    times = _times(app)
    return {name: end - times["input"] for name, end in (times["regions"] | {"all": times["any"]}).items()}


def _knobs(app: Driver, repeats: int, move: Callable[..., Figures], panels: bool) -> Figures:
    """Medians over every change, and for each model's knob alone."""
    figures, regions, everything = {}, [], []
    for knob in KNOBS:
        position = SIX.index(knob.model)
        within = app.expand(DEFAULT_MODELS[position].title) if panels else None
        waits = [move(app, knob.label, value, within) for value in knob.values[:repeats]]
        regions += [wait[str(position)] for wait in waits]
        everything += [wait["all"] for wait in waits]
        figures[f"knob_regions_{knob.model}"] = median(regions[-repeats:])
    return {"knob_regions": median(regions), "knob_all": median(everything)} | figures


def _drag(app: Driver, repeats: int, name: str) -> Figures:
    """The figures of `_steps` for the one threshold, under a name."""
    found = _steps(app, "Threshold", range(30, 71, 4), repeats)
    app.drag(app.slider("Threshold"), THRESHOLDS[repeats - 1])  # where the baseline's is left
    with app.rerun():
        app.page.mouse.up()
    return {name: found["wait"], f"{name}_frame": found["frame"], f"{name}_script": found["script"]}


def _steps(app: Driver, label: str, shares: range, repeats: int) -> Figures:
    """The wait for one step of a drag; the part of it from the page's input event to the paint; and its script.

    The handle goes through these percentages of its track, and is still held at the end.
    """
    slider = app.slider(label)
    app.grab(slider)
    box = slider.bounding_box()
    assert box is not None
    app.painted()
    app.page.evaluate("stopwatch.steps = []")
    for share in [*shares] * repeats:
        app.page.mouse.move(box["x"] + box["width"] * share / 100, box["y"] + box["height"] / 2)
        app.painted()
    steps = app.page.evaluate("stopwatch.steps")
    return {part: median(step[part] for step in steps) for part in ("wait", "frame", "script")}
