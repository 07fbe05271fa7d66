"""A verdict in plain language, and as a JSON document."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.recommendation import EVERY_ROW_OPTION, NEGLIGIBLE_AUC, WEAK_AUC
from ...comparison.saving import Saving, saving_of, saving_on_board
from ...errors import counted, listing
from ...evaluation.phrases import about_stakes, flagged_rows, why_not_by_row
from ...evaluation.reliability import Trust
from ...evaluation.saving import Judged
from ...evaluation.thresholds import RULES
from ...problems.findings import Finding
from ..deciding.threshold import account, cost_terms, in_counts, trivial_costs, with_interval
from .checks import quoted
from .verdict import Signal, Verdict


@dataclass(frozen=True)
class Answer:
    """One of triage's questions, with its answer in a line and the sentences that support it."""

    question: str
    headline: str  # empty while there is nothing to say
    details: tuple[str, ...] = ()


def _both_ways(verdict: Verdict) -> tuple[str, ...]:
    if not (names := verdict.left_out or verdict.leaks):
        return ()
    did, other = ("leaves out", "with") if verdict.left_out else ("keeps", "without")
    score = f"; {other} {'it' if len(names) == 1 else 'them'}, the AUC is {wording.number(verdict.other_way)}"
    return (f"That {did} {quoted(names)}{'' if verdict.other_way is None else score}.",)


def _evidence(verdict: Verdict, found: Signal) -> tuple[str, ...]:
    case, held = verdict.case, verdict.case.problem.split.held_out
    rows = counted(len(held), "row") + (f", a sample of {case.available:,}" if len(case.rows) < case.available else "")
    if (separate := int(case.separate[held].sum())) < 0.99 * len(held):
        rows += f", which count as {separate:,} separate cases"
    models = sum(tried.suggestion is not verdict.shortlist[0] for tried in verdict.tried)
    which = f"the best of {models} models" if models > 1 else "the one model that finished"
    luck = (
        f"None of {found.shuffles:,} shuffles of the labels did as well."
        if found.p_value <= 1 / (found.shuffles + 1)
        else f"The chance that shuffled labels would do as well is {wording.percent(found.p_value)}."
    )
    lines = [f"That is {which}, cross-validated on {rows}; guessing scores 0.5. {luck}"]
    if not case.scorer.two_class and len(tiny := np.setdiff1d(np.flatnonzero(case.counts), case.judged)):
        labels = quoted([case.problem.dataset.shown_classes[code] for code in tiny])
        lines.append(f"The AUC is a mean over the classes, without {labels}: too few rows to judge.")
    return tuple(lines)


def signal(verdict: Verdict) -> Answer:
    """Answers whether the columns say anything about the class."""
    question, best = "Is there signal?", verdict.best
    both_ways = _both_ways(verdict)
    if verdict.signal is None or best is None:
        return Answer(question, "" if verdict.doing else "No model finished, so it is not known.", both_ways)
    skill = f"AUC {with_interval(best.estimates['roc_auc'])}"
    untried = len(verdict.shortlist) - len(verdict.tried) - len(verdict.failed)
    headline = {
        "found": f"Yes{', but it is weak' if best.auc < WEAK_AUC else ''}: {skill} for {best.suggestion.title}.",
        "none": f"No signal found: {skill} is within reach of luck.",
        "unknown": f"It is not known: {counted(untried, 'model')} could not be tried, and the rest reach {skill}.",
        "too_few_rows": f"There are too few rows to tell: {skill} could be luck.",
    }[verdict.signal.status]
    return Answer(question, headline, (*_evidence(verdict, verdict.signal), *both_ways))


def model(verdict: Verdict) -> Answer:
    """Answers which model to use, why, and whether its probabilities can be trusted."""
    question, chosen, best = "Which model?", verdict.recommended, verdict.best
    if chosen is None or best is None or (recommendation := verdict.recommendation) is None:
        return Answer(question, "" if verdict.doing else "None can be recommended.")
    title, model = chosen.suggestion.title, best.suggestion.title
    if unscored := [s.title for s in verdict.shortlist if all(s is not t.suggestion for t in verdict.tried)]:
        why = f"It was not compared with {listing(unscored)}, which may do better."
    else:
        highest = "No other model has a higher AUC." if title == model else f"The highest AUC is {model}'s"
        why = f"{recommendation.sentence} {highest}" + ("" if title == model else f", {wording.number(best.auc)}.")
    raw = next(tried.auc for tried in verdict.tried if tried.suggestion.title == title)
    if raw - chosen.auc > NEGLIGIBLE_AUC:
        why += f" That is before calibration, when its AUC is {wording.number(raw)}."
    trust = _trust(chosen.trust, verdict.calibrated)
    details = (why, *filter(None, [recommendation.doubt]), trust)
    return Answer(question, f"{title}, with AUC {wording.number(chosen.auc)}.", details)


def _trust(trust: Trust, calibrated: bool) -> str:
    """Says whether a model's probabilities can be trusted, with the numbers that show it."""
    opening = {
        "right": "its probabilities can be trusted",
        "roughly_right": "its probabilities are roughly right",
        "off": "its probabilities cannot be trusted",
        "too_few_rows": "there are too few rows to tell whether its probabilities are right",
    }[trust.status]
    opening = f"After calibration, {opening}" if calibrated else opening.capitalize()
    said = (
        f"{opening}. They are off by {wording.number(trust.ece)} on average, and by luck even perfect "
        f"ones would be off by about {wording.number(trust.chance)}."
    )
    if trust.slope.value is None:
        return said
    return f"{said} Their calibration slope is {with_interval(trust.slope)}, where 1 is right and less is too sure."


def threshold(verdict: Verdict) -> Answer:
    """Answers which rows to flag, and what that comes to in counts and costs."""
    question, chosen, scorer = "Which threshold?", verdict.recommended, verdict.case.scorer
    if chosen is None or (at := verdict.threshold) is None:
        return Answer(question, "")
    if (board := verdict.board) and board.scorer.budgeted:
        headline = f"Flag {board.flagging(board.chosen)} as '{scorer.shown_positive}'."
        cut_off = f"That is your budget. On {board.problem.split.description}, it cuts at {wording.threshold(at)}."
        cut_off = "That is your budget." if board.scorer.by_row else cut_off
        counts, *worth = account(board, board.chosen)
        return Answer(question, headline, (f"{cut_off} {counts}", *worth))
    if board and board.nests and (rule := board.experiment.decision.rule):
        source = (
            f"Your rule picks that: {RULES[rule].lower()}. The counts judge each fold at a threshold picked without it."
        )
        headline = f"Flag '{scorer.shown_positive}' above {wording.threshold(at)}."
        counts, *worth = account(board, board.chosen)
        return Answer(question, headline, (counts, " ".join([source, *worth])))
    problem = verdict.case.problem
    rows = problem.split.held_out
    y = problem.dataset.y[rows]
    said = scorer.answers(y, rows, chosen.scores, at)
    if not scorer.two_class:
        sizes = np.bincount(y)
        right = (
            f"Of 1,000 rows it gets {round(1000 * (said.predicted == y).mean()):,} right; always answering "
            f"'{scorer.shown_classes[sizes.argmax()]}' gets {round(1000 * sizes.max() / len(y)):,}."
        )
        if said.reviewed is not None:
            right += f" That includes the {round(1000 * said.reviewed.mean()):,} that it sends to a person to review."
        if scorer.matrix is None and (said.predicted == y).sum() <= sizes.max():
            right += " So it ranks better than it answers: merge classes, or set one against the rest."
        return Answer(
            question, f"None: each row gets its {'likeliest' if scorer.matrix is None else 'cheapest'} class.", (right,)
        )
    truth, row_costs = y == scorer.positive_index, scorer.row_costs(y == scorer.positive_index, rows)
    money = verdict.case.experiment.money
    if rule := verdict.case.experiment.decision.rule:
        source = f"Your rule picks that on the training rows: {RULES[rule].lower()}."
    elif scorer.decision.by_hand:
        source = "That is the threshold that you set."
    else:
        expected = "" if scorer.decision.prevalence is None else ", at the share of positives that you expect"
        source = f"That follows from the costs: {cost_terms(scorer.decision, money)}{expected}."
    with_model, trivial = (
        said.costs.mean(),
        min(*trivial_costs(truth, row_costs), scorer.decision.review_cost or np.inf),
    )
    mistakes = "Its mistakes, with the gains that they forgo," if scorer.decision.earns else "Its mistakes"
    mistakes = mistakes.replace("mistakes", "mistakes and reviews") if scorer.reviews else mistakes
    cost = f"{mistakes} cost {money.per_row(with_model)} per row, against {money.per_row(trivial)} with no model."
    cost += " At these costs, the model saves nothing." if with_model >= trivial else ""
    if chosen.trust.status == "off" and scorer.typed_threshold is None and not rule:
        cost += " As its probabilities are off, another threshold may do better: pick one on the Decide page."
    which = flagged_rows(scorer) if scorer.sets_thresholds else f"above {wording.threshold(at)}"
    headline = f"Flag '{scorer.shown_positive}' {which}."
    source = f"{source} {about_stakes(scorer, rows) or why_not_by_row(scorer)}".strip()
    return Answer(
        question,
        headline,
        (in_counts(said, row_costs, scorer.shown_positive), f"{source} {cost}"),
    )


def columns(verdict: Verdict) -> Answer:
    """Answers which columns the recommended model relies on."""
    question = "Which columns matter?"
    if verdict.importances is None:
        return Answer(question, "")
    mean, noise = verdict.importances.mean(), verdict.importances.sem().fillna(0)
    clear = mean[(mean > 2 * noise) & (mean >= max(0.002, 0.1 * mean.max()))].index[:4]
    headline = quoted(list(clear)) + "." if len(clear) else "No single one: they cover for one another."
    total = verdict.case.features.shape[1]
    method = "By the AUC lost when a column is shuffled in held-out rows."
    method += f" Of {total:,} columns, the {len(mean)} that are best alone were tried." if len(mean) < total else ""
    pair = (f"The best pair to draw is '{verdict.pair[0]}' and '{verdict.pair[1]}'.",) if verdict.pair else ()
    return Answer(question, headline, (method, *pair))


def every_finding(verdict: Verdict) -> list[Finding]:
    """All that `faults` counts: triage's findings, and then the other things to check."""
    others = [each for each in verdict.case.preface.to_check if not each.settled and each not in verdict.findings]
    return [*verdict.findings, *others]


def faults(verdict: Verdict) -> Answer:
    """Answers whether anything is wrong. It counts the things to check as the question's line does, then its own."""
    headline = "" if verdict.doing else "Nothing was found."
    own = len(verdict.findings) - len(verdict.case.findings)
    if to_check := sum(not each.settled for each in verdict.case.preface.to_check):
        headline = f"{counted(to_check, 'thing')} to check{f', and {own} more that triage found' if own else ''}."
    elif own:
        headline = f"{counted(own, 'thing')} that triage found."
    if not verdict.doing and (verdict.cuts or verdict.best is None):
        headline = "Not everything was checked." + (f" So far, {headline}" if to_check or own else "")
    return Answer("Is anything wrong?", headline, tuple(finding.message for finding in verdict.findings))


def every_answer(verdict: Verdict) -> list[Answer]:
    """The answers that there are so far, in the order in which they are shown."""
    return [answer for part in (signal, faults, model, threshold, columns) if (answer := part(verdict)).headline]


def model_table(verdict: Verdict) -> pd.DataFrame:
    """The short list as a table: each model, its AUC or why it has none, and why it was tried."""
    scores = {tried.suggestion: with_interval(tried.estimates["roc_auc"]) for tried in verdict.tried}
    scores.update(verdict.failed)
    rows = [(s.title, scores.get(s, "…" if verdict.doing else "not tried"), s.reason) for s in verdict.shortlist]
    return pd.DataFrame(rows, columns=["Model", "AUC, with 95% interval", "Why it was tried"])


def text(verdict: Verdict) -> str:
    """The whole verdict as text for a terminal."""
    blocks = ["\n  ".join([f"{a.question} {a.headline}", *a.details]) for a in every_answer(verdict)]
    rows = [
        f"  {title}: {score}. {reason}".replace(".. ", ". ") for title, score, reason in model_table(verdict).to_numpy()
    ]
    table = ["\n".join(["The short list, with each AUC and its 95% interval:", *rows])] if rows else []
    use = [f"To go on with it: --model {verdict.recommended.suggestion.spec}"] if verdict.recommended else []
    use += [EVERY_ROW_OPTION] if verdict.recommendation and verdict.recommendation.unsettled else []
    total = [" ".join(["What does that come to?", *saving.sentences])] if (saving := _saving(verdict)) else []
    return "\n\n".join([str(verdict.case.preface), *verdict.cuts, *blocks, *total, *table, *use])


def _saving(verdict: Verdict) -> Saving | None:
    """What the recommended model saves on the user's volume; None without a volume, or without a decision."""
    case, chosen, money = verdict.case, verdict.recommended, verdict.case.experiment.money
    if money.volume is None or chosen is None or verdict.threshold is None:
        return None
    if verdict.board:
        return saving_on_board(verdict.board, verdict.board.chosen)
    y, rows = case.problem.dataset.y, case.problem.split.held_out
    answers = case.scorer.answers(y[rows], rows, chosen.scores, verdict.threshold)
    return saving_of(Judged(case.scorer, case.problem.split, y, rows=rows, answers=answers), money)


def document(verdict: Verdict) -> dict[str, Any]:
    """The whole verdict as a JSON document."""
    found, chosen, scorer, best = verdict.signal, verdict.recommended, verdict.case.scorer, verdict.best
    importances = {} if verdict.importances is None else verdict.importances.mean().to_dict()
    auc = best.auc if best else None
    if verdict.left_out:
        with_leaks, without_leaks = verdict.other_way, auc
    else:
        with_leaks, without_leaks = auc if verdict.leaks else None, verdict.other_way
    return {
        **verdict.case.preface.document,
        "target": verdict.case.problem.dataset.target,
        "signal": {
            "found": found is not None and found.status == "found",
            "status": found.status if found else "unknown",
            "p_value": found and found.p_value,
            "roc_auc": auc,
            "roc_auc_with_leaks": with_leaks,
            "roc_auc_without_leaks": without_leaks,
        },
        "findings": [finding.document for finding in verdict.findings],
        "left_out": list(verdict.left_out),
        "models": [
            {
                "model": str(t.suggestion.spec),
                "reason": t.suggestion.reason,
                "metrics": {n: e.value for n, e in t.estimates.items()},
            }
            for t in verdict.tried
        ],
        "recommended": chosen
        and {
            "model": str(chosen.suggestion.spec),
            "threshold": verdict.threshold if scorer.two_class else None,
            "positive": scorer.positive if scorer.two_class else None,
            "roc_auc": chosen.auc,
            "probabilities_trusted": chosen.trust.shown,
            "probabilities": chosen.trust.status,
            "calibration_slope": chosen.trust.slope.value,
        },
        "cannot_tell": list(verdict.recommendation.unsettled) if verdict.recommendation else [],
        "importances": [{"column": name, "auc_lost": lost} for name, lost in importances.items()],
        "pair": verdict.pair and list(verdict.pair),
        "saving": saving.document if (saving := _saving(verdict)) else None,
        "summary": [*verdict.cuts, *(f"{answer.question} {answer.headline}" for answer in every_answer(verdict))],
        "notes": [*verdict.cuts, *(f"{s.title} failed. {why}" for s, why in verdict.failed)],
    }
