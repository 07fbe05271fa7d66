"""A verdict in plain language, and as a JSON document."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ... import wording
from ...errors import counted, listing
from ...evaluation.reliability import chance_ece
from ..contrasts import answers
from ..deciding.threshold import in_counts, trivial_costs, with_interval
from .verdict import Verdict


@dataclass(frozen=True)
class Answer:
    question: str
    headline: str  # empty while there is nothing to say
    details: tuple[str, ...] = ()


def signal(verdict: Verdict) -> Answer:
    question, case, best = "Is there signal?", verdict.case, verdict.best
    both_ways: tuple[str, ...] = ()
    if verdict.other_way is not None:
        names, score = (
            listing(f"'{name}'" for name in verdict.left_out or verdict.leaks),
            wording.number(verdict.other_way),
        )
        both_ways = (
            f"That leaves out {names}; with it, the AUC is {score}."
            if verdict.left_out
            else f"That keeps {names}; without it, the AUC is {score}.",
        )
    if verdict.signal is None or best is None:
        nothing = (
            "Nothing is left to predict from." if not verdict.shortlist else "No model finished, so it is not known."
        )
        return Answer(question, "" if verdict.doing else nothing, both_ways)
    rows = counted(len(case.problem.split.held_out), "row")
    rows += f", a sample of {case.available:,}" * (len(case.rows) < case.available)
    skill = f"AUC {with_interval(best.estimates['roc_auc'])}"
    test = (
        f"The best of {counted(len(verdict.tried) - 1, 'model')} is cross-validated on {rows}; guessing scores 0.5. Shuffled "
        f"labels do as well with p {'= ' * (verdict.signal.p_value >= 0.001)}{wording.p_value(verdict.signal.p_value)}."
    )
    headline = {
        "found": f"Yes{', but it is weak' * (best.auc < 0.65)}: {skill}.",
        "none": f"No signal found: {skill} is within reach of luck.",
        "too_few_rows": f"There are too few rows to tell: {skill} could be luck.",
    }[verdict.signal.status]
    return Answer(question, headline, (test, *both_ways))


def model(verdict: Verdict) -> Answer:
    question, chosen, best = "Which model?", verdict.recommended, verdict.best
    if chosen is None or best is None:
        return Answer(question, "" if verdict.doing else "None can be recommended.")
    title, rival = chosen.suggestion.title, best.suggestion.title
    why = (
        f"It is the simplest that ties with the best ({rival}, {wording.number(best.auc)})."
        if title != rival
        else "No simpler model ties with it, and none scores higher."
    )
    gap = f"ECE {wording.number(chosen.ece)}, where perfect ones would show {wording.number(chance_ece(chosen.confidence))}"
    trust = f"{'After calibration, its' if verdict.calibrated else 'Its'} probabilities {'can' if chosen.trusted else 'cannot'} be trusted: {gap}."
    return Answer(question, f"{title}, with AUC {wording.number(chosen.auc)}.", (why, trust))


def threshold(verdict: Verdict) -> Answer:
    question, chosen, judge = "Which threshold?", verdict.recommended, verdict.case.judge
    if chosen is None:
        return Answer(question, "")
    problem = verdict.case.problem
    rows = problem.split.held_out
    y = problem.dataset.y[rows]
    said = answers(judge, y, rows, chosen.scores, judge.threshold)
    if not judge.two_class:
        right = f"Of 1,000 rows it gets {round(1000 * (said.predicted == y).mean()):,} right."
        return Answer(
            question, f"None: each row gets its {'likeliest' if judge.matrix is None else 'cheapest'} class.", (right,)
        )
    truth, prices = y == judge.focus, judge.prices(y == judge.focus, rows)
    source = (
        f"That follows from your costs: {wording.amount(judge.decision.false_alarm)} for a false alarm and "
        f"{wording.amount(judge.mean_miss)} for a miss."
        if judge.decision.threshold is None
        else "That is the threshold that you set."
    )
    cost = f"It costs {wording.number(said.costs.mean())} per row; with no model, {wording.number(min(trivial_costs(truth, prices)))}."
    headline = f"Flag '{judge.positive}' above {wording.threshold(judge.threshold)}."
    return Answer(
        question, headline, (in_counts(truth, said.predicted == 1, prices, judge.positive), f"{source} {cost}")
    )


def columns(verdict: Verdict) -> Answer:
    question = "Which columns matter?"
    if verdict.importances is None:
        return Answer(question, "")
    mean, noise = verdict.importances.mean(), verdict.importances.sem().fillna(0)
    clear = mean[(mean > 2 * noise) & (mean >= max(0.002, 0.1 * mean.max()))].index[:4]
    headline = (
        listing(f"'{name}'" for name in clear) + "." if len(clear) else "No single one: they cover for one another."
    )
    total = verdict.case.features.shape[1] - len(verdict.left_out)
    method = "By the AUC lost when a column is shuffled in held-out rows."
    method += f" Of {total:,} columns, the {len(mean)} that are best alone were tried." * (len(mean) < total)
    pair = (f"The best pair to draw is '{verdict.pair[0]}' and '{verdict.pair[1]}'.",) if verdict.pair else ()
    return Answer(question, headline, (method, *pair))


def faults(verdict: Verdict) -> Answer:
    found = counted(len(verdict.findings), "thing")
    headline = f"{found} to know about." if verdict.findings else "" if verdict.doing else "Nothing was found."
    return Answer("Is anything wrong?", headline, tuple(f"{f.headline} {f.why}" for f in verdict.findings))


def every_answer(verdict: Verdict) -> list[Answer]:
    return [answer for part in (signal, faults, model, threshold, columns) if (answer := part(verdict)).headline]


def about(verdict: Verdict) -> str:
    case = verdict.case
    sealed = len(case.problem.split.test)
    return (
        f"Predicting '{case.problem.dataset.target}' from {counted(case.features.shape[1], 'column')}."
        + f" {sealed:,} test rows stay sealed." * bool(sealed)
    )


def model_table(verdict: Verdict) -> pd.DataFrame:
    scores = {tried.suggestion: with_interval(tried.estimates["roc_auc"]) for tried in verdict.tried} | dict(
        verdict.failed
    )
    rows = [(s.title, scores.get(s, "…" if verdict.doing else "not tried"), s.reason) for s in verdict.shortlist]
    return pd.DataFrame(rows, columns=["Model", "AUC, with 95% interval", "Why it was tried"])


def text(verdict: Verdict) -> str:
    blocks = ["\n  ".join([f"{a.question} {a.headline}", *a.details]) for a in every_answer(verdict)]
    table = [model_table(verdict).to_string(index=False)] if verdict.shortlist else []
    use = [f"To go on with it: --model {verdict.recommended.suggestion.spec}"] if verdict.recommended else []
    return "\n\n".join([about(verdict), *blocks, *table, *use, *verdict.cuts])


def document(verdict: Verdict) -> dict[str, Any]:
    found, chosen, judge, best = verdict.signal, verdict.recommended, verdict.case.judge, verdict.best
    importances = {} if verdict.importances is None else verdict.importances.mean().to_dict()
    return {
        "target": verdict.case.problem.dataset.target,
        "signal": {
            "found": found is not None and found.status == "found",
            "status": found.status if found else "unknown",
            "p_value": found and found.p_value,
            "roc_auc": best and best.auc,
            "roc_auc_with_leaks": verdict.other_way
            if verdict.left_out
            else best.auc
            if best and verdict.leaks
            else None,
        },
        "findings": [
            {"code": f.code, "columns": list(f.columns), "message": f"{f.headline} {f.why}"} for f in verdict.findings
        ],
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
            "threshold": judge.threshold if judge.two_class else None,
            "positive": judge.positive if judge.two_class else None,
            "roc_auc": chosen.auc,
            "probabilities_trusted": chosen.trusted,
        },
        "importances": [{"column": name, "auc_lost": lost} for name, lost in importances.items()],
        "pair": verdict.pair and list(verdict.pair),
        "summary": [f"{answer.question} {answer.headline}" for answer in every_answer(verdict)],
        "notes": [*verdict.cuts, *(f"{s.title} failed. {why}" for s, why in verdict.failed)],
    }
