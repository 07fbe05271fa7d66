"""The slider's box and the cards speak in the units of a column of raw scores that is turned round."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment
from tests.browser.screen import Board


def test_a_cut_off_is_shown_and_typed_in_the_units_of_a_turned_column(tab, tmp_path):
    rng = np.random.default_rng(0)
    risk = rng.normal(size=200)
    frame = pd.DataFrame({"rating": (600 - 50 * risk).round(), "y": (rng.normal(risk) > 0).astype(int)})
    frame.to_csv(path := tmp_path / "loans.csv", index=False)
    file, task = File.open(path), TargetSpec("y", scores=("rating",), turned=("rating",))
    with tab("/?e=" + stored.to_link(Experiment(Upload(file.name, file.digest), task))) as app:
        with app.rerun():
            app.page.locator("input[type=file]").first.set_input_files(path)
        assert 550 < float(app.page.get_by_label("Typed cut-off").input_value()) < 650
        app.enter("Typed cut-off", 570)
        expect(app.page.get_by_text("below 570", exact=True)).to_be_visible()
        assert Board(app.page).cards[0].matrix == pd.crosstab(frame["y"], frame["rating"] < 570).to_numpy().tolist()
