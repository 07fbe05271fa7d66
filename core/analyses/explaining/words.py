"""All that is explained about a board, as a JSON document or as text."""

from typing import Any

import numpy as np
import pandas as pd

from ... import wording
from ...comparison import results
from ...comparison.comparison import Comparison
from ...comparison.in_full import measures_in_full
from ...comparison.model_run import ModelRun
from ...comparison.preface import preface_of
from ...errors import counted, listing
from ...evaluation.gaps import LEVEL
from ..odds import words as odds
from .breakdown import GROUP_METRICS, Breakdown, figure_text
from .columns import in_own_units
from .doubts import CAUTION
from .importance import ranked
from .one_row import Explanations
from .report import Report, contribution_table, group_table, sentences_of
from .segments import Segment, Segments
from .word_reliance import METHOD, word_table

MOST_LISTED = 10


def document(report: Report) -> dict[str, Any]:
    """The whole report as a JSON document."""
    comparison, row, doubted = report.comparison, report.row, report.doubted
    similar = row.similar.result() if row and not row.similar.error else None
    return {
        **preface_of(comparison).document,
        "target": comparison.problem.dataset.target,
        "classes": list(comparison.classes),
        "positive": comparison.positive if comparison.two_class else None,
        "scored_on": comparison.problem.split.counted_description,
        "notes": [*results.notes(comparison), report.segments.method, *report.notes],
        "findings": [finding.document for finding in comparison.findings],
        "models": [_model(report, model) for model in comparison.models],
        "gaps": [text for found in report.breakdowns for text in sentences_of(found)],
        "doubted": None if doubted is None else [int(position) + 1 for position in doubted.index],
        "similar": None if similar is None else [int(position) + 1 for position in similar.index],
    }


def _model(report: Report, model: ModelRun) -> dict[str, Any]:
    comparison, segments = report.comparison, report.segments
    about = {"name": model.name, "title": model.title, "error": model.error}
    about |= odds.document(report.odds_ratios.get(model.slot))
    if model.error:
        return about | {"groups": [], "segments": [], "wins": [], "importances": [], "words": [], "row": None}
    place, weighed = segments.titles.index(model.title), report.importances.get(model.slot, pd.DataFrame())
    return about | {
        **results.cut_off(comparison, model),
        **results.figures(measures_in_full(comparison, model)),
        "groups": [group for found in report.breakdowns for group in _groups(comparison, found, model, place)],
        "segments": [_segment(segments, each) for each in segments.worst if each.model == place],
        "wins": [_segment(segments, each) for each in segments.wins if each.model == place],
        "importances": [
            {"column": name, "importance": weight["importance"], "interval": [weight["low"], weight["high"]]}
            for name, weight in weighed.iterrows()
        ],
        "words": [
            {"column": w.column, "word": w.word, "class": w.label, "rows": w.rows, "adds": w.adds[model.slot]}
            for w in report.words
            if model.slot in w.adds
        ],
        "row": report.row and _row(report.row, model),
    }


def _groups(comparison: Comparison, found: Breakdown, model: ModelRun, place: int) -> list[dict[str, Any]]:
    scorer, rows = comparison.scorer.for_part_of(comparison.truth), comparison.problem.split.scored
    y, scores, groups = comparison.problem.dataset.y[rows], model.fit.result().scores, []
    nested, threshold = comparison.nested(model), comparison.threshold_of(model)
    for group, label in enumerate(found.grouping.labels):
        inside = found.grouping.codes == group
        measured = results.figures(
            scorer.measure(y[inside], rows[inside], scores[inside], threshold, nested=nested and nested.among(inside))
        )
        beyond = []
        for metric, name in enumerate(found.metrics):
            value, low, high = found.figures[:, group, place, metric, 0].tolist()
            measured["metrics"].setdefault(name, value)
            if not np.isnan(low):
                measured["intervals"].setdefault(name, [low, high])
            if found.p_values[group, place, metric, 0] < LEVEL:
                beyond.append(name)
        about = {"column": " × ".join(found.grouping.columns), "level": label, "rows": int(inside.sum())}
        judged = not found.too_few[group, place, :, 0].all()
        groups.append(about | measured | {"beyond_chance": beyond, "too_small": not judged})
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
    if (explanation := next((each for each in found.done if each.model is model), None)) is None:
        return None
    shares, code, comparison = explanation.contributions.result(), found.code, found.comparison
    flip = None if explanation.flip.error else explanation.flip.result()
    changes = {each.column: in_own_units(comparison, each.column, each.value) for each in flip.changes} if flip else {}
    return {
        "class": comparison.problem.dataset.classes[code],
        "predicted": comparison.scorer.answer_names[found.answer(explanation, shares.probability)],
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
    """The whole report as text for a terminal."""
    comparison, segments = report.comparison, report.segments
    blocks = [str(preface_of(comparison)), results.flagging(comparison)]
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
        by_model = {
            m.title: report.importances[m.slot]["importance"] for m in comparison.models if m.slot in report.importances
        }
        losses = pd.DataFrame(by_model).loc[names].map(wording.number, na_action="ignore")
        blocks.append(f"AUC lost when a column is shuffled\n{losses.fillna('not weighed').to_string()}")
    ratios = report.odds_ratios
    blocks += [odds.text(model.title, ratios[model.slot]) for model in comparison.models if model.slot in ratios]
    if report.words:
        added = word_table(report.words, comparison.models).map("{:+.3f}".format)
        blocks.append(f"Words that the models rely on\n{added.to_string()}\n{METHOD}")
    if (row := report.row) and row.done:
        shares, table = contribution_table(row, row.code).map("{:+.3f}".format), row.table(row.code).set_index("Model")
        flips = [f"{title}: {flip}" for title, flip in table.iloc[:, -1].items()]
        blocks.append(f"{row.row.heading}\n{table.iloc[:, :-1].rename_axis(None).to_string()}\n\n{shares.to_string()}")
        blocks.append(row.method)
        blocks.append("\n".join([table.columns[-1], *flips]))
    return "\n\n".join([*blocks, "\n".join([*report.notes, *results.remarks(comparison)])]).strip()
