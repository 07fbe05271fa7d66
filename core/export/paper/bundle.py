"""Gathers the files for a paper: the charts, the tables and the methods."""

import re
from collections.abc import Iterable

from ...analyses.deciding import sealed
from ...analyses.inspection.odds import forest_of
from ...analyses.odds.ratios import OddsRatios, has_odds_ratios, start_odds_ratios
from ...comparison.comparison import Comparison
from ...data.sources import Files
from ...errors import InputError
from ..spreadsheet import to_csv
from .folder import METHODS
from .methods import methods, to_check
from .performance import Performance, odds_table, performance_table
from .rows_by_class import rows_by_class

ROWS, PERFORMANCE, ODDS = "rows-by-class.csv", "performance.csv", "odds-ratios"
# What Markdown would take for markup. An underscore inside a word is none.
_MARKUP = re.compile(r"[\\`*$~]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|(?<=\])[(\[:]")


def paper_files(comparison: Comparison, files: Files, tuning: str = "") -> dict[str, bytes]:
    """Each file for a paper, by its name. It waits for every fit, and raises InputError if the chosen model failed.

    `tuning` is a sentence on how a search chose the models' settings, where the caller knows that.
    """
    from . import charts, drawing

    if not comparison.models or comparison.chosen.error:
        why = comparison.chosen.error if comparison.models else "The board is empty."
        raise InputError(f"There are no results for a paper, since the chosen model gave no answers. {why}")
    job_cache, main, checks = comparison.job_cache, comparison.chosen, to_check(comparison)
    found = [Performance.of(comparison, model) for model in comparison.fitted]
    seal, test = sealed.seal_of(comparison, files, job_cache) if comparison.test_rows else None, None
    if seal and seal.current:
        if (job := sealed.sealed_measures(comparison, main, job_cache)).error:
            raise InputError(f"The test rows cannot be scored. {job.error}")
        test = job.result()
    made = {ROWS: to_csv(rows_by_class(comparison)), PERFORMANCE: to_csv(performance_table(comparison, found, test))}
    captions = {ROWS: _about_rows(comparison), PERFORMANCE: "Each model's performance, with 95% confidence intervals."}
    printed, odds = list(charts.board_charts(comparison, found)), _odds_ratios(comparison)
    if odds.ratios:
        made[f"{ODDS}.csv"] = to_csv(odds_table(odds))
        captions[f"{ODDS}.csv"] = (
            "Adjusted odds ratios, for one unit of a number, or for a level against its reference."
        )
    if forest := forest_of(odds, comparison.positive, comparison.scorer.shown_positive):
        printed.append(charts.odds_chart(ODDS, forest))
    for each in printed:
        drawn, lacking = drawing.drawn(each.chart)
        made |= {f"{each.name}.{ending}": content for ending, content in drawn.items()}
        captions[f"{each.name}.pdf and .svg"] = each.caption
        if lacking:
            checks.append(f"No font on this computer has the letters {lacking}. The PDF files lack them: use the SVG.")
    paragraphs = methods(comparison, seal, tuning=tuning, odds=odds.method)
    text = ["# Methods", *(f"**{title}.** {_plain(said)}" for title, said in paragraphs)]
    text += ["# Captions", _bullets(f"{name}: {caption}" for name, caption in captions.items())]
    if checks := [*checks, *odds.cautions]:
        text += ["# To check before you submit", _bullets(dict.fromkeys(checks))]
    return {METHODS: ("\n\n".join(text) + "\n").encode(), **made}


def _odds_ratios(comparison: Comparison) -> OddsRatios:
    """The odds ratios of the chosen model if it is logistic, or else of the first that is. No penalty changes them."""
    runs = [run for run in (comparison.chosen, *comparison.fitted) if has_odds_ratios(comparison.problem, run.spec)]
    if not runs:
        return OddsRatios((), (), ())
    job = start_odds_ratios(comparison, runs[0])
    return OddsRatios((), (), (f"There are no odds ratios. {job.error}",)) if job.error else job.result()


def _about_rows(comparison: Comparison) -> str:
    rows = len(comparison.prepared.problem.split.unsealed)
    sealed_rows = f" The {comparison.test_rows:,} rows of the sealed test are left out." if comparison.test_rows else ""
    return f"Characteristics of {rows:,} rows, by class. Percentages are of each column's n.{sealed_rows}"


def _plain(text: str) -> str:
    """A text on one line, as Markdown that shows it as it is."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {_plain(text)}" for text in texts)
