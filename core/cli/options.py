"""Declares the options that the commands share, and starts the workers that they ask for."""

import argparse
import contextlib
import csv
import signal
import sys
from collections.abc import Iterator
from typing import get_args

from ..comparison.running import open_workers
from ..data.splits import GroupingKind
from ..evaluation.thresholds import RULES
from ..experiment.options import WAYS_OF_SCORING
from ..experiment.settings import ViewKind
from ..runtime.jobs import FIT_SECONDS, JobCache
from .reading import add_reading
from .steps import add_steps


def names(text: str) -> tuple[str, ...]:
    """Reads a comma-separated list of names. A name that holds a comma goes in double quotes."""
    return tuple(name.strip() for name in next(csv.reader([text], skipinitialspace=True), []) if name.strip())


def positive_number(text: str) -> float:
    """Reads an option's value as a finite number above 0."""
    with contextlib.suppress(ValueError):
        if 0 < float(text) < float("inf"):
            return float(text)
    raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")


def matrix(text: str) -> tuple[tuple[float, ...], ...]:
    """Reads a cost matrix, with commas between its numbers and slashes between its rows."""
    try:
        return tuple(tuple(map(float, row.split(","))) for row in text.split("/"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not rows of numbers, as in 0,1,1/5,0,1/1,1,0") from None


def add_experiment(parser: argparse.ArgumentParser, models: bool = True) -> None:
    """Declares the options for an experiment's data, rows and costs, and with `models`, --model too."""
    data = parser.add_argument_group("data")
    data.add_argument("file", nargs="?", metavar="FILE")
    data.add_argument("--dataset", metavar="NAME", help="a bundled set, or a generator: moons:rows=300,noise=0.1")
    data.add_argument("--experiment", metavar="FILE", help="a saved experiment; the other options then change it")
    explained = "have an experiment from an earlier release pool its rare levels, as a new one does"
    data.add_argument("--pool-rare-levels", action="store_true", help=explained)
    data.add_argument("--target", metavar="COL", help="the column of classes (default: guessed)")
    data.add_argument("--features", type=names, metavar="A,B", help="default: every usable column")
    data.add_argument("--keep", type=names, metavar="A,B", help="use columns that would be left out as leaks or ids")
    explained = "default: the class that means yes or names an event, or else the rarest; with 3+, against the rest"
    data.add_argument("--positive", metavar="LABEL", help=explained)
    data.add_argument("--labels", type=names, metavar="A,B", help="several 0/1 targets; --target is the one shown")
    data.add_argument("--scores", type=names, metavar="A,B", help="judge these columns of scores, beside any --model")
    explained = "read these columns of scores the other way round, so that low values point to the positive class"
    data.add_argument("--turn", type=names, metavar="A,B", help=explained)
    data.add_argument("--cut", type=float, metavar="X", help="make two classes of a numeric target")
    data.add_argument("--merge", type=names, action="append", metavar="A,B", help="join classes; repeatable")
    data.add_argument("--drop", type=names, metavar="A,B", help="leave out the rows of these classes")
    data.add_argument("--view", choices=get_args(ViewKind), help="the picture; all is a slice (default: map)")
    data.add_argument(
        "--axes", type=names, metavar="X,Y", help="the two columns of a slice or pair (default: the best)"
    )

    add_steps(parser)
    add_reading(parser)

    split = parser.add_argument_group("rows")
    split.add_argument(
        "--evaluate", choices=WAYS_OF_SCORING, help="which rows score (default: holdout, or cv for a small file)"
    )
    split.add_argument("--test-file", metavar="FILE", help="train on all of FILE, and score on this one")
    split.add_argument("--validation-share", type=float, metavar="X", help="default: 0.2")
    split.add_argument("--test-share", type=float, metavar="X", help="rows that stay sealed (default: 0.2)")
    split.add_argument("--folds", type=int, metavar="N", help="default: 5")
    explained = "cross-validate N times on other folds, and take the means; up to 20 (default: 1)"
    split.add_argument("--repeats", type=int, metavar="N", help=explained)
    split.add_argument("--group", metavar="COL", help="keep the rows that share this column's value on one side")
    split.add_argument("--date", metavar="COL", help="fit on earlier rows and score on later ones")
    split.add_argument(
        "--at-random",
        action=argparse.BooleanOptionalAction,
        help="follow no date, even where later rows score worse (default: follow it)",
    )
    split.add_argument(
        "--duplicates-together", action=argparse.BooleanOptionalAction, help="all equal rows, or none (default: copies)"
    )
    explained = f"split these groupings like any other rows: {', '.join(get_args(GroupingKind))}"
    split.add_argument("--let-cross", type=names, metavar="A,B", help=explained)
    split.add_argument(
        "--checks",
        action=argparse.BooleanOptionalAction,
        help="act on the findings, or only report them (default: act)",
    )
    split.add_argument(
        "--all-rows", action="store_true", help="fit and score on every row of a large table, not samples"
    )
    split.add_argument("--seed", type=int, metavar="N", help="default: 0")

    group = parser.add_argument_group("models and costs")
    if models:
        group.add_argument("--model", action="append", metavar="SPEC", help="NAME or NAME:key=value,…; repeatable")
    parser.set_defaults(model=None, scheduler=None)
    explained = "default: fp / (fp + fn + gain); for raw scores, in their own units"
    group.add_argument("--threshold", type=float, metavar="T", help=explained)
    group.add_argument("--cost-fp", type=float, metavar="X", help="the cost of a false alarm (default: 1)")
    group.add_argument("--cost-fn", type=float, metavar="Y", help="the cost of a miss (default: 1)")
    group.add_argument("--miss-column", metavar="COL", help="the column that says what missing each row costs")
    group.add_argument("--gain", type=float, metavar="X", help="what a caught positive earns (default: 0)")
    group.add_argument("--gain-column", metavar="COL", help="the column that says what catching each row earns")
    explained = "what flagging any row costs, in place of --cost-fp; a miss then costs 0, unless --cost-fn says"
    group.add_argument("--contact", type=float, metavar="X", help=explained)
    group.add_argument("--top", type=int, metavar="N", help="a budget in rows: flag the N with the highest scores")
    explained = "one threshold for all rows, in place of each row's own expected value from a column of costs or gains"
    group.add_argument("--one-threshold", action="store_true", default=None, help=explained)
    explained = "what it costs to have a person decide a row rightly; rows that are cheaper to review get 'review'"
    group.add_argument("--review-cost", type=float, metavar="X", help=explained)
    explained = "review the rows from this score up to --threshold (default: from the costs)"
    group.add_argument("--review-above", type=float, metavar="X", help=explained)
    group.add_argument("--prevalence", type=float, metavar="X", help="the share of positives in real use")
    group.add_argument("--cost-matrix", type=matrix, metavar="ROWS", help="3+ classes, true in rows: 0,1,1/5,0,1/1,1,0")
    group.add_argument(
        "--rule",
        choices=RULES,
        help="pick thresholds from out-of-fold training scores; budget flags the top --level of the rows",
    )
    group.add_argument("--level", type=float, metavar="X", help="the precision, recall or budget that --rule must meet")
    explained = "how surely a precision or recall meets --level on new rows; 0 leaves no margin (default: 0.9)"
    group.add_argument("--confidence", type=float, metavar="X", help=explained)
    group.add_argument("--shared", action="store_true", default=None, help="all take the chosen model's threshold")
    group.add_argument("--currency", metavar="TEXT", help="the unit of the costs and gains, such as EUR or $")
    explained = 'the cases in real use, as in "20,000 customers a month"; the saving is then their total'
    group.add_argument("--volume", metavar="TEXT", help=explained)
    group.add_argument(
        "--time-limit",
        type=positive_number,
        default=FIT_SECONDS,
        metavar="S",
        help="processor seconds for each fit (default: 30)",
    )


def add_search_options(group: argparse._ArgumentGroup) -> None:
    """Declares how long a search or triage may take, and the cluster that it may run on."""
    group.add_argument(
        "--budget", type=positive_number, default=60, metavar="S", help="the time to spend (default: 60 s)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run the fits on this Dask cluster")


@contextlib.contextmanager
def open_jobs(arguments: argparse.Namespace) -> Iterator[JobCache]:
    """Provides a job cache whose workers end with the command, however it ends."""
    workers = open_workers(arguments.scheduler)
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield JobCache(workers, seconds=arguments.time_limit)
    finally:
        workers.close()
        signal.signal(signal.SIGTERM, previous)
