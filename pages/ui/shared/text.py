"""Makes text fit for a page: users' text is not read as Markdown, and messages name no command-line option."""

import re

from boundarylab.core.wording import without_flags

# No more than Markdown needs, since screen readers are given a widget's label with its backslashes.
_PUNCTUATION = re.compile(r"[\\`*\[\]<>#$~|&]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|^[-+=]|-(?=-)")
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")
# Streamlit makes links, emoji, icons and arrows of these even when they are escaped. A word joiner stops that.
_REWRITTEN = re.compile(r"(?<=www)(?=\.)|(?<=:)(?=//|[\w+/-]+:)|(?=@)|(?<=[<>~-])(?=[=>-]+(\s|$))")
_BLOCK = re.compile(r"\s*(#{1,6}|[-*]|\d{1,3}[.)])\s+(?=\S)")
_STRESSED = re.compile(r"(?<![\w*])(\*\*?)(?=[^\s*])([^*]+)(?<=\S)\1(?![\w*])")
_STAR = "\ue002"  # a private character, which stands for an asterisk that is to stay Markdown


def plain(text: object) -> str:
    """Text that Streamlit shows just as it is, in labels, captions and messages."""
    escaped = _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub("\u2060", " ".join(str(text).split())))
    return _NUMBERED.sub(r"\1\\\2", escaped)


def simple_markdown(text: str) -> str:
    """Keeps a text's paragraphs, headings, lists, bold and italics, and shows all else just as it was typed.

    So the text can hold no image, link or diagram, and makes no browser fetch or run anything.
    """
    lines = []
    for line in text.replace(_STAR, "").splitlines():
        mark, rest = (f"{block[1]} ", line[block.end() :]) if (block := _BLOCK.match(line)) else ("", line)
        rest = _STRESSED.sub(lambda stressed: stressed[0].replace("*", _STAR), rest)
        lines.append(mark + plain(rest).replace(_STAR, "*"))
    return "\n".join(lines)


def advice(message: object) -> str:
    """A finding, a note or a refusal as the app shows it: plain, and without its asides for the commands' users."""
    return plain(without_flags(str(message)))
