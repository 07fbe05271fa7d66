"""Defines `Experiment`, the one small value that determines everything on screen, and its parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import count
from numbers import Integral
from typing import Any, Literal, get_args

from ..data.dataset import TargetSpec
from ..data.generators import Generated
from ..data.painting import Painting
from ..data.references import ColumnName, ShownColumnName
from ..data.sources import Builtin, Source, Upload
from ..data.splits import Mode, Splitting
from ..data.table import Reading
from ..errors import InputError, unknown
from ..evaluation.decision import Decision
from ..models.members import MOST_MEMBERS, as_member
from ..models.spec import ModelSpec
from ..parameters import Value
from .money import Money
from .openings import Opening
from .write_up import WriteUp

ViewKind = Literal["map", "all", "pair", "pca", "lda", "scores"]
REFITTING_VIEWS = ("pair", "pca", "lda")
ChartName = Literal["cost", "profit", "gains", "lift", "net_benefit", "review"]
# Samples that suit the table, of at least 10,000 rows; every row; as in format 2, samples that may be far smaller; or,
# as in format 1, a fixed limit for the slow models alone.
Sizing = Literal["auto", "full", "quick", "fixed"]

MOST_MODELS = 12
LONGEST_TITLE = 40
FOUND = "Best found ("  # starts the title of a model that a search found for the present question
MOST_USES = 30
MOST_SEED = 2**31 - 1


@dataclass(frozen=True)
class FeatureView:
    """How the models are drawn. "all" is a slice; "pair", "pca" and "lda" also narrow what the models see."""

    kind: ViewKind = "map"  # a table of two columns needs no map, and is drawn whole
    axes: tuple[ColumnName, ColumnName] | None = None  # None picks the best pair
    row: int | None = None  # the position in the table of a row that the slice passes through
    held: tuple[tuple[ShownColumnName, float | str], ...] = ()  # the user's values for the slice's other columns
    colour: ShownColumnName | None = None  # the column that colours the points, in place of the class
    chart: ChartName | None = None  # the board's fourth; None follows the decision
    bins: bool = False  # the reliability diagram has bins, in place of the isotonic curve
    resamples: bool = False  # each card also draws the boundaries from resamples of the training rows

    def __post_init__(self) -> None:
        if self.kind not in get_args(ViewKind):
            raise unknown("view", self.kind, get_args(ViewKind))


@dataclass(frozen=True)
class Entry:
    """A model's place on the board. Its slot gives it a colour, and stays when others come and go."""

    slot: int
    title: str
    spec: ModelSpec
    luck: float | None = None  # if a search found it: how much of its score in the search it owed to being picked

    def __post_init__(self) -> None:
        if self.luck is not None and not 0 <= self.luck <= 1:
            raise InputError(f"A model's luck in a search cannot be {self.luck}. It lies between 0 and 1.")
        if not self.title.strip() or len(self.title) > LONGEST_TITLE:
            raise InputError(f"A model's name must have 1 to {LONGEST_TITLE} characters.")


def check_seed(seed: int) -> None:
    """Raises InputError unless the seed is a whole number in the range that is allowed."""
    if not (isinstance(seed, Integral) and 0 <= seed <= MOST_SEED):
        raise InputError(f"The seed cannot be {seed}. Use a whole number from 0 to {MOST_SEED:,}.")


def free_title(wanted: str, taken: Sequence[str]) -> str:
    """The wanted title for a model, or if that is taken, the title with the first free number after it."""
    stem = wanted.rstrip("0123456789").rstrip()[: LONGEST_TITLE - 3]
    return wanted if wanted not in taken else next(t for n in count(2) if (t := f"{stem} {n}") not in taken)


def lineup(specs: Sequence[ModelSpec], entries: tuple[Entry, ...] = ()) -> tuple[Entry, ...]:
    """The board's `entries`, followed by a new one for each of `specs`, with a slot and a title of its own."""
    for spec in specs:
        slot = next(slot for slot in count() if slot not in [entry.slot for entry in entries])
        title = free_title(spec.classifier.short_title[:LONGEST_TITLE], [entry.title for entry in entries])
        entries = (*entries, Entry(slot, title, spec))
    return entries


DEFAULT_MODELS = lineup([ModelSpec(name) for name in ("logistic", "knn", "svm", "random_forest")])


def in_words(entries: Sequence[Entry]) -> tuple[str, ...]:
    """Each model's title and spec, by which a board that the user has not changed is recognised."""
    return tuple(f"{entry.title}: {entry.spec}" for entry in entries)


@dataclass(frozen=True)
class Use:
    """An earlier way of splitting the table. Its rows that were not sealed have fitted or scored models."""

    task: TargetSpec
    split: Splitting
    seed: int
    reading: Reading | None = None

    @property
    def seals_nothing(self) -> bool:
        """Whether this way of splitting kept no rows back for a test."""
        return self.split.mode == "train" or not self.split.test or bool(self.task.scores and not self.task.challengers)

    @classmethod
    def of(cls, experiment: "Experiment") -> "Use":
        """The record of how an experiment splits its table, without choices such as a seed that moves no sealed row."""
        split, source = experiment.split, experiment.source
        mode: Mode = "train" if split.mode in ("train", "file", "given") else "holdout"
        seed = 0 if not split.seed_seals and isinstance(source, Upload | Builtin) else experiment.seed
        reading = source.reading if isinstance(source, Upload) else None
        return cls(experiment.task, replace(split, mode=mode, test_file=None, repeats=1), seed, reading)


@dataclass(frozen=True)
class Experiment:
    """All of a user's choices: the data, its split, the models, the costs and the view.

    It is immutable, so each edit gives a new experiment. It names any files, and holds none of their rows.
    """

    source: Source = field(default_factory=Generated)
    task: TargetSpec = field(default_factory=TargetSpec)
    view: FeatureView = field(default_factory=FeatureView)
    split: Splitting = field(default_factory=Splitting)
    models: tuple[Entry, ...] = DEFAULT_MODELS
    decision: Decision = field(default_factory=Decision)
    painting: Painting = field(default_factory=Painting)
    best_possible: bool = False
    seed: int = 0
    chosen: int | None = None  # the slot of the model that the user has decided on; None follows the recommendation
    openings: tuple[Opening, ...] = ()  # each time that a sealed test was opened
    pinned: tuple[str, ...] = ()  # the controls that the presenter view keeps
    uses: tuple[Use, ...] = ()  # of this table's rows, under other splits
    sizing: Sizing = "auto"
    write_up: WriteUp = field(default_factory=WriteUp)
    offered: tuple[str, ...] = in_words(DEFAULT_MODELS)  # the models that were last put on the board for the user
    money: Money = field(default_factory=Money)

    def __post_init__(self) -> None:
        sizes = (len(self.models), len(self.task.scores))
        if (sum(sizes) if self.task.challengers else max(sizes)) > MOST_MODELS:
            raise InputError(f"The board holds at most {MOST_MODELS} models. Remove one first.")
        slots, titles = {entry.slot for entry in self.models}, {entry.title for entry in self.models}
        if len(titles) < len(self.models):
            raise InputError("Two models cannot share a name. Choose another.")
        if len(slots & set(range(MOST_MODELS))) < len(self.models):
            raise InputError(f"Each model needs a slot of its own, from 0 to {MOST_MODELS - 1}.")
        if len(self.uses) > MOST_USES:
            raise InputError(f"An experiment records at most {MOST_USES} earlier splits.")
        check_seed(self.seed)

    @property
    def uploads(self) -> list[Upload]:
        """The files that the experiment needs: its data and its test file, where it has them."""
        return [source for source in (self.source, self.split.test_file) if isinstance(source, Upload)]

    @property
    def fits_nothing(self) -> bool:
        """Whether the experiment only judges scores or models that were made elsewhere, on every row."""
        return self.split.mode == "given" or bool(self.task.scores and not self.task.challengers)

    @property
    def has_offered_models(self) -> bool:
        """Whether the user has yet to change the models, so that they may follow the data."""
        return bool(self.models) and in_words(self.models) == self.offered

    def offering(self, models: tuple[Entry, ...]) -> "Experiment":
        """The experiment with these models in place of its own, and nothing that pointed to those that have left."""
        kept = self
        for entry in set(self.models) - set(models):
            kept = kept.removing(entry.slot)
        return replace(kept, models=models, offered=in_words(models))

    def without_search_marks(self) -> "Experiment":
        """The experiment for another question, in which no model counts as the best that was found."""
        plain = self
        for entry in (entry for entry in self.models if entry.luck is not None):
            usual = free_title(entry.spec.classifier.short_title[:LONGEST_TITLE], [each.title for each in plain.models])
            plain = plain._with(
                replace(entry, title=usual if entry.title.startswith(FOUND) else entry.title, luck=None)
            )
        return plain

    def for_other_data(self) -> "Experiment":
        """The experiment with the models that go along to other data.

        If the user has added only what a search found, that stays behind, so that the models can suit the new data.
        """
        found = [entry.slot for entry in self.models if entry.luck is not None]
        rest = reduce(Experiment.removing, found, self)
        return rest if rest.has_offered_models else self.without_search_marks()

    def entry(self, slot: int | None) -> Entry:
        """The model in that slot, or else the first."""
        return next((entry for entry in self.models if entry.slot == slot), self.models[0])

    def fresh(self, name: str) -> ModelSpec:
        """A model with its default settings. A vote starts with the models on the board as its members."""
        spec, others = ModelSpec(name), tuple(as_member(entry.spec) for entry in self.models if not entry.spec.members)
        return spec.changed({"members": others[:MOST_MEMBERS]}) if spec.members and len(others) > 1 else spec

    def adding(self, *specs: ModelSpec) -> "Experiment":
        """The experiment with these models added to the board."""
        return replace(self, models=lineup(specs, self.models))

    def removing(self, slot: int) -> "Experiment":
        """The experiment without a model. The next model to take its slot inherits nothing that pointed to it."""
        return replace(
            self,
            models=tuple(entry for entry in self.models if entry.slot != slot),
            chosen=None if self.chosen == slot else self.chosen,
            pinned=tuple(control for control in self.pinned if not control.startswith(f"{slot}.")),
        )

    def renaming(self, slot: int, title: str) -> "Experiment":
        """The experiment with a new title for the model in a slot."""
        return self._with(replace(self.entry(slot), title=title.strip()))

    def tuning(self, slot: int, spec: ModelSpec) -> "Experiment":
        """The experiment with another spec in a slot. A vote that has that model as a member follows the change."""
        old = self.entry(slot)
        duplicates = sum(entry.spec == old.spec for entry in self.models) > 1

        def follow(member: ModelSpec) -> ModelSpec:
            return spec if str(member) == str(old.spec) and not duplicates and not spec.members else member

        followed = tuple(replace(entry, spec=entry.spec.with_members(follow)) for entry in self.models)
        return replace(self, models=followed)._with(replace(old, spec=spec))

    def setting(self, slot: int, settings: Mapping[str, Value]) -> "Experiment":
        """The experiment with these settings changed for the model in a slot."""
        return self.tuning(slot, self.entry(slot).spec.changed(settings))

    def deciding(self, **changes: Any) -> "Experiment":
        """The experiment with these changes to its decision. A threshold and a rule each take the other's place.

        With review, one threshold pushes the other along, and a `threshold` of None returns to the cheapest pair.
        """
        lower, upper = self.decision.review_above, self.decision.threshold
        if "threshold" in changes or changes.get("rule"):
            moved = changes.get("threshold")
            lower = None if moved is None or lower is None else min(lower, moved)
            changes = {"rule": None, "threshold": None, "top": None, "review_above": lower} | changes
        elif changes.get("review_above") is not None and upper is not None:
            changes = {"threshold": max(upper, changes["review_above"])} | changes
        if "review_cost" in changes and changes["review_cost"] is None:
            changes["review_above"] = None
        return replace(self, decision=replace(self.decision, **changes))

    def on(self, source: Source) -> "Experiment":
        """The same models on other data. The costs, and choices that name the old columns or classes, start afresh."""
        if (going := self.for_other_data()) != self:
            return going.on(source)
        mode = None if self.split.mode == "file" else self.split.mode
        split = Splitting(mode, self.split.validation, self.split.test, self.split.folds, repeats=self.split.repeats)
        # A model with no settings is there as a yardstick, and was chosen only for what the old data lacked.
        yardstick = self.models and not self.entry(self.chosen).spec.classifier.parameters
        other_models = self.has_offered_models and any(isinstance(each, Upload) for each in (self.source, source))
        return replace(
            self,
            chosen=None if yardstick or other_models else self.chosen,
            source=source,
            task=TargetSpec(),
            view=FeatureView(),
            split=split,
            decision=Decision(),
            write_up=WriteUp(),
            money=Money(),
            painting=Painting(),
            uses=(),
            sizing="auto",
        )

    def with_file(self, old: Upload, new: Upload) -> "Experiment":
        """The experiment with the `new` file in place of the `old`, to be read in the same way."""
        new = replace(new, reading=old.reading)
        split = replace(self.split, test_file=new) if self.split.test_file == old else self.split
        return replace(self, source=new if self.source == old else self.source, split=split)

    def tested_on(self, test_file: Upload) -> "Experiment":
        """The experiment with all its rows used for training, and a second file to score the models."""
        return replace(self, split=replace(self.split, mode="file", test_file=test_file))

    def _with(self, changed: Entry) -> "Experiment":
        return replace(self, models=tuple(changed if entry.slot == changed.slot else entry for entry in self.models))
