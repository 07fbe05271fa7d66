"""Holds an edited experiment while its other choices are brought into line, with a notice for each that changes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields, replace

from ..data.references import Reference, changed_value, references
from ..errors import listing
from ..experiment.labels import title_of
from ..experiment.renaming import parts_of
from ..experiment.settings import Experiment

# Says why a name can no longer stand in a setting, or gives "" if it still can.
Objection = Callable[[Reference, str], str]


@dataclass
class Revision:
    """An edited experiment while its other choices are brought into line, with the notices so far.

    A choice that the edit itself made is never touched: if it cannot hold, the edit is refused.
    """

    before: Experiment
    experiment: Experiment
    shown: Experiment  # the last one on the board, which is `before` unless that is a draft
    notices: list[str] = field(default_factory=list)
    _edited: Experiment = field(init=False)

    def __post_init__(self) -> None:
        self._edited = self.experiment

    def set(self, part: str, name: str, value: object, notice: str = "") -> None:
        """Gives a field of one part of the experiment another value, unless the edit itself changed that field."""
        settings = getattr(self.experiment, part)
        untouched = getattr(getattr(self._edited, part), name) == getattr(getattr(self.before, part), name)
        if untouched and getattr(settings, name) != value:
            self.experiment = replace(self.experiment, **{part: replace(settings, **{name: value})})
            self.notices += [notice] if notice else []

    def unset(self, part: str, name: str, why: str = "") -> None:
        """Puts a field back to its default, with a notice if a reason is given."""
        (default,) = (each.default for each in fields(getattr(self.experiment, part)) if each.name == name)
        self.set(part, name, default, notice=why and f"The choice of {title_of(name)} no longer holds: {why}.")

    def take_out(self, part: str, name: str, objection: Objection) -> None:
        """Takes the names that meet an objection out of one field, and leaves its other names."""
        gone: dict[str, str] = {}

        def kept(reference: Reference, named: str) -> str | None:
            if why := objection(reference, named):
                gone[named] = why
            return None if why else named

        settings = getattr(self.experiment, part)
        value = changed_value(settings, name, kept)
        if gone and value is None:
            self.unset(part, name, next(iter(gone.values())))
        elif gone:
            why = next(iter(gone.values())) if len(gone) == 1 else "they no longer apply"
            notice = f"Taken off the {title_of(name)}: {listing(map(repr, gone), 4)}, since {why}."
            self.set(part, name, value, notice=notice)

    def take_out_everywhere(self, objection: Objection, but: Collection[str] = ()) -> None:
        """Takes the names that meet an objection out of every setting, `but` some and those that wait for a return."""
        for part, settings in parts_of(self.experiment).items():
            for name, declared in references(type(settings)).items():
                if name not in but and not any(reference.waits for reference in declared):
                    self.take_out(part, name, objection)
