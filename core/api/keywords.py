"""A Python caller's keywords, as the parts of an experiment."""

from collections.abc import Sequence

from ..data.dataset import TargetSpec
from ..errors import InputError
from ..evaluation.decision import Decision
from ..evaluation.scorer import Scorer
from ..evaluation.thresholds import Rule
from ..experiment.settings import FeatureView, ViewKind
from .inputs import GENERATED, Data, names_in


def target_spec_of(data: Data, features: object, keep: object, scores: Sequence[str] = ()) -> TargetSpec:
    generated = (name for name in data.frame.attrs.get(GENERATED, ()) if name in data.frame)
    return TargetSpec(
        target=next(iter(data.targets), None),
        features=names_in(features),
        labels=data.targets if len(data.targets) > 1 else (),
        scores=tuple(dict.fromkeys(scores)),
        keep=(*(names_in(keep) or ()), *generated),
    )


def view_of(kind: ViewKind | None, axes: Sequence[str] | None) -> FeatureView:
    """Axes by themselves ask for a slice."""
    if (names := names_in(axes)) is None:
        return FeatureView(kind or "map")
    if len(names) != 2 or kind not in (None, "all", "pair"):
        raise InputError("`axes` takes two columns, for the view 'all' or 'pair'. Give two, or leave it out.")
    return FeatureView(kind or "all", (names[0], names[1]))


def decision_of(
    *,
    positive: object,
    cost_fp: float,
    cost_fn: float,
    gain: float | str = 0.0,
    threshold: float | None = None,
    rule: Rule | None = None,
    level: float | None = None,
    top: int | None = None,
    shared: bool = False,
    miss_column: str | None = None,
    prevalence: float | None = None,
) -> Decision:
    """`gain` may name a column. `top` is a budget by itself."""
    if top is not None:
        if rule not in (None, "budget") or level is not None:
            raise InputError("`top` is a budget of its own, so it takes no other `rule`, and no `level`.")
        rule = "budget"
    if rule is None and (level is not None or shared):
        raise InputError("`level` and `shared` have no effect without a `rule`. Give one, or leave them out.")
    return Decision(
        positive=None if positive is None else str(positive),
        against_rest=positive is not None,
        false_alarm=cost_fp,
        miss=cost_fn,
        threshold=threshold,
        rule=rule,
        level=level,
        shared=shared,
        miss_column=miss_column,
        prevalence=prevalence,
        gain=0.0 if isinstance(gain, str) else gain,
        gain_column=gain if isinstance(gain, str) else None,
        top=top,
    )


def refuse_idle(scorer: Scorer) -> None:
    """A keyword that would change nothing must not pass for one that was heeded."""
    if not scorer.two_class and scorer.decision != Decision():
        raise InputError(
            "Costs, gains, a threshold and a rule have no effect with three or more classes. Give `positive`, to set "
            "one class against the rest, or leave them out."
        )
