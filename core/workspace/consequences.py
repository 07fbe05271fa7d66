"""What an edit of the data means for the experiment's other choices.

A choice follows the thing that it names for as long as it can. One that can no longer hold is let go, with a notice.
"""

import contextlib
from dataclasses import replace

from ..comparison.comparison import Comparison
from ..comparison.running import why_no_rule
from ..data.date_parts import with_date_parts
from ..data.references import Reference, changed_value, references, with_names_changed
from ..data.roles import is_numeric, target_labels
from ..data.shaping import check_steps
from ..data.sources import Files, Upload
from ..data.table import Reading, Table
from ..errors import InputError, counted, listing
from ..evaluation.applying import why_no_review
from ..experiment.changes import differing
from ..experiment.edits import with_reading, with_task
from ..experiment.labels import title_of
from ..experiment.renaming import column_names, derived_renames, heading_of, is_among, with_derived_renamed
from ..experiment.settings import Experiment
from ..problems.loading import load_table, shaped_table
from ..problems.preparation import Prepared, prepare, target_column
from ..problems.views import axis_columns
from ..runtime.jobs import JobCache
from .class_choices import class_meant, follow_classes
from .revision import Revision
from .shelf import same_source


def with_consequences(
    before: Experiment, after: Experiment, files: Files, job_cache: JobCache, shown: Experiment | None = None
) -> tuple[Experiment, list[str]]:
    """The edited experiment with its other choices brought into line, and a notice for each that was let go.

    Both experiments are about one dataset. If `before` is a draft, choices follow the classes of the experiment that
    is `shown` meanwhile. Raises InputError if the dataset cannot be read.
    """
    if all(getattr(before, part) == getattr(after, part) for part in ("source", "task", "split")):
        return after, []
    shown = shown if shown and same_source(shown, after) else before
    if renames := derived_renames(before, after):  # under the new names, a choice that has followed them is no change
        with contextlib.suppress(InputError):
            if not any(is_among(name, list(shaped_table(after, files, job_cache).frame)) for name in renames):
                before, shown = with_derived_renamed(before, renames), with_derived_renamed(shown, renames)
    revision = Revision(before, after, shown)
    if column_names(before) == column_names(after):  # a renaming has carried every choice along
        _revise_reading(revision, files, job_cache)
        table = _revise_steps(revision, files, job_cache)
        _revise_columns(revision, with_date_parts(table, targets=()))
        _revise_target(revision, table, _target_of(before, files, job_cache))
    with contextlib.suppress(InputError):  # running it says why; the rest follows once that is mended
        _revise_picture(revision, prepare(revision.experiment, files, job_cache))
        _revise_threshold(revision, follow_classes(revision, files, job_cache))
        if before.task.steps != revision.experiment.task.steps and column_names(before) == column_names(after):
            _note_lost_features(
                revision, prepare(before, files, job_cache), prepare(revision.experiment, files, job_cache)
            )
    if _has_other_target(before, revision.experiment, files, job_cache):
        return revision.experiment.without_search_marks(), revision.notices
    return revision.experiment, revision.notices


def _has_other_target(before: Experiment, after: Experiment, files: Files, job_cache: JobCache) -> bool:
    """Whether an edit has made another column the target, which a new name for the same column does not."""
    if before.task.target == after.task.target or column_names(before) != column_names(after):
        return False
    return _target_of(before, files, job_cache) != _target_of(after, files, job_cache)


def decided_model(before: Comparison, after: Comparison) -> tuple[int | None, list[str]]:
    """The slot that the model which the user decided on has after an edit, and a notice if it has left the board.

    A column of scores has no slot of its own, so it moves when others come and go.
    """
    was, now = before.experiment, after.experiment
    same_places = [model.slot for model in before.models] == [model.slot for model in after.models]
    if (old := before.users_choice) is None or now.chosen not in (was.chosen, None) or same_places:
        return now.chosen, []
    for model in after.models:
        if model.name == old.name and (model.is_column if old.is_column else model.slot == old.slot):
            return model.slot, []
    if not after.models:
        return None, []
    return None, [f"{old.title} has left the board, so the decision now follows the recommendation."]


def _target_of(experiment: Experiment, files: Files, job_cache: JobCache) -> str | None:
    """The column that is in force as the target; where the table cannot be read, the one that is named."""
    try:
        table = shaped_table(experiment, files, job_cache)
        return target_column(experiment, table) or experiment.task.target
    except InputError:
        return experiment.task.target


def _revise_reading(revision: Revision, files: Files, job_cache: JobCache) -> Table:
    """Reads the edited experiment's table. Read another way, a file may lack the columns that the reading names."""

    def read(experiment: Experiment) -> Table:
        return load_table(experiment.source, experiment.seed, files, job_cache)

    old, new = revision.before.source, revision.experiment.source
    try:
        return read(revision.experiment)
    except InputError:
        if not (isinstance(old, Upload) and isinstance(new, Upload)):
            raise
        given = {name: getattr(new.reading, name) for name in references(Reading)}
        if not any(given.values()) or given != {name: getattr(old.reading, name) for name in given}:
            raise
    bare = with_names_changed(new.reading, lambda *_: None)
    headings = list(read(replace(revision.experiment, source=replace(new, reading=bare))).frame)
    edited = revision.experiment

    def if_there(_: Reference, column: str) -> str | None:
        return column if is_among(heading_of(edited, column), headings) else None

    for name, value in given.items():
        kept = changed_value(new.reading, name, if_there)
        if kept != value:
            revision.experiment = with_reading(revision.experiment, **{name: kept})
            revision.notices.append(f"Some of the choices of {title_of(name)} no longer hold: their columns are gone.")
    return read(revision.experiment)


def _revise_steps(revision: Revision, files: Files, job_cache: JobCache) -> Table:
    """Switches off the steps that the edit has left unable to run, and gives the shaped table.

    Raises StepError for a step that the edit itself made, changed or switched on.
    """
    table = shaped_table(revision.experiment, files, job_cache)
    steps = list(revision.experiment.task.steps)
    for error in (outcome.error for outcome in table.shaping.outcomes if outcome.error):
        if error.step not in revision.before.task.steps:
            break
        steps[error.index] = replace(error.step, on=False)
        revision.notices.append(f"Switched off {error.step.title}, which cannot run now. {error.problem}")
    revision.experiment = with_task(revision.experiment, steps=tuple(steps))
    check_steps(table := shaped_table(revision.experiment, files, job_cache))
    return table


def _revise_columns(revision: Revision, table: Table) -> None:
    """Lets go of the columns that the table lacks, or that no longer hold the numbers that a setting needs."""
    columns = {name.casefold(): name for name in table.frame}

    def objection(reference: Reference, name: str) -> str:
        if reference.to != "column":
            return ""
        if (column := columns.get(name.strip().casefold())) is None:
            return f"there is no column '{name}' now"
        return f"'{name}' holds no numbers now" if reference.numeric and not is_numeric(table, column) else ""

    # Whether a column is a feature is remembered while its step is switched off.
    waiting = [step.name for step in revision.experiment.task.steps if step.name and not step.on]
    of_features = ("features", "keep", "left_out")
    revision.take_out_everywhere(objection, but=of_features)
    for field_name in of_features:
        revision.take_out("task", field_name, lambda to, name: "" if is_among(name, waiting) else objection(to, name))


def _revise_target(revision: Revision, table: Table, earlier: str | None) -> None:
    """Keeps the target that was in force, and lets go of what was made for another target or for lost labels."""
    task, target = revision.experiment.task, target_column(revision.experiment, table)
    if task.target is None and not task.labels and earlier in table.frame and target != earlier:
        revision.experiment, target = with_task(revision.experiment, target=earlier), earlier  # the guess has swayed
    if target is None:
        return
    if earlier not in (None, target):
        for name in ("cut", "groups", "dropped", "class_names"):
            revision.unset("task", name)
        if gone := listing(map(title_of, differing(task, revision.experiment.task))):
            revision.notices.append(
                f"These choices were made for '{earlier}' and are let go: {gone}. Undo brings them back."
            )
    targets = [target, *task.labels]

    def is_a_target(_: Reference, column: str) -> str:
        return "that column is a target now" if is_among(column, targets) else ""

    def is_made_from_a_target(_: Reference, column: str) -> str:
        return f"'{column}' is made from the target" if is_among(column, table.shaping.uses_target(targets)) else ""

    revision.take_out("task", "features", is_a_target)
    revision.take_out("task", "scores", is_a_target)
    for name in references(type(revision.experiment.split)):
        revision.take_out("split", name, is_a_target)
        revision.take_out("split", name, is_made_from_a_target)
    if not is_numeric(table, target):
        revision.unset("task", "cut", f"'{target}' holds no numbers now")
    if revision.experiment.task.cut is not None:
        for name in ("groups", "dropped"):
            revision.unset("task", name, "a cut makes two classes of its own")
    elif task.groups or task.dropped:
        labels = list(target_labels(table, target))

        def lost(reference: Reference, label: str) -> str:
            return "there is no such class now" if reference.to == "label" and not class_meant(label, labels) else ""

        revision.take_out_everywhere(lost)
        dropped = revision.experiment.task.dropped
        revision.take_out("task", "groups", lambda _, label: "it is dropped" if class_meant(label, dropped) else "")


def _note_lost_features(revision: Revision, then: Prepared, now: Prepared) -> None:
    """Says which derived features have gone with their steps."""
    used, derived = then.table.sources(then.problem.dataset.features), then.table.shaping.derived
    for name in (name for name in used if name in derived and name not in now.table.shaping.derived):
        fate = f"have '{name}' as the file has it" if name in now.table.frame else f"no longer have '{name}'"
        revision.notices.append(f"The models {fate}.")


def _revise_picture(revision: Revision, prepared: Prepared) -> None:
    """Lets go of axes and held values that the picture can no longer use."""
    experiment, dataset = revision.experiment, prepared.problem.dataset
    for name in experiment.view.axes or ():
        if not is_among(name, axis_columns(prepared.problem)):
            revision.unset("view", "axes", f"'{name}' is not a feature that can be drawn now")
    held = dict(experiment.view.held)

    def objection(_: Reference, name: str) -> str:
        unfit = name in dataset.features and isinstance(held[name], str) == (name in dataset.columns.numbers)
        return "its kind has changed" if unfit else ""

    revision.take_out("view", "held", objection)
    if hidden := len(experiment.painting.points) - len(experiment.painting.among(dataset.classes).points):
        revision.notices.append(f"Kept out of sight until their class is back: {counted(hidden, 'painted point')}.")


def _revise_threshold(revision: Revision, prepared: Prepared) -> None:
    """Lets go of a threshold, a rule for one, or a review that the data no longer allows."""
    decision = revision.experiment.decision
    if why_no_rule(prepared.problem, decision.rule):
        revision.unset("decision", "rule", "it would be picked on the rows that judge it")
    if decision.review_cost is not None and (reason := why_no_review(prepared.problem.dataset)):
        revision.unset("decision", "review_above")
        revision.unset("decision", "review_cost", reason)
    if not (0 <= (decision.threshold or 0) <= 1 or prepared.problem.has_raw_scores):
        revision.unset("decision", "threshold", "it lies outside 0 to 1")
