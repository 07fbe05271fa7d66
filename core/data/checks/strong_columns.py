"""Finds columns that alone all but decide the class, and that the rest of the table does not bear out.

In an honestly easy table, such as iris, several measurements are each nearly as good, or do as well together. A strong
column that the score rests on is always named, even where it looks honest enough to be kept.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from ... import wording
from .evidence import Evidence, Leak
from .skill import FEW_VALUES, FEWEST_ROWS, Skill, decides

GOOD, STRONG, TOO_STRONG = 0.8, 0.95, 0.97  # AUCs
RIGHT, CLEAR = 0.9, 0.975  # mean recalls, from which a few values are too strong, and from which anything is suspect
RELATED, COPY = 0.35, 0.9  # rank correlations inside the classes
MOST_COLUMNS = 40  # the best of a wide table


def strong_columns(evidence: Evidence, gone: Collection[str]) -> Iterator[Leak]:
    """The columns that are too good, each with its rescaled copies. Those that are `gone` vouch for nothing."""
    ceilings = {name: evidence.ceiling(evidence.cells[name]) for name in evidence.names if name not in gone}
    best = sorted(ceilings, key=lambda name: -ceilings[name])[:MOST_COLUMNS]
    if not (strong := [name for name in best if ceilings[name] >= 0.75 and _is_strong(evidence, name)]):
        return
    numbers = [name for name in best if name in evidence.dataset.columns.numbers]
    inside = evidence.features[numbers].groupby(evidence.y).rank(pct=True).corr(min_periods=FEWEST_ROWS // 2).abs()
    families = _families(evidence, sorted(strong, key=lambda name: -evidence.skill(name).auc), inside)
    suspects = {*gone, *(name for family in families for name in family)}
    for family in families:
        name, single = family[0], evidence.skill(family[0])
        relatives = _relatives(evidence, family, inside)
        vouched = _is_measurement(evidence, name) and _has_peers(evidence, family, relatives, inside=inside)
        perfect = _decides(evidence, name)
        if not perfect and (
            _is_near(single, evidence.auc_without(suspects))
            or (vouched and _has_stand_ins(evidence, family, suspects, gone=gone))
        ):
            continue
        # A measurement that varies with the others inside each class is of the same thing, as a bill is of a bird.
        too_strong = _is_too_strong(evidence, name) and (single.accuracy >= CLEAR or not relatives)
        certain = not vouched and (perfect or (too_strong and not _is_a_cause(evidence, name, suspects)))
        claim = "gives the answer away" if certain else "all but decides the class"
        yield Leak(family, f"'{name}' {claim}: alone, it scores AUC {wording.number(single.auc)}.", not certain)


def _decides(evidence: Evidence, name: str) -> bool:
    """Whether a column alone settles the class."""
    return decides(evidence.features[name], evidence.skill(name), evidence.y)


def _is_near(single: Skill, rest: float) -> bool:
    """Whether the AUC of the `rest` of the table is so near to a column's own that little rests on the column."""
    return 1 - rest <= 0.03 + 2 * (1 - single.auc)


def _has_stand_ins(evidence: Evidence, family: Sequence[str], suspects: Collection[str], gone: Collection[str]) -> bool:
    """Whether the other strong columns can take a column's place, in a table that is good even without them all."""
    single = evidence.skill(family[0])
    is_good = evidence.auc_without(suspects) >= (0.9 if single.accuracy >= CLEAR else GOOD)
    return is_good and _is_near(single, evidence.auc_without({*gone, *family}))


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
    """Whether a column alone predicts so well that it deserves a closer look."""
    single = evidence.skill(name)
    if _has_many_levels(evidence, name):  # shops can differ a great deal
        return single.accuracy >= CLEAR
    return min(single.auc, single.accuracy) >= RIGHT or (single.auc >= STRONG and single.accuracy >= 0.8)


def _is_too_strong(evidence: Evidence, name: str) -> bool:
    """Whether a column alone predicts better than an honest one usually does."""
    single = evidence.skill(name)
    return single.auc >= TOO_STRONG or (single.accuracy >= RIGHT and not _is_measurement(evidence, name))


def _families(evidence: Evidence, strong: Sequence[str], inside: pd.DataFrame) -> list[tuple[str, ...]]:
    """Each strong column with its copies: about as good, they rise and fall with it even inside one class."""
    families: list[tuple[str, ...]] = []
    for name in strong:
        if name not in (taken := {each for family in families for each in family}):
            alike = inside.index[inside[name] >= COPY] if name in inside else []
            copies = [other for other in alike if evidence.skill(other).auc >= GOOD]
            families.append((name, *(other for other in copies if other != name and other not in taken)))
    return families


def _relatives(evidence: Evidence, family: Sequence[str], inside: pd.DataFrame) -> list[str]:
    """The measurements that vary with a measurement inside the classes, beyond chance, and are no copies of it."""
    if not _is_measurement(evidence, family[0]):
        return []
    related = inside.index[inside[family[0]] > max(RELATED, 3 / np.sqrt(len(evidence.y)))]
    return [name for name in related if name not in family and _is_measurement(evidence, name)]


def _has_peers(evidence: Evidence, family: Sequence[str], relatives: Sequence[str], inside: pd.DataFrame) -> bool:
    """Whether a column is one of several measurements that each tell classes apart, as the sizes of a flower do."""
    if any(evidence.skill(name).best_auc >= GOOD for name in relatives):
        return True
    others = [name for name in inside if name not in family and _is_measurement(evidence, name)]
    # Nothing ties these to the column, so each must do its whole job: to tell one class of several is enough only
    # where the column itself confuses some classes, as a diagnostic test does.
    in_part = evidence.skill(family[0]).accuracy < RIGHT
    aucs = {name: evidence.skill(name).best_auc if in_part else evidence.skill(name).auc for name in others}
    peers = [name for name in others if aucs[name] >= STRONG]
    # It is the odd one out if it alone is perfect, and the others vary together but not with it.
    perfect = [name for name in (family[0], *peers) if _decides(evidence, name)]
    together = (inside.loc[peers, peers].to_numpy() > RELATED).sum() > len(peers)
    return bool(peers) and not (perfect == [family[0]] and together)


def _is_a_cause(evidence: Evidence, name: str, suspects: Collection[str]) -> bool:
    """Whether the other columns settle the rows that this one leaves open."""
    cells = evidence.cells[name]
    table = evidence.crossed(cells)
    mixed = table.max(axis=1) < 0.98 * table.sum(axis=1)
    found = table[mixed].sum(axis=0)
    return evidence.completes_a_rule(suspects, mixed[cells], code=int(np.argsort(found)[-2]))
