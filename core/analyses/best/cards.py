"""Puts the model that a search has found on the board, as a card like any other."""

from dataclasses import replace

from ...errors import InputError
from ...experiment.settings import FOUND, LONGEST_TITLE, MOST_MODELS, Entry, Experiment, free_title
from ...models.spec import ModelSpec


def card_of(experiment: Experiment, spec: ModelSpec) -> Entry | None:
    """The board's entry for this model, if it has one."""
    return next((entry for entry in experiment.models if entry.spec == spec), None)


def has_room(experiment: Experiment) -> bool:
    """Whether another model can join the board."""
    return len(experiment.models) + len(experiment.task.scores) < MOST_MODELS


def refuse_full(cards: int) -> None:
    """Raises InputError if a board of so many cards could not take the one that a search would find."""
    if cards >= MOST_MODELS:
        raise InputError(f"The board holds at most {MOST_MODELS} models, and the best needs a place. Give fewer.")


def with_card(experiment: Experiment, spec: ModelSpec, luck: float = 0.0) -> Experiment:
    """The experiment with the found model on its board, unless it is there already. See `Found.luck`."""
    if card_of(experiment, spec):
        return experiment
    *others, added = experiment.adding(spec).models
    title = f"{FOUND}{'Blend' if spec.members else spec.classifier.short_title})"[:LONGEST_TITLE]
    card = replace(added, title=free_title(title, [entry.title for entry in others]), luck=luck)
    return replace(experiment, models=(*others, card))


def deciding_on(experiment: Experiment, spec: ModelSpec, luck: float = 0.0) -> Experiment:
    """The experiment with the found model on its board, and decided on."""
    experiment = with_card(experiment, spec, luck)
    return replace(experiment, chosen=next(entry.slot for entry in experiment.models if entry.spec == spec))


def led_by(experiment: Experiment, spec: ModelSpec, luck: float = 0.0) -> Experiment:
    """The experiment with the found model first on its board, and decided on."""
    experiment = deciding_on(experiment, spec, luck)
    return replace(
        experiment, models=tuple(sorted(experiment.models, key=lambda entry: entry.slot != experiment.chosen))
    )
