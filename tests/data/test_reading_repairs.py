"""Rows and headers that do not match the table are read in the one way that fits, or refused by their lines."""

import pytest

from boundarylab.core import InputError, read_table
from boundarylab.core.data.reading import read
from boundarylab.core.data.table import Reading
from boundarylab.core.data.target import guess_target


def lines(*rows):
    return "".join(f"{row}\n" for row in rows).encode()


def cells(data, **choices):
    frame = read_table(data, **choices)
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


PEOPLE = [f"{20 + at},{('Boston', 'Denver')[at % 2]},{at % 7}.5,{('no', 'no', 'yes')[at % 3]}" for at in range(60)]
HEADER = "age,city,score,label"


@pytest.mark.parametrize(
    ("row", "meant"),
    [
        ("30,Washington, DC,1.5,yes", [30, "Washington, DC", 1.5, "yes"]),
        ("30,,Boston,1.5,yes", [30, "Boston", 1.5, "yes"]),
        ("30,Boston,1,234.5,yes", [30, "Boston", 1234.5, "yes"]),
        ("30,1.5,yes", [30, None, 1.5, "yes"]),
        ("30,Boston,yes", [30, "Boston", None, "yes"]),
        ("30,Boston,1.5", [30, "Boston", 1.5, None]),
    ],
)
@pytest.mark.parametrize("copies", [1, 15, 100])
def test_a_row_is_repaired_where_one_reading_fits(row, meant, copies):
    found = cells(lines(HEADER, *PEOPLE[:30], *[row] * copies, *PEOPLE[30:], *PEOPLE))
    assert (len(found), found[30], found[29 + copies]) == (120 + copies, meant, meant)


def test_a_last_column_that_every_row_stops_short_of_is_empty():
    assert cells(lines("a,b,c,remark", "1,2,x", "3,4,y", "5,6,z")) == [
        [1, 2, "x", None],
        [3, 4, "y", None],
        [5, 6, "z", None],
    ]


def test_doubled_tabs_lose_no_row():
    rows = [f"{at}.25" + "\t" * (1 + (at % 7 == 3)) + f"{at % 5}.5\t{'ab'[at % 2]}" for at in range(60)]
    assert cells(lines(*rows)) == [[at + 0.25, at % 5 + 0.5, "ab"[at % 2]] for at in range(60)]


@pytest.mark.parametrize("bad", ["30,Boston,1.5,yes,no", "30,Boston,Denver,1.5,yes", "30,Boston,1.5,2.5,yes"])
def test_two_unreadable_rows_are_a_refusal_until_the_user_skips_them(bad):
    assert len(cells(lines(HEADER, bad, *PEOPLE))) == 60
    data = lines(HEADER, *PEOPLE[:9], bad, *PEOPLE[9:], bad)
    with pytest.raises(InputError, match=r"2 rows .* lines 11, 63\..*--skip-unreadable"):
        read_table(data)
    skipped = read_table(data, skip_unreadable=True)
    assert len(skipped) == 60 and "(lines 11, 63)" in " ".join(skipped.attrs["notes"])


def test_one_unreadable_row_in_a_thousand_is_skipped():
    bad = "30,Boston,1.5,yes,no"
    assert len(cells(lines(HEADER, *PEOPLE * 50, *[bad] * 3))) == 3000
    with pytest.raises(InputError, match="4 rows"):
        read_table(lines(HEADER, *PEOPLE * 50, *[bad] * 4))


def test_a_number_is_not_moved_into_a_column_that_it_only_might_belong_to():
    rows = [f"{at % 9}.5,{at % 7}.5,{'ab'[at % 2]}" for at in range(40)]
    with pytest.raises(InputError, match="lines 42–43"):
        read_table(lines("x,z,y", *rows, "1.5,a", "2.5,b"))


def test_a_writer_that_drops_blanks_from_the_end_of_a_row_is_understood():
    rows = [f"{'ab'[at % 2]},{at % 9}.5,{at % 7}.5" for at in range(40)]
    assert cells(lines("y,x,z", "a,,1.5", *rows, "a,1.5", "b,2.5"))[-2:] == [["a", 1.5, None], ["b", 2.5, None]]


def test_a_header_one_name_short_leaves_the_first_column_unnamed():
    frame = read_table(lines("height,width", *(f"{('elm', 'oak')[at % 2]},{20 + at}.5,1.{at:02}" for at in range(30))))
    assert list(frame) == ["column_1", "height", "width"]
    assert frame.iloc[0].tolist() == ["elm", 20.5, 1.0]


def test_a_surveys_two_header_rows_name_its_columns_and_its_tick_boxes_are_features():
    rows = [f"{5000 + at},{('No', 'Yes')[at % 2]},{'App' * (at % 2)},{'Web' * (at % 3 > 0)},old" for at in range(60)]
    table = read(lines("Respondent,Buy again?,Which did you use?,,Age", ",Response,App,Web,Response", *rows), "s.csv")
    assert list(table.frame) == ["Respondent", "Buy again?", "Which did you use? App", "Which did you use? Web", "Age"]
    assert table.frame["Which did you use? App"].tolist() == ["no", "yes"] * 30
    assert table.column("Which did you use? Web").kind == "category"


@pytest.mark.parametrize("upper", ["before,before,after,after,", "before,,after,,"])
def test_names_under_the_names_of_their_groups_are_joined_to_them(upper):
    rows = [f"{at}.5,1.{at},{at}.25,2.{at},{'ab'[at % 2]}" for at in range(20)]
    frame = read_table(lines(upper + "label", "mean,sd,mean,sd,", *rows))
    assert (list(frame), len(frame)) == (["before mean", "before sd", "after mean", "after sd", "label"], 20)


def test_a_first_row_of_data_under_a_header_with_a_blank_name_stays_data():
    rows = [f"{('red', 'blue')[at % 2]},{('s', 'm', 'l')[at % 3]},{'ab'[at % 2]}" for at in range(30)]
    assert len(cells(lines("colour,,label", "green,m,a", *rows))) == 31


def test_oranges_rows_of_types_and_roles_are_obeyed():
    rows = [f"{at}.5\t{at % 3}\t{'ab'[at % 2]}\t{at % 4}.5\t{('u', 'v')[at % 2]}" for at in range(60)]
    header = ["length\tbin\tsort\tweight\tseen", "continuous\tdiscrete\tdiscrete\tcontinuous\td", "\t\tclass\t\tmeta"]
    table = read(lines(*header, *rows), "f.tab")
    assert (len(table.frame), guess_target(table)) == (60, "sort")
    assert [column.kind for column in table.columns] == ["number", "category", "category", "number", "id"]


def test_the_rules_of_format_1_keep_the_rows_that_it_had():
    data = lines(HEADER, *PEOPLE, *["30,Washington, DC,1.5,yes"] * 5)
    assert len(read(data, "f.csv", Reading(rules=1)).frame) == 60


@pytest.mark.parametrize(
    ("head", "names", "rows"),
    [
        (["name,age,size,y", "Ann,unknown,refused,pending"], ["name", "age", "size", "y"], 41),
        (["Q1,Q2,Q3,Q4", "Who?,How old?,How tall?,Again?", "{q1},{q2},{q3},{q4}"], ["Q1", "Q2", "Q3", "Q4"], 40),
        (["Shop,Sales,,Outcome", ",2022,2023,"], ["Shop", "Sales 2022", "Sales 2023", "Outcome"], 40),
    ],
)
def test_the_row_under_a_header_is_told_from_it(head, names, rows):
    frame = read_table(lines(*head, *(f"P{n},{20 + n % 9},{n}.5,{'ab'[n % 2]}" for n in range(40))))
    assert (list(frame), len(frame)) == (names, rows)


def test_a_short_list_of_prices_keeps_its_999():
    assert read_table(lines("price,y", *["49,a", "99,b", "199,a", "999,b"] * 10))["price"].max() == 999


def test_a_text_full_of_substitute_characters_is_no_binary_file():
    rows = [f"{at}.5,it\x1a\x1a\x1as \x1a\x1a\x1afine\x1a\x1a\x1a,{'ab'[at % 2]}" for at in range(40)]
    assert read_table(lines("size,remark,label", *rows))["size"].tolist() == [at + 0.5 for at in range(40)]
