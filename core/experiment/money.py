"""Holds the currency of the costs and the number of cases in real use, and writes amounts in those terms."""

import re
from dataclasses import dataclass
from decimal import Decimal

from .. import wording
from ..errors import InputError
from .amounts import is_sign

LONGEST_CURRENCY, LONGEST_WORDS, MOST_CASES = 16, 30, 10**12
_EXAMPLE = 'as in "20,000 customers a month"'
_MULTIPLES = {"dozen": 12, "hundred": 100, "lakh": 10**5, "crore": 10**7}
_MULTIPLES |= dict.fromkeys(("k", "thousand"), 10**3) | dict.fromkeys(("b", "bn", "billion"), 10**9)
_MULTIPLES |= dict.fromkeys(("m", "mm", "mn", "mil", "mio", "million"), 10**6)
_ADVERBS = {"hourly": "an hour", "daily": "a day", "weekly": "a week", "monthly": "a month", "quarterly": "a quarter"}
_ADVERBS |= dict.fromkeys(("yearly", "annual", "annually"), "a year")
_VOLUME = re.compile(
    r"(?:(?:about|around|roughly|approx\.?|~) ?)?(?P<digits>\d(?:[\d.,'’_]| (?=\d))*)(?P<power>e\+?\d\d?\b)?"
    rf"(?P<multiples>(?: ?(?:{'|'.join(_MULTIPLES)})(?:(?<=\w{{4}})s)?(?![\w-]))*)(?P<words>.*)",
    re.IGNORECASE,
)
# Groups of three digits, or of two and then three as in India, with one mark between them all.
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'’_ ])(?:\d{3}\1|\d{2}\1)*\d{3}")
_PERIOD = re.compile(r"(?:^| )((?:a|an|per|each|every) .+)", re.IGNORECASE)


@dataclass(frozen=True)
class Volume:
    """How many cases the decision meets in real use, such as 20,000 customers a month."""

    count: int
    noun: str = ""  # what the cases are, in the plural
    period: str = ""  # with its first word, as in "a month" or "per campaign"

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MOST_CASES:
            raise InputError(f"The volume cannot be {self.count:,}. Give from 1 to a million million cases.")
        if max(len(self.noun), len(self.period)) > LONGEST_WORDS:
            raise InputError(f"The volume's words are too long. Name the cases and the period briefly, {_EXAMPLE}.")

    @classmethod
    def parse(cls, typed: object) -> "Volume":
        """Reads a volume as a person types it. Raises InputError, with the cause, for one that could be misread."""
        text = " ".join(str(typed).split())
        if not (found := _VOLUME.fullmatch(text)):
            raise _unreadable(text, "it does not start with a number above 0, in digits")
        count = _number(text, found["digits"], is_scaled=bool(found["multiples"] or found["power"]))
        count *= Decimal(f"1{found['power'] or ''}")
        for word in re.findall(r"[a-z]+", found["multiples"].lower()):
            count *= _MULTIPLES.get(word.removesuffix("s"), 1)
        noun, period = _noun_and_period(found["words"])
        if re.search(r"(?:^|[ -])\d", noun) or (noun and not noun[0].isalpha()):
            raise _unreadable(text, f"'{noun}' is no name for the cases, and a range or a share cannot be used")
        if count != int(count):
            raise _unreadable(text, "it is no whole number of cases")
        return cls(int(count), noun, period)

    def __str__(self) -> str:
        return " ".join(filter(None, [f"{self.count:,}", self.noun, self.period]))


def _unreadable(text: str, cause: str) -> InputError:
    return InputError(f"The volume '{text}' cannot be read, since {cause}. Give one number of cases, {_EXAMPLE}.")


def _number(text: str, digits: str, is_scaled: bool) -> Decimal:
    """Reads the digits of a volume. Raises InputError where their marks could be misread.

    Cases are whole, so 20.000 is twenty thousand. Before a word such as "million", the mark could be either kind.
    """
    if grouped := _GROUPED.fullmatch(digits):
        if is_scaled and grouped[1] in ".," and digits.count(grouped[1]) == 1:
            raise _unreadable(text, f"the mark in {digits} could stand for decimals or for thousands")
        return Decimal(digits.replace(grouped[1], ""))
    if not re.fullmatch(r"\d+(?:[.,]\d+)?" if is_scaled else r"\d+(?:\.\d+|,\d)?", digits):
        raise _unreadable(text, f"the digits of {digits} are not in groups of three")
    return Decimal(digits.replace(",", "."))


def _noun_and_period(words: str) -> tuple[str, str]:
    """Parts the words after a volume's number, such as "customers a month", into the noun and the period."""
    parts = words.replace("/", " per ").strip(" .").split()
    if adverb := next((word for word in parts if word.lower() in _ADVERBS), None):
        return " ".join(word for word in parts if word != adverb), _ADVERBS[adverb.lower()]
    noun, *period = _PERIOD.split(" ".join(parts), maxsplit=1)
    return noun, "".join(period)


@dataclass(frozen=True)
class Money:
    """The terms in which costs and savings are told. They change no fit, no answer and no opening of the test."""

    currency: str = ""  # a sign, a code or any other unit, such as "€", "CHF" or "hours"
    volume: Volume | None = None

    def __post_init__(self) -> None:
        if len(self.currency) > LONGEST_CURRENCY or any(letter.isdigit() for letter in self.currency):
            raise InputError(
                f"The currency cannot be '{self.currency}'. Give a sign or a name, such as € or CHF, with no digits "
                f"and at most {LONGEST_CURRENCY} characters."
            )

    def with_currency(self, typed: object) -> "Money":
        """These terms with a currency as it was typed. Empty text takes the currency away."""
        return Money(" ".join(str(typed).split()), self.volume)

    def with_typed_currency(self, currency: str) -> "Money":
        """These terms after a cost was typed with this currency, or with "". The first that is typed is taken up.

        Raises InputError for another sign than that of the other costs.
        """
        if is_sign(currency) and is_sign(self.currency) and currency[-1] != self.currency[-1]:
            raise InputError(
                f"The costs are in {self.currency}, so one cannot be in {currency}. Convert it, or change the currency."
            )
        return self.with_currency(self.currency or currency)

    def with_volume(self, typed: object) -> "Money":
        """These terms with a volume as it was typed. Empty text takes the volume away."""
        return Money(self.currency, Volume.parse(typed) if str(typed).strip() else None)

    @property
    def cases(self) -> str:
        """The user's word for the rows, in the plural, or else "cases"."""
        return self.volume.noun if self.volume and self.volume.noun else "cases"

    def _marked(self, digits: str) -> str:
        """A number that is already written out, with the currency: "−€1,200", or "1,200 CHF" for one with no sign."""
        if not is_sign(self.currency):
            return f"{digits} {self.currency}".strip()
        return f"−{self.currency}{digits[1:]}" if digits.startswith("−") else f"{self.currency}{digits}"

    def amount(self, value: float) -> str:
        """An amount with the currency. A sum of money that has cents shows both their digits."""
        digits = wording.amount(value)
        if self.currency and 100 <= abs(value) < 1000:  # four digits would stop halfway through the cents
            digits = f"{value:,.2f}".removesuffix(".00").replace("-", "−")
        return self._marked(f"{digits}0" if self.currency and re.search(r"\.\d$", digits) else digits)

    def per_row(self, value: float | None) -> str:
        """A cost per row with the currency; or with no currency, as any other metric is written."""
        if not self.currency or value is None:
            return wording.number(value)
        return self.amount(round(value, 2) if abs(value) >= 0.1 else float(f"{value:.2g}"))
