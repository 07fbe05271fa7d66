"""Which settings to try. All of it follows from the declared parameters."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import product

import numpy as np
from scipy.stats import qmc

from ...data.dataset import Dataset
from ...errors import InputError, unknown
from ...models.spec import ModelSpec
from ...parameters import Choice, Parameter, Real, Value, spell

Grid = Mapping[str, Sequence[Value]]
MOST_TRIALS = 1000
SET_ON_TUNE = ("calibration", "rebalance")  # in the app, each has a tab of Tune, and no other control


def tunable(spec: ModelSpec, dataset: Dataset) -> list[Parameter]:
    """The parameters that a curve can run along, those that make the model smoother first."""
    found = [parameter for parameter in spec.in_force(dataset) if isinstance(parameter, Real | Choice)]
    return sorted(
        (parameter for parameter in found if parameter.name not in SET_ON_TUNE),
        key=lambda parameter: parameter.simpler is None,
    )


def parameter_of(spec: ModelSpec, name: str) -> Parameter:
    """Finds a model's parameter by a name that was typed. Raises InputError if it has none of that name."""
    declared = {parameter.name.casefold(): parameter for parameter in spec.classifier.all_parameters}
    if (parameter := declared.get(name.strip().casefold())) is None:
        raise unknown(f"{spec.name} setting", name, (parameter.name for parameter in declared.values()))
    return parameter


def worth_trying(parameter: Parameter) -> list[Value]:
    """A parameter's values inside the range that is worth searching, from the smoothest model to the most flexible."""
    if not isinstance(parameter, Real):
        return list(parameter.stops())
    low, high = parameter.search or (parameter.low, parameter.high)
    values: list[Value] = [value for value in parameter.numbers() if low <= value <= high]
    # None stands for no limit or no shrinkage: one step past that end of the range.
    values = ([None] if None in parameter.below else []) + values + ([None] if None in parameter.above else [])
    return values[:: -1 if parameter.simpler == "higher" else 1]


def spaced(parameter: Parameter, most: int) -> list[Value]:
    """Up to `most` of a parameter's values that are worth trying, evenly spaced on its own scale."""
    values = worth_trying(parameter)
    if len(values) <= most or not isinstance(parameter, Real):
        return values
    places = _places(parameter, values)
    return [values[i] for i in np.unique([np.abs(places - place).argmin() for place in np.linspace(0, 1, most)])]


def _places(parameter: Parameter, values: Sequence[Value]) -> np.ndarray:
    """From 0 at the smoothest end to 1 at the other."""
    numbers = np.array([value if isinstance(value, int | float) else np.nan for value in values], dtype=float)
    numbers = np.log(numbers) if isinstance(parameter, Real) and parameter.log else numbers
    steps = np.abs(np.diff(numbers))
    along = np.append(0, np.nan_to_num(steps, nan=np.nanmax(steps, initial=1e-9)).cumsum())
    return along / (along[-1] or 1)


def on_grid(spec: ModelSpec, grid: Grid) -> list[ModelSpec]:
    """The model at every combination of the grid's values, with the last parameter changing fastest."""
    if (size := math.prod(map(len, grid.values()))) > MOST_TRIALS:
        raise InputError(f"That grid has {size:,} settings, and the limit is {MOST_TRIALS:,}. Try fewer values.")
    specs = [spec.changed(dict(zip(grid, values, strict=True))) for values in product(*grid.values())]
    for parameter in (parameter_of(spec, name) for name in grid):
        if parameter.when and not any(parameter.applies(dict(each.settings)) for each in specs):
            other, wanted = parameter.when
            raise InputError(
                f"{parameter.name} makes no difference unless {other} is {' or '.join(map(spell, wanted))}. "
                f"Change {other}, or vary another setting."
            )
    return specs


def coarse_to_fine(shape: Sequence[int]) -> list[int]:
    """Each cell's turn in a grid of this shape, so that the cells tried so far always spread over all of it.

    The middle comes first, and then always the cell that is furthest from those before it.
    """
    cells = np.array(list(product(*map(range, shape))), dtype=float)
    last = np.array(shape) - 1
    places, turns = cells / last.clip(1), [0] * len(cells)
    apart, cell = np.full(len(cells), np.inf), int(np.abs(cells - last // 2).sum(axis=1).argmin())
    for turn in range(len(cells)):
        turns[cell] = turn
        apart = np.minimum(apart, ((places - places[cell]) ** 2).sum(axis=1).round(9))
        cell = int(apart.argmax())
    return turns


def searched(spec: ModelSpec, dataset: Dataset, held: Collection[str] = ()) -> list[Parameter]:
    """The parameters that an automatic search varies: those that make a model smoother, and are not `held`."""
    idle = {*held, *(() if dataset.columns.numbers else ("n_bins",))}
    return [parameter for parameter in spec.in_force(dataset) if parameter.simpler and parameter.name not in idle]


def scattered(spec: ModelSpec, parameters: Sequence[Parameter], most: int, seed: int) -> list[ModelSpec]:
    """The present settings, then others that cover the space evenly however early the search stops."""
    found = {spec: None}
    values = [worth_trying(parameter) for parameter in parameters]
    places = [_places(parameter, choices) for parameter, choices in zip(parameters, values, strict=True)]
    for point in qmc.Halton(len(parameters), rng=seed).random(8 * most) if parameters else ():
        nearest = [choices[np.abs(at - x).argmin()] for choices, at, x in zip(values, places, point, strict=True)]
        found[spec.changed({p.name: value for p, value in zip(parameters, nearest, strict=True)})] = None
        if len(found) > most:
            break
    return list(found)[:most]


def flexibility(spec: ModelSpec, names: Sequence[str]) -> float:
    """How flexible a model is by the named parameters, so that the simplest of several can be picked.

    It is the squared distance from the smoothest corner of the space, with each parameter running from 0 to 1.
    """
    total = 0.0
    for parameter in (parameter_of(spec, name) for name in names):
        if isinstance(parameter, Real) and parameter.simpler:
            value, numbers = spec[parameter.name], parameter.numbers()
            if isinstance(value, str):  # a rule, such as gamma's "scale", gives a middling value
                place = 0.5
            elif value in parameter.below + parameter.above:
                place = float(value in parameter.above)
            else:
                place = float(np.interp(value, numbers, _places(parameter, numbers)))
            total += (place if parameter.simpler == "lower" else 1 - place) ** 2
    return total
