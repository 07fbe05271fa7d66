"""A verdict in the one sentence that the Triage page opens with."""

from ...comparison.recommendation import WEAK_AUC
from ...errors import counted
from .checks import quoted
from .verdict import Verdict

GRAVE = ("leak", "groups", "dominant", "labels")  # the findings that can make every score too good


def summary(verdict: Verdict) -> str:
    """Says whether the columns predict the class, which model to start with, and whether anything casts doubt on it."""
    target = f"'{verdict.case.problem.dataset.target}'"
    if verdict.signal is None or verdict.best is None:
        if verdict.doing:
            return f"Trying a short list of models, to see whether the columns predict {target}…"
        return f"No model finished, so it is not known whether the columns predict {target}."
    if verdict.signal.status != "found":
        return {
            "none": f"No model predicts {target} better than luck would.",
            "unknown": f"It is not known whether the columns predict {target}, since not every model could be tried.",
            "too_few_rows": f"There are too few rows to tell whether the columns predict {target}.",
        }[verdict.signal.status]
    said = f"The columns predict {target}{' weakly' if verdict.best.auc < WEAK_AUC else ''}"
    if verdict.recommended:
        said += f", and {verdict.recommended.suggestion.title} is the model to start with"
    standing = [finding for finding in verdict.findings if finding.code in GRAVE and not finding.heeded]
    if doubts := sum(finding.code != "dominant" for finding in standing):
        return f"{said}, but {counted(doubts, 'finding')} below may make the scores too good."
    # An honest table often has one strong column, so this is no accusation.
    strong = [name for finding in standing for name in finding.columns]
    return f"{said}, but much rests on {quoted(strong)}." if strong else f"{said}."
