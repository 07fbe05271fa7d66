"""A file that is answered piece by piece gets the answers of one that is read whole."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.schema import pieces
from boundarylab.core.data.sources import File
from tests.export.answering import answered


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    amount, days = rng.integers(1000, 9000, 600) / 1000, rng.integers(0, 900, 600)
    dates = pd.Timestamp("2021-01-01") + pd.to_timedelta(days, "D")
    plan, y = rng.choice(["basic", "plus\nmore"], 600), np.where(amount + rng.normal(size=600) > 5, "yes", "no")
    return pd.DataFrame({"amount": amount, "plan": plan, "joined": dates, "y": y})


@pytest.fixture(scope="module")
def comparison(study, table):
    return study(table, "logistic")


@pytest.fixture
def in_pieces(monkeypatch, comparison):
    def answers(data, name="new.csv"):
        with monkeypatch.context() as patch:
            patch.setattr(pieces, "PIECE_BYTES", 1500)
            patch.setattr(pieces, "PIECE_CELLS", 200)
            found = answered(comparison, File(name, data))
        return found, pd.read_csv(io.BytesIO(found.csv))

    return answers


@pytest.mark.parametrize(
    "written",
    [
        lambda rows: rows.to_csv(index=False).encode(),
        lambda rows: b"Customers\r\n\r\n" + rows.to_csv(index=False, sep=";", lineterminator="\r\n").encode(),
        lambda rows: gzip.compress(rows.to_csv(index=False).encode()),
        lambda rows: rows.to_parquet(),
    ],
    ids=["csv", "titled", "gzip", "parquet"],
)
def test_pieces_give_the_fitted_models_own_answers_in_order(in_pieces, comparison, table, written):
    found, rows = in_pieces(written(table))
    expected = comparison.chosen.fit.result().trained.probabilities(comparison.problem.dataset.features)
    assert (found.count, found.answered) == (600, 600) and "note" in rows
    assert rows["P(yes)"].to_numpy() == pytest.approx(expected[:, 1], abs=1e-6)
    assert rows["amount"].tolist() == table["amount"].tolist()


def test_what_the_last_piece_shows_of_the_date_order_holds_for_the_first(in_pieces, table):
    late = table.assign(joined=table["joined"].dt.day > 12).sort_values("joined").index
    plain, day_first = (table.loc[late].to_csv(index=False, date_format=form) for form in ("%Y-%m-%d", "%d/%m/%Y"))
    assert in_pieces(day_first.encode())[1]["P(yes)"].tolist() == in_pieces(plain.encode())[1]["P(yes)"].tolist()


def test_warnings_count_over_the_whole_file(in_pieces, table):
    new = table.astype({"amount": object})
    new.loc[[3, 300, 599], "plan"], new.loc[450, "amount"] = "gold", "ask"
    data = new.to_csv(index=False).encode()
    found, rows = in_pieces(data)
    assert len(rows) == 600 and any("gold" in text and "3 " in text for text in found.warnings)
