"""The positive class is orange, whichever place its label has among the classes."""

import pytest

from boundarylab.core.analyses.inspection.exhibit import Box, Diagram, Lines
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.figures.exhibits import exhibit_figure
from boundarylab.core.figures.regions import plane_figure
from boundarylab.core.figures.style import class_styles

BLUE, ORANGE, GREY = "#2b83d3", "#ec8a13", "#8a93a3"


@pytest.mark.parametrize(
    ("sizes", "decision", "colours"),
    [
        ({"a": 40, "b": 20}, Decision(), [BLUE, ORANGE]),
        ({"a": 20, "b": 40}, Decision(), [ORANGE, BLUE]),
        ({"a": 40, "b": 20}, Decision("a"), [ORANGE, BLUE]),
        (dict.fromkeys("abc", 20), Decision("c", against_rest=True), [GREY, ORANGE]),
    ],
)
def test_the_positive_class_is_orange_on_the_board_and_in_figures(study, clouds, sizes, decision, colours):
    comparison = study(clouds(sizes), "logistic", decision=decision)
    assert [style.colour for style in class_styles(comparison)] == colours
    owner = comparison.positive_index
    assert plane_figure(comparison, None, [Lines("", (), owner)]).data[-1].line.color == ORANGE
    leaf = Box(0, 0, None, answer="", question="a", detail="", owner=owner, on_path=True, leaf=True)
    assert exhibit_figure(comparison, Diagram((leaf,))).layout.annotations[0].bgcolor == ORANGE
