"""Recognises the openings of the test that were stored in formats 1 and 2.

Those formats knew an opening by two digests: one of the table, and one of the settings as Python printed them. This
module spells that text out again from frozen lists of fields, so that new settings and new cache keys cannot alter it.
Nothing here may change, except to read an old field from a new place.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

from .settings import Experiment

# The fields that were always printed, under the name that was printed for their class.
_FIELDS = {
    "Builtin": "name kind",
    "Canvas": "classes size kind",
    "Decision": "positive against_rest false_alarm miss threshold rule level shared miss_column prevalence matrix",
    "Generated": "shape rows noise classes balance label_noise stretch noise_columns kind",
    "Painting": "points erased",
    "Reading": "separator header_row decimal encoding sheet missing kinds day_first",
    "Simulated": "name rows noise kind",
    "Splitting": "mode validation test folds group date duplicates_together test_file",
    "Task": "target features cut groups dropped labels scores",
}
# The fields that format 2 added. Each was printed only if it differed from this value, which format 1 implied.
_ADDED: dict[str, dict[str, object]] = {
    "Decision": {"gain": 0.0, "gain_column": None, "contact": False, "top": None},
    "Reading": {"names": (), "as_written": (), "any_case": (), "skip_unreadable": False, "rules": 1},
    "Splitting": {"checked": False},
    "Task": {"class_names": (), "keep": (), "pool_levels": True, "left_out": (), "challengers": False, "absent": ()},
}


@dataclass(frozen=True)
class Resolved:
    """What an old digest held besides the settings, which is known only once the table has been read."""

    model: str  # its name and its changed settings, or else the heading of a column of scores
    is_column: bool
    pair: tuple[str, ...]  # the two columns that the model was confined to, if it was
    projection: str | None
    positive: str
    positive_index: int
    threshold: float | None  # None where a rule picks it
    mode: str = "holdout"  # the way of scoring that is in force, where the experiment chose none


def with_old_openings(plain: dict[str, Any]) -> dict[str, Any]:
    """A stored experiment of format 1 or 2, with each of its pairs of digests as an opening of version 1."""
    pairs = plain.get("openings", ())
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise TypeError("an opening is not a pair")
    return plain | {"openings": [{"version": 1, "table": table, "old_choice": choice} for table, choice in pairs]}


def old_table_digest(experiment: Experiment) -> str:
    """The digest by which formats 1 and 2 knew the experiment's table."""
    if experiment.source.kind == "upload":
        text = repr(experiment.source.digest)
    elif experiment.source.kind == "builtin":
        text = _source(experiment)
    else:
        text = f"({_source(experiment)}, {experiment.seed})"
    return _chained("", [[text]])


def old_choice_digest(experiment: Experiment, resolved: Resolved) -> str:
    """The digest by which formats 1 and 2 knew an opening for this model and threshold."""
    source, painting, seed = experiment.source, experiment.painting, str(experiment.seed)
    if source.kind == "upload":
        owner, steps = source.digest, [["'table'", _printed("Reading", source.reading)]]
    else:
        owner, steps = "", [["'table'", _source(experiment), seed]]
    split = _printed("Splitting", experiment.split, mode=experiment.split.mode or resolved.mode)
    steps.append([_printed("Task", experiment.task), split, seed])
    if painting.points or painting.erased or source.kind == "canvas":
        steps.append([_printed("Painting", painting)])
    if experiment.sizing != "fixed":
        steps.append([repr(experiment.sizing)])
    if resolved.pair:
        steps.append(["'pair'", repr(resolved.pair)])
    if resolved.projection:
        steps.append([repr(resolved.projection)])
    model = repr(resolved.model)
    steps.append([model, str(resolved.positive_index)] if resolved.is_column else ["'fit'", model])
    steps.append([_printed("Decision", experiment.decision, threshold=resolved.threshold, positive=resolved.positive)])
    return _chained(owner, steps)


def _source(experiment: Experiment) -> str:
    return _printed(experiment.source.kind.capitalize(), experiment.source)


def _printed(name: str, settings: object, **instead: object) -> str:
    """The text that formats 1 and 2 printed for a group of settings, with any values `instead` of its own."""
    added = [field for field, implied in _ADDED.get(name, {}).items() if getattr(settings, field) != implied]
    values = {field: getattr(settings, field) for field in [*_FIELDS[name].split(), *added]} | instead
    return f"{name}({', '.join(f'{field}={value!r}' for field, value in values.items())})"


def _chained(owner: str, steps: list[list[str]]) -> str:
    """Hashes the steps as formats 1 and 2 did: each as a tuple, together with the digest of the steps before it."""
    digest = ""
    for parts in steps:
        step = f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"
        text = f"(Key(owner={owner!r}, digest={digest!r}), {step})"
        digest = hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
    return digest[:8]
