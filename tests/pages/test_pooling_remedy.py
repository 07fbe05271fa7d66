"""The download of a model from an earlier release's experiment offers to take its rare levels out."""

import numpy as np
import pandas as pd

from boundarylab.core.experiment.edits import with_task
from boundarylab.core.export.saved_model import contents


def test_one_click_at_the_download_pools_the_rare_levels(visit):
    age = np.random.default_rng(0).uniform(20, 80, 300).round(1)
    towns = [f"Town{n % 7}x" if n % 5 else f"Lone{n}x" for n in range(300)]
    frame = pd.DataFrame({"town": towns, "age": age, "ill": np.where(age % 7 > 4, "yes", "no")})
    work = visit.work
    work.apply(lambda e: e.removing(1).removing(2).removing(3))
    visit.open("data")
    visit.upload("people.csv", frame.to_csv(index=False))
    assert work.apply(lambda e: with_task(e, features=("town", "age"), rare_levels_apart=True))
    visit.click("share")
    assert "may give away" in contents(work.comparison, work.comparison.chosen)
    visit.click("pool-rare-levels")
    assert contents(work.comparison, work.comparison.chosen).endswith("It holds no training row.")
    visit.click("share")
    assert not [each for each in visit.app.button if each.key == "pool-rare-levels"]
