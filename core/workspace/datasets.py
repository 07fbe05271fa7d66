"""Going from one dataset to another, and taking up links and files."""

from dataclasses import replace
from functools import partial

from ..data.generators import Generated
from ..data.sources import File, Source, Upload, source_name
from ..errors import InputError, listing
from ..evaluation.decision import Decision
from ..experiment import stored
from ..experiment.changes import differing
from ..experiment.edits import with_target
from ..experiment.labels import title_of
from ..experiment.settings import Experiment
from ..problems.checklist import close_targets
from ..problems.loading import load_table
from ..problems.offering import with_suited_models
from . import new_rows
from .shelf import after_leaving, from_shelf, is_own, same_dataset, same_source, titled, with_models_of
from .workspace import Notice, Workspace

_COSTS = ("false_alarm", "miss", "miss_column", "gain", "gain_column", "contact", "review_cost", "one_threshold")


def own_datasets(work: Workspace) -> dict[str, Experiment]:
    """The user's uploads and paintings, by title. Any that is in use comes first."""
    return titled(tuple(filter(is_own, (work.drafted, *work.state.shelf))))


def _shelved(work: Workspace, name: object) -> Experiment | None:
    return next((each for each in work.state.shelf if source_name(each.source) == name), None)


def _unpainted(work: Workspace, source: Source) -> Experiment:
    """The experiment for a source with nothing painted on it: as it was left, or else a new one."""
    new = work.drafted.on(source)
    kept = next((each for each in work.state.shelf if same_dataset(each, new)), None)
    return from_shelf(work.drafted, kept) if kept else new


def set_up_for(work: Workspace, source: Source) -> Experiment:
    """The experiment that `choose` would open. A file is known by its checksum."""
    present, name = work.drafted, source_name(source)
    if name == source_name(present.source):
        return _unpainted(work, source) if present.painting and not isinstance(source, Upload) else present
    if name in (upload.digest for upload in present.uploads) and work.missing:
        return present
    kept = _shelved(work, name)
    return from_shelf(present, kept) if kept else present.on(source)


def choose(work: Workspace, source: Source) -> None:
    """Goes to a dataset, which comes back as it was left. For a new one, it says which choices do not carry over."""
    present, name = work.drafted, source_name(source)
    kept = _shelved(work, name)
    if kept and name != source_name(present.source) and name != getattr(work.missing, "digest", None):
        come_back(work, kept)
        return
    experiment = set_up_for(work, source)
    parts = ("task", "view", "split", "decision", "money")
    changed = [name for part in parts for name in differing(getattr(present, part), getattr(experiment, part))]
    reset = dict.fromkeys("costs" if name in _COSTS else title_of(name) for name in changed)
    is_new = not kept and experiment is not present
    if (is_new or work.likely_targets) and (likely := _close_targets(work, experiment)):
        work.ask(experiment, likely)
    else:
        work.open(experiment)
    offer = _suited_models_offer(work) if is_new else ()
    if not reset:
        work.notices += offer
        return
    earlier = "the earlier " * (present.source.title == experiment.source.title) + present.source.title
    text = f"These choices do not carry over to other data: {listing(reset)}. They are kept for {earlier}."
    if present.decision.portable != Decision() and (work.draft or work.comparison.two_class):
        same_costs = lambda e: replace(e, decision=e.decision.with_costs_of(present.decision))  # noqa: E731
        work.notices = (Notice(text, "Use the same costs here", same_costs), *offer)
    else:
        work.notices = (Notice(text), *offer)


def _suited_models_offer(work: Workspace) -> tuple[Notice, ...]:
    """Offers the models that suit an upload, if the user's own have come along from other data."""
    experiment = work.experiment
    if work.draft or not isinstance(experiment.source, Upload):
        return ()
    suit = partial(with_suited_models, files=work.files, job_cache=work.job_cache)
    if {entry.spec for entry in suit(experiment).models} <= {entry.spec for entry in experiment.models}:
        return ()
    return (Notice("The board keeps the models that you set up.", "Use models that suit this table", suit),)


def _close_targets(work: Workspace, experiment: Experiment) -> tuple[str, ...]:
    if not isinstance(experiment.source, Upload):
        return ()
    try:
        return close_targets(experiment, load_table(experiment.source, experiment.seed, work.files, work.job_cache))
    except InputError:  # opening it says why
        return ()


def answer_target(work: Workspace, name: str) -> None:
    """Takes the user's answer to the question of which column is the draft's target."""
    work.open(with_target(work.drafted, name))
    work.notices += _suited_models_offer(work)


def come_back(work: Workspace, kept: Experiment) -> None:
    """Returns to a shelved dataset. Models that the user chose stay, and those that it was left with are offered."""
    if same_dataset(kept, work.drafted):
        return
    work.open(from_shelf(work.drafted, kept))
    if kept.models != work.drafted.models and not work.drafted.has_offered_models:
        text = f"{kept.source.title} was last used with other models."
        work.notices = (Notice(text, "Bring them back", lambda experiment: with_models_of(kept, experiment)),)


def remove(work: Workspace, unwanted: Experiment) -> None:
    """Removes one of the user's datasets, with its pins and its new rows, as a step that can be undone."""
    state, name = new_rows.without(work.state, unwanted), f"remove {unwanted.source.title}"
    pins = tuple(pin for pin in state.pins if not (same_source(pin.experiment, unwanted) and is_own(pin.experiment)))
    state = replace(state, shelf=tuple(each for each in state.shelf if not same_dataset(each, unwanted)), pins=pins)
    instead = _unpainted(work, Generated())
    if same_dataset(unwanted, work.drafted):
        work.open(instead, name, state)
    elif same_dataset(unwanted, state.experiment):  # the board shows it while other data is set up
        work.open(instead, name, replace(state, shelf=(work.drafted, *state.shelf)))
    else:
        work.revise(name, state)


def open_link(work: Workspace, link: str) -> None:
    """Takes up the experiment in a link, or else says why not in the workspace's `refusal`."""
    try:
        experiment = stored.from_link(link)
    except InputError as error:
        work.refuse(error)
    else:
        work.record.receive(experiment)
        work.open(experiment, "open a link")


def start_from_link(work: Workspace, link: str) -> None:
    """Opens a link as the start of the work, with nothing before it to undo."""
    open_link(work, link)
    work.start_here()


def open_file(work: Workspace, data: bytes) -> str:
    """Takes up a saved experiment with its runs and pins. Gives the reason if it cannot be read, or else ""."""
    try:
        saved = stored.read_file(data)
        for file in saved.files.values():
            work.keep_file(file)
    except InputError as error:
        return str(error)
    state, keys = work.state, {each.run.key for each in saved.marked}
    pins = tuple(pin for pin in state.pins if not any(same_source(pin.experiment, p.experiment) for p in saved.pins))
    state = replace(
        state,
        shelf=after_leaving(state.shelf, work.drafted, saved.experiment),
        pins=(*pins, *saved.pins),
        marked=(*(each for each in state.marked if each.run.key not in keys), *saved.marked),
    )
    work.run_log.take(each.run for each in saved.marked)
    work.record.receive(saved.experiment)
    work.open(saved.experiment, "open an experiment file", state)
    return ""


def saved_file(work: Workspace) -> bytes:
    """The experiment file for the present work, with its data, marked runs and pins."""
    return stored.to_file(work.drafted, work.files, work.runs.marked_now(), work.state.pins)


def supply(work: Workspace, file: File) -> None:
    """Puts a file in the place of the one that is missing, whether or not it is the same."""
    wanted = work.missing
    assert wanted is not None
    given = work.keep_file(file)
    experiment = work.drafted if given.digest == wanted.digest else work.drafted.with_file(wanted, given)
    work.open(experiment, state=work.state)
