"""Cuts a formula into names, numbers, strings and marks, and writes names and strings so that they read back.

Python's parser is shown only the marks. So it never alters a name, and a column may be called 'class' or 'lambda'.
"""

import math
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from .limits import DEEPEST, MOST_CHARACTERS, MOST_OPERATIONS
from .mistakes import Place

CONSTANTS = {"True": True, "False": False, "None": None}
_WORDS = frozenset({"and", "or", "not", "in", "is", "if", "else"})
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LETTER = r"(?:\w|[^\s\x00-\x7f])"
_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    |(?P<column>`(?:[^`]|``)*+`)
    |(?P<text>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
    |(?P<number>(?>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?!{_LETTER}))
    |(?P<name>{_LETTER}+(?:\.{_LETTER}+)*)
    |(?P<wrong><>|=>|=<|<<|>>|&&|\|\||===)
    |(?P<mark>\*\*|//|[=!<>]=|[-+*/%<>()\[\]{{}},:])
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\([\\'"nrt]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})""")
_SURROGATE = re.compile("[\ud800-\udfff]")
_INSTEAD = {
    **dict.fromkeys(("=", "==="), "Write == to compare two values."),
    **dict.fromkeys(("&", "&&"), "Write 'and' to join two conditions, or + to join two texts."),
    **dict.fromkeys(("|", "||"), "Write 'or' between two conditions."),
    **dict.fromkeys("!~", "Write 'not' before a condition, or != for 'is not equal to'."),
    **dict.fromkeys(("<>", "≠"), "Write != for 'is not equal to'."),
    **dict.fromkeys(("=>", "≥"), "Write >= for 'at least'."),
    **dict.fromkeys(("=<", "≤"), "Write <= for 'at most'."),
    **dict.fromkeys("‘’“”„", "Write straight quotes, as in 'City Hotel'."),
    **dict.fromkeys("−–", "Write - to subtract."),
    "^": "Write ** for a power.",
    "×": "Write * to multiply.",
    ";": "Write a comma between arguments.",
}


@dataclass(frozen=True)
class Token:
    """One word or mark of a formula. A `column` is a name in backticks; a `name` may also be a function's."""

    kind: Literal["column", "name", "text", "number", "constant", "mark"]
    value: str | float | bool | None
    place: Place

    @property
    def mark(self) -> str:
        """The operator, bracket or comma that this is, or '' if it is none."""
        return str(self.value) if self.kind == "mark" else ""


def quote_name(column: str) -> str:
    """A column's name as a formula writes it: in backticks, unless it is a plain word."""
    plain = column.isidentifier() and column not in _WORDS and column not in CONSTANTS
    return column if plain else in_backticks(column)


def in_backticks(column: str) -> str:
    """A column's name in backticks. A backtick inside it is doubled."""
    return "`" + column.replace("`", "``") + "`"


def quote_text(level: str) -> str:
    """A text as a formula writes it, in quotes."""
    return repr(str(level))


def quote_number(number: float) -> str:
    """A number in the fewest digits that read back as the same number."""
    return repr(float(number) + 0.0).removesuffix(".0")


def tokens_of(text: str) -> list[Token]:
    """The formula's tokens, once it is known to be within the limits and its brackets to match."""
    if len(text) > MOST_CHARACTERS:
        raise Place(text, MOST_CHARACTERS, len(text)).mistake(
            f"A formula can have at most {MOST_CHARACTERS:,} characters. Split it into several steps."
        )
    found = (match for match in _TOKEN.finditer(text) if match.lastgroup != "space")
    tokens = [_token(str(match.lastgroup), Place(text, *match.span())) for match in found]
    if not tokens:
        raise Place(text, 0, len(text)).mistake("The formula is empty. Write one, such as price * nights.")
    _check_brackets_and_size(tokens)
    _check_neighbours(tokens)
    return tokens


def too_deep(place: Place) -> Exception:
    """The refusal of a formula that is nested past the limit."""
    return place.mistake(f"A formula can be nested at most {DEEPEST} deep. Split it into several steps.")


def _token(kind: str, place: Place) -> Token:
    """The token that was matched at a place. Raises FormulaError if it is none that formulas have."""
    written = place.written
    if kind == "column":
        return Token("column", written[1:-1].replace("``", "`"), place)
    if kind == "text":
        text = _ESCAPE.sub(_unescaped, written[1:-1])
        if _SURROGATE.search(text):
            raise place.mistake("This text holds a broken character. Type it again.")
        return Token("text", text, place)
    if kind == "number":
        if math.isinf(float(written)):
            raise place.mistake("This number is too large. Numbers go up to about 1e308.")
        return Token("number", float(written), place)
    if kind == "mark" or written in _WORDS:
        return Token("mark", written, place)
    if written in CONSTANTS:
        return Token("constant", CONSTANTS[written], place)
    if written.isidentifier():
        return Token("name", written, place)
    raise _unreadable(place)


def _unescaped(match: re.Match[str]) -> str:
    """The character that an escape in a quoted text stands for."""
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)


def _unreadable(place: Place) -> Exception:
    """The error for characters that are no token, with what was probably meant."""
    written = place.written
    if written in ("'", '"', "`"):
        what = "backtick" if written == "`" else "quote"
        rest = Place(place.text, place.start, len(place.text))
        return rest.mistake(f"This {what} is never closed. End it with another {written}.")
    if wrong := next((each for each in (written, *written) if each in _INSTEAD), None):
        start = place.start + written.index(wrong)
        return Place(place.text, start, start + len(wrong)).mistake(f"Formulas have no {wrong}. {_INSTEAD[wrong]}")
    if any(character.isalnum() for character in written):
        dots = "Formulas have no attributes or methods. " * ("." in written and not written[0].isdigit())
        return place.mistake(f"{dots}If {place} is a column, put it in backticks: `{place}`.")
    return place.mistake(f"Formulas have no {written[:20]!r}. If it is part of a column's name, put that in backticks.")


def _check_brackets_and_size(tokens: list[Token]) -> None:
    """Refuses a formula whose brackets do not match, or that is too deep or has too many operations."""
    opened: list[tuple[Token, bool]] = []  # each open bracket, and whether it holds a function's arguments
    operations = 0
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if token.mark in _CLOSERS:
            opened.append((token, before is not None and before.kind == "name"))
            operations += opened[-1][1]
        elif token.mark in _CLOSERS.values():
            if not opened:
                raise token.place.mistake(f"This {token.mark} closes no bracket. Remove it, or open one before it.")
            if (closer := _CLOSERS[opened.pop()[0].mark]) != token.mark:
                raise token.place.mistake(f"The bracket that is open here ends with {closer}, not {token.mark}.")
        elif token.mark == ",":
            operations += bool(opened) and opened[-1][1]
        elif token.mark == "-" and before and after and before.mark in (*_CLOSERS, ",", ":"):
            operations += after.kind != "number"  # a list may hold any count of negative numbers
        else:
            operations += token.mark not in ("", ":")
        if len(opened) > DEEPEST:
            raise too_deep(token.place)
        if operations > MOST_OPERATIONS:
            raise token.place.mistake(
                f"A formula can have at most {MOST_OPERATIONS} operations. Split it into several steps."
            )
    if opened:
        bracket = opened[-1][0]
        raise bracket.place.mistake(f"This bracket is never closed. End it with {_CLOSERS[bracket.mark]}.")


def _check_neighbours(tokens: list[Token]) -> None:
    """Refuses two values with no operator between them, which is most often a name with spaces."""
    for index, (first, second) in enumerate(pairwise(tokens)):
        if second.mark or first.mark not in ("", *_CLOSERS.values()):
            continue
        run = [first]
        for token in tokens[index + 1 :]:
            if token.kind not in ("name", "number") and token.mark not in ("in", "is"):
                break
            run.append(token)
        for token in (first, *run[1:2]):
            if token.kind == "name" and str(token.value).lower() in _WORDS:
                raise token.place.mistake(f"Write '{str(token.value).lower()}' in small letters.")
        if first.kind in ("name", "number") and len(run) > 1 and any(token.kind == "name" for token in run):
            whole = first.place.through(run[-1].place)
            raise whole.mistake(
                f"A column's name with spaces needs backticks, as in `{whole}`, and a text needs quotes. "
                "If this is neither, an operator is missing."
            )
        raise second.place.mistake(f"An operator or a comma is missing before {second.place}.")
