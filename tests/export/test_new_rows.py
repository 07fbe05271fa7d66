"""New rows get the answers that the same rows got in training, by every way in."""

import csv
import io
import random
import warnings
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import skops.io

from boundarylab.core import InputError, read_table
from boundarylab.core.data.sources import File
from boundarylab.core.export import saved_model
from boundarylab.core.export.spreadsheet import to_csv
from tests.export.answering import answered
from tests.scripts import script_of
from tests.sweeps import sweep

pytestmark = pytest.mark.slow


def write(name, *rows):
    Path(name).write_text("".join(f"{row}\n" for row in rows))
    return name


@pytest.fixture
def trained(compared):
    """A function that answers new rows, with the model that would be saved and the board's own scores."""

    def train(*rows, options=()):
        name = write("train.csv", *rows) if rows else "train"
        comparison, _ = compared(name, "--model", "logistic", "--evaluate", "train", *options)

        def answers(*rows, data=None):
            file = File("new", Path(write("new.csv", *rows)).read_bytes() if data is None else data)
            return answered(comparison, file)

        saved = saved_model.to_skops(comparison, comparison.chosen)
        answers.model = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
        answers.board = comparison.chosen.fit.result().scores
        return answers

    return train


def predicted(answers):
    return answers.rows["predicted"].fillna("").tolist()


EUROPEAN = ["income;ratio;churn"] + [
    f"{n // 10}.{n % 10}50;{n % 3},{n % 7};{('no', 'yes')[n > 250]}" for n in range(100, 400, 2)
]


@pytest.mark.parametrize(
    "rows",
    [
        ["income;ratio", "38.500;2", "12.250;1"],
        ["RATIO,Income", "2.5,38500", "1.5,12250"],
        ["income,ratio", '"38,500",2', '"12,250",1'],
        ["Leads", "", "income\tratio", "38 500\t2", "", "12 250\t1"],
        ["38.500;2", "12.250;1"],
    ],
)
def test_a_number_that_could_be_read_two_ways_is_read_as_the_evidence_says(trained, rows):
    assert predicted(trained(*EUROPEAN)(*rows)) == ["yes", "no"]


def test_the_saved_model_rereads_an_ambiguous_number_or_names_its_column(trained):
    model, new = trained(*EUROPEAN).model, write("new.csv", "income;ratio", "38.500;2", "12.250;1")
    assert (
        model.predict(read_table(new)).tolist() == model.predict(read_table(new, like=model)).tolist() == ["yes", "no"]
    )
    with pytest.raises(InputError, match=r"'income' holds 38\.5, but 38\.500 meant 38,500"):
        model.predict(pd.read_csv(new, sep=";"))


def test_a_test_file_is_read_as_the_training_file_was_and_so_by_the_script(compared, execute, matrices):
    test = write("test.csv", "income;ratio;churn", "38.500;2;yes", "36.000;1;YES", "12.250;1;no")
    comparison, files = compared(write("train.csv", *EUROPEAN), "--test-file", test, "--model", "logistic")
    assert comparison.measures(comparison.chosen).confusion.tolist() == [[1, 0], [0, 2]]
    assert matrices(execute(script_of(comparison, files))) == [[[1, 0], [0, 2]]]


BRANCHES = ["branch,amount,plan,autopay,churn"] + [
    f"{branch},{1000 + 37 * n},{plan},{auto},{'yes' if branch in ('02', '03') and auto == 'TRUE' else 'no'}"
    for n, (branch, plan, auto) in enumerate(
        [(b, p, a) for b in ("01", "02", "03", "7A") for p in ("Gold", "None") for a in ("TRUE", "FALSE")] * 10
    )
]
NEW = [
    "branch,amount,plan,autopay",
    "01,2400,Gold,TRUE",
    "02,1500,None,TRUE",
    "03,2100,Gold,TRUE",
    "02,3100,None,FALSE",
]


@pytest.mark.parametrize(
    "changes",
    [{}, {"0": ""}, {"TRUE": "1", "FALSE": "0"}, {"TRUE": "WAHR", "FALSE": "FALSCH"}, {"Gold": " GOLD "}],
    ids=["same", "lost zeros", "ones for true", "german", "case"],
)
def test_levels_match_however_a_spreadsheet_respells_them(trained, changes):
    answers, rows = trained(*BRANCHES), NEW
    for old, new in changes.items():
        rows = [row.removeprefix("0") if old == "0" else row.replace(old, new) for row in rows]
    found = answers(*rows)
    assert (predicted(found), found.warnings) == (["no", "yes", "yes", "no"], ())
    for frame in (read_table("new.csv"), pd.read_csv("new.csv"), pd.read_csv("new.csv", dtype=str)):
        assert answers.model.predict_proba(frame) == pytest.approx(found.rows[["P(no)", "P(yes)"]].to_numpy())


def test_unseen_levels_new_gaps_and_far_values_are_counted_by_column(trained):
    answers = trained(*BRANCHES)
    found = answers(NEW[0], "01,,Premium,TRUE", "02,99000,Premium,TRUE", "03,2100,Gold,TRUE")
    assert found.answered == 3
    assert found.warnings == (
        "'amount' is missing in 1 row, and in no training row.",
        "'amount' is far outside its training range (1,000 to 6,883) in 1 row, such as 99,000.",
        "'plan' has 1 level that the training rows lack: 'Premium' (2 rows).",
    )
    with pytest.warns(UserWarning) as caught:
        answers.model.predict(pd.read_csv("new.csv").iloc[1:].assign(plan="Premium", amount=2000))
    assert "'Premium' (2 rows)" in str(caught[0].message)


def test_one_short_row_gives_one_warning(trained):
    rows = [",".join([*(f"{n * k % 17}.5" for k in range(1, 13)), "yes" if n % 3 else "no"]) for n in range(60)]
    found = trained(",".join([*"abcdefghijkl", "y"]), *rows)(
        "a,b,c,d,e,f,g,h,i,j,k,l", *["3.5," * 11 + "3.5"] * 5, "3.5,3.5" + "," * 10
    )
    assert found.warnings == (
        "10 columns are each missing in 1 row, and in no training row: 'c', 'd', 'e', 'f', 'g', 'h' and 4 more.",
    )


def test_the_preview_under_a_budget_is_in_the_order_of_the_download(trained):
    answers = trained(
        "x,y",
        *(f"{n}.5,{'yes' if n > 30 else 'no'}" for n in range(50)),
        options=("--rule", "budget", "--level", "0.5"),
    )
    found = answers("x", "3.5", "45.5", "20.5")
    assert found.rows["rank"].tolist() == [3, 1, 2] == pd.read_csv(io.BytesIO(found.csv))["rank"].tolist()


def test_every_cell_comes_back_as_typed(trained):
    rows = ["account,order,customer," + NEW[0], *(f"00{n},20240517000001234{n},100{n}," + NEW[n] for n in (1, 2))]
    rows.append("009,,NA,1, 2400.50,GOLD,1")
    written = to_csv(trained(*BRANCHES)(*rows).rows).decode("utf-8-sig").splitlines()
    assert [line.split(",", 3)[3] for line in written] == rows


def test_a_row_that_cannot_be_read_keeps_its_place_and_says_why(trained):
    answers = trained(*BRANCHES)
    found = answers(NEW[0], NEW[1], "02,1500,Gold, very,TRUE", NEW[2], "03,lots,Gold,TRUE", NEW[3])
    assert predicted(found) == ["no", "", "yes", "", "yes"]
    assert found.rows["note"].dropna().tolist() == [
        "Line 3 has 5 cells, which do not match the columns.",
        "'amount' holds numbers in the training data, but 'lots' here.",
    ]
    assert found.rows.iloc[1, -4:].tolist() == ["02", "1500", "Gold", " very,TRUE"]
    with pytest.raises(InputError, match="'amount' holds numbers"):
        answers.model.predict(pd.read_csv(write("new.csv", *NEW, "03,lots,Gold,TRUE")))


def test_the_saved_model_names_a_column_whose_cells_pandas_has_lost(trained):
    answers = trained("code,plan,y", *["1,None,a", "01,,b", "x,Gold,a", "1,Gold,b"] * 5)
    with pytest.raises(InputError, match="'code' holds '1', which could be '01' or '1'"):
        answers.model.predict(pd.read_csv(write("new.csv", "code,plan", "01,Gold")))
    with pytest.raises(InputError, match="A gap in 'plan' may have been 'None'"):
        answers.model.predict(pd.read_csv(write("new.csv", "code,plan", "x,None")))


@pytest.mark.parametrize("line", ["{text}\t{label}", "{label},{text}"])
def test_each_sentence_gets_one_answer(trained, line):
    rng, moods = random.Random(0), [["dull", "awful", "slow"], ["superb", "wonderful", "lovely"]]
    texts = [f"The film was {rng.choice(moods[n % 2])}{', and so' * (n % 3)} {n} times" for n in range(60)]
    answers = trained(*(line.format(text=text, label=("neg", "pos")[n % 2]) for n, text in enumerate(texts)))
    new = ["What a wonderful film, I loved every minute.", "This was a dull, awful waste of time.", "#1 was superb."]
    found = answers(*new)
    assert (predicted(found), found.rows.iloc[:, -1].tolist()) == (["pos", "neg", "pos"], new)


def test_a_workbooks_shares_are_the_percentages_of_a_text_file(trained):
    answers = trained("rate,y", *(f"{n}%,{'ab'[n > 50]}" for n in [*range(100)] * 2))
    assert (
        predicted(answers(data=workbook([["rate"], [0.9], [0.1]])))
        == predicted(answers("rate", "90%", "10"))
        == ["b", "a"]
    )


def test_the_saved_model_takes_a_workbooks_shares_as_the_app_does(trained):
    answers = trained("rate,y", *(f"{n}%,{'ab'[n > 50]}" for n in [*range(100)] * 2))
    assert answers.model.predict(read_table(workbook([["rate"], [0.9], [0.1]]))).tolist() == ["b", "a"]


def test_a_row_of_stray_numbers_gets_no_answer(trained):
    assert predicted(trained(*BRANCHES)(NEW[0], NEW[1], "01,2400,3,4,5,TRUE")) == ["no", ""]


def test_rows_like_a_training_frame_may_lack_its_target(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = read_table(write("train.csv", *BRANCHES))
    assert read_table(write("new.csv", *NEW), like=frame)["branch"].tolist() == ["01", "02", "03", "02"]


def test_the_command_reports_what_is_unlike_training(trained, command):
    write("train.csv", *BRANCHES)
    new = write("new.csv", NEW[0], "01,2400,Premium,TRUE", "1,2,3,4,5")
    done = command("compare", "train.csv", "--model", "logistic", "--predict", new, "--predictions", "out.csv")
    assert done.status == 0 and len(pd.read_csv("out.csv")) == 2
    assert "'Premium' (1 row)" in done.err and "1 row could not be read" in done.err


def workbook(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


LEVELS = [["01", "02", "7A"], ["AA", "Aa", "aa"], ["EU", "NA", "SA"], ["TRUE", "FALSE"], ["Köln", "a, b", "None"]]


def random_table(rng):
    columns = {
        "income": [rng.randrange(10_000, 90_000) for _ in range(60)],
        "ratio": [None if n % 9 == 8 else rng.randrange(1001, 4000) / 1000 for n in range(60)],
        "joined on": [pd.Timestamp("2019-01-01") + pd.Timedelta(days=rng.randrange(900)) for _ in range(60)],
    }
    columns |= {f"label {at}": rng.choices(levels, k=60) for at, levels in enumerate(rng.sample(LEVELS, 2))}
    columns["ratio"][0] = 2.5  # so that the training file shows its decimal mark
    return columns | {"y": [("no", "yes")[income + rng.gauss(0, 9000) > 50_000] for income in columns["income"]]}


def in_random_dialect(rng, names, rows, day, is_training=False):
    if not is_training and rng.random() < 0.15:
        return workbook([names, *rows])
    separator, decimal = rng.choice([(",", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", ".")])
    grouping, gap = rng.choice(["", ","]), rng.choice(["", "?"])

    def spell(value):
        if isinstance(value, pd.Timestamp):
            return value.strftime(day)
        if isinstance(value, int | float):
            return f"{value:{grouping}}".translate(str.maketrans(".,", ",.") if decimal == "," else {})
        return value or gap

    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    writer.writerows([*rng.choice([[], [["Export"], []]]), names, *([spell(value) for value in row] for row in rows)])
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", sweep(range(40), 10))
def test_any_few_rows_in_any_dialect_get_the_boards_probabilities(trained, command, seed):
    rng = random.Random(seed)
    columns, day = random_table(rng), rng.choice(["%d/%m/%Y", "%m/%d/%y", "%Y-%m-%d"])
    Path("train").write_bytes(in_random_dialect(rng, list(columns), zip(*columns.values(), strict=True), day, True))
    options = ["--target", "y", "--features", ",".join(list(columns)[:-1])]
    answers = trained(options=options)

    chosen, names = rng.sample(range(60), rng.randint(1, 5)), rng.sample(list(columns)[: rng.choice([5, 6])], 5)
    names += [name for name in list(columns)[:5] if name not in names]
    rows = [[columns[name][row] for name in names] for row in chosen]
    headings = [rng.choice([str, str.upper])(name) for name in names]
    Path("new").write_bytes(data := in_random_dialect(rng, headings, rows, rng.choice([day, "%Y-%m-%d"])))

    expected = pytest.approx(answers.board[chosen], abs=1e-9)
    assert answers(data=data).rows[["P(no)", "P(yes)"]].to_numpy() == expected
    assert answers.model.predict_proba(read_table("new", like=answers.model)) == expected
    with warnings.catch_warnings(action="error"):
        assert answers.model.predict_proba(read_table("new")) == expected
    if seed < 3:  # it starts workers
        words = ["--model", "logistic", "--evaluate", "train", "--predict", "new", "--predictions", "out.csv"]
        assert command("compare", "train", *options, *words).status == 0
        assert np.array(pd.read_csv("out.csv")[["P(no)", "P(yes)"]]) == expected
