"""A file that is valid CSV is read as a strict parser reads it, and is never repaired."""

import csv
import io
import random

import pytest

from boundarylab.core import read_table
from boundarylab.core.data.reading import decoding, split
from boundarylab.core.data.table import Reading

WORDS = ["parcel", "late", "my card", "why is it so", "café", "it's", "'tis", "No. 5", "12", "# one", "C:\\new", "x"]
MARKS = [",", ", ", ";", "\t", "|", '"', '""', ' "', '",', ',"', '\\"', "\n", "\n", "\n\n", "\r\n", "\r", " ", "  "]
QUOTINGS = [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC, csv.QUOTE_NONE]


def random_text(rng, marks):
    pieces = [rng.choice(WORDS[:6]), *rng.choices(WORDS + marks, k=rng.randint(0, 4))]
    rng.shuffle(pieces)
    return "".join(pieces)


def random_table(rng):
    marks = rng.choices(MARKS, k=rng.randint(1, 12))
    makers = {
        "text": lambda: random_text(rng, marks),
        "amount": lambda: rng.randint(-999, 99999) / 100,
        "label": lambda: rng.choice(["billing", "delivery"]),
        "remark": lambda: rng.choice(["", random_text(rng, marks)]),
    }
    sorts = ["text", "label", *rng.choices(list(makers), k=rng.choice([0, 0, 1, 2, 4]))]
    rng.shuffle(sorts)
    header = [f"{sort}{rng.choice(['_', ' ', ', '])}{'abcdef'[at]}" for at, sort in enumerate(sorts)]
    return [header, *([makers[sort]() for sort in sorts] for _ in range(rng.randint(5, 60)))]


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def cells(data, **choices):
    raw = split(data, "table.csv", Reading(**choices))
    return [list(raw.headings), *map(list, zip(*(column.to_pylist() for column in raw.columns), strict=True))]


@pytest.mark.parametrize("quoting", QUOTINGS)
@pytest.mark.parametrize("separator", ",;\t|")
def test_a_table_that_the_csv_module_wrote_comes_back_cell_for_cell(separator, quoting):
    for seed in range(25):
        rng = random.Random(f"{separator}{quoting}{seed}")
        rows, ending = random_table(rng), rng.choice(["\r\n", "\n"])
        if ending == "\n":  # the module then leaves a carriage return unquoted, which no parser can undo
            rows = [[cell.replace("\r", "") if isinstance(cell, str) else cell for cell in row] for row in rows]
        escape = "\\" if quoting == csv.QUOTE_NONE else None
        if escape:  # a file must escape a separator to show that its backslashes are escapes
            rows[1] = [f"{cell}{separator}x" if isinstance(cell, str) else cell for cell in rows[1]]
        data = written(rows, delimiter=separator, quoting=quoting, lineterminator=ending, escapechar=escape)
        assert cells(data) == [list(map(str, row)) for row in rows], seed


QUESTIONS = [["text", "topic"], *([f"Where is parcel {at}, please?", "ab"[at % 2]] for at in range(40))]
BROKEN_LINE = ["It is wrong, and not what we agreed.\n", "a"]


def test_a_cell_whose_lines_each_look_like_a_row_is_one_cell():
    rows = [*QUESTIONS[:30], BROKEN_LINE, *QUESTIONS[30:]]
    frame = read_table(written(rows))
    assert (len(frame), set(frame["topic"]), frame.attrs["notes"]) == (41, {"a", "b"}, [])


def test_such_a_cell_is_whole_under_a_title_and_beside_an_inch_mark():
    data = b"Questions\r\n\r\n" + written([*QUESTIONS, BROKEN_LINE]) + b'my 5" disk is late,b\r\n'
    assert cells(data) == [*QUESTIONS, BROKEN_LINE, ['my 5" disk is late', "b"]]


def test_an_experiment_stored_under_the_second_rules_keeps_its_extra_row():
    assert len(read_table(written([*QUESTIONS[:30], BROKEN_LINE, *QUESTIONS[30:]]), rules=2)) == 42


@pytest.mark.parametrize("inches", [b"", b'a 5" disk,b\r\n'])
def test_a_long_cell_is_not_cut_where_a_block_ends(monkeypatch, inches):
    monkeypatch.setattr(decoding, "BLOCK_CHARACTERS", 2000)
    letters = [["a line, and more\n" * 700, "a"]] * 8
    data = written(QUESTIONS) + inches + written(letters)
    assert cells(data) == list(csv.reader(io.StringIO(data.decode(), newline="")))


@pytest.mark.parametrize("row", [["# 1 in my list of worries", "a"], ["This one has no topic yet", ""]])
def test_a_text_is_not_taken_for_a_comment_or_a_footer(row):
    assert cells(written([*QUESTIONS, row])) == [*QUESTIONS, row]


def test_decimal_commas_do_not_make_a_valid_table_of_spaced_numbers():
    assert read_table(b"1,5 2,25 a\n3,5 4,75 b\n5,5 6,25 a\n")["column_2"].tolist() == [2.25, 4.75, 6.25]
