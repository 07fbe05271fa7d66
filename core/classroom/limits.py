"""What a class may hold, and how fast codes may be guessed."""

import threading
import time
import unicodedata
from collections.abc import Callable

from cachetools import TTLCache

from ..errors import InputError

MOST_CLASSES, MOST_STUDENTS, MOST_QUESTIONS, MOST_CHALLENGES, MOST_SUBMISSIONS = 50, 200, 100, 10, 20
LONGEST_NICKNAME, LONGEST_QUESTION, LONGEST_CHOICE, MOST_CHOICES = 24, 300, 80, 8
MOST_TABLES, MOST_BOARD_BYTES, MOST_CHALLENGE_ROWS = 20, 20 * 10**6, 100_000
MOST_LESSONS, LONGEST_TITLE = 20, 80
WRONG_CODES_BY_BROWSER, WRONG_CODES_BY_ADDRESS, PAUSE = 5, 60, 60  # a whole class may share one address


def checked_text(text: str, what: str, longest: int) -> str:
    """Tidies typed text onto one line, and raises InputError if it is empty or too long.

    Unseen characters are taken out, since they would let one name pass for another.
    """
    letters = unicodedata.normalize("NFC", " ".join(text.split()))
    text = "".join(each for each in letters if unicodedata.category(each) not in ("Cc", "Cf", "Cs")).strip()
    if not 0 < len(text) <= longest:
        raise InputError(f"{what} must have 1 to {longest} characters.")
    return text


class WrongCodes:
    """Counts wrong class codes by browser and by network address, until a minute passes with none."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._counts: TTLCache[tuple[str, str], int] = TTLCache(10_000, PAUSE, clock)
        self._lock = threading.Lock()

    def check(self, browser: str, address: str) -> None:
        """Raises InputError if this browser or address has tried too many wrong codes."""
        with self._lock:
            by_browser, by_address = (
                self._counts.get(("browser", browser), 0),
                self._counts.get(("address", address), 0),
            )
        if by_browser >= WRONG_CODES_BY_BROWSER or by_address >= WRONG_CODES_BY_ADDRESS:
            raise InputError("There have been too many wrong codes. Wait a minute, and try again.")

    def count(self, browser: str, address: str) -> None:
        """Notes one more wrong code from this browser and address."""
        with self._lock:
            for key in (("browser", browser), ("address", address)):
                self._counts[key] = self._counts.get(key, 0) + 1
