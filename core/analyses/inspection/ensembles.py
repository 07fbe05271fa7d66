"""Models made of many: their members, their rounds and their votes."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, combinations, islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.class_weight import compute_sample_weight

from ...errors import counted, listing
from ...wording import amount, number
from .exhibit import Curve, Exhibit, Lines, Marks
from .inspected import InspectedModel, thinned

MOST_SHOWN_MEMBERS = 50
MOST_RINGS = 600
MOST_PARTS_DRAWN = 15


def _member_scores(inspected: InspectedModel, index: int, matrix: Any) -> np.ndarray:
    """A member's probabilities, or else its vote, with a column even for a class that its resample lacked."""
    model, columns = inspected.model, np.eye(len(inspected.classes))
    member = model.estimators_[index]
    if hasattr(model, "estimators_features_"):
        matrix = matrix[:, model.estimators_features_[index]]
    if not hasattr(member, "predict_proba"):
        return columns[member.predict(matrix).astype(int)]
    return member.predict_proba(matrix) @ columns[member.classes_.astype(int)]


def _alone_and_together(inspected: InspectedModel, index: int) -> list[float]:
    """The errors of one member and of the whole ensemble, on the validation rows."""
    held, held_y = inspected.validation
    scores = (_member_scores(inspected, index, held), inspected.model.predict_proba(held))
    return [inspected.error(each, held_y) for each in scores]


def _errors_by_members(inspected: InspectedModel) -> list[float]:
    """The error on the validation rows as each member is added."""
    held, held_y = inspected.validation
    totals = accumulate(_member_scores(inspected, index, held) for index in range(len(inspected.model.estimators_)))
    return [inspected.error(total / count, held_y) for count, total in enumerate(totals, 1)]


def members(inspected: InspectedModel) -> Exhibit:
    """The view that shows one member of a bagged ensemble alone, with the rows that it never saw."""
    model, (matrix, y) = inspected.model, inspected.training
    count = len(model.estimators_)
    step = min(inspected.step, count - 1)
    unseen = np.setdiff1d(np.arange(len(y)), model.estimators_samples_[step])
    text = [
        f"The shading is member {step + 1} of {count} alone; the dotted line is all of them together.",
        f"It never saw {len(unseen):,} of the {counted(len(y), 'training row')} ({len(unseen) / len(y):.0%}): "
        "they are out of its bag.",
    ]
    if hasattr(member := model.estimators_[step], "max_features_") and member.max_features_ < member.n_features_in_:
        text.append(f"Each of its splits chose among {member.max_features_} of the {member.n_features_in_:,} columns.")
    if name := inspected.validation_name:
        alone, together = inspected.on_unseen_rows(partial(_alone_and_together, index=step))
        errors = f"the error of member {step + 1} alone is {number(alone)}; that of the whole is {number(together)}"
        text.insert(0, f"On {name} rows {errors}.")
        text.append(inspected.error_note())
    overlays = (
        Lines("All members", inspected.boundary(model.predict_proba), dash="dot"),
        Marks("Out of its bag", inspected.places(matrix[thinned(unseen, MOST_RINGS)]), size=10),
    )
    regions = inspected.regions(lambda rows: _member_scores(inspected, step, rows))
    return Exhibit(tuple(text), overlays, surface=regions, steps=min(count, MOST_SHOWN_MEMBERS))


def elbow(inspected: InspectedModel) -> Exhibit:
    """The view that charts the error as members are added, and marks where more stop helping."""
    model, (matrix, y), rows = inspected.model, inspected.training, inspected.training_sample
    out_of_bag, errors = np.zeros((len(rows), len(inspected.classes))), []
    for index, bag in enumerate(model.estimators_samples_):
        out_of_bag += _member_scores(inspected, index, matrix[rows]) * ~np.isin(rows, bag)[:, None]
        judged = out_of_bag.any(axis=1)
        errors.append((out_of_bag.argmax(axis=1) != y[rows])[judged].mean() if judged.any() else np.nan)
    series = {"out of bag": np.array(errors)} if np.isfinite(errors).any() else {}
    if name := inspected.validation_name:
        series[name] = inspected.on_unseen_rows(_errors_by_members)
    text = ["Out of bag, each training row is judged only by the members that never saw it."]
    if "out of bag" not in series:
        text = ["Every member saw every row, so there is no out-of-bag error.", "Switch the bootstrap on to get one."]
    if not series:
        return Exhibit(tuple(text))
    name, values = next(iter(series.items()))
    noise = (values[-1] * (1 - values[-1]) / len(rows if name == "out of bag" else inspected.validation[1])) ** 0.5
    bend = int(np.flatnonzero(values <= values[-1] + noise)[0]) + 1
    text = [
        f"Its error has all but settled by member {bend} of {len(values)}.",
        *text,
        f"The error ({name}) ends at {number(values[-1])}, and first gets as low as that plus one standard error "
        f"at {counted(bend, 'member')}: the elbow.",
        "More members only steady the average. They do not make it overfit, though its members' depth can.",
        inspected.error_note(training_sampled=len(rows) < len(y)),
    ]
    if inspected.spec["rebalance"] in ("oversample", "smote"):
        text.append("Oversampling puts near-copies of a row in the bag, so here the out-of-bag error flatters.")
    curve = Curve("Members", "Error", x=np.arange(len(values)) + 1, series=series, marked=(bend, "elbow"))
    return Exhibit(tuple(text), chart=curve)


def _stages(model: Any, matrix: Any, rounds: np.ndarray) -> Iterator[np.ndarray]:
    """The probabilities after each of these numbers of rounds."""
    if hasattr(model, "staged_predict_proba"):
        return (p for done, p in enumerate(islice(model.staged_predict_proba(matrix), rounds[-1]), 1) if done in rounds)
    return (model.predict_proba(matrix, iteration_range=(0, int(done))) for done in rounds)


def _errors_by_rounds(inspected: InspectedModel, rounds: np.ndarray) -> np.ndarray:
    """The error on the validation rows after each of these numbers of rounds. A fold's model can have stopped early."""
    model, (held, held_y) = inspected.model, inspected.validation
    reached, places = np.unique(rounds.clip(max=_total_rounds(model)), return_inverse=True)
    return np.array([inspected.error(scores, held_y) for scores in _stages(model, held, reached)])[places]


def _total_rounds(model: Any) -> int:
    if hasattr(model, "estimators_"):
        return len(model.estimators_)
    return model.n_iter_ if hasattr(model, "n_iter_") else model.n_estimators


def rounds(inspected: InspectedModel) -> Exhibit:
    """The view that shows a boosted model after some of its rounds, with the rows that weigh most then."""
    model, (matrix, y) = inspected.model, inspected.training
    total = _total_rounds(model)
    done, rows = min(inspected.step + 1, total), inspected.training_sample
    at = np.unique([*np.geomspace(1, total, 60).round().astype(int), done])
    series = {"training": np.array([(p.argmax(axis=1) != y[rows]).mean() for p in _stages(model, matrix[rows], at)])}
    if name := inspected.validation_name:
        series[name] = inspected.on_unseen_rows(partial(_errors_by_rounds, rounds=at))
    errors = listing(f"{number(values[at == done][0])} on {name} rows" for name, values in series.items())
    text = [f"After round {done} of {total}, the error is {errors}."]

    if hasattr(model, "estimator_weights_"):
        before = zip(model.estimators_[: done - 1], model.estimator_weights_, strict=False)
        blame = sum((say * (tree.predict(matrix[rows]) != y[rows]) for tree, say in before), np.zeros(len(rows)))
        weight, ringed = np.exp(blame - blame.max()), "Row weights in this round"
        if inspected.spec["rebalance"] == "weights":
            weight *= compute_sample_weight("balanced", y)[rows]
        weight /= max(weight.max(), 8 * weight.mean())
        text.append(
            f"This round's tree gets {number(model.estimator_errors_[done - 1])} of the row weight wrong, so its "
            f"vote weighs {amount(model.estimator_weights_[done - 1])}. The rows that it missed count for more next."
        )
    else:
        left = 1 - next(_stages(model, matrix[rows], np.array([done])))[np.arange(len(rows)), y[rows]]
        weight, ringed = left**2, "What is still wrong"
        text.append(
            "Each round is fitted to what the earlier ones left wrong. The rings show what is still wrong now. Every "
            f"tree counts the same: the learning rate, {amount(model.learning_rate)}."
        )
    text.append(inspected.error_note(training_sampled=len(rows) < len(y)))
    heavy = np.argsort(-weight, kind="stable")[:400]
    rings = Marks(ringed, inspected.places(matrix[rows[heavy]]), size=24 * np.sqrt(weight[heavy]))
    regions = inspected.regions(lambda grid: next(_stages(model, grid, np.array([done]))))
    curve = Curve("Round", "Error", x=at, series=series, marked=(done, "now"))
    return Exhibit(tuple(text), (rings,), surface=regions, chart=curve, steps=total)


def votes(inspected: InspectedModel) -> Exhibit:
    """The view that lists each member's answer at the probe, and what a hard and a soft vote make of them."""
    voters, classes, here = inspected.model.estimators_, inspected.classes, inspected.probe_inputs
    titles = [str(member) for member in inspected.spec.members]
    scores = np.array([voter.predict_proba(here)[0] for voter in voters])
    mean, tally = scores.mean(axis=0), np.bincount(scores.argmax(axis=1), minlength=len(classes))
    listed = np.sort(np.argsort(-mean, kind="stable")[:8])
    cells = [
        [title, *map(number, said[listed]), classes[said.argmax()]] for title, said in zip(titles, scores, strict=True)
    ]
    cells.append(["Soft: the mean", *map(number, mean[listed]), classes[mean.argmax()]])
    cells.append(["Hard: the votes", *map(str, tally[listed]), classes[tally.argmax()]])
    split = "–".join(str(count) for count in sorted(tally[tally > 0], reverse=True))
    tie = ", a tie that goes to the first of those classes" if (tally == tally.max()).sum() > 1 else ""
    voting = inspected.spec["voting"]
    picked = classes[(tally if voting == "hard" else mean).argmax()]
    text = (
        f"This model uses the {voting} vote, which here picks '{picked}'.",
        f"A hard vote picks '{classes[tally.argmax()]}' ({split}{tie}). A soft vote averages each class's probability "
        f"over the members, and picks '{classes[mean.argmax()]}'.",
    )
    lines = [
        Lines(title, inspected.boundary(voter.predict_proba), dash="dash", tint=i)
        for i, (title, voter) in enumerate(zip(titles, voters, strict=True))
    ]
    table = pd.DataFrame(cells, columns=["Member", *(f"P({classes[code]})" for code in listed), "Picks"])
    return Exhibit(text, tuple(lines), table=table)


def parts(inspected: InspectedModel) -> Exhibit:
    """The view of the two-class models inside one-vs-rest or one-vs-one. The first step shows them all."""
    models, classes = inspected.model.estimators_, inspected.classes
    pairs = list(combinations(range(len(classes)), 2)) if inspected.spec["multiclass"] == "ovo" else []
    sides = [(classes[b], classes[a]) for a, b in pairs] or [(name, "the rest") for name in classes]

    def lead(model: Any, matrix: Any) -> np.ndarray:
        if hasattr(model, "decision_function"):
            return model.decision_function(matrix)
        return model.predict_proba(matrix)[:, 1] - 0.5

    step = min(inspected.step, len(models))
    lines = [
        Lines(
            " vs ".join(sides[i]),
            inspected.level_lines(partial(lead, models[i]), 1e-9),
            owner=None if pairs else int(inspected.trained.codes[i]),
            dash="dash",
            tint=i if pairs else None,
        )
        for i in ([step - 1] if step else range(min(len(models), MOST_PARTS_DRAWN)))
    ]
    here = [float(lead(model, inspected.probe_values[None])[0]) for model in models]
    cells = [
        (" vs ".join(side), number(value), side[0] if value > 0 else side[1])
        for side, value in zip(sides, here, strict=True)
    ]
    count = len(classes)
    text = (
        f"Its {len(models)} two-class models together make '{inspected.likeliest}' the likeliest class here.",
        f"{count} classes take {count} models one-vs-rest, and {count * (count - 1) // 2} one-vs-one. "
        f"This one has {len(models)}.",
        "The class that wins most duels is predicted." if pairs else "The class whose model is surest is predicted.",
        f"The dashed line is {lines[0].name} alone." if step else "Step on to see each one's line alone.",
    )
    table = pd.DataFrame(cells, columns=["Sub-model", "Lead here", "Picks"])
    return Exhibit(text, tuple(lines), table=table, steps=len(models) + 1)
