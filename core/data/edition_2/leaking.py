"""Takes the leaks and other models' predictions out of a dataset, as formats 1 and 2 did."""

from dataclasses import replace

from ..checks import findings
from ..checks.findings import Check
from ..dataset import Dataset
from ..leaking import Search, each_label, refuse_if_only_predictions, without
from .leaks import find_leaks
from .predictions import find_predictions


def without_leaks(dataset: Dataset, search: Search) -> tuple[Dataset, list[Check]]:
    """The dataset without the columns that give the answer away, and the findings that say so or ask."""
    vouched = set(search.vouched)
    predictions = [] if dataset.labels else find_predictions(dataset.features, dataset.y, search.rows)
    set_aside = [name for name in predictions if search.acting and name not in vouched]
    refuse_if_only_predictions(dataset, set_aside)
    dataset = without(dataset, set_aside)
    suspects = replace(search, reserved=(*search.reserved, *set_aside)).suspects(dataset)
    shown = [] if search.is_a_picture(suspects) else each_label(suspects)
    distinct = {(leak.columns, leak.doubtful): leak for each in shown for leak in find_leaks(each, search.rows)}
    found = [leak for leak in distinct.values() if all(name in dataset.features for name in leak.columns)]
    leaks = [leak for leak in found if not leak.doubtful]
    left_out = [leak for leak in leaks if search.acting and vouched.isdisjoint(leak.columns)]
    dataset = without(dataset, [name for leak in left_out for name in leak.columns])

    checks = [findings.of_leak(leak, leak in left_out) for leak in leaks]
    settled = vouched.union(*(leak.columns for leak in leaks))
    if deciding := tuple(name for leak in found for name in leak.columns if name not in settled):
        checks.append(findings.of_deciding(deciding))
    if set_aside or (predictions and not search.acting and vouched.isdisjoint(predictions)):
        checks.append(findings.of_predictions(tuple(set_aside or predictions), bool(set_aside)))
    return dataset, checks
