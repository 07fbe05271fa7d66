"""Labels that differ only in case, padding, a final full stop or a stray quote, as one label."""

import unicodedata
from collections import defaultdict

import numpy as np
import pyarrow as pa

from ...errors import listing
from .notes import Remark, quoted


def merge_labels(texts: pa.Array, counts: np.ndarray) -> tuple[pa.Array, tuple[Remark, ...]]:
    """Each of the distinct texts in the commonest spelling of its label."""
    labels: list[str] = texts.to_pylist()
    groups: dict[str, list[int]] = defaultdict(list)
    for index, label in enumerate(labels):
        groups[_key(label)].append(index)
    merges = []
    for group in groups.values():
        if len(group) > 1:
            kept = labels[
                max(group, key=lambda index: (counts[index], '"' not in labels[index], labels[index].isprintable()))
            ]
            merges.append(f"{quoted(labels[index] for index in group if labels[index] != kept)} as {quoted([kept])}")
            for index in group:
                labels[index] = kept
    # Labels that look the same must also compare equal to those typed by a user or read from a second file.
    texts = pa.array([unicodedata.normalize("NFC", label).replace("\xa0", " ") for label in labels], pa.string())
    if not merges:
        return texts, ()
    remark = Remark(
        "Merged labels that differ only in case, spacing or stray marks in", f": read {listing(merges, 6)}."
    )
    return texts, (remark,)


def _key(label: str) -> str:
    bare = label.strip('"') if label.count('"') == 1 else label
    return " ".join(unicodedata.normalize("NFKC", bare).casefold().strip("\0").removesuffix(".").split())
