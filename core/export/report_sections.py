"""The report's detail, which follows its first page."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from .. import wording
from ..analyses.data_summary import dataset_facts
from ..analyses.deciding import over_time, sealed, sealed_report
from ..analyses.deciding.reach import tenths_caption, tenths_table, why_no_tenths
from ..analyses.deciding.threshold import board_table
from ..analyses.explaining import importance, word_reliance
from ..analyses.explaining.breakdown import FEWEST_ROWS, GROUP_METRICS, figure_text
from ..analyses.explaining.columns import cells
from ..analyses.explaining.conditions import all_hold, from_stored, rule_of
from ..analyses.explaining.groups import grouping, pooled
from ..analyses.explaining.out_of_fold import start_out_of_fold
from ..analyses.explaining.report import at_thresholds, group_table, sentences_of
from ..comparison.caveats import caveats, profit_of_whole
from ..comparison.comparison import Comparison
from ..comparison.paired_tests import answers_of
from ..comparison.preface import preface_of
from ..comparison.results import recommended
from ..data.checks.shift import Shifts
from ..data.reading.notes import without_advice, without_cells
from ..data.sources import Files, Upload
from ..errors import InputError, counted, listing
from ..experiment.labels import title_of, value_title
from ..experiment.settings import Experiment
from ..models.labels import changes_shown
from ..parameters import spell
from ..runtime.jobs import JobCache
from . import markup
from .outlook import Outlook
from .paper.performance import TITLES, Performance, performance_table

MOST_COLUMNS = 10
SMALL = "†"
_MEANINGS = {
    TITLES["recall"]: "The share of the positives that is caught, also called recall",
    TITLES["specificity"]: "The share of the others that is not flagged",
    TITLES["precision"]: "The share of the flagged that is positive, also called precision",
    TITLES["npv"]: "The share of the unflagged that is not positive",
    TITLES["roc_auc"]: "How often a positive outscores another row; 0.5 is chance",
    TITLES["calibration_slope"]: "1 is right; less means that the scores are too sure",
}
# Said elsewhere, or only looks.
_UNLISTED: tuple[str, ...] = ("target", "positive", "held", "row", "colour", "chart", "bins", "resamples", "absent")
_UNLISTED += ("false_alarm", "miss", "miss_column", "gain", "gain_column", "contact", "review_cost")
_UNLISTED += ("level", "top", "steps")


def judging(comparison: Comparison) -> str:
    """The section that states the question exactly, and says which model is recommended, and why."""
    said = [str(preface_of(comparison).question), recommended(comparison)]
    if comparison.models and (chosen := comparison.chosen).error:
        said.append(f"{chosen.title} gave no answers. {chosen.error}")
    return markup.section("How the models were judged", markup.paragraphs(said))


def sealed_result(comparison: Comparison, files: Files, job_cache: JobCache) -> str:
    """The section with the sealed test's metrics; empty unless it was opened for this decision."""
    title, chosen = "The final test, in full", comparison.chosen
    if chosen.error or not comparison.test_rows:
        return ""
    seal = sealed.seal_of(comparison, files, job_cache)
    if not seal.current or (job := sealed.sealed_measures(comparison, chosen, job_cache)).error:
        return ""
    table = sealed_report.result_table(comparison, job.result())
    table = table[(table.iloc[:, 2] != "") | (table["Metric"] == comparison.metrics["roc_auc"].title)]
    results = (tell(comparison, job.result()) for tell in (sealed_report.outcome, sealed_report.other_share))
    said = [" ".join([f"{chosen.title} on {seal.rows:,} sealed test rows.", *results]).strip()]
    undefined = sealed_report.why_undefined(comparison, job.result())
    return markup.section(
        title,
        markup.paragraphs(said),
        markup.table(table),
        markup.paragraphs([*undefined, sealed_report.profit_rows(comparison), seal.account], "quiet"),
    )


def scored_rows(comparison: Comparison) -> str:
    """Says which rows the board's figures are for. The final test's can be as many, so it tells the two apart."""
    apart = ", and not on the rows that were sealed for the final test" if comparison.test_rows else ""
    return f"On {comparison.problem.split.description}{apart}."


def performance(comparison: Comparison) -> str:
    """The section that judges the chosen model as a diagnostic test is judged; empty with three or more classes."""
    if not comparison.two_class or (chosen := comparison.chosen).error:
        return ""
    found = performance_table(comparison, [Performance.of(comparison, chosen)], None)
    found = found[found["Measure"].isin(_MEANINGS) & found["Estimate"].notna()]
    shown = {"Measure": found["Measure"], "Value (95% interval)": found["For print"], "Count": found["Count"]}
    table = markup.table(pd.DataFrame(shown | {"Meaning": found["Measure"].map(_MEANINGS)}), "meanings")
    about = f"{scored_rows(comparison)} The positives are '{comparison.scorer.shown_positive}'."
    reviews = " Reviewed rows count as decided rightly." if comparison.scorer.reviews else ""
    title = f"{chosen.title} on the {comparison.problem.split.scored_name} rows, measure by measure"
    return markup.section(title, markup.paragraphs([about + reviews], "quiet"), table)


def totals(comparison: Comparison) -> str:
    """The sections that stand in for the live board, in a report that may hold no single row."""
    if not comparison.models:
        return ""
    table, chosen = board_table(comparison).drop(columns="Threshold"), comparison.chosen
    rows = f"{scored_rows(comparison)} The brackets hold 95% intervals."
    about = markup.paragraphs([rows, profit_of_whole(comparison)], "quiet")
    found = markup.section("The models side by side", about, markup.table(table))
    enough = len(comparison.truth) >= 10 * FEWEST_ROWS and not (chosen.error or why_no_tenths(comparison))
    if comparison.two_class and enough:
        about = markup.paragraphs([tenths_caption(comparison)], "quiet")
        found += markup.section(f"{chosen.title}, by tenths", about, markup.table(tenths_table(comparison, chosen)))
    return found


def _fewest_rows(comparison: Comparison) -> int:
    """The fewest rows that a part of the table needs for the report to give its metrics."""
    return 0 if comparison.experiment.write_up.with_rows else FEWEST_ROWS


def groups(comparison: Comparison) -> Iterator[str]:
    """A section for each breakdown that the user kept."""
    write_up, fewest = comparison.experiment.write_up, _fewest_rows(comparison)
    for columns in write_up.breakdowns if comparison.fitted else ():
        title = f"By {' and '.join(columns)}"
        try:
            parts = pooled(grouping(comparison, columns, open_ended=bool(fewest)), fewest)
        except InputError as error:
            yield markup.section(title, markup.paragraphs([f"This breakdown cannot be made now. {error}"]))
            continue
        if fewest and len(parts.levels) < 2:
            yield markup.section(title, markup.paragraphs([f"It does not give two groups of {fewest} rows."]))
            continue
        found = at_thresholds(comparison, parts, breakdowns=len(write_up.breakdowns), fewest_shown=fewest)
        table, said = group_table(found), sentences_of(found)
        table = table[table["model"] == comparison.chosen.title]
        if fewest:
            said.append(f"Groups of under {fewest} rows are pooled, and a rate over fewer rows is left blank.")
        labels = [f"{row.group} (small)" if row.rows < FEWEST_ROWS else row.group for row in table.itertuples()]
        shown = {"Group": labels, "Rows": list(table["rows"].map("{:,}".format))}
        too_few = found.too_few[: len(table), found.titles.index(comparison.chosen.title), :, 0]
        for at, name in enumerate(found.metrics):
            shown[GROUP_METRICS[name].title] = [
                "" if np.isnan(value) else figure_text(name, value) + SMALL * bool(is_thin)
                for value, is_thin in zip(table[name], too_few[:, at], strict=True)
            ]
        caption = (
            f"How {comparison.chosen.title} does in each group, on {comparison.problem.split.counted_description}."
        )
        if any(text.endswith(SMALL) for texts in list(shown.values())[2:] for text in texts):
            caption += f" A figure marked {SMALL} rests on too few rows to be trusted."
        about = markup.paragraphs([caption], "quiet")
        yield markup.section(title, about, markup.table(pd.DataFrame(shown)), markup.bullets(said))


def segments(comparison: Comparison) -> str:
    """The section that gives each model's errors in the segments that the user kept, and outside them."""
    models, scored, lines = comparison.fitted, comparison.problem.split.scored, []
    wrong = {model.title: (answers := answers_of(comparison, model)).y != answers.predicted for model in models}
    for stored in comparison.experiment.write_up.segments:
        try:
            rule = from_stored(stored, comparison.prepared.table)
        except InputError as error:
            lines.append(f"A segment that was kept cannot be found now. {error}")
            continue
        inside = all_hold(rule, cells(comparison, scored, list(dict.fromkeys(each.column for each in rule))))
        if min(inside.sum(), (~inside).sum()) < (fewest := _fewest_rows(comparison)):
            lines.append(f"A segment is left out, since it or the rest has under {fewest} rows.")
            continue
        if not FEWEST_ROWS / 2 <= inside.sum() < len(inside):
            lines.append(f"Where {rule_of(rule)}, there are now too few rows to compare.")
            continue
        rates = "; ".join(
            f"{name} {missed[inside].mean():.0%} against {missed[~inside].mean():.0%}" for name, missed in wrong.items()
        )
        size = counted(int(inside.sum()), "row") + (", a small group" if inside.sum() < FEWEST_ROWS else "")
        lines.append(f"Where {rule_of(rule)} ({size}), wrong there and elsewhere: {rates}.")
    return markup.section("Segments to watch", markup.bullets(lines))


def importances(comparison: Comparison, job_cache: JobCache) -> pd.DataFrame:
    """How much the chosen model relies on each column, the most first; empty if that cannot be found."""
    can_be_asked = comparison.models and not comparison.chosen.error and comparison.chosen.estimator_spec is not None
    jobs = importance.start_importances(comparison, comparison.chosen, job_cache) if can_be_asked else []
    return importance.importances(jobs)


def reliance(comparison: Comparison, found: pd.DataFrame, job_cache: JobCache) -> str:
    """The section on the columns and words that the chosen model relies on most, from its `importances`."""
    if found.empty:
        return ""
    chosen, shown = comparison.chosen, found.head(MOST_COLUMNS)
    rows = shown.itertuples()
    texts = [f"{row.importance:z.3f} ({row.low:z.3f} to {row.high:z.3f})".replace("-", "−") for row in rows]
    about = "The longer the bar, the more the model needs that column: it is the AUC lost when the column is shuffled, "
    about += f"with its 95% interval. {importance.account(comparison)}"
    pieces = (markup.paragraphs([about], "quiet"), markup.bars(shown["importance"], texts))
    return markup.section(f"What {chosen.title} relies on", *pieces, *_words(comparison, job_cache))


def _words(comparison: Comparison, job_cache: JobCache) -> tuple[str, ...]:
    chosen = comparison.chosen
    jobs = {chosen.slot: word_reliance.start_removals(comparison, chosen, job_cache)}
    if not (words := word_reliance.relied_on(comparison, jobs)):
        return ()
    adds = word_reliance.word_table(words, [chosen])[chosen.title]
    return markup.paragraphs([word_reliance.METHOD], "quiet"), markup.bars(adds, map("{:+.3f}".format, adds))


def to_check(comparison: Comparison) -> str:
    """The section that lists what the app's panel does. A shift has a section of its own."""
    things = [each for each in preface_of(comparison).to_check if each.code != "shift"]
    return markup.section("Things to check", markup.bullets(each.message for each in things))


def data(comparison: Comparison) -> str:
    """The section on the data: its size and split, and how it was read."""
    prepared = comparison.prepared
    # What to do if the reading is wrong is for the author, and not for the reader.
    reading = (without_cells(without_advice(note), prepared.table.frame.columns) for note in prepared.table.notes)
    reading = (note.replace("… as ", "some values as ").replace("Read … from", "Read a file from") for note in reading)
    return markup.section("The data", markup.bullets([*dataset_facts(comparison), *reading, *caveats(comparison)]))


def steps(comparison: Comparison) -> str:
    """The section that lists the steps which shaped the table, in words; empty if there are none."""
    said = comparison.prepared.table.shaping.words()
    return markup.section("How the data was prepared", markup.bullets(said)) if said else ""


@dataclass(frozen=True)
class Shifted:
    """What the report says about shift: a section, and whether its first page must warn."""

    section: str = ""
    moved: bool = False


def shift(comparison: Comparison, job_cache: JobCache, outlook: Outlook | None) -> Shifted:
    """The section on whether the results will last: how later rows and any new rows differ from the training rows."""
    shifts, chosen, pieces = comparison.prepared.shifts, comparison.chosen, []
    fewest = _fewest_rows(comparison)

    def differences(found: Shifts, rows: str) -> list[str]:
        said = over_time.shift_sentences(found, rows)
        if fewest and found.found:  # the details name levels and quantiles, which may be those of a few rows
            return [said[0], f"They differ in {listing(each.column for each in found.found)}."]
        return said

    moved = bool(outlook and outlook.shifts.found)
    if outlook and outlook.rows >= fewest:
        said = [*differences(outlook.shifts, "new rows"), *outlook.answers]
        pieces += [markup.paragraphs(said[:1]), markup.bullets(said[1:])]
    if shifts:
        said, periods = differences(shifts, comparison.problem.split.later_name), ""
        moved |= bool(shifts.found)
        if comparison.two_class and not chosen.error:
            jobs = start_out_of_fold(comparison, [chosen], job_cache)
            scored = over_time.Scored.of(
                comparison, chosen, next((job.result() for job in jobs if not job.error), None)
            )
            said += over_time.share_sentences(comparison, scored)
            moved |= scored.positives_moved
            if dates := over_time.date_columns(comparison):
                periods = markup.table(
                    over_time.period_table(comparison, over_time.by_period(comparison, scored, dates[0]))
                )
                about = f"How {chosen.title} did in each period of '{dates[0]}'. A falling AUC means that it is ageing."
                periods = periods and markup.paragraphs([about], "quiet") + periods
        pieces += [markup.paragraphs(said[:1]), markup.bullets(said[1:]), periods]
    return Shifted(markup.section("Will it last?", *pieces), moved)


def settings(comparison: Comparison) -> str:
    """The section that lists the settings which differ from the defaults."""
    experiment, usual, lines = comparison.experiment, Experiment(), []
    for model in comparison.models:
        if model.spec and model.spec.summary:
            lines.append(f"{model.title}: {changes_shown(model.spec)}")
        elif model.spec is None and not model.is_column:
            lines.append(f"{model.title}: a {model.name}. {model.error or ' '.join(model.notes)}")
    for knob in getattr(experiment.source, "knobs", ()):
        if (value := getattr(experiment.source, knob.name)) != knob.default:
            lines.append(f"{knob.label}: {spell(value)}")
    for part in ("task", "split", "decision", "view"):
        in_force, default = getattr(experiment, part), getattr(usual, part)
        for name in (each.name for each in fields(in_force) if each.name not in _UNLISTED):
            if (value := getattr(in_force, name)) != getattr(default, name):
                lines.append(f"{title_of(name).capitalize()}: {_spelt(name, value)}")
    chosen = experiment.decision
    if chosen.rule and chosen.target:
        lines.append(f"Budget: {chosen.budget_text}" if chosen.rule == "budget" else f"At least: {chosen.target:.0%}")
    others = {"Painted points": len(experiment.painting.points), "Seed": experiment.seed}
    lines += [f"{name}: {value}" for name, value in others.items() if value]
    if experiment.sizing == "full":
        lines.append("Every row is used, and no sample.")
    return markup.section("Settings that differ from the defaults", markup.bullets(lines or ["None."]))


def _spelt(name: str, value: object) -> str:
    if isinstance(value, tuple):
        return (" / " if value and isinstance(value[0], tuple) else ", ").join(_spelt(name, each) for each in value)
    if isinstance(value, str):
        return value_title(name, value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (
        value.title if isinstance(value, Upload) else wording.amount(value) if isinstance(value, float) else str(value)
    )
