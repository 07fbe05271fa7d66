"""The opened test as a table, a JSON document, or text."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.caveats import profit_of_whole
from ...comparison.comparison import Comparison
from ...comparison.results import figures, matrix_text
from ...comparison.saving import Saving, is_priced, is_wanted, saving_of
from ...evaluation.metrics import AT_THRESHOLD, Measures
from ...evaluation.sweep import Nested
from .sealed import Seal, judged_on_test, with_test
from .threshold import in_money, with_interval


def trivial_measures(comparison: Comparison) -> dict[str, Measures]:
    """What the test rows come to with no model. Only the metrics of a decision mean anything here."""
    problem, scorer = with_test(comparison)
    y, rows, classes = problem.dataset.y, problem.split.test, len(problem.dataset.classes)
    shares = np.tile(np.bincount(y[problem.split.train], minlength=classes) / len(problem.split.train), (len(rows), 1))
    thresholds = {"Flag everyone": -np.inf, "Flag no one": np.inf} if scorer.two_class else {"One class for all": 0}
    found = {name: scorer.at_any_threshold.measure(y[rows], rows, shares, at) for name, at in thresholds.items()}
    if scorer.reviews and scorer.two_class:
        everyone = Nested(scorer.threshold, flagged=np.zeros(len(rows), bool), reviewed=np.ones(len(rows), bool))
        found["Review everyone"] = scorer.measure(y[rows], rows, shares, nested=everyone)
    elif scorer.reviews and (alike := scorer.measure(y[rows], rows, shares)).estimates["reviewed"].value:
        found["Review everyone"] = alike
    if scorer.by_row:
        found["By stakes alone"] = scorer.measure(y[rows], rows, shares, scorer.threshold_for(shares, rows))
    names = [*AT_THRESHOLD, *(name for name in ("profit", "lift", "reviewed") if name in comparison.metrics)]
    return {
        name: replace(measures, estimates={m: measures.estimates[m] for m in names if m in measures.estimates})
        for name, measures in found.items()
    }


def saving_on_test(comparison: Comparison) -> Saving | None:
    """What the chosen model saves on the opened test rows; None if they cannot show it."""
    return saving_of(judged_on_test(comparison), comparison.experiment.money)


def outcome(comparison: Comparison, test: Measures) -> str:
    """Gives the test's main result: its profit, lift or cost."""
    name, money = comparison.headline[0], comparison.experiment.money
    if name == "profit":
        return f"It earns {in_money(test.estimates[name], money.amount)} on these rows alone."
    said = [f"It costs {in_money(test.estimates['cost'], money.per_row)} per row."] if is_priced(comparison) else []
    if name == "lift":
        said.append(f"Its lift is {with_interval(test.estimates[name])}, where rows picked at random have 1.")
    return " ".join(said)


def how_sure(comparison: Comparison, test: Measures) -> str:
    """Gives the intervals of the test's result and of its saving, for a page that has already stated the saving."""
    said = [outcome(comparison, test)]
    if saving := saving_on_test(comparison):
        said.append(f"Against {saving.rule_text}, the 95% interval on {saving.volume_text} is {saving.interval_text}.")
    return " ".join(filter(None, [*said, other_share(comparison, test)]))


def against_no_model(comparison: Comparison, test: Measures) -> str:
    """Says how the test's result stands against the best that needs no model."""
    saving = saving_on_test(comparison)
    said = [outcome(comparison, test), *(saving.sentences if saving else ()), other_share(comparison, test)]
    return " ".join(filter(None, said))


def other_share(comparison: Comparison, test: Measures) -> str:
    """Warns that a budget flags another share of the test rows than of the board's; empty if it does not."""
    if not (comparison.scorer.budgeted and comparison.experiment.decision.top):
        return ""
    shares = [
        wording.percent(m.estimates["flagged"].value or 0) for m in (test, comparison.measures(comparison.chosen))
    ]
    said = f"The budget is {shares[0]} of these rows and {shares[1]} of the board's, so only the AUCs can be compared."
    return said if shares[0] != shares[1] else ""


def profit_rows(comparison: Comparison) -> str:
    """Says which rows each profit in the result's table adds up, where the board's is estimated from a sample."""
    if not profit_of_whole(comparison):
        return ""
    whole = comparison.problem.split.whole_description.removesuffix(",")
    return f"The last column's profit is that of {whole}. The others are of the {comparison.test_rows:,} test rows."


def result_table(comparison: Comparison, test: Measures) -> pd.DataFrame:
    """The test's metrics, beside those of no model and those on the board."""
    columns = {"Metric": [comparison.metrics[name].title for name in comparison.metrics]}
    columns["Test, with 95% interval"] = [with_interval(test.estimates[name]) for name in comparison.metrics]
    board = {comparison.problem.split.scored_name.capitalize(): comparison.measures(comparison.chosen)}
    for title, other in (trivial_measures(comparison) | board).items():
        columns[title] = [
            wording.number(other.estimates[m].value) if m in other.estimates else "" for m in comparison.metrics
        ]
    return pd.DataFrame(columns)


def why_undefined(comparison: Comparison, test: Measures) -> list[str]:
    """Gives the reason for each metric that the result's table shows as undefined on the test rows."""
    return [
        f"{metric.title} is undefined. {test.estimates[name].reason}"
        for name, metric in comparison.metrics.items()
        if test.estimates[name].value is None
    ]


def document(comparison: Comparison, test: Measures, seal: Seal) -> dict[str, Any]:
    """The test's result, its baselines and the state of the seal, for JSON."""
    record = {"clean": seal.clean, "openings": seal.openings, "rows": seal.rows, "rows_used": seal.used}
    trivial = {
        name.lower().replace(" ", "_"): figures(measures) for name, measures in trivial_measures(comparison).items()
    }
    saving = found.document if (found := saving_on_test(comparison)) else None
    return figures(test) | record | {"message": seal.account, "baselines": trivial, "saving": saving}


def text(comparison: Comparison, test: Measures, seal: Seal) -> str:
    """The test's result and the state of the seal, for a terminal."""
    heading = f"{comparison.chosen.title} on the {seal.rows:,} sealed test rows"
    table = result_table(comparison, test).to_string(index=False)
    lines = [heading, matrix_text(comparison, test.counts), table, *why_undefined(comparison, test)]
    lines += [profit_rows(comparison)]
    lines += [(against_no_model if is_wanted(comparison) else other_share)(comparison, test), seal.account]
    return "\n".join(line for line in lines if line)
