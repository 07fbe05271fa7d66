"""How results travel from the server to the board."""

import json
import struct
import zlib

import pytest

from boundarylab.pages.ui.shared.assets import PREFIX, VERSION

_MODULE = f"{PREFIX}/files/{VERSION}/parts.js"
_DECODE = """async ([module, bytes, size, broken]) => {
    const { decodeParts } = await import(module);
    let at = 0;
    const pull = stream => {
        if (at < bytes.length) stream.enqueue(Uint8Array.from(bytes.slice(at, at += size)));
        else broken ? stream.error(new TypeError('network error')) : stream.close();
    };
    return decodeParts(new Response(new ReadableStream({pull}))).then(
        parts => parts.map(({key, codes}) => [key, codes ? [...codes] : null]), error => error.message);
}"""


def frame(key, binary=b""):
    text = json.dumps({"key": key}, ensure_ascii=False).encode()
    return struct.pack("<II", len(text), len(binary)) + text + binary


BODY = list(frame("größe") + frame("picture", zlib.compress(struct.pack("<4H", 5, 1, 0, 65534))) + frame("last"))


@pytest.fixture(scope="module")
def opened(tab):
    with tab() as app:
        yield app


@pytest.fixture(scope="module")
def route(opened):
    """The session's own, since the first requests may be the opening board's."""
    opened.slide("Neighbours k", 100)
    last = next(url for url in reversed(opened.requests) if "/_board/parts/" in url)
    return last.partition("?")[0].removesuffix("/trial")


@pytest.mark.parametrize("size", [1, 7, 30, len(BODY)])
def test_parts_are_read_whole_however_the_network_cuts_them(opened, size):
    parts = opened.page.evaluate(_DECODE, [_MODULE, BODY, size, False])
    assert parts == [["größe", None], ["picture", [5, 6, 6, 4]], ["last", None]]


def test_an_answer_that_breaks_off_says_what_to_do(opened):
    assert "Reload the page" in opened.page.evaluate(_DECODE, [_MODULE, BODY[:40], 7, True])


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
        if len(keys) >= 4:
            break
        opened.page.wait_for_timeout(200)
    card = manifest["cards"][1]
    assert card["settings"] == "n_neighbors=2"
    assert sorted(keys) == sorted([card["thresholdTable"], card["surface"], card["agreement"], manifest["verdict"]])


def test_a_knob_that_does_not_exist_or_is_out_of_range_gives_no_trial(opened, route):
    queries = ("", "slot=9&name=C&value=1", "slot=1&name=C&value=1", "slot=1&name=n_neighbors&value=0")
    assert [opened.page.request.get(f"{route}/trial?{query}").status for query in queries] == [204] * len(queries)
