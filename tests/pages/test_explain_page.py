"""Which question the Explain page opens on."""

from boundarylab.pages.ui.shared import state


def test_it_opens_on_one_row_where_every_group_would_be_too_small(visit):
    visit.open("explain")  # fifths of 100 rows
    assert visit.widget("button_group", state.QUESTION).value == "Why this row"
