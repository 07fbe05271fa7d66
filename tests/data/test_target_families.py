"""A close call offers an outcome that several columns restate, and no set of flags takes all the places."""

import numpy as np
import pandas as pd

from boundarylab.core.analyses.data_summary import values_of
from boundarylab.core.data.reading import from_frame, read
from boundarylab.core.data.target import likely_targets

ROWS = 400


def loans():
    rng = np.random.default_rng(0)
    action = rng.choice([1, 2, 3], ROWS, p=[0.8, 0.04, 0.16])
    flags = {name: rng.integers(2, size=ROWS) for name in ("urban", "gift", "owner", "cosign", "north")}
    outcome = {"action": action, "no": (action == 3) * 1, "go": (action < 3) * 1}
    return pd.DataFrame({**flags, **outcome, "income": rng.normal(size=ROWS), "white": rng.integers(2, size=ROWS)})


def test_one_yes_or_no_is_offered_for_an_outcome_that_is_recorded_three_times():
    offered = set(likely_targets(from_frame(loans())))
    assert len(offered & {"no", "go"}) == 1 and "action" not in offered


def test_restated_features_raise_no_question_beside_a_plain_target():
    assert likely_targets(from_frame(loans().rename(columns={"white": "target"}))) == ("target",)


def test_the_flags_of_one_set_leave_a_place_for_the_first_column():
    rng = np.random.default_rng(0)
    edges = {f"{name}_edge": rng.choice(["no", "yes"], ROWS) for name in ("lobed", "toothed", "waved", "curled")}
    frame = pd.DataFrame({"species": rng.choice(list("abcdefgh"), ROWS), **edges, "area": rng.normal(size=ROWS)})
    offered = likely_targets(from_frame(frame))
    assert "species" in offered and len(set(offered) & set(edges)) == 2


def test_whole_numbers_are_offered_without_their_decimal_point():
    assert values_of(read(b"wed,x\n1.0,5\n1.0,6\n1.0,7\n0.0,8\n,9\n", "t.csv"), "wed") == "'1' 75%, '0' 25%"
