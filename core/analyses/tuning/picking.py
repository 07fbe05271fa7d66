"""Says which kind of calibration, or of rebalancing, to use: the simplest, unless another is clearly better."""

from collections.abc import Sequence
from dataclasses import dataclass

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...evaluation.formulas import are_probabilities
from ...evaluation.metrics import NOT_PROBABILITIES
from ...evaluation.paired import PairedTest, holm
from ...evaluation.reliability import chance_ece
from .gain import is_clear, score_shown
from .variants import confidence, why_unscored

# The Brier score is proper, so only truer probabilities improve it. Average precision is moved by no threshold, so
# rebalancing gets no credit for what moving the threshold would do as well.
JUDGED_BY = {"calibration": "brier", "rebalance": "average_precision"}
_NAMES = {
    "calibration": {"none": "no calibration", "sigmoid": "Platt calibration", "isotonic": "isotonic calibration"},
    "rebalance": {"none": "no rebalancing", "weights": "class weights", "smote": "SMOTE"},
}


@dataclass(frozen=True)
class Pick:
    """Which kind to use, as a sentence. Where the rows allow a pick, it has the setting's value and its name."""

    text: str
    value: str | None = None
    name: str = ""


def pick(board: Comparison, setting: str, tests: Sequence[PairedTest], title: str) -> Pick:
    """Picks among the variants of the model called `title`, from their paired tests by `JUDGED_BY`."""
    if board.problem.split.mode == "train":
        return Pick("There is no fair pick on the rows that fitted the model. Score on validation rows to get one.")
    metric, models = JUDGED_BY[setting], board.models
    scores = {
        at: found
        for at, model in enumerate(models)
        if not (why_unscored(model) or (setting == "calibration" and _needs_calibration(model)))
        and (found := board.measures(model).estimates[metric].value) is not None
    }
    if not scores:
        return Pick("No kind could be scored, so there is nothing to pick.")

    def better_than(base: int, rivals: Sequence[int]) -> list[int]:
        p_values = {test.a + test.b - base: test.p_value for test in tests if base in (test.a, test.b)}
        if not (rivals := [at for at in rivals if at != base]):
            return []
        adjusted = holm([p_values.get(at, 1.0) for at in rivals])
        return [at for at, p in zip(rivals, adjusted, strict=True) if is_clear(metric, scores[base], scores[at], p)]

    simplest = min(scores)
    winners = better_than(simplest, [*scores])
    chosen = next((at for at in winners if not better_than(at, winners)), simplest)
    value, name = _value(models[chosen], setting), _name(models[chosen], setting)
    score = score_shown(metric, scores[chosen])
    advice = f"For {title}, use {name}"
    if winners:
        gain = "its probabilities are clearly truer" if setting == "calibration" else "it ranks the rows clearly better"
        against = f"{wording.number(scores[simplest])} with {_name(models[simplest], setting)}"
        return Pick(f"{advice}: {gain}, with {score} against {against}.", value, name)
    return Pick(f"{advice}: {_why_simplest(board, setting, score, alone=len(scores) == 1)}.", value, name)


def _why_simplest(board: Comparison, setting: str, score: str, alone: bool) -> str:
    if alone:
        return "no other kind could be scored"
    if setting == "rebalance":
        instead = "moving the threshold" if board.two_class else "raising the cost of missing it"
        return f"no kind clearly beats its {score}, and {instead} catches more of a rare class just as well"
    if _needs_calibration(board.models[0]):
        return f"this model's own scores are not probabilities, and no other kind clearly beats its {score}"
    return f"neither Platt nor isotonic is shown to improve on its {score}"


def _needs_calibration(model: ModelRun) -> bool:
    """Whether a variant lacks the calibration without which its scores are margins, or are inflated by rebalancing."""
    spec = model.spec
    assert spec is not None
    return spec["calibration"] == "none" and (
        spec.classifier.calibration != "none" or (not model.error and model.distorted)
    )


def _value(model: ModelRun, setting: str) -> str:
    assert model.spec is not None
    return str(model.spec[setting])


def _name(model: ModelRun, setting: str) -> str:
    return _NAMES[setting].get(_value(model, setting), model.title.lower())


def about_given_scores(comparison: Comparison, model: ModelRun) -> str:
    """Says how well calibrated a column of scores is. It has no model, so there is no kind to pick."""
    if not are_probabilities(model.fit.result().scores):
        return NOT_PROBABILITIES
    ece = score_shown("ece", comparison.measures(model).estimates["ece"].value)
    perfect = wording.number(chance_ece(confidence(comparison, model)))
    return f"{model.title} has {ece}, where perfect probabilities would show about {perfect} on these rows."
