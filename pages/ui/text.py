"""Keeps users' text from being read as Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes links, emoji, icons and arrows of these even when they are escaped. A word joiner stops that.
_REWRITTEN = re.compile(r"(?<=www)(?=\.)|(?<=:)(?=//|[\w+/-]+:)|(?=@)|(?<=[<>~-])(?=[=>-]+(\s|$))")


def plain(text: object) -> str:
    """Text that Streamlit shows just as it is, in labels, captions and messages."""
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub("\u2060", " ".join(str(text).split())))
