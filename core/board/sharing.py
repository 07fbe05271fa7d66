"""Makes a costly part once for all the users who have the same experiment open, as a class does."""

import threading
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary, WeakValueDictionary

from ..experiment.settings import Experiment
from .payload import Part


@dataclass(eq=False)
class _Encoded:
    """A part's bytes. Whoever asks while they are being made waits for them."""

    data: bytes | None = None
    making: threading.Lock = field(default_factory=threading.Lock)


class SharedParts:
    """The bytes of costly parts. Each is kept only as long as a board that has asked for it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: WeakValueDictionary[tuple[str, str], _Encoded] = WeakValueDictionary()
        self._holders: WeakKeyDictionary[Part, _Encoded] = WeakKeyDictionary()

    def encode(self, part: Part, key: str, experiment: Experiment) -> bytes:
        """The same as `part.encode(key)`, for a user who has this experiment open."""
        if not part.costly:
            return part.encode(key)
        # A key need only tell one user's boards apart, so the experiments must be the same too.
        name = key, repr(experiment)
        with self._lock:
            encoded = self._holders[part] = self._known.setdefault(name, _Encoded())
        with encoded.making:
            if encoded.data is None:
                encoded.data = part.encode(key)
            return encoded.data
