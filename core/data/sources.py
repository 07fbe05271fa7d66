"""The places that an experiment's rows can come from."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

import pandas as pd

from ..errors import InputError, unknown
from ..parameters import parse_spec
from .canvas import Canvas
from .generators import Generated
from .reading.limits import check_bytes
from .shapes import SHAPES
from .simulated import SIMULATIONS, Simulated
from .table import Reading

PASTED = "Pasted cells"  # the name of data that came from no file


@dataclass(frozen=True, eq=False)
class File:
    """The name and the bytes of a file that the user has supplied."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def open(cls, path: str | Path) -> "File":
        """Reads a file from disk. Raises InputError if it is too large or cannot be read."""
        path = Path(path).expanduser()
        try:
            check_bytes(path.stat().st_size, path.name)
            return cls(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read '{path}': {error.strerror}. Check the path.") from None

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the bytes, by which an experiment refers to the file."""
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Upload:
    """A source of data that is a file, known by its name and digest. The bytes stay with whoever supplied them."""

    title: str
    digest: str
    reading: Reading = field(default_factory=Reading)
    kind: Literal["upload"] = "upload"


@dataclass(frozen=True)
class Example:
    """A well-known dataset that needs no file, with the function that loads it."""

    title: str
    summary: str
    load: Callable[[], pd.DataFrame]  # the last column is the target
    loader: str = ""  # its function in sklearn.datasets


def _from_sklearn(name: str, target: str) -> pd.DataFrame:
    """One of scikit-learn's bundled datasets, with its classes by name in the last column."""
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    return bunch.data.assign(**{target: bunch.target_names[bunch.target].astype(str)})


def _play_tennis() -> pd.DataFrame:
    """Table 1 of J. R. Quinlan, "Induction of decision trees" (1986)."""
    columns = {
        "outlook": ("ssorrrossrsoor", ("sunny", "overcast", "rain")),
        "temperature": ("hhhmcccmcmmmhm", ("hot", "mild", "cool")),
        "humidity": ("hhhhnnnhnnnhnh", ("high", "normal")),
        "wind": ("wswwwsswwwssws", ("weak", "strong")),
        "play": ("nnyyynynyyyyyn", ("no", "yes")),
    }
    return pd.DataFrame(
        {name: [word for day in days for word in words if word[0] == day] for name, (days, words) in columns.items()}
    )


EXAMPLES = {
    name: Example(title, summary, partial(_from_sklearn, name, target), f"load_{name}")
    for name, title, target, summary in (
        ("iris", "Iris", "species", "150 flowers of 3 species (R. A. Fisher)."),
        ("wine", "Wine", "cultivar", "178 wines from 3 cultivars (M. Forina and others)."),
        ("breast_cancer", "Breast cancer", "diagnosis", "569 biopsies (Wolberg, Street and Mangasarian)."),
        ("digits", "Digits", "digit", "1,797 handwritten digits, 8 × 8 (Alpaydin and Kaynak)."),
    )
} | {"tennis": Example("Play tennis", "14 days of weather (J. R. Quinlan).", _play_tennis)}
NAMED = SHAPES | SIMULATIONS | EXAMPLES


@dataclass(frozen=True)
class Builtin:
    """A source of data that is one of the example datasets, such as iris."""

    name: str
    kind: Literal["builtin"] = "builtin"

    def __post_init__(self) -> None:
        if self.name not in EXAMPLES:
            raise unknown("dataset", self.name, EXAMPLES)

    @property
    def title(self) -> str:
        """The dataset's name on screen."""
        return EXAMPLES[self.name].title

    def frame(self, seed: int) -> pd.DataFrame:
        """Loads the dataset, which is the same for every seed."""
        return EXAMPLES[self.name].load()


Source = Generated | Simulated | Builtin | Upload | Canvas


def source_name(source: Source) -> str:
    """A name that identifies a source of data, and stays the same under any settings or way of reading."""
    return source.digest if isinstance(source, Upload) else source.name


def named_source(spec: str, **settings: object) -> Generated | Simulated | Builtin:
    """The source of data that a text such as 'iris' or 'moons:rows=300,noise=0.1' asks for."""
    name, typed = parse_spec(spec)
    if name in SHAPES:
        return Generated.of(name, **(typed | settings))
    if name in SIMULATIONS:
        return Simulated.of(name, **(typed | settings))
    if name not in EXAMPLES:
        raise unknown("dataset", name, NAMED)
    if typed or settings:
        raise InputError(f"{name} is a fixed dataset, so it takes no settings. Give its name alone.")
    return Builtin(name)


# What the holder of an experiment has to hand, by digest: files, or frames that came from Python.
Files = Mapping[str, File | pd.DataFrame]
