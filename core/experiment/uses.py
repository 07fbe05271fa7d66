"""An experiment's record of which rows have fitted or scored a model, or been searched on.

A split uses every row that it does not seal. So the record is the earlier splits, from which rows are worked out again.
"""

import hashlib
from dataclasses import fields, replace

from ..data.sources import Builtin, Upload
from ..parameters import spell
from ..runtime.jobs import Key
from .settings import MOST_USES, Experiment, Use


def digest_of(*parts: str | bytes) -> str:
    """A short digest of these parts. Stored experiments hold such digests, so the recipe must not change."""
    pieces = (part.encode(errors="replace") if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(b"".join(hashlib.sha256(piece).digest() for piece in pieces)).hexdigest()[:12]


def table_identity(experiment: Experiment) -> str:
    """The name under which the seal's record knows the experiment's table. A file's own name has no part in it."""
    source = experiment.source
    if isinstance(source, Upload):
        return digest_of("upload", source.digest)
    if isinstance(source, Builtin):
        return digest_of("builtin", source.name)
    # Settings at their defaults are left out, so that a new setting renames no table.
    changed = [each.name for each in fields(source) if getattr(source, each.name) != each.default]
    settings = sorted(f"{name}={spell(getattr(source, name))}" for name in changed)
    return digest_of(source.kind, str(experiment.seed), *settings)


def data_name(experiment: Experiment) -> str:
    """A short name for the experiment's table, by which the board and its runs know it."""
    source = experiment.source
    data: object = (source, experiment.seed)
    if isinstance(source, Upload):
        data = source.digest
    elif isinstance(source, Builtin):
        data = source
    return Key("", "").then(data).digest[:8]


def after_use(before: Experiment, experiment: Experiment) -> Experiment:
    """The experiment with the split of `before` on its record, if that split the same table in another way.

    On another table, the record starts afresh.
    """
    if table_identity(before) != table_identity(experiment):
        return replace(experiment, uses=())
    if (use := Use.of(before)) == Use.of(experiment):
        return experiment
    return replace(experiment, uses=merged(experiment.uses, (use,)))


def merged(*records: tuple[Use, ...]) -> tuple[Use, ...]:
    """The uses of all these records, each of them once.

    Past the limit the middle ones go. After so many splits, the others have used the same rows.
    """
    uses = tuple(dict.fromkeys(use for record in records for use in record))
    return uses if len(uses) <= MOST_USES else uses[: MOST_USES // 2] + uses[-MOST_USES // 2 :]
