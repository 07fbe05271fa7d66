"""Whether the defaults are right on real tables: as they come, and with a trap planted in them.

Each table is written as a CSV file, and opened with no options but one forest. `BOUNDARYLAB_HALF` names one half of
the corpus to run alone; otherwise both are run as they come, and traps are planted in the half that is reported on.
"""

import json
import os
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice, product
from pathlib import Path
from typing import cast, get_args

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.export.predictions import decider_spec
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache

from . import planting
from .wide_corpus import Half, tables

FOREST = Experiment(models=lineup([ModelSpec.parse("random_forest:n_estimators=40")]))
MOST_LOSS = 0.03  # of AUC
PLANTED_TABLES = 60  # for each kind, a third of them under each style of heading
# For each table that loses more than that: its findings if they are true, or else why one is false. The judgements are
# model-labelled. A leak is true if it restates or defines the target, is made from it or is recorded after it, and a
# grouping if its rows really come from one unit.
JUDGEMENTS = Path(__file__).with_name("judged_findings.json")


@dataclass(frozen=True)
class _Outcome:
    """What the defaults made of one real table."""

    name: str
    fault: str = ""  # a crash, a refusal or lost rows
    acted_on: list[str] = field(default_factory=list)
    loss: float = 0.0  # the AUC with the checks off, less the AUC shown


def _board(frame: pd.DataFrame, experiment: Experiment) -> Comparison:
    file = File("table.csv", frame.to_csv(index=False).encode())
    return run(replace(experiment, source=Upload(file.name, file.digest)), {file.digest: file}, JobCache())


def _shown_auc(board: Comparison) -> float:
    board.chosen.fit.result()
    value = board.measures(board.chosen).estimates["roc_auc"].value
    if value is None:
        raise ValueError("The board shows no AUC.")
    return value


def _as_it_comes(name: str, frame: pd.DataFrame) -> _Outcome:
    try:
        board = _board(frame, FOREST)
        shown, problem = _shown_auc(board), board.prepared.problem
        labelled = int(board.prepared.table.frame[problem.dataset.target].notna().sum())
        lost = len(frame) - len(board.prepared.table.frame) + labelled - len(problem.split.unsealed)
        if lost := lost - len(problem.split.test):
            return _Outcome(name, fault=f"lost {lost} rows")
        acted_on = [f"{check.code}: {', '.join(check.columns)}" for check in board.prepared.checks if check.heeded]
        unchecked = _shown_auc(_board(frame, replace(FOREST, split=Splitting(checked=False)))) if acted_on else shown
        return _Outcome(name, acted_on=acted_on, loss=unchecked - shown)
    except InputError as error:
        return _Outcome(name, fault=f"refused: {error}")
    except Exception as error:  # a crash is a result here
        return _Outcome(name, fault=f"crashed: {error!r}")


def _real_tables(pool: ProcessPoolExecutor, corpus: dict[str, pd.DataFrame]) -> dict[str, object]:
    """A loss counts as due to a false finding unless every finding on its table has been judged true."""
    outcomes = list(pool.map(_as_it_comes, corpus, corpus.values()))
    judged = json.loads(JUDGEMENTS.read_text(encoding="utf-8"))
    losers = [outcome for outcome in outcomes if outcome.loss > MOST_LOSS]
    wronged = [each for each in losers if not set(each.acted_on) <= set(judged.get(each.name, {}).get("true", ()))]
    return {
        "tables": len(outcomes),
        "faults": {outcome.name: outcome.fault for outcome in outcomes if outcome.fault} or "none",
        "acted_on": sum(bool(outcome.acted_on) for outcome in outcomes),
        "lose_auc": len(losers),
        "share_losing_to_a_false_finding": len(wronged) / len(outcomes),
        "false_or_unjudged": {each.name: f" {each.loss:.3f} to {'; '.join(each.acted_on)}" for each in wronged},
    }


def _gap(frame: pd.DataFrame, kind: str, headings: planting.Headings, seed: int) -> float:
    """The AUC that the board shows, less the AUC of its saved model on fresh rows."""
    planted = planting.plant(frame, kind, headings, seed)
    board = _board(planted.table, replace(FOREST, task=TargetSpec(planting.TARGET)))
    shown, model = _shown_auc(board), decider_spec(board, board.chosen).decider(board.chosen.fit.result())
    with warnings.catch_warnings(action="ignore"):  # that the fresh rows are unlike the table's
        scores = model.predict_proba(planted.fresh)[:, model.classes.index("yes")]
    return shown - roc_auc_score(planted.fresh[planting.TARGET] == "yes", scores)


def _planted_tables(pool: ProcessPoolExecutor, frames: list[pd.DataFrame]) -> dict[str, object]:
    """The mean gap for each kind, with its standard error, and under each style of heading."""
    styles = [planting.HEADINGS[at % len(planting.HEADINGS)] for at in range(len(frames))]
    cases = list(product(planting.KINDS, range(len(frames))))
    gaps = [pool.submit(_gap, frames[at], kind, styles[at], seed) for seed, (kind, at) in enumerate(cases)]
    rows = [(kind, styles[at], gap.result()) for (kind, at), gap in zip(cases, gaps, strict=True)]
    found: dict[str, object] = {"tables": len(frames)}
    for kind, of_kind in pd.DataFrame(rows, columns=["kind", "headings", "gap"]).groupby("kind", sort=False):
        found[str(kind)] = {
            "shown_less_fresh_auc": of_kind["gap"].mean(),
            "standard_error": np.nan_to_num(of_kind["gap"].sem()),
            **of_kind.groupby("headings", sort=False)["gap"].mean().to_dict(),
        }
    return found


def measure(quick: bool) -> dict[str, object]:
    """Runs the defaults over the corpus, on every core."""
    named = cast(Half | None, os.environ.get("BOUNDARYLAB_HALF"))
    corpus = {half: dict(islice(tables(half), 4 if quick else None)) for half in ([named] if named else get_args(Half))}
    suitable = (frame for _, frame in tables(named or "report") if planting.suits(frame))
    with ProcessPoolExecutor() as pool:
        found: dict[str, object] = {half: _real_tables(pool, of_half) for half, of_half in corpus.items()}
        return found | {"planted": _planted_tables(pool, list(islice(suitable, 1 if quick else PLANTED_TABLES)))}
