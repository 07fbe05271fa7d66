"""Answers a search for one model's settings: whether any is clearly better than the present ones, and which to use."""

from dataclasses import dataclass

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...errors import counted
from ...evaluation.metrics import METRICS
from ...experiment.settings import Entry
from ...models.labels import settings_shown
from .gain import is_clear, score_shown
from .outcome import out_of_date
from .outcome import settings_shown as varied
from .search import Search
from .space import searched
from .trials import Trial

MOST_SETTINGS_TOLD = 3


@dataclass(frozen=True)
class Verdict:
    """A search's answer as a sentence, with the trial to use if the present settings should go."""

    text: str
    use: Trial | None = None


def as_it_stands(comparison: Comparison, model: ModelRun, metric: str) -> str:
    """Gives a model's main settings and its score on the board. It starts no fit, and waits for none."""
    assert model.spec is not None
    main = [parameter.name for parameter in searched(model.spec, comparison.problem.dataset)]
    told = settings_shown(model.spec, main[:MOST_SETTINGS_TOLD])
    name = f"{model.title} ({told})" if told else model.title
    if not all(job.future.done() for job in model.jobs):
        return f"{name} is still being fitted."
    if model.error:
        return f"{name} could not be fitted."
    score = comparison.measures(model).estimates[metric].value
    if score is None:
        return f"{name} has no {METRICS[metric].title} on the board's rows."
    return f"{name} has {score_shown(metric, score)} on {comparison.problem.split.description}."


def verdict(search: Search, entry: Entry) -> Verdict:
    """Says which settings to use. The present ones stay unless the best trial is clearly better, row for row."""
    if stale := out_of_date(search, entry):
        return Verdict(stale)
    best, present = search.best(), search.trial_of(entry.spec)
    if best is None or best.score is None:
        return Verdict("No setting was scored, so there is nothing to choose." if search.ended else "Searching…")
    score = f"cross-validated {score_shown(search.metric, best.score.mean)}"
    if not search.ended:
        return Verdict(f"Searching. The best so far is {varied(best)}, with {score}.")
    doubt = " It did not converge in every fold." * best.unconverged
    if present is None:
        return Verdict(f"The best tried is {varied(best)}, with {score}. The present settings were not tried.{doubt}")
    if present.score is None:
        return Verdict(f"Use {varied(best)}, with {score}: the present settings failed.{doubt}", best)
    others, now = sum(bool(trial.score) for trial in search.trials()) - 1, wording.number(present.score.mean)
    if not others:
        return Verdict(f"Only the present settings were scored, with {score}, so there is nothing to choose.")
    if search.merit(best) <= search.merit(present):
        return Verdict(f"Keep the present settings: of {counted(others, 'other')} tried, none beats their {score}.")
    if (p_value := search.p_value(best, present)) is None:
        title = METRICS[search.metric].title
        return Verdict(f"The best is {varied(best)}, with {score} against {now}, but {title} has no paired test.")
    # The best was found by looking, so its p-value is multiplied by the number of rivals (Bonferroni).
    if is_clear(search.metric, before=present.score.mean, after=best.score.mean, adjusted_p=p_value * others):
        return Verdict(f"Use {varied(best)}: it is clearly better, with {score} against {now}.{doubt}", best)
    return Verdict(
        f"Keep the present settings: the best of {counted(others, 'other')}, {varied(best)}, is not clearly better, "
        f"with {score} against {now}."
    )
