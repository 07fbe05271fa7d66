"""Writes odds ratios as a table, as JSON and as text."""

from typing import Any

import pandas as pd

from ...evaluation.intervals import Estimate
from .ratios import COLLINEAR, CONSTANT, SEPARATED, SEPARATING, TOO_FEW, TOO_LARGE, OddsRatios

HEADING = "Odds ratio (95% interval)"
FEWEST_DIGITS, MOST_DIGITS = 3, 10
_IN_A_CELL = {
    CONSTANT: "constant",
    COLLINEAR: "collinear",
    SEPARATING: "separation",
    SEPARATED: "separation",
    TOO_FEW: "too few rows",
    TOO_LARGE: "unit too large",
}


def ratio_text(estimate: Estimate) -> str:
    """An odds ratio with its interval, in enough digits to tell the ends from each other and from 1; or why not."""
    if estimate.value is None or estimate.interval is None:
        return f"none ({_IN_A_CELL[estimate.reason]})"
    for digits in range(FEWEST_DIGITS, MOST_DIGITS + 1):
        value, low, high = (f"{each:#.{digits}g}".removesuffix(".") for each in (estimate.value, *estimate.interval))
        if len({float(value), float(low), float(high)}) == 3 and 1 not in (float(low), float(high)):
            break
    return f"{value} ({low} to {high})"


def table(found: OddsRatios) -> pd.DataFrame:
    """The odds ratios as a table of texts. It names each one's class if there are several."""
    rows = [(each.label, each.term.column, each.contrast, ratio_text(each.estimate)) for each in found.ratios]
    frame = pd.DataFrame(rows, columns=["Class", "Column", "Comparison", HEADING])
    return frame if frame["Class"].nunique() > 1 else frame.drop(columns="Class")


def document(found: OddsRatios | None) -> dict[str, Any]:
    """The keys that a model has for its odds ratios in JSON. They are empty for a model that has none."""
    ratios = [
        {
            "column": each.term.column,
            "level": each.term.level,
            "reference": each.term.reference,
            "class": each.label,
            "odds_ratio": each.estimate.value,
            "interval": each.estimate.interval and list(each.estimate.interval),
            "undefined": each.estimate.reason or None,
        }
        for each in (found.ratios if found else ())
    ]
    return {"odds_ratios": ratios, "odds_ratio_notes": [*found.cautions, *found.method] if found else []}


def text(title: str, found: OddsRatios) -> str:
    """The odds ratios of the model with this title, for a terminal."""
    rows = [table(found).to_string(index=False)] if found.ratios else []
    return "\n".join([f"Odds ratios for {title}", *rows, *found.cautions, *found.method])
