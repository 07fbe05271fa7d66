"""What was found in the data, each with the edit that answers it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from ..data.checks.findings import Check
from ..data.checks.probe import EachWay
from ..data.splits import GroupingKind
from ..experiment.edits import Edit, leaving_out, putting_back, with_scores, with_split, with_task, without
from ..experiment.settings import Experiment
from .preparation import Prepared


@dataclass(frozen=True)
class Offer:
    """One click: the words on a button, and the edit that it makes."""

    label: str
    fix: Edit


@dataclass(frozen=True)
class Finding:
    """Something in the data that the user should know of, in words, with any edit that answers it."""

    code: str
    columns: tuple[str, ...]
    headline: str
    why: str
    remedy: str = ""  # what `fix` does, for its button
    fix: Edit | None = None
    brief: str = ""
    heeded: bool = False  # it has been acted on, and `fix` undoes that
    each_way: EachWay | None = None
    others: tuple[Offer, ...] = ()  # clicks beside `fix`: the same for one column alone, or another way out
    settled: bool = False  # it is beyond doubt, as a constant is, so it is listed and not counted among things to check

    @property
    def measured(self) -> str:
        """The score each way, in a sentence; empty if it was not measured."""
        if self.each_way is None:
            return ""
        ignored, heeded = self.each_way.ignored, self.each_way.heeded
        return f"A quick forest's AUC is {ignored:.2f} if this is ignored, and {heeded:.2f} if it is acted on."

    @property
    def message(self) -> str:
        """All that there is to say of the finding."""
        return " ".join(filter(None, (self.headline, self.why, self.measured)))

    @property
    def document(self) -> dict[str, Any]:
        """The finding as plain values, for output as JSON."""
        each_way = {"each_way": asdict(self.each_way)} if self.each_way else {}
        return {"code": self.code, "columns": list(self.columns), "message": self.message} | each_way


def for_each(
    columns: Sequence[str], label: str, fix: Callable[[tuple[str, ...], Experiment], Experiment]
) -> tuple[Offer, ...]:
    """One click for each of several columns that are alike. `label` has {} where the column's name goes."""
    return tuple(Offer(label.format(f"'{name}'"), partial(fix, (name,))) for name in columns) if columns[1:] else ()


def findings_of(prepared: Prepared) -> list[Finding]:
    """What the data checks found, each with the edit that applies or reverses its remedy."""
    findings = []
    for check in (prepared.unpainted or prepared).checks:
        remedy, fix = _remedy(check)
        findings.append(
            Finding(
                check.code,
                check.columns,
                headline=check.headline,
                why=check.why,
                remedy=remedy,
                fix=fix,
                brief=check.brief,
                heeded=check.heeded and not check.crossing,
                each_way=check.each_way,
                others=_one_by_one(check),
            )
        )
    return findings


def _remedy(check: Check) -> tuple[str, Edit | None]:
    """The button's words and the edit that act on a check, or undo acting on it. Some checks have neither."""
    name = f"'{check.columns[0]}'" if len(check.columns) == 1 else "them"
    if check.crossing or check.final or check.code == "shift":
        return "", None
    if check.code == "time" and check.heeded:
        return "Split at random instead", partial(with_split, at_random=True)
    if check.code in ("time", "time-and-groups"):
        return f"Split by {name}", partial(_by_date, check)
    if check.code == "levels":
        return "Use every level", lambda e: with_task(e, pool_levels=False)
    if check.code == "predictions":
        return f"Put {name} on the board", partial(with_scores, check.columns)
    together = "Stop keeping them together" if check.heeded else "Keep them together"
    if check.code == "duplicates":
        return together, partial(_copies_together, not check.heeded)
    if check.grouping and check.grouping.kind != "column":
        return together, partial(_letting_cross, check.grouping.kind, check.heeded)
    if check.heeded:
        remedy = f"Use {name} anyway"
        if check.grouping:
            remedy = f"Use {name} as a feature, and not to group rows" if check.grouping.is_name else together
        return remedy, partial(putting_back, check.columns)
    if check.code in ("leak", "dominant"):
        return f"Leave {name} out", partial(_heeding, check)
    return f"Split by {name}", partial(_heeding, check)


def _one_by_one(check: Check) -> tuple[Offer, ...]:
    """The clicks that use, or leave out, a single one of a finding's columns."""
    if not check.one_by_one:
        return ()
    if not check.heeded:
        return for_each(check.columns, "Leave {} out", lambda names, e: _heeding(replace(check, columns=names), e))
    if check.code == "predictions" and len(check.columns) == 1:
        return (Offer(f"Use '{check.columns[0]}' anyway", partial(putting_back, check.columns)),)
    return for_each(check.columns, "Use {} anyway", putting_back)


def _by_date(check: Check, experiment: Experiment) -> Experiment:
    """Leaves the split to the check where it would follow the date by itself, and otherwise names the date."""
    by_itself = check.code == "time" and experiment.split.checked
    return with_split(experiment, at_random=False, date=None if by_itself else check.columns[0])


def _letting_cross(kind: GroupingKind, cross: bool, experiment: Experiment) -> Experiment:
    """The experiment with a kind of grouping allowed to cross the split, or kept together again.

    No column names such a grouping, so only the checks can keep it together, and they are switched on for that.
    """
    others = tuple(each for each in experiment.split.let_cross if each != kind)
    if cross:
        return with_split(experiment, let_cross=(*others, kind))
    return with_split(experiment, let_cross=others, checked=True, seed_seals=False)


def _copies_together(together: bool, experiment: Experiment) -> Experiment:
    """The experiment with duplicate rows kept on one side of the split, or allowed to cross it."""
    # Among the checked, None leaves it to the check, which tells copies from rows that are equal by chance.
    value = None if together and experiment.split.checked else together
    return with_split(experiment, duplicates_together=value)


def _heeding(check: Check, experiment: Experiment) -> Experiment:
    """The experiment with a check acted on: its columns left out, or its id used to group the split."""
    overruled = without(check.columns, (*experiment.task.keep, *(experiment.task.features or ()))) != check.columns
    experiment = with_task(experiment, keep=without(experiment.task.keep, check.columns))
    # An id that nobody overruled was passed over because it chains with another, so it must be asked for.
    if check.code == "groups" and not (experiment.split.checked and overruled):
        experiment = with_split(experiment, group=check.columns[0])
    if experiment.split.checked and experiment.task.features is None and check.code != "dominant":
        return experiment
    if experiment.task.features and (others := without(experiment.task.features, check.columns)):
        return with_task(experiment, features=others)
    return leaving_out(check.columns, experiment)
