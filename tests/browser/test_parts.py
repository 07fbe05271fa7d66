"""How results travel from the server to the board."""

import pytest

from boundarylab.pages.ui.shared.assets import PREFIX, VERSION

_MODULE = f"{PREFIX}/files/{VERSION}/parts.js"


@pytest.fixture(scope="module")
def opened(tab):
    with tab() as app:
        yield app


@pytest.fixture(scope="module")
def route(opened):
    opened.turn("k-NN", "Neighbours k", 100)
    last = next(url for url in reversed(opened.requests) if "/_board/parts/" in url)
    return last.partition("?")[0].removesuffix("/trial")


def test_a_trial_brings_its_manifest_and_only_what_the_knob_changed(opened, route):
    def trial():
        return opened.page.evaluate(
            """async ([module, route]) => {
                const query = new URLSearchParams({slot: 1, name: 'n_neighbors', value: 2});
                const trial = await (await import(module)).fetchTrial(route, query);
                return trial && [trial.manifest, (await trial.parts).map(part => part.key)];
            }""",
            [_MODULE, route],
        )

    for _ in range(100):  # a busy server declines, and leaves a slow fit to a later request
        manifest, keys = trial() or (None, [])
        if len(keys) >= 5:
            break
        opened.page.wait_for_timeout(200)
    card = manifest["cards"][1]
    assert card["settings"] == "Neighbours k = 2"
    own = [card["thresholdTable"], card["surface"], card["agreement"]]
    assert sorted(keys) == sorted([*own, manifest["verdict"], manifest["recommendation"]])


def test_a_knob_that_does_not_exist_or_is_out_of_range_gives_no_trial(opened, route):
    queries = ("", "slot=9&name=C&value=1", "slot=1&name=C&value=1", "slot=1&name=n_neighbors&value=0")
    assert [opened.page.request.get(f"{route}/trial?{query}").status for query in queries] == [204] * len(queries)
