"""The table that puts on a lesson's screen every figure that its text quotes."""

from collections.abc import Iterable

import pandas as pd

from ..comparison.comparison import Comparison
from ..errors import InputError
from ..experiment.controls import controls
from ..parameters import spell
from .figures import title_of
from .lesson import WRONG
from .worked_examples import WorkedExample

NOW, START, UNKNOWN = "Now", "At the start", "–"


def readouts(working: WorkedExample, case: str, now: Comparison) -> list[pd.DataFrame]:
    """The tables for a tab of this case, whose experiment the learner has made into `now`.

    A column is a quoted figure. The first row is the learner's own, and the others are what the text compares. A case
    with no tab of its own has its table on the tabs of the main experiment.
    """
    lesson = working.lesson
    tabbed = {panel.case for panel in lesson.panels.values()}
    homes = {variant: variant if variant in lesson.cases else "" for variant in working.variants}
    movable = lesson.head.controls or lesson.head.mistake or "slider" in lesson.head.board
    tables = []
    for each in (case, *(other for other in lesson.cases if not case and other not in tabbed)):
        quoted = [(variant, name) for variant, name in working.quoted if homes[variant] == each]
        if not quoted:
            continue
        rows = [(NOW, now)] if each == case else [(lesson.cases[each].source.title, working.variants[each])]
        variants = dict.fromkeys(["", *(variant for variant, _ in quoted)])
        if not each and (movable or len(variants) > 1):
            rows += [(_label(working, variant), working.variants[variant]) for variant in variants]
        tables.append(_table(working, working.variants[each], rows, dict.fromkeys(name for _, name in quoted)))
    return tables


def _label(working: WorkedExample, variant: str) -> str:
    """What a learner does to make this variant."""
    head, experiment = working.lesson.head, working.lesson.experiment
    known = controls(experiment)
    if variant == WRONG and head.mistake:
        return head.mistake.label
    told = []
    for name, value in head.variants.get(variant, {}).items():
        label = known[name].parameter.label if name in known else name
        shown = known[name].parameter.shown(known[name].parameter.check(value)) if name in known else spell(value)
        told.append(f"{label.rpartition(': ')[2] if len(experiment.models) == 1 else label} = {shown}")
    return ", ".join(told) or START


def _table(
    working: WorkedExample, start: Comparison, rows: list[tuple[str, Comparison]], names: Iterable[str]
) -> pd.DataFrame:
    """The first column names the rows. It is headed by the model's title, if all the figures are of one model."""
    models = {name: working.model_of(start, name)[0].title if "." in name else "" for name in names}
    titles = set(filter(None, models.values()))
    corner = titles.pop() if len(titles) == 1 else ""
    columns = [
        (f"{model}: " if model not in ("", corner) else "") + title_of(name.rpartition(".")[2])
        for name, model in models.items()
    ]
    cells = [[label, *(_cell(working, comparison, name) for name in models)] for label, comparison in rows]
    return pd.DataFrame(cells, columns=[corner, *columns])


def _cell(working: WorkedExample, comparison: Comparison, name: str) -> str:
    try:
        return working.written_figure(comparison, name)
    except InputError:  # the learner's controls can make a model fail, or a figure meaningless
        return UNKNOWN
