"""The lines of an exported script that decide by each row's own stakes, and that send rows to review."""

from ..evaluation.scorer import Scorer
from .code import Writer

_AMOUNT = '''def amount(column, average):
    """Each row's cost or gain. The positive training rows' average stands in for a blank or negative one."""
    values = pd.to_numeric((X if column in X else data)[column]).reindex(range(len(X))).to_numpy(float)
    return np.where(np.isfinite(values) & (values >= 0), values, average)'''


def stake_lines(scorer: Scorer) -> list[str]:
    """The blocks that define each row's `stake`, and without a budget its `lower` and `upper` thresholds."""
    if (own := scorer.own_stakes) is None:
        return []
    miss, gain = (
        f"amount({column!r}, {average!r})" if column else repr(average)
        for column, average in ((own.miss_column, own.miss), (own.gain_column, own.gain))
    )
    gain = f"({gain} - {own.false_alarm!r})" if own.contact else gain
    lines = [f"stake = {miss} + {gain}  # what is lost by passing the row, if it is positive"]
    if scorer.budgeted:
        return [_AMOUNT, lines[0]]
    prices = scorer.prices
    weight = "" if prices.positive_weight == 1 else f" * {prices.positive_weight!r}"

    def where_equal(if_negative: float, if_positive: str) -> str:
        loss = float(if_negative * prices.negative_weight)
        return f"{loss!r} / ({loss!r} + np.maximum({if_positive}, 0){weight})"

    lines.append(f"upper = {where_equal(prices.false_alarm, 'stake')}  # above it, flagging beats passing")
    if (review := prices.review) is not None:
        upper = prices.flagging_beats_review
        lines += [
            f"lower = {where_equal(review, f'stake - {float(review)!r}')}  # above it, a review beats passing",
            f"pays = lower < {upper!r} - 1e-12  # above that number, flagging beats a review",
            f"lower, upper = np.where(pays, lower, upper), np.where(pays, {upper!r}, upper)",
        ]
    return [_AMOUNT, "\n".join(lines)]


def ranked_by(scorer: Scorer, score: str, rows: str) -> str:
    """The expression by which a budget ranks these rows: their score, or what orders their expected values."""
    if not scorer.by_row:
        return score
    prices = scorer.prices
    if prices.positive_weight != prices.negative_weight:
        score = f"{score} / ({score} + (1 - {score}) * {prices.negative_weight / prices.positive_weight!r})"
    return f"{score} * (stake[{rows}] + {float(prices.false_alarm)!r})"


def at_set_thresholds(scorer: Scorer, score: str, rows: str) -> str:
    """The expression for the answers of a scorer that `sets_thresholds`: 0 passes, 1 flags and 2 reviews."""
    lower, upper = (f"lower[{rows}]", f"upper[{rows}]") if scorer.by_row else (repr(float(at)) for at in scorer.pair)
    if not scorer.reviews:
        return f"{score} > {upper}"
    return f"np.select([{score} > {upper}, {score} > {lower}], [1, 2], 0)"


def class_or_review(scorer: Scorer, scores: str, writer: Writer) -> str:
    """The expression for the answers among three or more classes. The number after the last class is for review."""
    if scorer.matrix is None:
        best, risk = f"{scores}.argmax(axis=1)", f"1 - {scores}.max(axis=1)"
    else:
        expected = f"({scores} @ np.array({writer.code(scorer.matrix)}))"
        best, risk = f"{expected}.argmin(axis=1)", f"{expected}.min(axis=1)"
    if (review := scorer.decision.review_cost) is None:
        return best
    return f"np.where({risk} > {float(review)!r} + 1e-12, {len(scorer.classes)}, {best})"


def rule_of(scorer: Scorer) -> str:
    """Says how the script turns scores into answers, in words that hold nothing that a user typed."""
    if scorer.budgeted:
        return f"It flags as many rows as the budget allows{', by expected value' if scorer.by_row else ''}."
    if not scorer.two_class:
        return f"Each row gets one class{', or a review if that is cheaper' if scorer.reviews else ''}."
    whose = "its own" if scorer.by_row else "the"
    if scorer.reviews:
        return f"A row is flagged above {whose} upper threshold, and reviewed between that and the lower one."
    return f"A row is flagged when its score is above {whose} threshold."
