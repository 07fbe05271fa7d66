"""Makes the table that describes a study's rows, class by class: a paper's "Table 1"."""

from collections.abc import Callable, Iterator

import pandas as pd

from ...analyses.odds.terms import levels_of, orders_of
from ...comparison.comparison import Comparison
from ...wording import amount

MOST_LISTED = 11  # levels of a category that has very many, with the one that pools the rest
Summary = tuple[str, Callable[[pd.Series], str]]  # a row's title, and how each of its cells is made


def rows_by_class(comparison: Comparison) -> pd.DataFrame:
    """Summarises each feature over all the rows that are not sealed, and within each class.

    It counts the whole table, even where the models take a sample of it.
    """
    whole, table, scorer = comparison.prepared.problem, comparison.prepared.table, comparison.scorer
    dataset, rows = whole.dataset, whole.split.unsealed
    codes, orders = scorer.board_codes(dataset.y[rows]), orders_of(table, dataset)
    parts = [("All", codes >= 0), *((name, codes == code) for code, name in enumerate(scorer.shown_classes))]
    lines = []
    for name in comparison.problem.dataset.features:
        values = dataset.features[name].iloc[rows]
        if name in dataset.columns.categories:
            values = pd.Series(levels_of(values, orders.get(name), MOST_LISTED))
            summaries = [_count_of(level, f"{level}, n (%)") for level in values.cat.categories]
        elif name in dataset.columns.texts:
            values = values.str.len().where(values != "")
            summaries = [_quartiles("Characters, median (quartiles)", amount), *_gaps(values)]
        else:
            summaries = [*_of_numbers(values, is_date=table.frame[name].dtype.kind == "M"), *_gaps(values)]
        columns = [values[inside] for _, inside in parts]
        lines += [(name, title, *(cell(each) if len(each) else "" for each in columns)) for title, cell in summaries]
    return pd.DataFrame(lines, columns=["Column", "Summary", *(f"{name} (n = {on.sum():,})" for name, on in parts)])


def _of_numbers(values: pd.Series, is_date: bool) -> list[Summary]:
    """The summaries that suit a column of numbers: those of dates, of a 0/1 flag, or of any other."""
    if is_date:
        return [_quartiles("Median (quartiles)", lambda days: f"{pd.Timestamp(0) + pd.Timedelta(days=days):%Y-%m-%d}")]
    if set(values.dropna().unique()) == {0, 1}:
        return [_count_of(1, "1, n (%)")]
    return [("Mean (SD)", _mean), _quartiles("Median (quartiles)", amount)]


def _mean(values: pd.Series) -> str:
    if values.count() < 2:
        return amount(values.mean()) if values.count() else ""
    return f"{amount(values.mean())} ({amount(values.std())})"


def _quartiles(title: str, spell: Callable[[float], str]) -> Summary:
    def cell(values: pd.Series) -> str:
        return "{} ({} to {})".format(*map(spell, values.quantile([0.5, 0.25, 0.75]))) if values.count() else ""

    return title, cell


def _count_of(level: object, title: str) -> Summary:
    return title, lambda values: _counted(values == level)


def _gaps(values: pd.Series) -> Iterator[Summary]:
    if values.isna().any():
        yield "(missing), n (%)", lambda values: _counted(values.isna())


def _counted(marked: pd.Series) -> str:
    return f"{marked.sum():,} ({marked.mean():.1%})"
