"""The datasets that the user has been to, each with the set-up that it was left with."""

from dataclasses import replace

from ..data.sources import Upload, source_name
from ..experiment.settings import Experiment
from ..runtime.jobs import Key


def is_own(experiment: Experiment) -> bool:
    """Whether the experiment's data is the user's own: an upload, or something painted."""
    return isinstance(experiment.source, Upload) or bool(experiment.painting)


def same_source(one: Experiment, other: Experiment) -> bool:
    """Whether two experiments are about one file, or about one generator whatever its settings."""
    return source_name(one.source) == source_name(other.source)


def same_dataset(one: Experiment, other: Experiment) -> bool:
    """Whether two experiments are about one upload, or about one other source with the same painting."""
    return same_source(one, other) and (isinstance(one.source, Upload) or one.painting == other.painting)


def after_leaving(shelf: tuple[Experiment, ...], left: Experiment, taken: Experiment) -> tuple[Experiment, ...]:
    """The shelf once the user has gone from one dataset to another. The latest comes first."""
    others = tuple(each for each in shelf if not same_dataset(each, taken) and not same_dataset(each, left))
    return (left, *others) if not same_dataset(left, taken) else others


def with_models_of(present: Experiment, other: Experiment) -> Experiment:
    """The `other` experiment's data, split and costs, with the models of the `present` one."""
    fields = ("models", "offered", "chosen", "pinned", "best_possible")
    return replace(other, **{name: getattr(present, name) for name in fields})


def from_shelf(present: Experiment, kept: Experiment) -> Experiment:
    """A shelved experiment with the `present` models, if the user chose those, and its decided model if among them."""
    if (present := present.for_other_data()).has_offered_models:
        return kept
    experiment = with_models_of(present, kept)
    if kept.chosen is None:
        return replace(experiment, chosen=None)
    slots = [entry.slot for entry in kept.models]
    if kept.fits_nothing or not slots or (kept.task.scores and kept.chosen not in slots):
        # The decision is about a column of scores, whose slot depends on those that the fitted models take.
        in_place = kept.fits_nothing or set(slots) == {entry.slot for entry in present.models}
        return replace(experiment, chosen=kept.chosen) if in_place else experiment
    decided = kept.entry(kept.chosen)
    unchanged = [entry for entry in present.models if entry.spec == decided.spec]
    in_slot = [entry for entry in present.models if (entry.slot, entry.spec.name) == (decided.slot, decided.spec.name)]
    if not (found := [entry for entry in in_slot if entry in unchanged] or unchanged or in_slot):
        return experiment
    return replace(experiment, chosen=found[0].slot)


def titled(experiments: tuple[Experiment, ...]) -> dict[str, Experiment]:
    """The experiments, by the title that each has in a list.

    Namesakes are told apart by what they hold, never by their order.
    """
    found, titles = {}, [experiment.source.title for experiment in experiments]
    for experiment in experiments:
        source = experiment.source
        kind = "your data" if isinstance(source, Upload) else "painted"
        if titles.count(source.title) > 1:
            digest = source.digest if isinstance(source, Upload) else Key("", "").then(experiment.painting).digest
            kind += f", {digest[:4]}"
        found[f"{source.title} ({kind})"] = experiment
    return found
