"""Taking up triage's verdict: its models join the board, and the user's own stay."""

from dataclasses import replace

from ..analyses.triage.verdict import Verdict
from ..errors import InputError, listing
from ..experiment.settings import MOST_MODELS, REFITTING_VIEWS, Experiment
from ..models.spec import ModelSpec
from .workspace import Notice, Workspace


def open_short_list(work: Workspace, verdict: Verdict) -> bool:
    """Adds the short list to the board, as far as there is room. False if that is refused.

    Triage has tried the models on more rows than the board, so its pick is decided on, unless the user has decided on
    another. A pick that was not set against every model leaves the decision to the board's recommendation.
    """
    tried = verdict.recommended.suggestion.spec if verdict.recommended else None
    others = [each.spec for each in verdict.shortlist if not (tried and each.spec.name == tried.name)]
    undecided = work.experiment.chosen is None and not work.experiment.openings
    judged = {each.suggestion.spec for each in verdict.tried}
    rivals = {each.spec for each in verdict.shortlist} | {entry.spec for entry in work.experiment.models}
    return _take_up(work, verdict, others, decide=undecided and rivals - {tried} <= judged)


def decide_on_recommended(work: Workspace, verdict: Verdict) -> bool:
    """Makes the recommended model the one that is decided on, adding it if need be. False if that is refused."""
    return _take_up(work, verdict, [], decide=True)


def _take_up(work: Workspace, verdict: Verdict, others: list[ModelSpec], decide: bool) -> bool:
    """Adds the recommended model and these others in one step, and says what has changed."""
    before = work.experiment
    recommended = verdict.recommended.suggestion.spec if verdict.recommended else None
    present = [entry.spec for entry in before.models]
    wanted = [spec for spec in (recommended, *others) if spec and spec not in present]
    room = MOST_MODELS - len(before.models) - len(before.task.scores)
    if decide and not others and wanted and room < 1:
        return work.refuse(InputError("The board is full, so the recommended model cannot join it. Remove one first."))

    def edit(experiment: Experiment) -> Experiment:
        experiment, view = experiment.adding(*wanted[:room]), experiment.view
        slot = next((entry.slot for entry in experiment.models if entry.spec == recommended), None)
        if decide and slot is not None:
            experiment = replace(experiment, chosen=slot)
        if others and view.axes is None and view.kind not in REFITTING_VIEWS:
            experiment = replace(experiment, view=replace(view, axes=verdict.pair))
        return experiment

    if not work.apply(edit):
        return False
    said = []
    if added := work.experiment.models[len(before.models) :]:
        said.append(f"Added from triage: {listing(entry.title for entry in added)}.")
    if left := wanted[room:]:
        said.append(f"The board has no room for {listing(spec.classifier.title for spec in left)}.")
    if work.experiment.chosen != before.chosen:
        said.append(f"The decision is about {work.comparison.chosen.title}, which triage recommends.")
    if before.view.kind in REFITTING_VIEWS:
        said.append("The board's picture refits the models on two axes, so their figures are not triage's.")
    work.notices += (Notice(" ".join(said)),) if said else ()
    return True
