"""Puts what a search for the best model has found into sentences, and into a JSON document."""

from collections import Counter
from typing import Any

from ... import wording
from ...errors import counted, listing
from ...evaluation.metrics import METRICS
from ...models.labels import model_shown
from ...models.spec import ModelSpec
from .standings import Found, Pick


def described(spec: ModelSpec) -> str:
    """Names a model within a sentence, as in "SVM (C = 10)" or "a blend of Logistic, 2 × XGBoost"."""
    if not spec.members:
        return model_shown(spec)
    kinds = Counter(member.classifier.short_title for member in spec.members)
    *others, last = (title if count == 1 else f"{count} × {title}" for title, count in kinds.items())
    return f"a blend of {listing(others)} and {last}" if others else f"a blend of {last}"


def progress(found: Found) -> str:
    """Says how a search that is under way stands."""
    if found.leader is None:
        return "Scoring the first model…"
    spec, score = found.leader.spec, _scored(found, found.leader.score)
    name = described(spec) if spec.members else spec.classifier.short_title
    return f"The best of {counted(found.tried, 'model')} so far is {name}, with {score} inside the training rows."


def conclusion(found: Found) -> str:
    """Says which model was found, what to expect of it on new rows, and how the linear model compares."""
    pick, leader, linear, name = found.pick, found.leader, found.linear, described(found.spec)
    if found.beats_leader and leader:
        return (
            f"The best model is {name}. There was time to try it only on a part of the rows, and even so it beat "
            f"{described(leader.spec)}, the best of the {counted(found.tried, 'other')}. On new rows, expect better "
            f"than that one's {_scored(found, leader.expected)}."
        )
    if pick is None or leader is None:
        why = "which led on fewer rows" if found.begun else "which is the usual place to start"
        return f"The search ended before any model had been scored in full. Its pick is {name}, {why}."
    tried, roughly = counted(found.tried, "model"), "very roughly " if found.too_few_rows else ""
    expect = f"On new rows, expect {roughly}{_scored(found, pick.expected)}"
    if linear is None:
        return f"The best of {tried} is {name}. {expect}."
    if pick.spec != linear.spec:
        against = f"{wording.number(linear.expected)} from the simple model, {linear.spec.classifier.short_title}"
        return f"The best of {tried} is {name}. {expect}, against {against}."
    if found.too_few_rows:
        return f"There are too few rows to show that any model beats the simple one, {name}. {expect}."
    if leader.spec != linear.spec:
        expect += f", against {wording.number(leader.expected)} from the search's leader, {described(leader.spec)}"
    if found.unjudged:
        return f"The search had too little time to show that any model beats the simple one, {name}. {expect}."
    if leader.spec == linear.spec:
        return f"The simple model is the best of {tried}: {name}. {expect}."
    return f"The simple model is just as good as any of the {tried} tried: {name}. {expect}."


def notes(found: Found) -> list[str]:
    """What a reader should know of the search: what it could not judge, its luck, and which rows gave its scores."""
    said = []
    if found.unjudged and found.leader:
        titles = listing(spec.classifier.short_title for spec in found.unjudged)
        said.append(f"There was no time to judge {titles}, so a longer search may find better.")
    said += [f"{spec.classifier.short_title} could not be fitted. {error}" for spec, error in found.failures]
    if (pick := found.pick) and _flatters(found, pick):
        said.append(f"Its {wording.number(pick.score)} in the search includes the luck of being picked.")
    return [*said, *found.notes]


def text(found: Found) -> str:
    """The result as plain text, with the option that gives the model again."""
    return "\n".join([conclusion(found), f'--model "{found.spec}"', *notes(found)])


def account(found: Found) -> str:
    """What the search did, for the methods of a paper."""
    return (
        f"An automatic search compared {counted(found.tried, 'model')} within the training rows, and picked "
        f"{described(found.spec)}. It changed no other model's settings."
    )


def document(found: Found) -> dict[str, Any]:
    """The result as a JSON document."""
    in_doubt = found.unjudged or found.too_few_rows
    return {
        "metric": found.metric,
        **(_pick(found.pick) or {"model": str(found.spec), "score": None, "expected": None}),
        "linear": _pick(found.linear),
        "linear_is_as_good": found.linear is not None and found.linear.spec == found.spec and not in_doubt,
        "tried": found.tried,
        "seconds": found.seconds,
        "conclusion": conclusion(found),
        "notes": notes(found),
    }


def _flatters(found: Found, pick: Pick) -> bool:
    """Whether a pick's score in the search is visibly better than the one to expect."""
    gap = round(pick.score, 3) - round(pick.score if pick.expected is None else pick.expected, 3)
    return gap < 0 if METRICS[found.metric].lower_is_better else gap > 0


def _pick(pick: Pick | None) -> dict[str, Any] | None:
    """A pick's model and scores, for JSON."""
    return {"model": str(pick.spec), "score": pick.score, "expected": pick.expected} if pick else None


def _scored(found: Found, score: float | None) -> str:
    """A score with its metric's name, as in "AUC 0.912"."""
    title = METRICS[found.metric].title
    return f"{title if title.isupper() else title.lower()} {wording.number(score)}"
