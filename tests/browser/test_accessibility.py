"""axe, on the markup that is ours. It comes with the other JavaScript tools: `make lint` installs it."""

import os

import pytest

from benchmarks.harness import ROOT
from tests.sweeps import sweep

AXE = ROOT / ".ci" / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS = """async () => (await axe.run('.bl-board')).violations
    .filter(fault => ['serious', 'critical'].includes(fault.impact))
    .map(fault => `${fault.id}: ${fault.nodes[0].html} ${fault.nodes[0].failureSummary}`)"""


@pytest.mark.parametrize("scheme", sweep(["light", "dark"], 1))
def test_axe_finds_no_serious_fault_in_the_board(app, scheme):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is not installed")
    app.page.emulate_media(color_scheme=scheme)
    app.open()
    app.page.evaluate(AXE.read_text(encoding="utf-8"))
    app.toggle("Paint")
    app.add_model("Perceptron")
    assert app.page.evaluate(SERIOUS) == []
    app.visit("Explain")
    app.select("For whom")
    with app.rerun():
        app.page.locator(".bl-groups button").first.click()
    assert app.page.evaluate(SERIOUS) == []
    app.visit("Compare")
    app.choose("Dataset", "Digits")
    app.page.set_viewport_size({"width": 390, "height": 800})
    app.settle()
    assert app.page.evaluate(SERIOUS) == []
