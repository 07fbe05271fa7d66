"""Gathers all that is explained about a board, and makes the tables that the pages show too."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...errors import InputError, counted
from ...evaluation.metrics import NOT_PROBABILITIES
from ..odds.ratios import OddsRatios, has_odds_ratios, start_odds_ratios
from .breakdown import Breakdown, Scores, break_down
from .doubts import doubted_rows
from .groups import Grouping
from .importance import importances, screening_note, start_importances
from .one_row import NO_MODEL, Explanations, explain_row, row_at
from .out_of_fold import start_scores_to_search
from .segments import Segments, start_segments
from .word_reliance import ReliedOn, relied_on, start_removals

MOST_CONTRIBUTIONS = 12


def at_thresholds(comparison: Comparison, grouping: Grouping, breakdowns: int = 1, fewest_shown: int = 0) -> Breakdown:
    """The breakdown with each model at its own threshold. See `break_down` for the last two arguments."""
    models = comparison.fitted
    thresholds = np.array([[comparison.stop_of(model)] for model in models])
    return break_down(
        Scores.of(comparison, models), grouping, thresholds, breakdowns=breakdowns, fewest_shown=fewest_shown
    )


def sentences_of(found: Breakdown) -> list[str]:
    """Puts the clearest gaps of a breakdown from `at_thresholds` into words."""
    return found.sentences([0] * len(found.titles))


def group_table(found: Breakdown) -> pd.DataFrame:
    """Lays out a breakdown from `at_thresholds` as a table, with a row for each group and model."""
    records = []
    for group, label in enumerate(found.grouping.labels):
        for model, title in enumerate(found.titles):
            record = {"group": label, "rows": found.sizes[group], "model": title}
            for metric, name in enumerate(found.metrics):
                value, low, high = found.figures[:, group, model, metric, 0]
                record |= {name: value, f"{name}_low": low, f"{name}_high": high}
            records.append(record)
    return pd.DataFrame(records)


@dataclass(frozen=True, eq=False)
class Report:
    """All that the `explain` command says about a board."""

    comparison: Comparison
    breakdowns: list[Breakdown]
    segments: Segments
    doubted: pd.DataFrame | None  # None where the scores are no probabilities
    importances: dict[int, pd.DataFrame]  # by slot
    words: list[ReliedOn]
    odds_ratios: dict[int, OddsRatios]  # by slot, for the logistic models
    row: Explanations | None
    notes: list[str]


def explain(
    comparison: Comparison,
    groupings: Sequence[Grouping],
    position: int | None,
    progress: Callable[[str], object] = lambda _: None,
) -> Report:
    """Explains a board in every way, and waits for all of it. Raises InputError if no model could be fitted."""
    progress("Fitting…")
    job_cache = comparison.job_cache
    if not (models := comparison.fitted):
        raise InputError(f"No model could be fitted, so there is nothing to explain. {comparison.chosen.error}")
    askable = [model for model in models if model.estimator_spec is not None]
    notes = [] if askable else [f"There are no importances or contributions. {NO_MODEL}"]
    row = None if position is None else explain_row(comparison, askable, row_at(comparison, position), job_cache)
    weighing = {model.slot: start_importances(comparison, model, job_cache) for model in askable}
    removing = {model.slot: start_removals(comparison, model, job_cache) for model in askable}
    logistic = [model for model in models if has_odds_ratios(comparison.problem, model.spec)]
    regressing = {model.slot: start_odds_ratios(comparison, model) for model in logistic}
    progress("Seeking segments…")
    out_of_fold = start_scores_to_search(comparison, models, job_cache)
    if (search := start_segments(comparison, models, out_of_fold, job_cache)).error:
        raise InputError(f"Segments could not be sought. {search.error}")
    doubted = None if comparison.problem.has_raw_scores else doubted_rows(comparison, models, out_of_fold)
    progress("Shuffling columns…")
    weighed = {slot: importances(jobs) for slot, jobs in weighing.items()}
    jobs = [*(job for started in weighing.values() for job in started), *(row.jobs if row and askable else ())]
    jobs += [*(job for started in removing.values() for job in started), *regressing.values()]
    notes += dict.fromkeys(job.error for job in jobs if job.error)
    if askable and (screened := screening_note(comparison)):
        notes.append(screened)
    if doubted is None:
        notes.append(f"Labels cannot be doubted. {NOT_PROBABILITIES}")
    breakdowns = [at_thresholds(comparison, grouping, len(groupings)) for grouping in groupings]
    progress("")
    return Report(
        comparison,
        breakdowns=breakdowns,
        segments=search.result(),
        doubted=doubted,
        importances=weighed,
        words=relied_on(comparison, removing),
        odds_ratios={slot: job.result() for slot, job in regressing.items() if not job.error},
        row=row if askable else None,
        notes=notes,
    )


def contribution_table(found: Explanations, code: int) -> pd.DataFrame:
    """Lays out the contributions to the class `code`, the largest first.

    It has a column for each model, and a row for each feature with its value, or for each word.
    """
    features, players = found.row.features, found.done[0].contributions.result().players
    several = len({player.columns for player in players}) > 1
    names = []
    for player in players:
        if player.word is not None:
            names.append(f"'{player.word}' in {player.column}" if several else f"'{player.word}'")
        elif len(player.columns) > 1:
            names.append(counted(len(player.columns), "other column"))
        else:
            names.append(f"{player.column} = {found.value_text(player.column, features[player.column].iloc[0])}")
    table = pd.DataFrame({each.model.title: each.contributions.result().values[:, code] for each in found.done}, names)
    table = table.iloc[np.argsort(-table.abs().max(axis=1).to_numpy(), kind="stable")]
    if len(table) <= MOST_CONTRIBUTIONS + 1:
        return table
    rest = table.iloc[MOST_CONTRIBUTIONS:]
    return pd.concat([table.iloc[:MOST_CONTRIBUTIONS], rest.sum().to_frame(f"the other {len(rest):,}").T])
