"""Finds the class that stands for the event, such as fraud or churn, from the names of the target and its classes.

That class is the default positive one, whatever its share of the rows.
"""

import re
from collections.abc import Sequence

_YES = frozenset({"1", "yes", "y", "true", "t", "on", "ja", "oui", "si", "sí", "sim", "wahr", "vrai", "да"})
_NO = frozenset({"0", "-1", "no", "n", "false", "f", "off", "nein", "nee", "non", "não", "falsch", "faux", "нет"})
YES_OR_NO = _YES | _NO
NEGATIONS = frozenset({"no", "not", "non", "never", "without", "free", "absent", "negative"})
# Words that name an event in any field. They match in any of their forms, as 'churn' does in 'churned'.
_EVENTS = (
    *("positive", "pos", "present", "presence", "abnormal", "anomaly", "anomalous", "outlier", "fail", "fault"),
    *("defect", "attack", "intrusion", "malicious", "malware", "phishing", "spam", "fraud", "fake", "churn"),
    *("attrition", "cancel", "default", "bankrupt", "disease", "sick", "ill", "infection", "cancer", "tumour"),
    *("tumor", "malignant", "recurrence", "relapse", "dead", "died", "death", "deceased", "poisonous", "toxic"),
)
# Words of a target's name that say nothing of which class is sought.
_FILLERS = frozenset({"is", "has", "was", "the", "of", "class", "label", "target", "type", "status", "group", "flag"})
_ENDING = re.compile(r"(?<=....)(?:(?<=l)l)?(?:ed|al|ing|ation|ion|ure|ive|ulent|ous|er|e|y)?s?$")
_EVENT_STEMS = frozenset(_ENDING.sub("", word) for word in _EVENTS)


def words_of(text: str) -> list[str]:
    """Splits a heading or a label into words and numbers, in lower case: 'pClass1' gives p, class and 1."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


def event_class(target: str, labels: Sequence[str]) -> int | None:
    """The position among `labels` of the class that is the event; None if no name singles one out."""
    if (answer := _yes(labels)) is not None:
        return answer
    words = [words_of(label) for label in labels]
    if words_of(target) in words:
        return words.index(words_of(target))
    if len(labels) == 2 and (plain := _opposite_of_negated(words)) is not None:
        return plain
    subject = [word for word in words_of(target) if word not in _FILLERS | NEGATIONS and len(word) > 2]
    for stems in (subject, _EVENTS):
        marked = [code for code, label in enumerate(words) if _names(label, stems, whole=len(labels) > 2)]
        if len(marked) == 1:
            return marked[0]
    return None


def names_event(text: str) -> bool:
    """Whether a heading or a label speaks of an event, as 'is_cancelled' and 'Machine failure' do."""
    return any(_ENDING.sub("", word) in _EVENT_STEMS for word in words_of(text))


def is_same_word(one: str, other: str) -> bool:
    """Whether two words are forms of one, as 'fraud' and 'fraudulent' are, or 'survival' and 'survived'."""
    return _ENDING.sub("", one) == _ENDING.sub("", other)


def _yes(labels: Sequence[str]) -> int | None:
    """The class that says yes where another says no. Among three or more classes, 0 and 1 only count."""
    keys = [re.sub(r"^\+|[.,]0+$", "", label.strip().casefold().replace("−", "-")) for label in labels]
    if len(keys) > 2:
        keys = [key if key.isalpha() and len(key) > 1 else "" for key in keys]
    yes = [code for code, key in enumerate(keys) if key in _YES]
    return yes[0] if len(yes) == 1 and not _NO.isdisjoint(keys) else None


def _opposite_of_negated(words: Sequence[list[str]]) -> int | None:
    """Of two classes such as 'show' and 'did not show', or 'toxic' and 'nontoxic', the one that is not denied."""
    for code in (0, 1):
        plain, other = words[code], words[1 - code]
        denied = not NEGATIONS.isdisjoint(other) and any(is_same_word(a, b) for a in plain for b in other)
        denied |= any("".join(other) == prefix + "".join(plain) for prefix in ("non", "not", "no"))
        if denied and NEGATIONS.isdisjoint(plain):
            return code
    return None


def _names(label: list[str], stems: Sequence[str], whole: bool) -> bool:
    """Whether a label speaks of one of the stems without denying it. If `whole`, it may speak of nothing else."""
    if not label or not NEGATIONS.isdisjoint(label):
        return False
    found = [any(is_same_word(word, stem) for stem in stems) for word in label]
    return all(found) if whole else any(found)
