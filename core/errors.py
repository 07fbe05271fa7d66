"""Defines the errors whose text is written for users, and helps to word them."""

from collections.abc import Iterable
from difflib import get_close_matches

LONGEST_MESSAGE = 1200


class InputError(ValueError):
    """Input that cannot be used. The message names the thing, the cause and the way out."""

    def __init__(self, message: str) -> None:
        """Cuts the middle out of a long message, since the input that it quotes can be of any length."""
        half = LONGEST_MESSAGE // 2
        super().__init__(message if len(message) <= LONGEST_MESSAGE else f"{message[:half]} … {message[-half:]}")


class FitError(Exception):
    """One model's failure, in plain words. It stays in that model's card."""


class Stopped(FitError):
    """Work that was cut short, by a limit or by the loss of its worker. A second try may finish it."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names joined for a message, cut short after `most`."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def quoted_names(names: Iterable[str], most: int = 4) -> str:
    """Names of columns joined for a message, each in quotes, and cut short after `most`."""
    return listing((f"'{name}'" for name in names), most)


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun in the right number, such as '1 row' or '1,200 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest spelling."""
    names = list(known)
    folded = {known_name.casefold(): known_name for known_name in names}
    near = get_close_matches(str(name)[:200].casefold(), folded, n=1)
    hint = f" Did you mean '{folded[near[0]]}'?" if near else ""
    return InputError(f"There is no {what} '{name}'.{hint} Choose from: {listing(names, 24)}.")
