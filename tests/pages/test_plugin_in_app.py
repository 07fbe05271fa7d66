"""A classifier from another package is in the app as a built-in one is."""

import pytest

from boundarylab.core.data.generators import Generated
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from tests.plugin_package import FAULTS, installed, site  # noqa: F401

pytestmark = pytest.mark.usefixtures("installed")


def test_the_app_offers_it_with_its_widgets_and_says_what_was_left_out(visit):
    visit.set("selectbox", "add-model", "Careless")
    assert visit.widget("selectbox", "knob-4-careless-metric").options == ["euclidean", "cosine"]
    assert sum(FAULTS["quits"] in caption.value for caption in visit.app.caption) == 1
    visit.follow(stored.to_link(Experiment(Generated(rows=60), models=lineup([ModelSpec.parse("cut:at=1")]))))
    for page in ("inspect", "explain", "tune", "decide"):
        visit.open(page)
        assert visit.models == {"One cut": "cut:at=1"} and not visit.refusal
