from boundarylab.core.data.schema.fields import Field
from boundarylab.core.data.schema.levels import Levels
from boundarylab.core.data.table import Notation


def test_a_band_that_a_spreadsheet_made_a_date_is_found_but_one_month_is_never_taken_for_another():
    levels = Levels(Field("when", "labels", Notation(), has_gaps=False, levels=("10-14", "Mar-01")))
    assert [levels.find(cell) for cell in ("14-Oct", "1-Mar", "Jan-03")] == ["10-14", "Mar-01", None]
