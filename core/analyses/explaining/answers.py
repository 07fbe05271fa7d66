"""The one sentence that answers each question of the Explain page, for one model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ... import wording
from ...evaluation.gaps import LEVEL
from .breakdown import GROUP_METRICS, Breakdown, figure_text
from .one_row import Explanation, Explanations
from .report import MOST_CONTRIBUTIONS, contribution_table
from .segments import Segments
from .word_reliance import ReliedOn

MOST_NAMED = 3
LEAST_LOSS, LEAST_SHARE = 0.002, 0.1  # of AUC, and of the largest loss, for a column to be named

# A gap in a model's mistakes says more than a gap in its answers, which may only follow the classes' shares.
_MISTAKES = {
    "recall": "catches {} of the positive rows",
    "false_alarm_rate": "wrongly flags {} of the negative rows",
    "accuracy": "is right on {} of the rows",
}
_ANSWERS = {"flagged": "flags {} of the rows", "reviewed": "sends to review {} of the rows"}
MAIN_METRICS = (*_ANSWERS, *_MISTAKES)


def relied_on_columns(title: str, importances: pd.DataFrame) -> str:
    """Names the columns that a model clearly relies on, from its `importances`, the largest first."""
    loss = importances["importance"]
    clear = loss.index[(importances["low"] > 0) & (loss >= max(LEAST_LOSS, LEAST_SHARE * loss.max()))]
    if clear.empty:
        return (
            f"No single column clearly matters to {title}: either they cover for one another, or it has found little."
        )
    names = [f"'{name}'" for name in clear[:MOST_NAMED]]
    return f"{title} relies most on {wording.joined(names)}."


def relied_on_words(title: str, words: Sequence[ReliedOn]) -> str:
    """Names the words that a model relies on most, from those that were found for it alone."""
    if not words:
        return f"No word that several rows share was found to move the answers of {title}."
    named = list(dict.fromkeys(f"“{each.word}”" for each in words))[:MOST_NAMED]
    return f"{title} relies most on the word{'s' if named[1:] else ''} {wording.joined(named)}."


def worst_segment(found: Segments, model: int) -> str:
    """Says where the model at this position does worst, or that no such rows were confirmed."""
    title = found.titles[model]
    if segment := next((each for each in found.worst if each.model == model), None):
        return f"{title} does worst where {segment.rule}: it is {found.figures(segment)}."
    return f"No kind of row was confirmed on which {title} does worse than on the rest."


def clearest_gap(found: Breakdown, model: int, stop: int) -> str:
    """Says for which group the model at this position differs most clearly, with its threshold at this stop."""
    title, groups = found.titles[model], len(found.sizes)
    if groups < 2:
        return "All the rows are in one group, so there is nothing to compare."
    p_values = found.p_values[:groups, model, :, stop]
    if not np.isfinite(p_values).any():
        return "These groups have too few rows to compare."
    chances = np.nan_to_num(p_values, nan=1)
    for phrases in (_MISTAKES, _ANSWERS):
        among = np.where([name in phrases for name in found.metrics], chances, 1)
        group, metric = map(int, np.unravel_index(among.argmin(), among.shape))
        if among[group, metric] < LEVEL:
            name, at = found.metrics[metric], (group, model, metric, stop)
            here, other = figure_text(name, found.figures[0][at]), figure_text(name, found.others[at])
            where = f"where {found.grouping.rule(group)}, against {other} {found.outside(group)}"
            return f"{title} {phrases[name].format(here)} {where}."
    gaps = (chances < LEVEL).any(axis=0)
    if further := [GROUP_METRICS[name].title.lower() for name, gap in zip(found.metrics, gaps, strict=True) if gap]:
        return f"For {title}, these groups differ beyond chance only in further metrics: {wording.joined(further)}."
    return f"For {title}, no gap between these groups is beyond chance."


def row_answer(found: Explanations, each: Explanation, code: int) -> str:
    """Gives one model's answer for the row, its probability of the class `code`, and what moves that most."""
    shares, label = each.contributions.result(), found.comparison.problem.dataset.shown_classes[code]
    row = f"row {found.row.position + 1:,}{' as you have changed it' if found.row.changes else ''}"
    said = (
        f"{each.model.title} answers '{found.answer_text(each, shares.probability)}' for {row}, with a probability of "
        f"{wording.number(shares.probability[code])} for '{label}'"
    )
    sign = np.sign(shares.probability[code] - shares.base[code])
    pushes = sign * contribution_table(replace(found, each=(each,)), code).iloc[:MOST_CONTRIBUTIONS, 0]
    if not (names := list(pushes.index[pushes > max(1e-6, LEAST_SHARE * pushes.max())][:2])):
        return f"{said}."
    return f"{said}, {'raised' if sign > 0 else 'lowered'} most by {wording.joined(names)}."


def what_if(found: Explanations, each: Explanation, code: int) -> str:
    """Says what the user's changes do to one model's answer. Before any, it says what would alter that answer."""
    if not found.row.changes:
        flip = found.flip_text(each, code, most=MOST_NAMED)
        return f"The smallest plausible change that flips the answer: {flip.rstrip('.')}."
    now, label = each.contributions.result().probability, found.comparison.problem.dataset.shown_classes[code]
    said = (
        f"{each.model.title} now answers '{found.answer_text(each, now)}', with P({label}) {wording.number(now[code])}"
    )
    if each.before.error:
        return f"{said}."
    return f"{said}. Before your changes it was {wording.number(each.before.result()[code])}."
