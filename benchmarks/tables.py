"""Uploaded tables in headless Chromium: the wait beside a plain script, a neighbour's wait, and memory."""

import itertools
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, median
from threading import Event
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from playwright.sync_api import Browser

from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.running import run
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment.settings import Experiment, Sizing, lineup
from boundarylab.core.experiment.stored import to_link
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.problems.offering import with_suited_models
from boundarylab.core.runtime.jobs import JobCache

from . import steps
from .driver import Driver
from .harness import Server, chromium, serving, serving_baseline
from .large_tables import mixed, texts, wide
from .visitor import visiting

T = TypeVar("T")
Figures = dict[str, float]

PATIENCE = 900_000  # milliseconds
PAUSE = 0.5  # seconds between a neighbour's changes
# Resolves to the seconds until a card of the upload is complete, and until every card and chart is.
_WATCH = """() => {
  const started = performance.now(), seconds = () => (performance.now() - started) / 1000;
  let first;
  window.waited = new Promise((done) => {
    const look = () => {
      const board = document.querySelector('.bl-board'), cards = [...(board?.querySelectorAll('.bl-card') ?? [])];
      const fresh = /A map of/.test(board?.textContent), complete = cards.filter((card) => card.ariaBusy === 'false');
      if (fresh && complete.length) first ??= seconds();
      const full = fresh && complete.length === cards.length && board.querySelector('.bl-charts[aria-busy="false"]');
      full ? done({ first_card: first, full_board: seconds() }) : setTimeout(look, 20);
    };
    look();
  });
}"""


def measure(quick: bool) -> dict[str, Any]:
    shrink, repeats = (100, 1) if quick else (1, 3)
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:

        def saved(frame: pd.DataFrame) -> Path:
            frame.to_csv(path := Path(scratch, f"{frame.shape} {frame['label'].nunique()}.csv"), index=False)
            return path

        sizes = (700,) if quick else (7000, 45_000)
        speeds = {f"{rows:,} rows": speed(browser, saved(mixed(rows)), repeats) for rows in sizes}
        tenth, large = saved(mixed(70_000 // shrink)), saved(mixed(700_000 // shrink))
        loads = {"70,000 rows": tenth, "700,000 rows": large}
        if not quick:
            others = {
                "50,000 texts": texts(50_000),
                "100 classes": mixed(70_000, 100),
                "100 × 20,000": wide(100, 20_000),
            }
            loads |= {name: saved(frame) for name, frame in others.items()}
        heavy = {name: _with_memory(browser, path) for name, path in loads.items()}
        neighbours = _neighbours(browser, large, rows=5000 // shrink)
        samples = {name: _cost_of_samples(path) for name, path in loads.items() if path != large}
    ratios = {
        name: geometric_mean(own["ratios"][name] for own in speeds.values()) for name in ("first_card", "full_board")
    }
    ratios["growth"] = heavy["700,000 rows"]["full_board"] / heavy["70,000 rows"]["full_board"]
    ratios["neighbour"] = max(own["ratio"] for own in neighbours.values())
    shaping = steps.measure(quick)
    ratios["steps"] = shaping["ratio"]
    return {
        "ratios": ratios,
        "speed": speeds,
        "large": heavy,
        "neighbour": neighbours,
        "auc_lost_to_samples": samples,
        "steps": shaping,
    }


@contextmanager
def _tab(browser: Browser, server: Server, path: str = "/") -> Iterator[Driver]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        app = Driver(context.new_page(), server.url)
        app.open(path)
        app.page.set_default_timeout(PATIENCE)
        yield app
        if faults := app.errors + app.page.locator(".stException, .bl-failure:visible").all_inner_texts():
            raise RuntimeError(f"The page failed: {faults[0]}")


def _choose_file(app: Driver, path: Path) -> None:
    app.page.get_by_role("region", name="Your own table").locator("input[type=file]").set_input_files(path)


def _upload(app: Driver, path: Path) -> Figures:
    app.page.evaluate(_WATCH)
    _choose_file(app, path)
    return app.page.evaluate("window.waited")


def _board_wait(browser: Browser, path: Path) -> Figures:
    """On a server of its own, so that nothing of this table is cached."""
    with serving() as server, _tab(browser, server) as app:
        return _upload(app, path)


def _script_wait(browser: Browser, path: Path, query: str) -> Figures:
    with serving_baseline("table_baseline.py") as server, _tab(browser, server, f"/?{query}") as app:
        started = time.perf_counter()
        _choose_file(app, path)
        app.page.locator(".st-key-regions-0 .contourlayer path").first.wait_for(state="attached")
        first = time.perf_counter() - started
        app.page.locator(".st-key-Reliability .scatterlayer path").first.wait_for(state="attached")
        return {"first_card": first, "full_board": time.perf_counter() - started}


def _medians(waits: list[Figures]) -> Figures:
    return {name: median(own[name] for own in waits) for name in waits[0]}


def _comparison(path: Path, sizing: Sizing) -> Comparison:
    file = File.open(path)
    files, job_cache = {file.digest: file}, JobCache()
    experiment = with_suited_models(Experiment(Upload(file.name, file.digest), sizing=sizing), files, job_cache)
    return run(experiment, files, job_cache)


def speed(browser: Browser, path: Path, repeats: int) -> dict[str, Figures]:
    """The script has one wait, its whole run. Like for like is against the moment at which it shows one model."""
    comparison, rows = _comparison(path, "auto"), path.with_suffix(".npz")
    places = comparison.problem.dataset.features.index.to_numpy()
    fitted: dict[str, Any] = {model.name: places[model.fit.result().trained.rows] for model in comparison.models}
    np.savez(rows, scored=places[comparison.problem.split.scored], **fitted)
    board = _medians([_board_wait(browser, path) for _ in range(repeats)])
    script, same_engine = (_script_wait(browser, path, f"rows={rows}{engine}") for engine in ("", "&svm=approximate"))
    ratios = {name: script["full_board"] / wait for name, wait in board.items()}
    ratios |= {f"{name}_same_svm": same_engine["full_board"] / wait for name, wait in board.items()}
    ratios["first_card_like_for_like"] = script["first_card"] / board["first_card"]
    return {"ratios": ratios, "board_s": board, "script_s": script, "script_with_same_svm_s": same_engine}


def _meanwhile(work: Callable[[], T], sample: Callable[[], float], pause: float) -> tuple[T, list[float]]:
    """The work's result, and the samples that another thread took while it ran."""
    done = Event()

    def sampling() -> list[float]:
        samples = [sample()]
        while not done.wait(pause):
            samples.append(sample())
        return samples

    with ThreadPoolExecutor(1) as pool:
        samples = pool.submit(sampling)
        try:
            result = work()
        finally:
            done.set()
        return result, samples.result()


def _with_memory(browser: Browser, path: Path) -> Figures:
    with serving() as server, _tab(browser, server) as app:
        waits, megabytes = _meanwhile(lambda: _upload(app, path), server.megabytes, 0.2)
    return waits | {"peak_mb": max(megabytes)}


def _neighbours(browser: Browser, large: Path, rows: int) -> dict[str, Figures]:
    """A second user turns k-NN's knob on the opening board, always to a value that is not cached."""
    forests = [ModelSpec("random_forest").changed({"n_estimators": 500 - step}) for step in range(6)]
    networks = [ModelSpec.parse(f"mlp:hidden_layer_sizes={200 + step}+200") for step in range(6)]
    heavy = to_link(Experiment(Generated(rows=rows), models=lineup(forests + networks)))

    def upload(server: Server) -> None:
        with _tab(browser, server) as app:
            _upload(app, large)

    def open_heavy(server: Server) -> None:
        with visiting(server.url, f"e={heavy}") as visitor:
            visitor.rerun()
            visitor.load_board()

    return {"700,000 rows": _neighbour(upload), "12 heavy models": _neighbour(open_heavy)}


def _neighbour(load: Callable[[Server], None]) -> Figures:
    with serving() as server, visiting(server.url, f"e={to_link(Experiment(seed=1))}") as visitor:
        visitor.rerun()
        visitor.load_board()
        visitor.finish()
        visitor.open_panel("model-1")
        values = itertools.count(16)

        def turn() -> float:
            started = time.perf_counter()
            visitor.slide("Neighbours k", next(values))
            visitor.load_board()
            waited = time.perf_counter() - started
            visitor.finish()
            return waited

        alone = median(_meanwhile(lambda: time.sleep(8 * PAUSE), turn, PAUSE)[1])
        loaded = _meanwhile(lambda: load(server), turn, PAUSE)[1]
    return {
        "ratio": float(np.mean(loaded)) / alone,
        "longest_ratio": max(loaded) / alone,
        "alone_s": alone,
        "changes": len(loaded),
    }


def _cost_of_samples(path: Path) -> Figures:
    """Each default model's AUC when it trains on every row, less that on the board, over the same scored rows."""
    quick, full = _comparison(path, "auto"), _comparison(path, "full")
    places = [each.problem.dataset.features.index[each.problem.split.scored] for each in (quick, full)]
    scored, shared, lost = quick.problem.split.scored, places[1].get_indexer(places[0]), {}
    for model, on_all in zip(quick.models, full.models, strict=True):
        whole = quick.scorer.measure(quick.problem.dataset.y[scored], scored, on_all.fit.result().scores[shared])
        aucs = [each.estimates["roc_auc"].value or 0.0 for each in (whole, quick.measures(model))]
        lost[model.name] = aucs[0] - aucs[1]
    return lost
