"""Merges the spellings of one label. Letter case is set aside only where the evidence says that it means nothing."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...errors import listing
from .notes import Remark, quoted

MOST_SLIPS = 0.1  # a spelling with a larger share of its label's rows is no slip of the shift key
FEWEST_TICKED_ROWS = 10
_INITIALS = ({"y", "n"}, {"m", "f"}, {"t", "f"})
_SHORT_WORDS = frozenset({"no", "ok", "ja", "si", "sí", "on", "up", "да"})
_TICKS = frozenset({"x", "✓", "✔", "checked", "yes", "y", "true"})
_ALLELES = re.compile(r"(?:([a-z])\1+[ /]?)+")


def label_key(label: str, any_case: bool = True) -> str:
    """The form in which labels are compared: without padding, a final full stop or a stray quote."""
    bare = unicodedata.normalize("NFKC", label.strip('"') if label.count('"') == 1 else label)
    return " ".join((bare.casefold() if any_case else bare).strip("\0").removesuffix(".").split())


def composed(label: str) -> str:
    """A label in Unicode's composed form, so that it equals the same label as a user types it."""
    return unicodedata.normalize("NFC", label).replace("\xa0", " ")


def merge_labels(counts: Mapping[str, int], any_case: bool) -> tuple[dict[str, str], tuple[Remark, ...]]:
    """Each rarer spelling, with the commonest spelling of its label."""
    groups, remarks = _groups(counts, True), []
    keys = set(groups)
    coded = [group for key, group in groups.items() if len(group) > 1 and _case_is_a_code(key, group, counts, keys)]
    if coded and not any_case:
        groups = _groups(counts, False)
        advice = f": {quoted(coded[0])}. If they are one label, choose to ignore letter case there (--any-case)."
        remarks.append(Remark("Kept apart labels that differ in letter case in", advice))
    merged: dict[str, str] = {}
    merges = []
    for group in groups.values():
        if len(group) > 1:
            kept = max(group, key=lambda label: (counts[label], '"' not in label, label.isprintable()))
            group.remove(kept)
            merged |= dict.fromkeys(group, kept)
            merges.append(f"{quoted(group)} as {quoted([kept])}")
    if merges:
        advice = f": read {listing(merges, 6)}. To undo it, keep the column as written (--as-written)."
        remarks.append(Remark("Merged labels that differ only in case, spacing or stray marks in", advice))
    return merged, tuple(remarks)


def is_tick(label: str, heading: str, rows: int) -> bool:
    """Whether a column that holds only this label, and blanks, is a tick box."""
    key = label_key(label)
    return rows >= FEWEST_TICKED_ROWS and (key in _TICKS or f" {label_key(heading)}".endswith(f" {key}"))


def _groups(labels: Iterable[str], any_case: bool) -> dict[str, list[str]]:
    """The labels, gathered under the form in which they are compared."""
    groups = defaultdict(list)
    for label in labels:
        groups[label_key(label, any_case)].append(label)
    return groups


def _case_is_a_code(key: str, group: Sequence[str], counts: Mapping[str, int], keys: set[str]) -> bool:
    """Whether letter case tells these spellings of a label apart.

    Nobody tells two words apart by case alone, but genotypes, letters and symbols are told apart so.
    """
    forms: Counter[str] = Counter()
    for label in group:
        forms[label_key(label, any_case=False)] += counts[label]
    if len(forms) == 1 or key in _SHORT_WORDS or keys in _INITIALS:
        return False
    if _ALLELES.fullmatch(key):
        return True
    letters = sum(map(str.isalpha, key))
    mixed = [form for form in forms if not (form.islower() or form.isupper())]
    scrambled = [form for form in mixed if form not in (form.title(), form.capitalize())]
    symbolic = letters == 1 or (letters == 2 and bool(mixed)) or len(scrambled) > 1
    return symbolic and forms.most_common(2)[1][1] > MOST_SLIPS * forms.total()
