"""The part of a paper's methods that says which models were fitted, how they were tuned, and which was chosen."""

import math
from collections.abc import Iterator, Sequence

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...data.dataset import MOST_LEVELS, Dataset
from ...experiment.settings import FOUND
from ...fitting.own_models import OwnModel
from ...models.spec import ModelSpec
from ...parameters import spell
from ...wording import joined

_STEPS = {
    "scale": {"standard": "standardised numbers", "minmax": "numbers scaled from 0 to 1"},
    "text": {
        "counts": "word counts",
        "words": "TF-IDF weights of words and word pairs",
        "tfidf": "TF-IDF weights of words, word pairs and runs of characters",
    },
    "rebalance": {
        "weights": "class weights",
        "oversample": "random oversampling",
        "undersample": "random undersampling",
        "smote": "SMOTE",
    },
    "calibration": {"sigmoid": "Platt calibration on inner folds", "isotonic": "isotonic calibration on inner folds"},
    "multiclass": {"ovr": "one model for each class", "ovo": "one model for each pair of classes"},
    "multilabel": {"relevance": "one model for each label", "powerset": "one class for each set of labels"},
}
_PENALTIES = {0: "a ridge penalty", 1: "a lasso penalty"}


def models(comparison: Comparison, tuning: str) -> Iterator[str]:
    """The sentences on the models. `tuning` says how a search chose the settings, where the caller knows."""
    dataset, runs = comparison.problem.dataset, comparison.fitted
    if specs := [f"{run.title}: {_described(run.spec, dataset)}." for run in runs if run.spec]:
        yield f"We fitted {'this model' if len(specs) == 1 else f'these {len(specs)} models'}. {' '.join(specs)}"
        if dataset.columns.many_levels:
            yield (
                f"Of a category with more than {MOST_LEVELS} levels, the rarer levels were pooled, and the category "
                "was also target-encoded by cross-fitting, except for naive Bayes."
            )
        yield "All imputation, scaling and encoding were learnt from the rows that fitted each model."
    for run in runs:
        if isinstance(own := run.estimator_spec, OwnModel):
            state = "had been fitted elsewhere, and was used as it was" if own.fitted else "was fitted here"
            yield f"{run.title}, our own {run.name}, {state}. [Describe it, and how it was tuned.]"
        elif run.is_column:
            turned = dataset.is_turned(run.name, comparison.positive_index)
            yield (
                f"The column '{run.name}' was judged as a score, with {'low' if turned else 'high'} values pointing to "
                "the positive class."
            )
        if run.spec:
            yield from (f"{run.title}: {note}" for note in run.fit.result().notes)
    yield from _tuning(comparison, [run for run in runs if run.spec], tuning)
    yield from _choice(comparison, runs)


def _described(spec: ModelSpec, dataset: Dataset) -> str:
    """A model in words, with the settings and the preparation that were in force on this data."""
    in_force = [parameter.name for parameter in spec.in_force(dataset)]
    own = [p.name for p in spec.classifier.parameters if p.name in in_force and p.name != "members"]
    settings = f" ({', '.join(f'{name} = {spell(spec[name])}' for name in own)})" if own else ""
    if spec.members:
        settings += f" over {'; '.join(_described(member, dataset) for member in spec.members)}"
    steps = [words[spec[name]] for name, words in _STEPS.items() if name in in_force and spec[name] in words]
    if "l1_ratio" in own and "C" in own:
        penalty = _PENALTIES.get(spec["l1_ratio"], "an elastic-net penalty")
        steps.insert(0, "no penalty" if math.isinf(spec["C"]) else penalty)
    steps += [f"polynomial terms up to degree {spec['polynomial']}"] * (spec["polynomial"] > 1)
    return f"{spec.classifier.title}{settings}" + (f", with {joined(steps)}" if steps else "")


def _tuning(comparison: Comparison, runs: Sequence[ModelRun], tuning: str) -> Iterator[str]:
    """The sentences on how the models' settings were chosen."""
    found = [run.title for run in runs if run.title.startswith(FOUND)]
    changed = [run.title for run in runs if run.spec and run.spec.summary and run.title not in found]
    usual = [run.title for run in runs if run.title not in (*found, *changed)]
    if tuning:
        yield tuning
    elif usual:
        yield f"{'Every setting' if len(usual) == len(runs) else f'Each setting of {joined(usual)}'} was the default."
    if found:
        yield (
            f"{joined(found)} came from an automatic search over families of models, their settings and their blends, "
            "by cross-validation on the training rows."
        )
    if changed and not tuning:
        yield f"We chose the settings of {joined(changed)}. [Say how: the experiment does not record it.]"
    if (found or tuning) and comparison.problem.split.mode == "cv":
        yield "The search used the rows that also score the models, so the cross-validated results are optimistic."


def _choice(comparison: Comparison, runs: Sequence[ModelRun]) -> Iterator[str]:
    """The sentences on which model is the main one, and why."""
    if len(runs) < 2 or not (recommendation := comparison.recommendation):
        return
    chosen = comparison.chosen.title
    if chosen == recommendation.title:
        yield f"The main model is {chosen}: {recommendation.reason}."
    else:
        yield f"We took {chosen} as the main model, although {recommendation.sentence}"
    yield recommendation.doubt
