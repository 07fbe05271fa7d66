import io

import numpy as np
import pandas as pd
import pytest
import streamlit as st

from boundarylab.pages.ui.shared import sources

SHEETS = {"North": "ab", "South": "cd"}
TABLE = "size;weight;income\n" + "".join(f"{k % 9},5;{k * 7 % 11};{'<=50K' if k % 3 else '>50K'}\n" for k in range(30))


def test_an_upload_and_a_knob_outlast_a_change_of_page_and_of_separator(visit):
    visit.turn(1, "n_neighbors", "17")
    visit.open("data")
    visit.upload("people.csv", TABLE)
    visit.open("compare")
    assert visit.work.comparison.classes == ("<=50K", ">50K")
    visit.open("data")
    visit.set("selectbox", "read-separator", "Bar")
    assert visit.refusal
    visit.set("selectbox", "read-separator", "Semicolon")
    assert (visit.refusal, visit.work.experiment.source.reading.separator) == ("", ";")
    assert visit.work.comparison.problem.dataset.features["size"][1] == 1.5
    assert visit.models["k-NN"] == "knn:n_neighbors=17"


@pytest.mark.parametrize(
    ("text", "message"),
    [("\n", "empty"), ("x,y\n" + "1.5,a\n2.5,a\n" * 5 + "3.5,a\n", "class")],
    ids=["empty", "one class"],
)
def test_a_file_that_cannot_be_used_is_refused_and_the_work_stays(visit, text, message):
    before = visit.work.experiment
    visit.open("data")
    visit.upload("bad.csv", text)
    assert message in visit.refusal
    visit.open("compare")
    assert visit.work.experiment == before


def test_a_continuous_target_is_refused_and_can_be_mended_with_a_cut(visit):
    visit.open("data")
    visit.upload("prices.csv", "price,area,sold\n" + "".join(f"{k}.5,{k % 7}.1,{'ny'[k % 2]}\n" for k in range(40)))
    visit.edit_column("price", role="target")
    assert "continuous" in visit.refusal
    assert visit.work.comparison.classes == ("n", "y")
    visit.set("text_input", "cut", "twenty")
    assert "'Cut at' cannot be 'twenty'" in visit.refusal
    visit.set("text_input", "cut", "20")
    assert (visit.refusal, visit.work.comparison.classes) == ("", ("20 or less", "over 20"))
    assert visit.widget("text_input", "cut").value == "20"


def test_a_class_of_one_row_is_named_and_can_be_dropped(visit):
    visit.open("data")
    visit.upload("rare.csv", "x,label\n" + "".join(f"{k}.5,{c}\n" for k, c in enumerate("ab" * 10 + "c")))
    assert any("has 1 row" in text.value for text in visit.app.markdown)
    visit.set("multiselect", "dropped", ["c (1)"])
    assert visit.work.comparison.classes == ("a", "b")
    assert not any("has 1 row" in text.value for text in visit.app.markdown)


def test_an_upload_whose_reading_is_cut_short_by_another_run_is_read_again(visit, monkeypatch):
    table_of, cuts = sources.table_of, [st.rerun]

    def cut_short(*arguments):
        if cuts and arguments[1:]:
            cuts.pop()()
        return table_of(*arguments)

    monkeypatch.setattr(sources, "table_of", cut_short)
    visit.upload("own.csv", "a,b,y\n" + "".join(f"{n % 7},{n % 11},{'xy'[n % 2]}\n" for n in range(60)))
    assert not cuts and visit.work.experiment.source.title == "own.csv"


def opening(visit):
    return next(text for text in visit.app.markdown if text.value.startswith("The table has"))


def test_the_page_opens_on_the_columns_that_tell_most_and_on_one_that_is_mostly_empty(visit):
    asked = "How often have you " + "really, " * 12 + "called us?"
    rows = (f"{k % 2 * 4 + k % 7}.5;{k * 7 % 11};{k % 13 if k % 5 == 0 else ''};{'ny'[k % 2]}\n" for k in range(200))
    visit.open("data")
    visit.upload("calls.csv", f"{asked};noise;rare;churn\n" + "".join(rows))
    said = opening(visit)
    assert said.value.startswith("The table has 200 rows and 4 columns. Taken alone, 'How often have you really,…")
    assert "called us?' tells most about 'churn'. 'rare' has no value in " in said.value
    assert asked not in said.value and asked in said.help


def test_a_table_of_noise_is_said_to_have_no_telling_column(visit):
    visit.open("data")
    visit.upload("noise.csv", "a,b,y\n" + "".join(f"{k // 2 % 3},{k // 2 % 5},{'xy'[k % 2]}\n" for k in range(600)))
    assert opening(visit).value.endswith("Taken alone, no column tells much about 'y'.")


def test_a_workbooks_sheet_is_chosen_beside_its_name_and_a_test_file_in_the_sidebar(visit):
    frames = {name: pd.DataFrame({"x": np.arange(60) % 7, "y": [*classes] * 30}) for name, classes in SHEETS.items()}
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for name, frame in frames.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    visit.open("data")
    visit.set("file_uploader", "upload", ("book.xlsx", book.getvalue(), "application/octet-stream"))
    assert visit.widget("selectbox", "read-sheet").value == "Sheet: North"
    visit.set("selectbox", "read-sheet", "Sheet: South")
    assert visit.work.comparison.classes == ("c", "d")
    visit.set("selectbox", "mode", "A separate test file")
    visit.set("file_uploader", "test-upload", ("later.csv", frames["South"].to_csv(index=False).encode(), "text/csv"))
    assert visit.work.experiment.split.test_file.title == "later.csv"
