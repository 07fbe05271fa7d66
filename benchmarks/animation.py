"""Records the manual's pictures from the real app: `python -m benchmarks.animation [TELCO.csv]`.

Without the Telco churn table, it records only the moving picture of the board.
"""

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
from .walkthrough import record_walkthrough

FRAMES, SWING = 28, 0.2
SIZE = (1360, 830)


def record_board() -> None:
    """Records the board while the threshold is dragged to and fro."""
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
        record_walkthrough(Path(sys.argv[1]))
