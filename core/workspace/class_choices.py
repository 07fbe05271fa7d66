"""Lets the choices that name a class follow that class when an edit merges, drops, cuts or renames the classes."""

from collections.abc import Sequence

from ..data.dataset import find_label
from ..data.references import Reference, changed_value, references
from ..data.sources import Files, Upload
from ..errors import InputError
from ..evaluation.applying import scorer_for
from ..evaluation.decision import Decision
from ..experiment.edits import with_task
from ..experiment.renaming import column_names, heading_of, parts_of
from ..experiment.settings import Experiment
from ..problems.preparation import Prepared, prepare
from ..runtime.jobs import JobCache
from .class_changes import TargetClass, classes_of, successors
from .revision import Revision


def follow_classes(revision: Revision, files: Files, job_cache: JobCache) -> Prepared:
    """Lets each choice that names a class follow it, and gives the data as it is then prepared."""
    before, now = revision.shown, prepare(revision.experiment, files, job_cache)
    try:
        then = prepare(before, files, job_cache)
    except InputError:
        then = None
    became: dict[TargetClass, TargetClass] = {}
    if then and _heading_of_target(before, then) == _heading_of_target(revision.experiment, now):
        earlier = classes_of(then, before.task)
        _carry_names(revision, earlier, classes_of(now, revision.experiment.task))
        now = prepare(revision.experiment, files, job_cache)
        became = successors(earlier, classes_of(now, revision.experiment.task))
    names, classes = {old.name: new.name for old, new in became.items()}, now.problem.dataset.classes

    def followed(reference: Reference, name: str) -> str:
        stays = reference.to != "class" or reference.waits or class_meant(name, classes)
        return name if stays else names.get(class_meant(name, list(names)) or name, name)

    for part, settings in parts_of(revision.experiment).items():
        for name in references(type(settings)):
            revision.set(part, name, changed_value(settings, name, followed))
    if (positive := revision.experiment.decision.positive) is not None and not class_meant(positive, classes):
        revision.unset("decision", "against_rest", f"there is no class '{positive}' now")
    revision.take_out_everywhere(
        lambda reference, name: (
            f"there is no class '{name}' now" if reference.to == "class" and not class_meant(name, classes) else ""
        )
    )
    if then and became and before.decision.positive is None and revision.experiment.decision.positive is None:
        _keep_positive(revision, then, now, names=names)
    if then and became and _is_renaming(before, revision.experiment):
        _keep_directions(revision, then, now)
    same_classes = not then or tuple(names.get(name, name) for name in then.problem.dataset.classes) == classes
    if not same_classes or len(revision.experiment.decision.matrix or classes) != len(classes):
        revision.unset("decision", "matrix", "it was made for other classes")
    return now


def _heading_of_target(experiment: Experiment, prepared: Prepared) -> str:
    return heading_of(experiment, prepared.problem.dataset.target)


def _carry_names(revision: Revision, earlier: list[TargetClass], present: list[TargetClass]) -> None:
    """Keeps the name that the user gave to a merged class, or to one side of a cut, when its label changes.

    The name of a class that is gone for now waits for its return, unless another class has come to bear it. A newly
    merged class with no name of its own is called by its members' names, for as long as it lasts.
    """
    bearers = {each.name: each.label for each in present}
    names = {label: name for label, name in revision.experiment.task.class_names if bearers.get(name, label) == label}
    labels_before, labels_now = ({each.label for each in classes} for classes in (earlier, present))
    for old in earlier:
        if old.label not in labels_now and names.get(old.label) == old.joined_names:
            del names[old.label]
    for old, new in successors(earlier, present).items():
        if old.is_made and new.is_made and old.label in names and new.label not in names:
            names[new.label] = names.pop(old.label)
    for new in present:
        if new.joined_names and new.joined_names not in bearers and new.label not in labels_before:
            names.setdefault(new.label, new.joined_names)
    revision.set("task", "class_names", tuple(names.items()))


def _keep_positive(revision: Revision, then: Prepared, now: Prepared, names: dict[str, str]) -> None:
    """Makes a choice of the class that was positive by default, if the default would now fall on another.

    A generator's knobs make other data, so there the default goes on deciding.
    """
    before, after = revision.shown, revision.experiment
    if before.task == after.task and not isinstance(after.source, Upload):
        return
    was, default = _default_positive(before, then), _default_positive(after, now)
    if was not in names:
        revision.notices.append(f"There is no class '{was}' now, so '{default}' is the positive class.")
    elif names[was] != default:
        revision.set("decision", "positive", names[was])


def _is_renaming(before: Experiment, after: Experiment) -> bool:
    return (column_names(before), before.task.class_names) != (column_names(after), after.task.class_names)


def _keep_directions(revision: Revision, then: Prepared, now: Prepared) -> None:
    """Keeps each column of scores the way round that it was read, where a new name would say otherwise."""
    old, new, before = then.problem.dataset, now.problem.dataset, revision.shown
    if (len(old.classes), len(old.score_columns)) != (len(new.classes), len(new.score_columns)):
        return
    positive = old.code(class_meant(before.decision.positive or "", old.classes) or _default_positive(before, then))
    pairs = zip(old.score_columns, new.score_columns, strict=True)
    if flipped := {name for was, name in pairs if old.is_turned(was, positive) != new.is_turned(name, positive)}:
        turned = tuple(name for name in new.score_columns if (name in new.turned) != (name in flipped))
        revision.experiment = with_task(revision.experiment, turned=turned)


def _default_positive(experiment: Experiment, prepared: Prepared) -> str:
    decision, problem = Decision(against_rest=experiment.decision.against_rest), prepared.problem
    return scorer_for(decision, problem.dataset, split=problem.split, table=prepared.table).positive


def class_meant(label: str, classes: Sequence[str]) -> str | None:
    """The class that a typed label stands for; None if it stands for none of these."""
    try:
        return find_label(label, classes)
    except InputError:
        return None
