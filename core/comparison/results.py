"""A finished comparison as a JSON document, a DataFrame, or text."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from .. import wording
from ..evaluation.by_class import MOST_ON_A_PAGE, confused_pairs
from ..evaluation.gains import GAINS, gains
from ..evaluation.metrics import Measures
from ..evaluation.phrases import about_stakes, flagged_rows
from .caveats import caveats
from .comparison import Comparison
from .in_full import measures_in_full
from .model_run import ModelRun
from .own_stakes import stakes_saving
from .paired_tests import paired_tests, verdict
from .preface import preface_of
from .promise import promise_of
from .recommendation import EVERY_ROW_OPTION
from .saving import Saving, is_wanted, saving_on_board


def document(comparison: Comparison) -> dict[str, Any]:
    """All the results of a comparison, ready to be written as JSON."""
    labels, picture = comparison.problem.dataset.labels, comparison.pictures.layout
    recommendation, saving = comparison.recommendation, _saving(comparison)
    return {
        **preface_of(comparison).document,
        "target": comparison.problem.dataset.target,
        "labels": list(labels.names) if labels else None,
        "features": list(comparison.problem.dataset.features.columns),
        "classes": list(comparison.classes),
        "positive": comparison.positive if comparison.two_class else None,
        "threshold": _threshold(comparison),
        "review_above": comparison.scorer.pair[0] if comparison.two_class and comparison.scorer.reviews else None,
        "own_stakes": comparison.scorer.by_row,
        "scored_on": comparison.problem.split.description,
        "repeats": comparison.problem.split.repeats,
        "notes": notes(comparison),
        "findings": [finding.document for finding in comparison.findings],
        "picture": {"kind": "scores" if picture is None or picture.error else picture.result().kind},
        "recommended": recommendation and recommendation.title,
        "recommendation": recommended(comparison),
        "cannot_tell": list(recommendation.unsettled) if recommendation else [],
        "chosen": comparison.chosen.title if comparison.models else None,
        "baselines": _baselines(comparison),
        "saving": saving and saving.document,
        "models": [_model(comparison, c) | {"agreement": comparison.agreement(c)} for c in comparison.runs],
        "pairs": [asdict(test) | {"interval": list(test.interval)} for test in paired_tests(comparison)],
    }


def recommended(comparison: Comparison, score: str = "") -> str:
    """Says which model is recommended and why, what is still in doubt, and which other is decided on, if one is.

    It is empty where there is nothing to choose between. A `score`, such as "an AUC of 0.9", is given with the model.
    This waits for every fit.
    """
    if not comparison.models[1:] or (recommendation := comparison.recommendation) is None:
        return ""
    chosen = comparison.chosen.title
    overruled = "" if chosen == recommendation.title else f"The decision is about {chosen} instead."
    return " ".join(filter(None, [recommendation.with_score(score), overruled, recommendation.doubt]))


def advice(comparison: Comparison) -> str:
    """The recommendation for a caller of a command or a function, with the option that would settle any doubt."""
    return _with_remedy(recommended(comparison), _is_unsettled(comparison))


def _is_unsettled(comparison: Comparison) -> bool:
    """Whether fitting every model on every row might change the recommendation."""
    return bool(comparison.models[1:] and comparison.recommendation and comparison.recommendation.unsettled)


def _with_remedy(said: str, needed: bool) -> str:
    """A sentence, followed if `needed` by the option that uses every row."""
    return f"{said} {EVERY_ROW_OPTION}" if needed else said


def _saving(comparison: Comparison) -> Saving | None:
    return saving_on_board(comparison, comparison.chosen) if comparison.models else None


def total_saving(comparison: Comparison) -> str:
    """Says what the chosen model saves in all; empty unless the user has given costs or a volume."""
    saving = _saving(comparison) if is_wanted(comparison) else None
    return f"{comparison.chosen.title}: {' '.join(saving.sentences)}" if saving else ""


def _baselines(comparison: Comparison) -> dict[str, Any] | None:
    """What the scored rows come to with no model. Net benefit is at the chosen model's threshold."""
    if not comparison.two_class or not comparison.models or comparison.chosen.error:
        return None
    truth, at = comparison.truth, np.array([comparison.threshold_of(comparison.chosen)])
    payoffs, found = comparison.scorer.payoffs(truth, comparison.problem.split.scored), {}
    for name, score in (("flag_everyone", np.inf), ("flag_no_one", -np.inf)):
        gained = gains(truth, np.full(len(truth), score), at, payoffs, quick=True)
        found[name] = {metric: None if np.isnan(value := gained[metric][0, 0]) else float(value) for metric in GAINS}
    return found


def needs_no_model(comparison: Comparison) -> str:
    """Advice for when flagging everyone earns as much as any model does; otherwise empty. Waits for the fits."""
    models, scorer = comparison.fitted, comparison.scorer
    if not (models and scorer.two_class and scorer.decision.earns) or scorer.budgeted:
        return ""
    everyone = scorer.payoffs(comparison.truth, comparison.problem.split.scored).if_flagged.sum()
    if everyone <= 0 or any(
        (comparison.measures(run).estimates["profit"].value or 0) > everyone + 1e-6 for run in models
    ):
        return ""
    earned = comparison.experiment.money.amount(everyone)
    return (
        f"With these gains, flagging everyone is best: it earns {earned}, and no model earns more. "
        "A model helps only if you cannot reach everyone. If so, set a budget."
    )


def _threshold(comparison: Comparison) -> float | None:
    """The threshold that all the models stand at, if there is one."""
    if not comparison.two_class:
        return None
    if comparison.experiment.decision.rule is None and not comparison.problem.has_raw_scores:
        return comparison.threshold
    picked = {comparison.cut_off_of(model) for model in comparison.fitted}
    return picked.pop() if len(picked) == 1 else None


def notes(comparison: Comparison) -> list[str]:
    """The JSON's notes: the remarks, and those things to check that are not among its findings."""
    others = [each.brief for each in preface_of(comparison).to_check if each.code in ("target", "warning", "left_out")]
    return [*remarks(comparison), *others]


def remarks(comparison: Comparison) -> list[str]:
    """What follows the results: how the table was read, which rows were left out, and any warnings."""
    read, pointless = comparison.prepared.table.notes, needs_no_model(comparison)
    by_row = about_stakes(comparison.scorer, comparison.problem.split.scored)
    return [*read, *comparison.problem.dataset.notes, *caveats(comparison), *filter(None, [by_row, pointless])]


def _model(comparison: Comparison, model_run: ModelRun) -> dict[str, Any]:
    """One model's entry in the JSON: its spec, threshold, metrics and notes."""
    about: dict[str, Any] = {
        "name": model_run.name,
        "title": model_run.title,
        "spec": str(model_run.spec) if model_run.spec else None,
        "error": model_run.error,
    }
    if model_run.error:
        nothing = {"threshold": None, "flags": None, "confusion": None, "metrics": dict.fromkeys(comparison.metrics)}
        return about | nothing | {"intervals": {}, "undefined": {}, "notes": []}
    notes = [*_about_direction(comparison, model_run), *model_run.notes]
    if model_run.fit.result().squashed:
        notes.insert(0, "Its scores are uncalibrated.")
    if promise := promise_of(comparison, model_run):
        about["promise"] = promise.document
    if saving := stakes_saving(comparison, model_run):
        about["stakes_saving"] = saving.document
    return about | {
        **cut_off(comparison, model_run),
        **figures(measures_in_full(comparison, model_run)),
        "notes": notes,
    }


def cut_off(comparison: Comparison, model: ModelRun) -> dict[str, Any]:
    """A model's threshold as it would be typed, and the side of it that is flagged, as plain values for JSON."""
    if not comparison.two_class:
        return {"threshold": None, "flags": None}
    return {"threshold": comparison.cut_off_of(model), "flags": "below" if model.negated else "above"}


def _about_direction(comparison: Comparison, model: ModelRun) -> list[str]:
    """Whether a column of scores runs backwards or has been turned, to go wherever its metrics go."""
    about = [each for each in comparison.score_findings if model.is_column and each.columns == (model.name,)]
    return [f"{each.headline} {each.why}" for each in about]


def figures(measures: Measures) -> dict[str, Any]:
    """One model's confusion matrix, metrics and intervals, as plain values for JSON."""
    estimates = measures.estimates.items()
    return {
        "confusion": measures.counts.tolist(),
        "metrics": {name: estimate.value for name, estimate in estimates},
        "intervals": {name: list(estimate.interval) for name, estimate in estimates if estimate.interval},
        "undefined": {name: estimate.reason for name, estimate in estimates if estimate.value is None},
    }


def leaderboard(comparison: Comparison) -> pd.DataFrame:
    """A table with a row for each model: its settings, metrics, error and notes."""
    rows = []
    for model_run in comparison.runs:
        model = _model(comparison, model_run)
        rows.append({"model": model_run.title, "spec": model["spec"], **model["metrics"], "error": model["error"]})
        rows[-1]["notes"] = " ".join(model["notes"])
    names = comparison.metrics
    return pd.DataFrame(rows, columns=["model", "spec", *names, "error", "notes"]).astype(dict.fromkeys(names, float))


def flagging(comparison: Comparison) -> str:
    """One sentence on the rule that turns scores into answers."""
    threshold = _threshold(comparison)
    sides = " or ".join(sorted({"below" if model.negated else "above" for model in comparison.models})) or "above"
    at = "each model's own threshold" if threshold is None else wording.threshold(threshold)
    rule = f"'{comparison.scorer.shown_positive}' is flagged {sides} {at}"
    if threshold is not None and len(comparison.models) == 1 and not comparison.chosen.error:
        rule = f"'{comparison.scorer.shown_positive}' is flagged {comparison.flagging(comparison.models[0])}"
    if comparison.scorer.budgeted:
        which = comparison.experiment.decision.budget_text + (" by expected value" if comparison.scorer.by_row else "")
        rule = f"Each model flags {which} as '{comparison.scorer.shown_positive}'"
    elif comparison.scorer.sets_thresholds:
        rule = f"'{comparison.scorer.shown_positive}' is flagged {flagged_rows(comparison.scorer)}"
    elif not comparison.two_class:
        rule = f"The metrics are means over the {len(comparison.classes)} classes"
    return f"{rule}."


def text(comparison: Comparison) -> str:
    """The results as plain text: the recommendation, the leaderboard, the verdict, and each model's matrix."""
    models, metrics = [_model(comparison, model_run) for model_run in comparison.runs], comparison.metrics
    table = pd.DataFrame(
        [[wording.number(model["metrics"][name]) for name in metrics] for model in models if not model["error"]],
        index=[model["title"] for model in models if not model["error"]],
        columns=[metric.title for metric in metrics.values()],
    )
    blocks = [str(preface_of(comparison)), *filter(None, [advice(comparison)]), flagging(comparison)]
    if len(table):
        blocks += filter(None, [total_saving(comparison), table.to_string()])
    if (ahead := verdict(comparison, paired_tests(comparison, only_auc=True), "roc_auc")).text:
        blocks.append(_with_remedy(ahead.text, ahead.cannot_tell and not _is_unsettled(comparison)))
    for model_run, model in zip(comparison.runs, models, strict=True):
        lines = [f"{model['title']} ({model['spec'] or model['name']})"]
        if model["error"]:
            lines.append(f"Failed. {model['error']}")
        else:
            lines.append(matrix_text(comparison, model["confusion"]))
            if model_run.choice and not comparison.scorer.by_row:  # no one score marks where such a budget ends
                picked = "to meet the budget" if comparison.scorer.budgeted else "on the training rows"
                picked = "from all the out-of-fold scores" if comparison.nests else picked
                lines.append(f"Threshold {wording.threshold(model['threshold'])}, picked {picked}.")
            if "promise" in model:
                lines.append(model["promise"]["text"])
            if saving := stakes_saving(comparison, model_run):
                lines.append(saving.sentence)
            if model_run.raw_cut_off is not None:
                lines.append(f"It flags scores {comparison.cut_off_text(model_run)}.")
            if interval := model["intervals"].get("roc_auc"):
                lines.append(f"95% interval of the AUC: {wording.span(interval)}.")
            lines += [
                f"{metrics[name].title} is undefined. {why}"
                for name, why in model["undefined"].items()
                if name in metrics
            ]
        blocks.append("\n".join(lines + model["notes"]))
    return "\n\n".join([*blocks, "\n".join(remarks(comparison))]).strip()


def matrix_caption(comparison: Comparison) -> str:
    """Says how to read a matrix of the classes, and names their target where they need it."""
    heading = comparison.problem.dataset.class_heading
    return f"True classes of '{heading}' down, predicted across" if heading else "True classes down, predicted across"


def matrix_text(comparison: Comparison, confusion: Any) -> str:
    """A confusion matrix as a text table. One that is too large for a page gives way to its commonest mistakes."""
    if len(comparison.classes) > MOST_ON_A_PAGE:
        pairs = confused_pairs(np.asarray(confusion), comparison.classes)
        heading = f"The most confused pairs of classes, of {len(pairs):,}:"
        return f"{heading}\n{pairs.head(10).to_string(index=False)}" if len(pairs) else "It made no mistakes."
    matrix = pd.DataFrame(confusion, index=list(comparison.classes), columns=list(comparison.scorer.answer_names))
    heading = comparison.problem.dataset.class_heading
    return matrix.rename_axis(columns=f"{heading}{', ' if heading else ''}true \\ predicted").to_string()
