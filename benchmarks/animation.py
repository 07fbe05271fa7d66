"""Records the README's pictures from the real app: `python -m benchmarks.animation [TELCO.csv]`."""

import io
import math
import sys
from pathlib import Path

from PIL import Image

from boundarylab.core.data.generators import Generated
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.experiment.stored import to_link

from .driver import Driver
from .harness import ROOT, chromium, serving

FRAMES, SWING = 28, 0.2
SIZE = (1360, 790)


def record_map(table: Path) -> None:
    with serving() as server, chromium() as browser:
        app = Driver(browser.new_page(viewport={"width": 1600, "height": 900}), server.url)
        app.open("/data")
        app.upload(table)
        app.visit("Compare")
        top, cards = (app.page.locator(name).bounding_box() for name in (".bl-top", ".bl-cards"))
        assert top is not None and cards is not None
        shot = app.page.screenshot(clip={**top, "height": cards["y"] + cards["height"] - top["y"] + 2})
    Image.open(io.BytesIO(shot)).convert("RGB").save(ROOT / "docs" / "map.png", optimize=True)


def record_board() -> None:
    experiment = Experiment(Generated(noise=0.3), decision=Decision(miss=4, threshold=0.5))
    with serving() as server, chromium() as browser:
        app = Driver(browser.new_page(viewport={"width": SIZE[0], "height": SIZE[1]}), server.url)
        app.open(f"/?e={to_link(experiment)}")
        app.grab(slider := app.slider("Threshold"))
        box, frames = slider.bounding_box(), []
        assert box is not None
        for frame in range(FRAMES):
            along = 0.5 - SWING * math.sin(2 * math.pi * frame / FRAMES)
            app.page.mouse.move(box["x"] + box["width"] * along, box["y"] + box["height"] / 2)
            app.painted()
            frames.append(Image.open(io.BytesIO(app.page.screenshot())).convert("RGB"))
    # One palette for all, so that a frame stores only what changed.
    palette = frames[FRAMES // 8].quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(ROOT / "docs" / "board.gif", save_all=True, append_images=rest, duration=130, loop=0, optimize=True)


if __name__ == "__main__":
    record_board()
    if len(sys.argv) > 1:
        record_map(Path(sys.argv[1]))
