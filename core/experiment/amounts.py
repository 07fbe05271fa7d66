"""Reads a cost as a person types it, with any currency and any marks between its thousands."""

import re
import unicodedata

from ..errors import InputError

_TYPED = re.compile(r"(?P<before>[^\d.,-]*)(?P<digits>-?[\d.,][\d.,'’ ]*(?:[eE][+-]?\d+)?)(?P<after>\D*)")
_NAME = re.compile(r"[A-Z]{3}|kr\.?|Fr\.?|Rs\.?|zł|Kč")
# Groups of three digits, or of two and then three as in India, and then any decimals after another mark.
_GROUPED = re.compile(r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.,'’ ])(?:\d{2,3}(?P=mark))*\d{3})(?:(?!(?P=mark))[.,](\d*))?")


def is_sign(currency: str) -> bool:
    """Whether a currency is written with a sign, such as € or US$, and not with a name."""
    return any(unicodedata.category(letter) == "Sc" for letter in currency[-1:])


def typed_amount(typed: str) -> tuple[float, str]:
    """The number in a text such as "€1,200", and its currency or "". Raises InputError if it could be misread."""
    text = " ".join(typed.split())
    found = _TYPED.fullmatch(text)
    units = [unit for side in ("before", "after") if found and (unit := found[side].strip())]
    currency = "".join(units)
    if (
        not found
        or units[1:]
        or (currency and not (_NAME.fullmatch(currency) or (is_sign(currency) and not currency[3:])))
    ):
        raise _unreadable(text, "it is not one number, with at most a currency beside it")
    digits = found["digits"].strip()
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
        if currency or digits.endswith("0"):  # a bare 1.125 is how the app itself writes decimals
            cause = f"it could mean {digits.replace('.', '')} or {float(digits):g}"
            raise InputError(f"The amount '{text}' cannot be read, since {cause}. Type the one that you mean.")
    elif grouped := _GROUPED.fullmatch(digits):
        digits = f"{grouped['whole'].replace(grouped['mark'], '')}.{grouped[3] or 0}"
    try:
        return float(digits.replace(",", ".")), currency
    except ValueError:
        raise _unreadable(text, "its digits are not in groups of three") from None


def _unreadable(text: str, cause: str) -> InputError:
    return InputError(f"The amount '{text[:40]}' cannot be read, since {cause}. Type one such as 0.5 or €1,200.")
