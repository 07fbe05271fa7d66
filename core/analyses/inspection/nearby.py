"""k-NN: who votes at a point."""

import numpy as np
import pandas as pd

from ...errors import counted, listing
from ...wording import amount, beside_numbers, number
from .exhibit import Exhibit, Lines, Marks
from .inspected import InspectedModel

MOST_TIES_LISTED = 20


def neighbours(inspected: InspectedModel) -> Exhibit:
    """The view that lists and marks the training rows that vote at the probe, and any that tie with them."""
    model, (matrix, y), classes = inspected.model, inspected.training, inspected.classes
    k, here = model.n_neighbors, inspected.probe_values[None]
    (distances,), (rows,) = model.kneighbors(here)
    if model.weights == "uniform":
        weights = np.ones(k)
    else:
        weights = 1 / distances if distances.all() else (distances == 0) * 1.0
    votes = np.bincount(y[rows], weights, len(classes))
    tally = listing(f"{beside_numbers(classes[c])} {amount(votes[c])}" for c in np.argsort(-votes) if votes[c])
    leaders = np.flatnonzero(np.isclose(votes, votes.max()))
    text = [f"The {counted(k, 'nearest training row')} vote{'s' if k == 1 else ''}: {tally}."]
    if len(leaders) > 1:
        text.append(f"That is a tie between {listing(classes[code] for code in leaders)}.")

    (further,), (others,) = model.kneighbors(here, len(y))
    level = np.isclose(further, distances[-1])
    spare = others[level & ~np.isin(others, rows)][:MOST_TIES_LISTED]
    if len(spare):
        tied_classes = listing(classes[code] for code in np.unique(y[others[level]]))
        text.append(
            f"A tie for the last place: {counted(int(level.sum()), 'row')} ({tied_classes}) lie at the same distance, "
            f"{number(distances[-1])}, and it is arbitrary which of them vote."
        )
    text.append(
        f"Distances are {'in the raw units' if inspected.spec['scale'] == 'none' else 'between scaled columns'}."
    )
    text.append(f"With {len(y):,} training rows, √N suggests k near {round(len(y) ** 0.5)}.")

    listed = np.append(rows, spare)
    table = pd.DataFrame(
        {
            "Class": [classes[code] for code in y[listed]],
            "Distance": [number(distance) for distance in (*distances, *[distances[-1]] * len(spare))],
            "Vote": [amount(weight) for weight in weights] + ["tied, left out"] * len(spare),
        }
    )
    if inspected.picture is None:
        return Exhibit(tuple(text), table=table, rows=inspected.training_rows[listed])
    if inspected.plane:
        values = pd.DataFrame(inspected.values(matrix[listed]), columns=inspected.plane.titles)
        table = pd.concat([table, values.map(amount)], axis=1)
    if not inspected.plane or len(inspected.features) > 2:
        text.append("They are nearest over all the columns, so they need not be nearest in the picture.")
    places = inspected.places(matrix[listed])
    spokes = tuple(np.array([inspected.probe_place, place]) for place in places[:k])
    overlays: list[Lines | Marks] = [Lines("", spokes, dash="dot"), Marks("Neighbours", places[:k])]
    if len(spare):
        overlays.append(Marks("Tied, left out", places[k:], symbol="square-open", size=17))
    return Exhibit(tuple(text), tuple(overlays), table=table, rows=inspected.training_rows[listed])
