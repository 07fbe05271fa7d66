"""One user's record of the rows that they have used, and the tests that they have opened."""

from dataclasses import dataclass, field, replace

from ..comparison.comparison import Comparison
from ..data.sources import Builtin, Upload
from ..experiment.settings import MOST_OPENINGS, Experiment, Use
from ..experiment.uses import data_name, merged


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
            covered = then is now or (then.targets <= now.targets and then.used_rows.isin(now.used_rows).all())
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
            self.uses[data_name(experiment)] = merged(self.uses.get(data_name(experiment), ()), uses)
