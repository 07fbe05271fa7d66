"""Tells a decision to a manager: the question, what to do, what that saves, and how sure it is.

It uses the user's names for classes and columns, and no term of statistics. `risks.py` says what could go wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.promise import promise_of
from ...comparison.saving import Saving, budget_share, is_priced, judged_on_board, saving_of, saving_on_board
from ...data.formulas import parse
from ...data.sources import Files
from ...errors import counted, listing
from ...evaluation.intervals import share, widened
from ...evaluation.saving import Judged
from ...fitting.own_models import OwnModel
from . import sealed
from .departure import departure_of
from .threshold import cost_terms

LONGEST_NAME, LONGEST_FILTER = 60, 80  # characters
_AIMS = {
    "cost": "The cut-off is the one that did best on past {cases}.",
    "f1": "The cut-off best balanced catching many against flagging wrongly, on past {cases}.",
    "youden": "The cut-off best parted the two kinds of {cases} in the past.",
}


@dataclass(frozen=True, eq=False)
class Evidence:
    """The rows that the page's numbers come from: the test's if it was opened for this decision, or the board's."""

    comparison: Comparison
    judged: Judged
    saving: Saving | None
    seal: sealed.Seal | None  # None where no rows are sealed
    on_test: bool

    @classmethod
    def of(cls, comparison: Comparison, files: Files) -> "Evidence":
        """Gathers the evidence for the chosen model, which must have been fitted.

        A budget that is spread over a volume flags other test rows than the opening did, so it keeps to the board's.
        """
        job_cache, model = comparison.job_cache, comparison.chosen
        seal = sealed.seal_of(comparison, files, job_cache) if comparison.test_rows else None
        on_test = bool(seal and seal.current) and budget_share(comparison) is None
        on_test = on_test and not sealed.sealed_measures(comparison, model, job_cache).error
        judged = sealed.judged_on_test(comparison) if on_test else judged_on_board(comparison, model)
        saving = saving_of(judged, comparison.experiment.money) if on_test else saving_on_board(comparison, model)
        return cls(comparison, judged, saving, seal=seal, on_test=on_test)

    @property
    def cases(self) -> str:
        """The user's word for the rows, in the plural."""
        return self.comparison.experiment.money.cases

    @property
    def positive(self) -> str:
        """The positive class as a person reads it, in quotes."""
        return quoted(self.comparison.scorer.shown_positive)


def quoted(name: str) -> str:
    """A user's name for something in quotes, cut short if it would crowd the page."""
    return f"'{name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1].rstrip() + '…'}'"


def names(given: Sequence[str], most: int = 3) -> str:
    """A few names in quotes, joined as in a sentence."""
    *others, last = map(quoted, given)
    return listing([*others, last], most) if len(given) > most or not others else f"{', '.join(others)} and {last}"


def question(comparison: Comparison, relied_on: Sequence[str] = ()) -> list[str]:
    """Asks what the model answers, and says from which past cases and columns. `relied_on` are its main columns."""
    prepared, scorer, cases = comparison.prepared, comparison.scorer, comparison.experiment.money.cases
    dataset, filters = prepared.problem.dataset, prepared.table.shaping.filters
    told = dataset.shown_counts
    about = "" if dataset.uncounted_rows is None else "about "  # no sealed row's class is counted
    past = f"{told.sum() if prepared.table.shaping.filters_by_class else len(dataset.y):,} past {cases}"
    if filters:
        words = parse(filters[0].formula).words()
        past += f" where {words}" if len(filters) == 1 and len(words) <= LONGEST_FILTER else " that passed a filter"
    if scorer.two_class:
        part = about + wording.percent(told[scorer.positive_index] / max(told.sum(), 1))
        said = [f"Can we pick out the {cases} where {quoted(dataset.target)} is {quoted(scorer.positive)}?"]
        said.append(f"They make up {part} of the {past}.")
    else:
        said = [f"Can we tell the {quoted(dataset.target)} of new {cases}?"]
        said.append(f"There are {len(dataset.classes)} kinds among the {past}: {names(dataset.classes, 4)}.")
    if comparison.models and not comparison.chosen.is_column:
        columns = counted(len(prepared.table.sources(comparison.problem.dataset.features)), "column")
        above_all = f", and relies most on {names(relied_on)}" if relied_on else ""
        said.append(f"The model works from {columns}{above_all}.")
    return said


def decision(evidence: Evidence) -> list[str]:
    """Says what to do with a new case. Where the model does no better than using none, that comes first."""
    comparison, saving = evidence.comparison, evidence.saving
    said = _flagging(evidence) if comparison.two_class else _answering(evidence)
    # With no costs, a minimum or a cut-off of the user's shows that they do not count all mistakes alike.
    settings = comparison.experiment.decision
    is_the_aim = saving and (saving.unit != "mistakes" or not (settings.rule or settings.by_hand))
    if saving and is_the_aim and saving.total <= 0:
        terms = "If all mistakes count alike" if saving.unit == "mistakes" else "Used in this way"
        verdict, how = "not shown to be" if saving.is_unclear else "not", "better" if saving.total else "as well"
        said.insert(0, f"{terms}, the model is {verdict} worth using: {saving.rule_text} did {how}.")
        said[1] = f"If it is used, {said[1][0].lower()}{said[1][1:]}"
    return said


def _source(comparison: Comparison) -> str:
    model = comparison.chosen
    return f"the {'column' if model.is_column else 'model'} {quoted(model.title)}"


def _answering(evidence: Evidence) -> list[str]:
    scorer = evidence.comparison.scorer
    best = "likeliest" if scorer.matrix is None else "least costly, given how likely each kind is"
    said = [f"Give new {evidence.cases} the answer that {_source(evidence.comparison)} finds {best}."]
    if scorer.reviews:
        said.append("Send them to a person when a review costs less than that answer's risk of being wrong.")
    return said


def _flagging(evidence: Evidence) -> list[str]:
    comparison, cases = evidence.comparison, evidence.cases
    scorer, model, source = comparison.scorer, comparison.chosen, _source(comparison)
    settings, stake = scorer.decision, " and ".join(map(quoted, scorer.decision.stake_columns))
    if scorer.budgeted:
        top = f"the top {settings.top:,}" if settings.top else settings.budget_text
        by = f"their chance of being {evidence.positive}, as {source} gives it, weighed by their {stake}"
        if not scorer.by_row:
            by = f"{source}, with the likeliest to be {evidence.positive} first"
        return [f"Rank the {cases} by {by}, and flag {top}."]
    if scorer.by_row:
        action = f"Flag {cases} when that is expected to cost less than letting them pass."
        if scorer.reviews:
            action = f"Flag {cases}, send them to a person or let them pass, whichever is expected to cost least."
        return [
            action,
            f"That weighs their chance of being {evidence.positive}, which {source} gives, against their {stake}: the "
            "more there is at stake, the smaller the chance that is worth acting on.",
            _at_average_stakes(comparison),
        ]
    scale = ", on a scale from 0 to 1" if model.scale == (0.0, 1.0) else ""
    if model.is_column:
        said = [f"Flag the {cases} where {source} is {comparison.cut_off_text(model).partition(' (')[0]}."]
    else:
        said = [f"Flag the {cases} that {source} scores {comparison.cut_off_text(model)}{scale}."]
    if scorer.reviews:
        lower, upper = (wording.threshold(at) for at in scorer.pair)
        band = f"Send those that score from {lower} to {upper} to a person, and let the rest pass."
        said.append(band if lower != upper else "Send none to a person.")
    return [*said, _aim(evidence)]


def _at_average_stakes(comparison: Comparison) -> str:
    scorer = comparison.scorer
    (lower, upper), stake = map(wording.percent, scorer.pair), float(f"{scorer.mean_stake:.3g}")
    review = f", and review from {lower}" if lower != upper else ""
    return f"With {comparison.experiment.money.amount(stake)} at stake, say, flag at a chance over {upper}{review}."


def _aim(evidence: Evidence) -> str:
    """Says what a rule's cut-off was picked for; empty without such a rule."""
    comparison, cases = evidence.comparison, evidence.cases
    if (promise := promise_of(comparison, comparison.chosen)) is None:
        return _AIMS.get(comparison.experiment.decision.rule or "", "").format(cases=cases)
    level, sure = f"{100 * promise.level:.6g}%", f"{100 * promise.confidence:.6g}% confidence"
    aim = f"{level} of the {evidence.positive} {cases} are caught"
    if promise.metric == "precision":
        aim = f"{level} of those flagged are really {evidence.positive}"
    if promise.holds:
        return f"With {sure}, at least {aim}, on new {cases} like these."
    why = "the cut-off leaves no margin, and so may well fall short"
    if promise.standing == "later_rows":
        why = f"later {cases} can differ from earlier ones"
    elif promise.standing == "refuted":
        why = f"it clearly fell short on the {cases} that it was tried on"
    elif promise.standing == "too_few_rows":
        would_do = f" (about {promise.rows_needed:,} to learn from would do)" if promise.rows_needed else ""
        why = f"the past {cases} cannot show it with {sure}{would_do}"
    return f"The aim is that {aim}. That is no promise, since {why}."


def choice(evidence: Evidence) -> str:
    """Says why the model is used although another heads the leaderboard; empty if none does."""
    comparison, chosen = evidence.comparison, evidence.comparison.chosen
    name = comparison.headline[0]
    sign = -1 if comparison.metrics[name].lower_is_better else 1
    values = {model: comparison.measures(model).estimates[name].value for model in comparison.models if not model.error}
    merits = {model: round(sign * value, 12) for model, value in values.items() if value is not None}
    if chosen not in merits or merits[top := max(merits, key=merits.__getitem__)] == merits[chosen]:
        return ""
    own = judged_on_board(comparison, chosen)
    lead = judged_on_board(comparison, top).lead_over(own.earned, own.answers.given)
    size = ""
    if (saving := evidence.saving) and lead.value and lead.interval and lead.value > 0:
        total, luck = lead.value * saving.cases, "could" if lead.interval[0] <= 0 else "is unlikely to"
        gap = f"a further saving of about {saving.size(total)}"
        gap = gap if saving.unit == "costs" else f"about {saving.signed(total)}"
        size = f", with {gap} on {saving.volume_text}, which {luck} be luck"
    if not ((recommendation := comparison.recommendation) and recommendation.title == chosen.title):
        why = "it is the author's choice"
    elif comparison.problem.split.mode == "train":
        why = f"it is the simplest, and {evidence.cases} that the models learnt from cannot show that another is better"
    else:
        why = "it is the simplest model that no other beats, clearly and by enough to matter, at ranking "
        why += f"{evidence.cases} by their chance" if comparison.two_class else "and naming the kinds"
    return f"{quoted(top.title)} came top in the comparison{size}. {quoted(chosen.title)} is used because {why}."


def worth(evidence: Evidence) -> list[str]:
    """Says what the model saves, and on which costs that rests. Without costs, it speaks of no money."""
    comparison, saving = evidence.comparison, evidence.saving
    if saving is None:
        return [f"This cannot be told, since the {evidence.cases} that judged the model are all of one kind."]
    earnings = ""
    if comparison.two_class and comparison.scorer.decision.earns:
        earned = saving.cases * float(evidence.judged.earned.mean())
        earnings = f"After its costs, the decision {'loses' if earned < 0 else 'earns'} about {saving.size(earned)}."
    if saving.unit == "mistakes":
        basis = "All mistakes count alike."
    elif not is_priced(comparison):
        basis = ""
    elif comparison.two_class:
        basis = f"This assumes that {cost_terms(comparison.scorer.decision, saving.money)}."
    else:
        costs = np.array(comparison.scorer.costs)[~np.eye(len(comparison.classes), dtype=bool)]
        span = " to ".join(dict.fromkeys(map(saving.money.amount, (costs.min(), costs.max()))))
        price = comparison.scorer.decision.review_cost
        review = "" if price is None else f", and a review {saving.money.amount(price)}"
        basis = f"This assumes that a wrong answer costs {span}{review}."
    return [saving.headline, saving.about_rule, earnings, saving.budget_note, basis]


def price_of_limit(evidence: Evidence) -> str:
    """Says what any budget, minimum or cut-off of the user's costs against following the costs; otherwise empty."""
    departure = departure_of(evidence.comparison, evidence.comparison.chosen)
    where = f"the {evidence.cases} that served to choose the model" if evidence.on_test else ""
    return departure.text(where) if departure else ""


def sureness(evidence: Evidence) -> list[str]:
    """Says which cases the numbers come from, and how far chance could have moved them."""
    judged, saving, cases = evidence.judged, evidence.saving, evidence.cases
    said = [f"These figures come from {_rows(evidence)}."]
    if judged.further:
        said.append(f"They are the average of {len(judged.repeats)} such trials on the same {cases}.")
    if saving is None:
        return said
    proof = ""
    if saving.is_unclear:
        proof = ", so it is not shown that the model is any better than using none"
    said.append(f"With 95% confidence, the result on {saving.volume_text} is {saving.range_text}{proof}.")

    def part(hits: np.ndarray) -> str:
        stack = share(hits.sum(axis=1), hits.shape[1]).mean(axis=1)
        value, low, high = map(wording.percent, widened(stack, judged.scorer.design_effect))
        return f"{value} ({low} to {high})"

    helped = "With the reviews, it" if judged.scorer.reviews else "It"
    y, predicted = judged.answers.y, np.array([answers.predicted for answers in judged.repeats])
    if judged.scorer.two_class:
        caught = f"{helped} catches {part(predicted[:, y == 1] == 1)} of the {evidence.positive} {cases}"
        return [*said, f"{caught}, and wrongly flags {part(predicted[:, y == 0] == 1)} of the others."]
    return [*said, f"{helped} is right on {part(predicted == y)} of the {cases}."]


def _rows(evidence: Evidence) -> str:
    """The judged rows, and what the model had to do with them."""
    comparison, split, count = evidence.comparison, evidence.judged.split, len(evidence.judged.rows)
    rows = f"{count:,} {'later ' if split.in_time and split.mode in ('holdout', 'cv') else ''}{evidence.cases}"
    if evidence.on_test:
        clean = evidence.seal and evidence.seal.clean
        return f"a final test on {rows}" + (", which played no part in making or choosing the model" if clean else "")
    if was_made_elsewhere(comparison):
        return f"{rows} whose outcome is known"
    return {
        "train": f"the same {rows} that the model learnt from",
        "cv": f"{rows}, each judged by a version of the model that had not learnt from it",
        "file": f"{rows} in a separate file",
    }.get(split.mode, f"{rows} that the model did not learn from")


def was_made_elsewhere(comparison: Comparison) -> bool:
    """Whether the chosen model was not fitted here, so that nothing is known of the rows that it learnt from."""
    spec = comparison.chosen.estimator_spec
    return spec is None or (isinstance(spec, OwnModel) and spec.fitted)
