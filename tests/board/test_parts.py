"""The browser's side reads results as they arrive."""

import json
import struct
import zlib

import pytest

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


@pytest.mark.parametrize("size", [1, 7, 30, len(BODY)])
def test_parts_are_read_whole_however_the_network_cuts_them(in_node, size):
    parts = in_node(_DECODE, "parts.js", BODY, size, False)
    assert parts == [["größe", None], ["picture", [5, 6, 6, 4]], ["last", None]]


def test_an_answer_that_breaks_off_says_what_to_do(in_node):
    assert "goes on when it answers" in in_node(_DECODE, "parts.js", BODY[:40], 7, True)
