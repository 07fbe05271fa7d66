"""All that is explained about a board, as a JSON document or as text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ... import wording
from ...comparison import results
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...errors import InputError, counted, listing
from ...evaluation.gaps import LEVEL
from ...evaluation.metrics import NOT_PROBABILITIES
from ...fitting.findings import findings_of
from ...runtime.jobs import JobCache
from .breakdown import GROUP_METRICS, Breakdown, Scores, break_down, figure_text
from .columns import in_own_units
from .doubts import CAUTION, doubted_rows
from .groups import Grouping
from .importance import importances, ranked, start_importances
from .one_row import NO_MODEL, Explanations, explain_row, row_at
from .segments import Segment, Segments, start_out_of_fold, start_segments

MOST_LISTED, MOST_CONTRIBUTIONS = 10, 12


def fitted(comparison: Comparison) -> list[ModelRun]:
    """The models that have scores. Waits for them."""
    return [model for model in comparison.models if not model.error]


def at_thresholds(comparison: Comparison, grouping: Grouping, breakdowns: int = 1) -> Breakdown:
    """Each model at its own threshold."""
    models = fitted(comparison)
    thresholds = np.array([[comparison.threshold_of(model)] for model in models])
    return break_down(Scores.of(comparison, models), grouping, thresholds, breakdowns)


def sentences_of(found: Breakdown) -> list[str]:
    return found.sentences([0] * len(found.titles))


def group_table(found: Breakdown) -> pd.DataFrame:
    """For a breakdown from `at_thresholds`: a row for each group and model."""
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
    comparison: Comparison
    breakdowns: list[Breakdown]
    segments: Segments
    doubted: pd.DataFrame | None  # None where the scores are no probabilities
    importances: dict[int, pd.DataFrame]  # by slot
    row: Explanations | None
    notes: list[str]


def explain(
    comparison: Comparison,
    groupings: Sequence[Grouping],
    position: int | None,
    job_cache: JobCache,
    progress: Callable[[str], object],
) -> Report:
    """Waits for all of it. Raises InputError if no model could be fitted."""
    progress("Fitting…")
    if not (models := fitted(comparison)):
        raise InputError(f"No model could be fitted, so there is nothing to explain. {comparison.chosen.error}")
    askable = [model for model in models if model.estimator_spec is not None]
    notes = [] if askable else [f"There are no importances or contributions. {NO_MODEL}"]
    row = None if position is None else explain_row(comparison, askable, row_at(comparison, position), job_cache)
    weighing = {model.slot: start_importances(comparison, model, job_cache) for model in askable}
    progress("Seeking segments…")
    out_of_fold = start_out_of_fold(comparison, models, job_cache)
    if (search := start_segments(comparison, models, out_of_fold, job_cache)).error:
        raise InputError(f"Segments could not be sought. {search.error}")
    doubted = None if comparison.problem.has_raw_scores else doubted_rows(comparison, models, out_of_fold)
    progress("Shuffling columns…")
    weighed = {slot: importances(jobs) for slot, jobs in weighing.items()}
    jobs = [*(job for own in weighing.values() for job in own), *(row.jobs if row and askable else ())]
    notes += dict.fromkeys(job.error for job in jobs if job.error)
    if doubted is None:
        notes.append(f"Labels cannot be doubted. {NOT_PROBABILITIES}")
    breakdowns = [at_thresholds(comparison, grouping, len(groupings)) for grouping in groupings]
    progress("")
    return Report(comparison, breakdowns, search.result(), doubted, weighed, row if askable else None, notes)


def document(report: Report) -> dict[str, Any]:
    comparison, row, doubted = report.comparison, report.row, report.doubted
    return {
        "target": comparison.problem.dataset.target,
        "classes": list(comparison.classes),
        "positive": comparison.positive if comparison.two_class else None,
        "scored_on": comparison.problem.split.description,
        "notes": [*results.notes(comparison), report.segments.method, *report.notes],
        "findings": [finding.document for finding in findings_of(comparison.plot_data.prepared)],
        "models": [_model(report, model) for model in comparison.models],
        "gaps": [text for found in report.breakdowns for text in sentences_of(found)],
        "doubted": None if doubted is None else [int(position) + 1 for position in doubted.index],
        "similar": [int(position) + 1 for position in row.similar.result().index]
        if row and not row.similar.error
        else None,
    }


def _model(report: Report, model: ModelRun) -> dict[str, Any]:
    comparison, segments = report.comparison, report.segments
    about = {"name": model.name, "title": model.title, "error": model.error}
    if model.error:
        return about | {"groups": [], "segments": [], "wins": [], "importances": [], "row": None}
    place, weighed = segments.titles.index(model.title), report.importances.get(model.slot, pd.DataFrame())
    return about | {
        "threshold": comparison.threshold_of(model) if comparison.two_class else None,
        **results.figures(comparison.measures(model)),
        "groups": [group for found in report.breakdowns for group in _groups(comparison, found, model, place)],
        "segments": [_segment(segments, each) for each in segments.worst if each.model == place],
        "wins": [_segment(segments, each) for each in segments.wins if each.model == place],
        "importances": [
            {"column": name, "importance": own["importance"], "interval": [own["low"], own["high"]]}
            for name, own in weighed.iterrows()
        ],
        "row": report.row and _row(report.row, model),
    }


def _groups(comparison: Comparison, found: Breakdown, model: ModelRun, place: int) -> list[dict[str, Any]]:
    scorer, rows = comparison.scorer.for_part_of(comparison.truth), comparison.problem.split.scored
    y, scores, groups = comparison.problem.dataset.y[rows], model.fit.result().scores, []
    for group, label in enumerate(found.grouping.labels):
        inside = found.grouping.codes == group
        figures = results.figures(
            scorer.measure(y[inside], rows[inside], scores[inside], comparison.threshold_of(model))
        )
        beyond = []
        for metric, name in enumerate(found.metrics):
            value, low, high = found.figures[:, group, place, metric, 0].tolist()
            figures["metrics"].setdefault(name, value)
            if not np.isnan(low):
                figures["intervals"].setdefault(name, [low, high])
            if found.p_values[group, place, metric, 0] < LEVEL:
                beyond.append(name)
        about = {"column": " × ".join(found.grouping.columns), "level": label, "rows": int(inside.sum())}
        judged = not found.too_few[group, place, :, 0].all()
        groups.append(about | figures | {"beyond_chance": beyond, "too_small": not judged})
    return groups


def _segment(segments: Segments, segment: Segment) -> dict[str, Any]:
    return {
        "columns": list(dict.fromkeys(condition.column for condition in segment.conditions)),
        "rule": segment.rule,
        "rows": segment.rows,
        "against": None if segment.beaten is None else segments.titles[segment.beaten],
        **{name: getattr(segment, name) for name in ("error", "other_error", "cost", "other_cost", "p_value")},
    }


def _row(found: Explanations, model: ModelRun) -> dict[str, Any] | None:
    if (own := next((each for each in found.done if each.model is model), None)) is None:
        return None
    shares, code, comparison = own.contributions.result(), found.code, found.comparison
    flip = None if own.flip.error else own.flip.result()
    changes = {each.column: in_own_units(comparison, each.column, each.value) for each in flip.changes} if flip else {}
    return {
        "class": comparison.problem.dataset.classes[code],
        "predicted": found.answer(own, shares.probability),
        "base": float(shares.base[code]),
        "probability": float(shares.probability[code]),
        "contributions": shares.by_column(code),
        "words": shares.by_word(code),
        "standard_error": float(shares.errors[:, code].max(initial=0)),
        "flip": flip
        and {
            "changes": {name: str(new) if isinstance(new, pd.Timestamp) else new for name, new in changes.items()},
            "probability": float(flip.scores[code]),
        },
    }


def text(report: Report) -> str:
    comparison, segments = report.comparison, report.segments
    done = [finding.brief for finding in findings_of(comparison.plot_data.prepared)]
    blocks = [" ".join([results.heading(comparison), *done])]
    blocks += [f"{model.title} failed. {model.error}" for model in comparison.models if model.error]
    for found in report.breakdowns:
        table = group_table(found).set_index(["group", "rows", "model"])[list(found.metrics)]
        for name in found.metrics:
            table[name] = ["undefined" if np.isnan(value) else figure_text(name, value) for value in table[name]]
        shown = table.rename(columns=lambda name: GROUP_METRICS[name].title).to_string()
        blocks.append("\n".join([f"By {' and '.join(found.grouping.columns)}", shown, *sentences_of(found)]))
    lines = [
        f"{segments.titles[s.model]}, where {s.rule}: {segments.figures(s)}." for s in segments.worst + segments.wins
    ]
    blocks.append("\n".join(["Segments", *(lines or ["None was confirmed."]), segments.method]))
    if report.doubted is not None and len(report.doubted):
        rows = listing(report.doubted.index + 1, MOST_LISTED)
        blocks.append(f"Every model doubts the label of {counted(len(report.doubted), 'row')}: {rows}. {CAUTION}")
    if report.importances and (names := ranked(list(report.importances.values()))[:MOST_LISTED]):
        own = {
            m.title: report.importances[m.slot]["importance"] for m in comparison.models if m.slot in report.importances
        }
        blocks.append(
            f"AUC lost when a column is shuffled\n{pd.DataFrame(own).loc[names].map(wording.number).to_string()}"
        )
    if (row := report.row) and row.done:
        shares, table = contribution_table(row, row.code).map("{:+.3f}".format), row.table(row.code).set_index("Model")
        flips = [f"{title}: {flip}" for title, flip in table.iloc[:, -1].items()]
        blocks.append(f"{row.row.heading}\n{table.iloc[:, :-1].rename_axis(None).to_string()}\n\n{shares.to_string()}")
        blocks.append("\n".join([table.columns[-1], *flips]))
    return "\n\n".join([*blocks, "\n".join([*report.notes, *results.notes(comparison)])]).strip()


def contribution_table(found: Explanations, code: int) -> pd.DataFrame:
    """A column for each model, and a row for each feature with its value, or word. The largest come first."""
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
