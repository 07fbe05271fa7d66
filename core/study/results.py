"""A finished comparison as a JSON document, a DataFrame, or text."""

from typing import Any

import pandas as pd

from .. import wording
from ..evaluation.metrics import METRICS
from .comparison import Comparison, Contender


def document(comparison: Comparison) -> dict[str, Any]:
    return {
        "target": comparison.problem.dataset.target,
        "features": list(comparison.problem.dataset.features.columns),
        "classes": list(comparison.classes),
        "positive": comparison.positive if comparison.two_class else None,
        "threshold": comparison.threshold if comparison.two_class else None,
        "scored_on": comparison.problem.split.description,
        "notes": notes(comparison),
        "models": [_model(comparison, contender) for contender in comparison.contenders],
    }


def notes(comparison: Comparison) -> list[str]:
    dataset = comparison.problem.dataset
    return [*comparison.scene.prepared.table.notes, *dataset.notes, *dataset.warnings]


def _model(comparison: Comparison, contender: Contender) -> dict[str, Any]:
    about: dict[str, Any] = {
        "name": contender.name,
        "title": contender.title,
        "spec": str(contender.spec) if contender.spec else None,
        "error": contender.error,
    }
    if contender.error:
        nothing = dict.fromkeys(METRICS)
        return about | {"confusion": None, "metrics": nothing, "intervals": {}, "undefined": {}, "notes": []}
    measures, fit = comparison.measures(contender), contender.fit.result()
    estimates = measures.estimates.items()
    return about | {
        "confusion": measures.confusion.tolist(),
        "metrics": {name: estimate.value for name, estimate in estimates},
        "intervals": {name: list(estimate.interval) for name, estimate in estimates if estimate.interval},
        "undefined": {name: estimate.reason for name, estimate in estimates if estimate.value is None},
        "notes": [*fit.notes, *["Its scores are uncalibrated."] * fit.squashed],
    }


def leaderboard(comparison: Comparison) -> pd.DataFrame:
    rows = []
    for contender in comparison.contenders:
        model = _model(comparison, contender)
        rows.append({"model": contender.title, "spec": model["spec"], **model["metrics"], "error": model["error"]})
    return pd.DataFrame(rows, columns=["model", "spec", *METRICS, "error"]).astype(dict.fromkeys(METRICS, float))


def heading(comparison: Comparison) -> str:
    rule = (
        f"'{comparison.positive}' is flagged above {wording.threshold(comparison.threshold)}"
        if comparison.two_class
        else f"{len(comparison.classes)} classes, with means over them"
    )
    return f"Predicting '{comparison.problem.dataset.target}' on {comparison.problem.split.description}; {rule}."


def text(comparison: Comparison) -> str:
    models = document(comparison)["models"]
    table = pd.DataFrame(
        [[wording.number(model["metrics"][name]) for name in METRICS] for model in models if not model["error"]],
        index=[model["title"] for model in models if not model["error"]],
        columns=[metric.title for metric in METRICS.values()],
    )
    blocks = [heading(comparison), *([table.to_string()] if len(table) else [])]
    for model in models:
        lines = [f"{model['title']} ({model['spec'] or model['name']})"]
        if model["error"]:
            lines.append(f"Failed. {model['error']}")
        else:
            matrix = pd.DataFrame(model["confusion"], index=list(comparison.classes), columns=list(comparison.classes))
            lines.append(matrix.rename_axis(columns="true \\ predicted").to_string())
            if interval := model["intervals"].get("roc_auc"):
                lines.append(f"95% interval of the AUC: {wording.span(interval)}.")
            lines += [f"{METRICS[name].title} is undefined. {why}" for name, why in model["undefined"].items()]
        blocks.append("\n".join(lines + model["notes"]))
    return "\n\n".join([*blocks, "\n".join(notes(comparison))]).strip()
