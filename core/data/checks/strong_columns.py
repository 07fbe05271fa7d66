"""Finds columns that alone all but decide the class, and that the rest of the table does not bear out.

In an honestly easy table, such as iris, several measurements are each nearly as good, or do as well together.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from ... import wording
from .evidence import Evidence, Leak
from .skill import FEW_VALUES, PERFECT

GOOD, STRONG, TOO_STRONG = 0.8, 0.95, 0.97  # AUCs
RIGHT, CLEAR = 0.9, 0.975  # mean recalls, from which a few values are too strong, and from which anything is suspect
RELATED, COPY = 0.35, 0.9  # rank correlations inside the classes
MOST_MEASUREMENTS = 40


def strong_columns(evidence: Evidence, gone: Collection[str]) -> Iterator[Leak]:
    """The columns that are too good, each with its rescaled copies. Those that are `gone` vouch for nothing."""
    ceilings = {name: evidence.ceiling(evidence.cells[name]) for name in evidence.names if name not in gone}
    ranked = sorted(ceilings, key=lambda name: -ceilings[name])
    strong = [name for name in ranked[:MOST_MEASUREMENTS] if ceilings[name] >= 0.75 and _is_strong(evidence, name)]
    if not strong:
        return
    good = [name for name in ranked[:MOST_MEASUREMENTS] if evidence.skill(name).best_auc >= GOOD]
    numbers = [name for name in dict.fromkeys([*strong, *good]) if name in evidence.dataset.columns.numbers]
    inside = evidence.features[numbers].groupby(evidence.y).rank(pct=True).corr().abs()
    families = _families(evidence, sorted(strong, key=lambda name: -evidence.skill(name).auc), inside)
    suspects = {*gone, *(name for family in families for name in family)}
    for family in families:
        name, single = family[0], evidence.skill(family[0])
        vouched = _is_measurement(evidence, name) and _has_peers(evidence, family, inside)
        if vouched and single.accuracy < CLEAR:
            continue
        if single.accuracy < PERFECT:
            rest = evidence.auc_without(suspects)
            borne_out = 1 - rest <= (0.1 if vouched else 0.03 + 2 * (1 - single.auc))
            if borne_out or _is_a_cause(evidence, name, suspects):
                continue
        certain = not vouched and _is_too_strong(evidence, name)
        claim = "gives the answer away" if certain else "all but decides the class"
        yield Leak(family, f"'{name}' {claim}: alone, it scores AUC {wording.number(single.auc)}.", not certain)


def _has_many_levels(evidence: Evidence, name: str) -> bool:
    return name in evidence.dataset.columns.categories and evidence.skill(name).values > FEW_VALUES


def _is_measurement(evidence: Evidence, name: str) -> bool:
    """Whether a column has many numbers, and no class is pinned to one of them or told by its gaps."""
    if name not in evidence.dataset.columns.numbers or evidence.skill(name).values <= 10:
        return False
    gaps = evidence.crossed(evidence.cells[name])[0] / np.maximum(evidence.counts, 1)
    commonest = evidence.crossed(pd.factorize(evidence.features[name])[0] + 1)[1:].max(axis=0)
    return bool(np.ptp(gaps[evidence.judged]) < 0.5 and (commonest <= 0.8 * evidence.counts)[evidence.judged].all())


def _is_strong(evidence: Evidence, name: str) -> bool:
    single = evidence.skill(name)
    if _has_many_levels(evidence, name):  # shops can differ a great deal
        return single.accuracy >= CLEAR
    return min(single.auc, single.accuracy) >= RIGHT or (single.auc >= STRONG and single.accuracy >= 0.8)


def _is_too_strong(evidence: Evidence, name: str) -> bool:
    single = evidence.skill(name)
    return single.auc >= TOO_STRONG or (single.accuracy >= RIGHT and not _is_measurement(evidence, name))


def _families(evidence: Evidence, strong: Sequence[str], inside: pd.DataFrame) -> list[tuple[str, ...]]:
    """Each strong column with its copies: the numbers that rise and fall with it even inside one class."""
    families: list[tuple[str, ...]] = []
    for name in strong:
        if name not in (taken := {each for family in families for each in family}):
            copies = inside.index[inside[name] >= COPY] if name in inside else []
            families.append((name, *(other for other in copies if other != name and other not in taken)))
    return families


def _has_peers(evidence: Evidence, family: Sequence[str], inside: pd.DataFrame) -> bool:
    """Whether a column is one of several measurements that each tell classes apart, as the sizes of a flower do."""
    others = [name for name in inside if name not in family and _is_measurement(evidence, name)]
    if (inside.loc[others, family[0]] > RELATED).any():
        return True
    peers = [name for name in others if evidence.skill(name).best_auc >= STRONG]
    # It is the odd one out if it alone is perfect, and the others vary together but not with it.
    perfect = [name for name in (family[0], *peers) if evidence.skill(name).accuracy >= PERFECT]
    together = (inside.loc[peers, peers].to_numpy() > RELATED).sum() > len(peers)
    return bool(peers) and not (perfect == [family[0]] and together)


def _is_a_cause(evidence: Evidence, name: str, suspects: Collection[str]) -> bool:
    """Whether the other columns settle the rows that this one leaves open."""
    cells = evidence.cells[name]
    table = evidence.crossed(cells)
    mixed = table.max(axis=1) < 0.98 * table.sum(axis=1)
    found = table[mixed].sum(axis=0)
    return evidence.completes_a_rule(suspects, mixed[cells], code=int(np.argsort(found)[-2]))
