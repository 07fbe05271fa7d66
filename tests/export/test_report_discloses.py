from boundarylab.core.data.sources import Builtin
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.export.report import reveals


def test_a_report_says_that_its_slice_shows_one_rows_values_even_for_the_first_row(study):
    def said(row):
        return reveals(study(Builtin("iris"), "lda", view=FeatureView("all", row=row), split=Splitting(test=0)))

    assert ["which are one row's" in said(row) for row in (None, 0, 1)] == [False, True, True]
