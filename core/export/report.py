"""One HTML file that holds the whole board, and needs no server."""

import base64
from collections.abc import Iterable
from html import escape
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from string import Template

from ..analyses.deciding import sealed, sealed_report
from ..analyses.deciding.threshold import account
from ..analyses.triage import words
from ..analyses.triage.verdict import Verdict
from ..board import ASSETS, PLOTLY_JS, import_map
from ..board.payload import board, to_json
from ..comparison import results
from ..comparison.comparison import Comparison
from ..comparison.summary import dataset_facts
from ..data.reading.notes import without_cells
from ..data.sources import Files
from ..evaluation.thresholds import LEVELS, RULES
from ..fitting.findings import findings_of
from ..parameters import spell
from ..runtime.jobs import JobCache

LIBRARIES = (
    "boundarylab",
    "scikit-learn",
    "numpy",
    "pandas",
    "scipy",
    "plotly",
    "imbalanced-learn",
    "xgboost",
    "xgboost-cpu",
)


def to_report(comparison: Comparison, files: Files, job_cache: JobCache, verdict: Verdict | None = None) -> bytes:
    """Waits for every fit. It holds the drawn points and their scores, but none of their cells and no other rows."""
    whole = board(comparison)
    left_out = [whole.manifest.pop(name, None) for name in ("values", "firstLook")]
    parts = b"".join(part.encode(key) for key, part in whole.parts.items() if key not in left_out)
    page = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        title=escape(comparison.experiment.source.title),
        heading=escape(results.heading(comparison)),
        styles=(ASSETS / "board.css").read_text(encoding="utf-8"),
        sections="".join(_sections(comparison, files, job_cache, verdict)),
        modules=import_map("board"),
        manifest=to_json(whole.manifest).decode().replace("<", "\\u003c"),
        parts=base64.b64encode(parts).decode(),
        plotly=PLOTLY_JS.read_text(encoding="utf-8").replace("</script", "<\\/script"),
    )
    return page.encode()


def _section(title: str, lines: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines if line)
    return f"<section><h2>{escape(title)}</h2><ul>{items}</ul></section>" if items else ""


def _sections(comparison: Comparison, files: Files, job_cache: JobCache, verdict: Verdict | None) -> Iterable[str]:
    if comparison.models and not comparison.chosen.error:
        chosen, seal = comparison.chosen, sealed.seal_of(comparison, files, job_cache)
        if comparison.two_class:
            yield _section(f"{chosen.title}, at the saved threshold", account(comparison, chosen, None))
        if seal.current and not (job := sealed.sealed_measures(comparison, chosen, job_cache)).error:
            table = sealed_report.result_table(comparison, job.result()).set_index("Metric")
            figures = [
                f"{metric}: {own.iloc[0]}" + "".join(f"; {name.lower()} {v}" for name, v in own.iloc[1:].items() if v)
                for metric, own in table.iterrows()
            ]
            yield _section(f"{chosen.title} on {seal.rows:,} sealed test rows", [seal.account, *figures])
    yield _section("Triage: what was not checked", verdict.cuts if verdict else ())
    for answer in words.every_answer(verdict) if verdict else ():
        yield _section(f"Triage: {answer.question}", [answer.headline, *answer.details])
    prepared = comparison.plot_data.prepared
    yield _section("Data checks", (f"{finding.headline} {finding.why}" for finding in findings_of(prepared)))
    reading = (without_cells(note, prepared.table.frame.columns) for note in prepared.table.notes)
    yield _section("Data", [*dataset_facts(comparison), *reading, *comparison.warnings])
    yield _section("Models", _models(comparison))
    yield _section("Settings", _settings(comparison))
    yield _section("Library versions", [", ".join(filter(None, map(_version, LIBRARIES)))])


def _models(comparison: Comparison) -> Iterable[str]:
    for model in comparison.models:
        if spec := model.spec:
            own = (f"{knob.name}={spell(spec[knob.name])}" for knob in spec.in_force(comparison.problem.dataset))
            yield f"{model.title}: {spec.name}, with {', '.join(own)}"
        elif not model.is_column:
            yield f"{model.title}: a {model.name}. {model.error or ' '.join(model.notes)}"


def _settings(comparison: Comparison) -> Iterable[str]:
    experiment, two = comparison.experiment, comparison.two_class
    source, split, decision = experiment.source, experiment.split, experiment.decision
    knobs = {knob.label: spell(getattr(source, knob.name)) for knob in getattr(source, "knobs", ())}
    costs = {
        "Positive class": comparison.positive,
        "Threshold": RULES[decision.rule] if decision.rule else f"{comparison.threshold:.6g}",
        "Level of the rule": decision.target if decision.rule in LEVELS else None,
        "A false alarm costs": decision.false_alarm,
        "A miss costs": decision.miss_column or decision.miss,
        "Share of positives in use": decision.prevalence,
    }
    matrix = decision.matrix and " / ".join(", ".join(map(spell, row)) for row in decision.matrix)
    others = {
        "Rows kept together by": split.group or ("equal features" if split.duplicates_together else None),
        "Rows ordered by": split.date,
        "Test file": split.test_file and split.test_file.title,
        "Painted points": len(experiment.painting.points) or None,
        "Seed": experiment.seed,
    }
    given = knobs | (costs if two else {"Costs, true classes in rows": matrix}) | others
    return (f"{name}: {spell(value)}" for name, value in given.items() if value is not None)


def _version(name: str) -> str:
    try:
        return f"{name} {version(name)}"
    except PackageNotFoundError:
        return ""
