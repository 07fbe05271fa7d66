"""Tells a column of people's names from a column of short texts."""

import re
from collections.abc import Sequence

MOST = 0.9  # of the cells must look like names
_ASIDE = re.compile(r'\([^)]*\)|"[^"]*"')  # a maiden name or a nickname
_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_JOINING = frozenset({"the", "of", "and", "for", "with", "in", "on", "to", "at", "is", "it", "not", "my", "your"})
_MARKED = re.compile(r"\w, \w|\b[^\W\d_]{1,4}\. ")  # the surname first, an initial, or a title


def are_names(texts: Sequence[str], headed_as_names: bool) -> bool:
    """Whether these distinct texts are people's names: a few capitalised words each, which make no phrase."""
    names = [words for text in texts if (words := _as_name(text))]
    if len(names) < MOST * len(texts):
        return False
    if sum(bool(_MARKED.search(text)) for text in texts) > len(texts) / 2:
        return True
    if not headed_as_names and sum(text.isupper() for text in texts) > len(texts) / 2:
        return False  # where everything is in capitals, they show nothing
    # Titles, such as 'Blue Cotton Shirt', draw three or more words from a small stock.
    words = [word for name in names for word in name]
    return len(words) < 2.5 * len(names) or len(set(words)) > len(names) / 2


def _as_name(text: str) -> list[str]:
    """The capitalised words of a text that could be a name; none if it could not."""
    words = _ASIDE.sub(" ", text).replace(",", " ").replace(".", " ").split()
    if not all(map(_WORD.fullmatch, words)) or not _JOINING.isdisjoint(map(str.casefold, words)):
        return []
    capitalised = [word for word in words if word != word.lower()]
    particles_are_short = all(len(word) <= 3 for word in words if word not in capitalised)  # as in 'van der Berg'
    return capitalised if 2 <= len(capitalised) <= 5 and particles_are_short else []
