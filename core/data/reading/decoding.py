"""Finds a file's encoding, and turns its bytes into text, a block of whole lines at a time."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence

import chardet
import numpy as np

from ...errors import InputError
from .notes import IF_SO, quoted

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
WESTERN = "cp1252"
# Windows' encodings for Central European, Cyrillic, Greek, Turkish, Chinese, Japanese and Korean, and two from Unix.
# Big5 is left out: it takes "öl" or "°C" in a short Western file for one character.
LEGACY = (WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "gb18030", "cp932", "cp949", "euc-jp", "koi8-r")
QUOTED_WORDS = 4
BLOCK_CHARACTERS = 2**22
# A wide table needs longer blocks, since each block costs one array for every column.
BLOCK_LINES = 100
LONGEST_QUOTED_LINES = 500
SCAN_BYTES = 2**16  # few enough to stay in the processor's cache


def choose_encoding(data: bytes, name: str, given: str | None, legacy: Sequence[str]) -> str:
    """Python's name for the given encoding, or for the one detected among Unicode's and the `legacy` ones."""
    telling = chardet.DEFAULT_MAX_BYTES if data.isascii() else len(data)  # a file's only accent may be in its last row
    data = data.replace(b"\x1a", b"?")  # some exports write this control character for any that they cannot spell
    encoding = given or chardet.detect(data, max_bytes=telling, include_encodings=[*UNICODE, *legacy])["encoding"]
    if encoding is None:
        raise InputError(f"'{name}' is not a text table: it holds binary data. Save it as CSV, or set its encoding.")
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding '{encoding}'. Try utf-8, utf-16, cp1252 or latin-1.") from None
    return codecs.lookup(encoding).name


def encoding_notes(data: bytes, encoding: str) -> list[str]:
    """The note on an encoding other than UTF-8. No detector is always right, so it quotes some words as read."""
    if encoding.startswith("utf"):
        return [] if encoding.startswith("utf-8") else [f"Read the text as {encoding}."]
    if (first := re.search(rb"[\x80-\xff]", data)) is None:
        return []
    start = data.rfind(b"\n", 0, first.start()) + 1
    words = re.findall(r'[^\s,;|"]+', data[start : first.start() + SCAN_BYTES].decode(encoding, errors="ignore"))
    shown = quoted(list(dict.fromkeys(word for word in words if not word.isascii()))[:QUOTED_WORDS])
    advice = f"{IF_SO} garbled, set the encoding (--encoding), or save the file as UTF-8."
    return [f"Read the text as {encoding}, which gives {shown}. {advice}"]


def occurrences(text: str, mark: str) -> int:
    """`text.count` for one ASCII character, several times faster on a long text."""
    pieces = (text[at : at + SCAN_BYTES].encode() for at in range(0, len(text) if mark in text else 0, SCAN_BYTES))
    return sum(int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord(mark))) for piece in pieces)


def with_line_feeds(text: str) -> str:
    """The text with Windows' and the old Mac's line ends as line feeds."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_blocks(data: bytes, name: str, encoding: str, keep_returns: bool = False) -> Iterator[tuple[str, float]]:
    """The text in blocks of whole lines, each with the share of the file read so far.

    Every line ends with a line feed, unless `keep_returns` asks for the file's own line ends.
    """
    source = io.BytesIO(data)
    stream = io.TextIOWrapper(source, encoding, newline="" if keep_returns else None)
    size = BLOCK_CHARACTERS
    try:
        while text := stream.read(size):
            lines = [text, last := stream.readline()]
            size = max(size, BLOCK_LINES * (len(text) - max(text.rfind("\n"), text.rfind("\r")) + len(last)))
            quotes = occurrences(text, '"') + last.count('"')
            while quotes % 2 and len(lines) < LONGEST_QUOTED_LINES and (line := stream.readline()):
                lines.append(line)
                quotes += line.count('"')
            # Files joined end to end carry a byte-order mark at each join.
            text = "".join(lines).replace("\ufeff", "")
            yield text if text.endswith(("\n", "\r")) else text + "\n", source.tell() / len(data)
    except UnicodeError:
        raise InputError(
            f"'{name}' is not valid {encoding} text. Set its encoding (such as cp1252 or latin-1), or save it as UTF-8."
        ) from None
