"""Which rows have fitted or scored a model, or been searched on, and how often a test has been opened.

A split uses every row that it does not seal. So an experiment's record is its own split and the earlier ones, from
which the rows are worked out again.
"""

from dataclasses import dataclass, field, replace

import pandas as pd

from ..comparison.comparison import Comparison
from ..data.sources import Builtin, Upload
from ..errors import InputError
from ..experiment.settings import MOST_OPENINGS, MOST_USES, Experiment, Use
from ..fitting.problem import Files, Prepared, prepare
from ..runtime.jobs import JobCache, Key


def data_name(experiment: Experiment) -> str:
    """A short name for its table."""
    source = experiment.source
    data = (
        source.digest
        if isinstance(source, Upload)
        else source
        if isinstance(source, Builtin)
        else (source, experiment.seed)
    )
    return Key("", "").then(data).digest[:8]


def after_use(before: Experiment, experiment: Experiment) -> Experiment:
    """The experiment with an earlier one on its record, if that took the same table's rows in another way."""
    if data_name(before) != data_name(experiment):
        return replace(experiment, uses=())
    if (use := Use.of(before)) == Use.of(experiment):
        return experiment
    return replace(experiment, uses=_merged(experiment.uses, (use,)))


def _merged(*records: tuple[Use, ...]) -> tuple[Use, ...]:
    """Past the limit the middle ones go. After so many splits, the others have used the same rows."""
    uses = tuple(dict.fromkeys(use for record in records for use in record))
    return uses if len(uses) <= MOST_USES else uses[: MOST_USES // 2] + uses[-MOST_USES // 2 :]


def _targets(prepared: Prepared) -> set[str]:
    dataset = prepared.problem.dataset
    return set(dataset.labels.names) if dataset.labels else {dataset.target}


def _used(prepared: Prepared) -> pd.Index:
    """As positions in the table."""
    problem = (prepared.unpainted or prepared).problem
    return problem.dataset.features.index[problem.split.unsealed]


def earlier_uses(comparison: Comparison, files: Files) -> dict[Use, pd.Index]:
    """The sealed rows that each earlier split used, where there are any. Work on another target does not count."""
    now, found = comparison.plot_data.prepared, {}
    sealed = now.problem.dataset.features.index[now.problem.split.test]
    for use in comparison.experiment.uses:
        if (then := _prepared(use, comparison.experiment, files, comparison.job_cache)) is None:
            found[use] = sealed
        elif _targets(then) & _targets(now) and len(rows := sealed.intersection(_used(then))):
            found[use] = rows
    return found


def _prepared(use: Use, experiment: Experiment, files: Files, job_cache: JobCache) -> Prepared | None:
    source = experiment.source
    if isinstance(source, Upload) and use.reading:
        source = replace(source, reading=use.reading)
    try:
        return prepare(Experiment(source, use.task, split=use.split, seed=use.seed), files, job_cache)
    except InputError:
        return None


@dataclass(eq=False)
class Record:
    """One user's record, by table. It only grows, whichever experiment they go back to."""

    uses: dict[str, tuple[Use, ...]] = field(default_factory=dict)
    openings: dict[tuple[str, str], None] = field(default_factory=dict)

    def learn(self, experiment: Experiment) -> None:
        self.openings |= dict.fromkeys(experiment.openings)
        self._add(experiment, experiment.uses)

    def follow(self, before: Comparison, after: Comparison) -> Comparison:
        """The next comparison, with all that is known about its table in its experiment."""
        old, experiment, name = before.experiment, after.experiment, data_name(after.experiment)
        then, now, same_table = before.plot_data.prepared, after.plot_data.prepared, data_name(old) == name
        self.learn(old)
        if not same_table and experiment.uses is old.uses:  # they came along, and are about the other table
            experiment = replace(experiment, uses=())
        self.learn(experiment)
        if same_table:
            covered = then is now or (_targets(then) <= _targets(now) and _used(then).isin(_used(now)).all())
        else:  # a generator makes another table at every move of a knob
            covered = not isinstance(old.source, Upload | Builtin)
        if not covered:
            self._add(old, (Use.of(old),))
        uses = tuple(use for use in self.uses.get(name, ()) if use != Use.of(experiment))
        openings = dict.fromkeys([*(each for each in self.openings if each[0] == name), *experiment.openings])
        experiment = replace(experiment, uses=uses, openings=tuple(openings)[-MOST_OPENINGS:])
        return after if experiment == after.experiment else replace(after, experiment=experiment)

    def _add(self, experiment: Experiment, uses: tuple[Use, ...]) -> None:
        if uses:
            self.uses[data_name(experiment)] = _merged(self.uses.get(data_name(experiment), ()), uses)
