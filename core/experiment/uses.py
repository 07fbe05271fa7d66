"""An experiment's record of which rows have fitted or scored a model, or been searched on.

A split uses every row that it does not seal. So the record is the earlier splits, from which rows are worked out again.
"""

from dataclasses import replace

from ..data.sources import Builtin, Upload
from ..runtime.jobs import Key
from .settings import MOST_USES, Experiment, Use


def data_name(experiment: Experiment) -> str:
    """A short name for its table."""
    source = experiment.source
    data: object = (source, experiment.seed)
    if isinstance(source, Upload):
        data = source.digest
    elif isinstance(source, Builtin):
        data = source
    return Key("", "").then(data).digest[:8]


def after_use(before: Experiment, experiment: Experiment) -> Experiment:
    """The experiment with an earlier one on its record, if that took the same table's rows in another way."""
    if data_name(before) != data_name(experiment):
        return replace(experiment, uses=())
    if (use := Use.of(before)) == Use.of(experiment):
        return experiment
    return replace(experiment, uses=merged(experiment.uses, (use,)))


def merged(*records: tuple[Use, ...]) -> tuple[Use, ...]:
    """Past the limit the middle ones go. After so many splits, the others have used the same rows."""
    uses = tuple(dict.fromkeys(use for record in records for use in record))
    return uses if len(uses) <= MOST_USES else uses[: MOST_USES // 2] + uses[-MOST_USES // 2 :]
