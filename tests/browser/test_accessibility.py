"""axe finds no serious fault on any page. It comes with the other JavaScript tools: `make lint` installs it."""

import os

import pytest

from benchmarks.harness import ROOT
from benchmarks.large_tables import mixed
from tests.sweeps import sweep

AXE = ROOT / ".ci" / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS = """async () => (await axe.run(document, {resultTypes: ['violations']})).violations
    .filter(fault => ['serious', 'critical'].includes(fault.impact))
    .map(fault => `${fault.id}: ${fault.nodes[0].html} ${fault.nodes[0].failureSummary}`)"""


@pytest.fixture(params=sweep(["light", "dark"], 1))
def app(request, app):
    """A new session in a light or a dark browser, with axe loaded."""
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is not installed")
    app.page.emulate_media(color_scheme=request.param)
    app.open()
    app.page.evaluate(AXE.read_text(encoding="utf-8"))
    return app


def test_axe_finds_no_serious_fault_on_any_page(app):
    app.upload(("mixed.csv", mixed(400).to_csv(index=False)))
    found = {"Compare": app.page.evaluate(SERIOUS)}
    for title in ("Data", "Triage", "Tune", "Inspect", "Explain", "Decide", "Learn"):
        app.visit(title)
        app.page.locator(".st-key-progress").wait_for(state="detached")
        app.settle()
        found[title] = app.page.evaluate(SERIOUS)
    app.open("/class")
    app.page.evaluate(AXE.read_text(encoding="utf-8"))
    found["Class"] = app.page.evaluate(SERIOUS)
    assert {title: faults for title, faults in found.items() if faults} == {}


def test_axe_finds_no_serious_fault_in_the_board(app):
    app.toggle("Paint")
    app.add_model("Perceptron")
    assert app.page.evaluate(SERIOUS) == []
    app.visit("Explain")
    app.select("By group")
    with app.rerun():
        app.page.locator(".bl-groups button").first.click()
    assert app.page.evaluate(SERIOUS) == []
    app.visit("Compare")
    app.choose("Dataset", "Digits")
    app.page.set_viewport_size({"width": 390, "height": 800})
    app.settle()
    assert app.page.evaluate(SERIOUS) == []
