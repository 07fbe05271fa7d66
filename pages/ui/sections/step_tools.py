"""The ways to make a step. Each draws its own fields, and gives the formula that they stand for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import Any

import streamlit as st

from boundarylab.core.analyses.shaping import proposals
from boundarylab.core.analyses.shaping.proposals import Levels, offered_columns
from boundarylab.core.analyses.shaping.trial import StepInput
from boundarylab.core.data.formulas import clicks
from boundarylab.core.errors import InputError, counted
from boundarylab.core.parameters import typed_number

from ..shared.fields import field, some_of

Written = tuple[str, str | None]  # a formula, and a name to propose for its column


class Incomplete(InputError):
    """A field that has yet to be filled in, which is no mistake."""


@dataclass(frozen=True)
class Form:
    """The fields of one tool. What they hold is among the session's choices, so it outlasts a visit to another page."""

    name: str
    choices: dict[str, Any]

    def key(self, part: str) -> str:
        """The key of one field, and of its value among the choices."""
        return f"step-{self.name}-{part}"

    def fill(self, **values: str) -> None:
        """Puts these values in the fields."""
        self.choices.update({self.key(part): value for part, value in values.items()})

    def clear(self) -> None:
        """Empties every field."""
        for key in [key for key in self.choices if key.startswith(self.key(""))]:
            del self.choices[key]

    def ask(self, widget: Callable[..., Any], label: str, part: str, start: Any, **more: Any) -> Any:
        """Draws a field, and gives what it holds, which is `start` until the user moves it."""
        key = self.key(part)
        value = self.choices.get(key, start)
        if "options" in more and value not in more["options"]:
            value = start
        field(widget, label, value, moved=lambda given: self.choices.update({key: given}), key=key, **more)
        return value

    def text(self, label: str, part: str, start: str = "", **more: Any) -> str:
        """A text box that reports at each pause in the typing."""
        return self.ask(st.text_input, label, part, start=start, live=True, autocomplete="off", **more)

    def column(self, names: Sequence[str], holding: str, likely: str | None = None) -> str:
        """A choice among the columns that suit the tool. `holding` says which those are, in case there is none."""
        if not names:
            raise Incomplete(f"This needs a column of {holding}, and the table has none.")
        return self.ask(st.selectbox, "Column", "column", start=likely or names[0], options=names)

    def levels(self, label: str, part: str, levels: Levels, search: str, taken: Sequence[str] = ()) -> list[str]:
        """A choice of any of a column's levels, but for those that are `taken`."""
        key = self.key(part)
        titles: Mapping[str, str] = levels.titles(search, self.choices.get(key, ()))
        titles = {level: title for level, title in titles.items() if level not in taken}
        chosen = [level for level in self.choices.get(key, ()) if level in titles]
        moved = lambda given: self.choices.update({key: given})  # noqa: E731
        some_of(label, titles, chosen, moved=moved, key=key, placeholder="Choose levels")
        return chosen


@dataclass(frozen=True)
class Tool:
    """One way to make a step. Its `fields` raise InputError while they stand for no formula."""

    name: str
    title: str
    fields: Callable[[Form, StepInput], Written]
    makes_column: bool = True


def _formula(form: Form, _: StepInput) -> Written:
    return _typed(form, "Formula", example="price * quantity"), None


def _condition(form: Form, _: StepInput) -> Written:
    return _typed(form, "Keep the rows where", example="age >= 18 and country == 'France'"), None


def _typed(form: Form, label: str, example: str) -> str:
    if not (text := form.text(label, "formula", placeholder=f"Such as {example}")).strip():
        raise Incomplete("Type a formula. Its first results appear here as you do.")
    return text


def _levels_of_a_column(form: Form, given: StepInput) -> tuple[str, Levels, str]:
    """Asks for a column, and for a search if it has more levels than a list can offer."""
    column = form.column(offered_columns(given.table).levels, "labels, or of a few different numbers")
    levels, search = Levels(given.table, column, given.values(column)), ""
    if len(levels) > proposals.MOST_LEVELS:
        hint = f"The list has the commonest {proposals.MOST_LEVELS} of {len(levels):,}"
        search = form.text("Find levels", f"search-{column}", placeholder=hint)
    return column, levels, search


def _keep_levels(form: Form, given: StepInput) -> Written:
    column, levels, search = _levels_of_a_column(form, given)
    chosen = form.levels("Levels", f"levels-{column}", levels, search=search)
    drop = form.ask(st.checkbox, "Keep all but these", "drop", start=False)
    label = f"Keep the {counted(levels.gaps, 'row')} with a gap"
    gaps = bool(levels.gaps) and form.ask(st.checkbox, label, f"gaps-{drop}", start=drop)
    if not chosen and gaps == (drop and bool(levels.gaps)):
        raise Incomplete("Choose at least one level.")
    return clicks.keep_levels(column, [levels.value(level) for level in chosen], gaps=gaps, drop=drop), None


def _regroup(form: Form, given: StepInput) -> Written:
    column, levels, search = _levels_of_a_column(form, given)
    labels: dict[str, str] = {}
    for number in count(1):  # there is always one more group to fill
        left, right = st.columns([3, 2], gap="xsmall")
        with left:
            part = f"levels-{number}-{column}"
            chosen = form.levels(f"Levels of group {number}", part, levels, search=search, taken=[*labels])
        with right:
            label = form.text(f"Name of group {number}", f"label-{number}-{column}", placeholder="As they are").strip()
        labels |= {level: label or level for level in chosen}
        if not chosen and not form.choices.get(form.key(f"levels-{number + 1}-{column}")):
            break
    with st.container(key="step-others"):
        others = form.text("Name for all other levels", f"others-{column}", placeholder="As they are").strip()
    if not labels or (not others and all(level == label for level, label in labels.items())):
        raise Incomplete("Choose some levels, and give them a name.")
    renamed: dict[Any, str] = {levels.value(level): label for level, label in labels.items()}
    return clicks.regroup(column, renamed, others or None), f"{column}_grouped"


def _measure(form: Form, given: StepInput) -> str:
    """Asks for a column of numbers."""
    numbers = offered_columns(given.table).numbers
    return form.column(numbers, "numbers", proposals.likely_measure(given.table, numbers))


def _bands(form: Form, given: StepInput) -> Written:
    column = _measure(form, given)
    start = proposals.round_edges(given.unsealed_values(column))
    explained = "Numbers, with commas between them. An edge belongs to the band above it."
    edges = form.text("Edges", f"edges-{column}", start, help=explained)
    return clicks.bands(column, proposals.typed_edges(edges)), f"{column}_band"


def _logarithm(form: Form, given: StepInput) -> Written:
    column = _measure(form, given)
    return clicks.logarithm(column, given.values(column).min()), f"log_{column}"


def _keep_range(form: Form, given: StepInput) -> Written:
    offered = offered_columns(given.table)
    likely = proposals.likely_measure(given.table, offered.numbers)
    column = form.column([*offered.dates, *offered.numbers], "numbers or dates", likely)
    ends = {}
    for place, label in zip(st.columns(2, gap="xsmall"), ("From", "To"), strict=True):
        with place:
            part = f"{label}-{column}"
            if column in offered.dates:
                span = {"min_value": date(1000, 1, 1), "max_value": date(9999, 1, 1)}
                ends[label] = form.ask(st.date_input, label, part, start=None, format="YYYY-MM-DD", **span)
            else:
                ends[label] = form.text(label, part, placeholder="No limit")
    least, most = proposals.extremes(given.values(column))
    st.caption(f"Its values run from {least} to {most}. Both ends are kept.")
    low, high = (typed_number(label, end) if isinstance(end, str) else end for label, end in ends.items())
    if low is None and high is None:
        raise Incomplete("Give the lowest value to keep, the highest or both.")
    return clicks.keep_range(column, low, high), None


def _date(form: Form, given: StepInput) -> Written:
    dates, parts = offered_columns(given.table).dates, []
    names = [column.name for column in given.table.columns if column.name not in dates]
    for part, likely in proposals.likely_date_parts(given.table).items():
        unset = "The first of the month" if part == "day" else "Choose a column"
        # A drop-down can be emptied only if it starts empty, so the day has an option for no column.
        options = [unset, *names] if part == "day" else names
        start = likely or (unset if part == "day" else None)
        chosen = form.ask(st.selectbox, part.title(), part, start=start, options=options, placeholder=unset)
        parts.append(chosen if chosen in names else None)
    year, month, day = parts
    if year is None or month is None:
        raise Incomplete("Choose the columns that hold the year and the month.")
    return clicks.date_from(year, month, day), proposals.date_name(year, month)


def _days(form: Form, given: StepInput) -> Written:
    if len(dates := offered_columns(given.table).dates) < 2:
        raise Incomplete(f"This needs two columns of dates, and the table has {len(dates)}. Build one from its parts.")
    earlier = form.ask(st.selectbox, "From", "earlier", start=dates[0], options=dates)
    later = form.ask(st.selectbox, "To", "later", start=dates[1], options=dates)
    return clicks.days_between(later, earlier), f"days_to_{later}"


FORMULA = Tool("formula", "Column from a formula", _formula)
CONDITION = Tool("condition", "Keep rows by a condition", _condition, makes_column=False)
TOOLS = {
    tool.title: tool
    for tool in (
        Tool("levels", "Keep some levels", _keep_levels, makes_column=False),
        Tool("range", "Keep a range", _keep_range, makes_column=False),
        CONDITION,
        Tool("regroup", "Group or rename levels", _regroup),
        Tool("bands", "Cut into bands", _bands),
        Tool("logarithm", "Logarithm", _logarithm),
        Tool("date", "Date from parts", _date),
        Tool("days", "Days between dates", _days),
        FORMULA,
    )
}
