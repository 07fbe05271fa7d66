"""Tells a manager what could make a decision fail. Each risk is something that was found in this experiment."""

from collections.abc import Iterator

import numpy as np

from ... import wording
from ...comparison.preface import preface_of
from ...comparison.saving import is_priced
from ...errors import counted
from .briefing import Evidence, names, quoted, was_made_elsewhere

FEW_OF_TWO, FEW_OF_MANY = 100, 30  # judged rows of a class, below which its rates are rough
_TOLD = ("leak", "dominant", "groups", "duplicates", "time", "time-and-groups", "backwards", "target", "shift")


def risks(evidence: Evidence, shifted: bool) -> list[str]:
    """What could make the decision fail, the gravest first. `shifted` says that later or new rows differ."""
    found = [*_of_findings(evidence), *_of_time(evidence, shifted), *_of_counts(evidence), *_of_test(evidence)]
    return list(dict.fromkeys([*found, *_of_assumptions(evidence), *_of_data(evidence)]))


def _of_findings(evidence: Evidence) -> Iterator[str]:
    """The faults that would make the figures untrue, and that have not been acted on."""
    comparison, cases = evidence.comparison, evidence.cases
    if comparison.problem.split.mode == "train" and not was_made_elsewhere(comparison):
        yield f"The model was judged on the {cases} that it learnt from, so it will probably do worse on new ones."
    open_ones = [each for each in preface_of(comparison).to_check if not each.heeded]
    sources = comparison.prepared.table.sources
    if leaks := sources(name for each in open_ones if each.code in ("leak", "dominant") for name in each.columns):
        yield (
            f"{names(leaks)} may give the answer away. New {cases} will not have what is only known after the "
            "outcome, and these figures would then not hold."
        )
    for finding in open_ones:
        if finding.code in ("groups", "duplicates"):
            yield f"Some of the {cases} are copies or close relatives of others, which can flatter the model."
        elif finding.code in ("time", "time-and-groups"):
            yield (
                f"Later {cases}, by {names(finding.columns)}, are harder to predict than the mix that judged the "
                "model, so it will probably do worse in use."
            )
        elif finding.code == "backwards" and finding.columns == (comparison.chosen.name,):
            yield f"{names(finding.columns)} seems to run backwards, so this may flag the wrong end of it."
        elif finding.code == "target":
            yield f"It was only a guess that {quoted(comparison.problem.dataset.target)} is the thing to predict."
    if was_made_elsewhere(comparison):
        yield f"The scores come from elsewhere. If they were tuned on these same {cases}, the figures flatter them."


def _of_time(evidence: Evidence, shifted: bool) -> Iterator[str]:
    comparison, split, cases = evidence.comparison, evidence.comparison.problem.split, evidence.cases
    if shifted:
        yield (
            f"Later {cases} already differ from those that the model learnt from, so this may not last. Check it "
            "against new outcomes often (see “Will it last?”)."
        )
    elif split.in_time:
        yield f"The model was tried on later {cases}, but {cases} can change again. Check it against new outcomes."
    elif not any(each.code.startswith("time") for each in comparison.findings):
        where = "one other file" if split.mode == "file" else "this one set of data"
        yield f"It was judged only on {where}. It may do worse on {cases} from another time or place."


def _of_counts(evidence: Evidence) -> Iterator[str]:
    scorer, cases, y = evidence.judged.scorer, evidence.cases, evidence.judged.answers.y
    if scorer.two_class:
        counts = np.bincount(y, minlength=2)
        if (fewest := int(counts.min())) < FEW_OF_TWO:
            kind = evidence.positive if counts[1] == fewest else f"not {evidence.positive}"
            number, were = f"only {fewest}" if fewest else "none", "was" if fewest == 1 else "were"
            yield f"Of the {cases} that it was judged on, {number} {were} {kind}, so the figures are rough."
        return
    counts = np.bincount(y, minlength=len(scorer.classes))
    if few := [scorer.shown_classes[code] for code in np.argsort(counts, kind="stable") if counts[code] < FEW_OF_MANY]:
        each = "each of " if few[1:] else ""
        yield f"It was judged on under {FEW_OF_MANY} {cases} of {each}{names(few)}, which is too few to be sure."


def _of_test(evidence: Evidence) -> Iterator[str]:
    seal, cases, comparison = evidence.seal, evidence.cases, evidence.comparison
    if seal is None:
        if comparison.models[1:] and comparison.problem.split.mode != "train":
            yield f"There is no final test. The same {cases} served to choose the model, so the figures may flatter it."
    elif not seal.clean:
        again = f"was opened {seal.openings} times" if seal.openings > 1 else "has been used for an earlier choice"
        again = f"holds {cases} that were used earlier" if seal.used else again
        yield f"The final test {again}, so it can no longer give a clean figure. Only new {cases} can."
    elif not seal.current:
        yield (
            f"The final test, on {seal.rows:,} {cases} that were set aside, is still sealed. Until it is opened, the "
            "figures may flatter the model."
        )
    elif not evidence.on_test:
        yield "These figures are not those of the final test, which are given further on."


def _of_assumptions(evidence: Evidence) -> Iterator[str]:
    comparison, cases = evidence.comparison, evidence.cases
    scorer, model = comparison.scorer, comparison.chosen
    if is_priced(comparison):
        yield "The costs are assumed, not measured. Other costs would change the result, and could change the decision."
    elif not scorer.budgeted:
        worse = "a miss is worse than a false alarm" if scorer.two_class else "some mistakes are worse than others"
        yield f"Nobody has said how bad each mistake is. If {worse}, another decision may be better."
    if scorer.reviews:
        yield from _of_reviews(evidence)
    if scorer.two_class and (expected := scorer.decision.prevalence) is not None:
        yield (
            f"It assumes that {wording.percent(expected)} of new {cases} are {evidence.positive}, where the data has "
            f"{wording.percent(scorer.training_share)}."
        )
    if scorer.by_row:
        yield f"{names(scorer.decision.stake_columns)}, like all that the model uses, must be known in advance."
    follows_costs = scorer.decision.rule is None and not scorer.decision.by_hand
    if follows_costs and (model.distorted or model.fit.result().squashed):
        yield "The model's scores are not true chances, so another cut-off may do better."


def _of_reviews(evidence: Evidence) -> Iterator[str]:
    judged, volume = evidence.judged, evidence.comparison.experiment.money.volume
    if share := float(np.mean([judged.weight * answers.reviewed for answers in judged.repeats])):
        load = f"{wording.percent(share)} of the {evidence.cases}"
        if volume:
            count = max(round(float(f"{share * volume.count:.2g}")), 1)
            load = f"about {count:,} {evidence.cases} {volume.period}".strip()
        yield f"It counts on people to review {load}, and to get every one right."


def _of_data(evidence: Evidence) -> Iterator[str]:
    comparison, cases = evidence.comparison, evidence.cases
    things, sources = preface_of(comparison).to_check, comparison.prepared.table.sources
    if leaks := sources(name for each in things if each.heeded and each.code == "leak" for name in each.columns):
        yield (
            f"{names(leaks)} {'were' if leaks[1:] else 'was'} left out for giving the answer away. Any other column "
            "that is filled in after the outcome would make these figures too good."
        )
    if not was_made_elsewhere(comparison):
        if not (comparison.scorer.by_row or any(each.code in ("leak", "dominant") for each in things)):
            yield "Each column that the model uses must be known at the moment of deciding."
        learnt, offered = comparison.chosen.fit.result().rows, len(comparison.prepared.problem.split.train)
        if any(each.code == "sample" and not each.settled for each in things) and learnt < offered:
            yield f"The model learnt from a sample of {learnt:,} of {offered:,} {cases}. With all, it could differ."
    if others := [each for each in things if not (each.heeded or each.settled or each.code in _TOLD)]:
        are = "are" if others[1:] else "is"
        yield f"{counted(len(others), 'more point')} about the data {are} open: see “Things to check”."
