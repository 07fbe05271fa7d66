"""The schemas by which a fitted model reads new rows: the whole one, and the one that its saved file holds."""

import contextlib
from dataclasses import replace

import numpy as np
import pandas as pd

from ..comparison.comparison import Comparison
from ..data.canvas import Canvas
from ..data.schema.fields import Common, Schema
from ..data.schema.spelling import with_saved_spelling_rules, with_spelling_rules
from ..data.table import Table
from ..errors import FitError
from ..fitting.training import planned
from ..models.pooling import common_levels
from ..models.spec import ModelSpec
from ..problems.problem import Problem
from ..problems.sizing import suited


def whole_schema(comparison: Comparison, spec: ModelSpec) -> Schema:
    """The schema for answering new rows here. It lists every level, and reads labels as the saved model does."""
    return with_saved_spelling_rules(schema_of(comparison), shared_schema(comparison, spec))


def shared_schema(comparison: Comparison, spec: ModelSpec) -> Schema:
    """The schema that a saved model holds: with no rare level, and nothing from rows that did not train it."""
    problem = comparison.problem
    training = problem.rows(training_rows(problem, spec))
    common = {name: common_levels(training[name]) for name in problem.dataset.columns.pooled}
    schema = schema_of(comparison, training.index)
    shared = schema.for_sharing(common, _common_in_sources(comparison, schema, training.index))
    return with_spelling_rules(shared, _table(comparison))


def schema_of(comparison: Comparison, positions: pd.Index | None = None) -> Schema:
    """How the models' columns were read and made, with the levels and ranges of the whole table or of some rows.

    Where each row's own stakes decide it, the columns that give those are needed too.
    """
    table, dataset = _table(comparison), comparison.problem.dataset
    features, own = list(dataset.features.columns), comparison.scorer.own_stakes
    schema = Schema.of(table, features, dataset.targets, positions=positions)
    if own and (further := [name for name in own.columns if name not in features]):
        known = {field.name for field in schema.fields}
        schema = Schema.of(table, [*features, *further], dataset.targets, positions=positions)
        schema = replace(schema, for_stakes=tuple(field.name for field in schema.fields if field.name not in known))
    return schema


def training_rows(problem: Problem, spec: ModelSpec) -> np.ndarray:
    """The rows that fit any part of the model. A slow model gets a sample of them, but a projection gets them all."""
    if not problem.projection:
        with contextlib.suppress(FitError):  # a model is described while its fit, which may yet fail, is on the way
            return planned(problem, suited(problem, spec), rows=problem.split.train, notes=[], project=None).rows
    return problem.split.train


def _table(comparison: Comparison) -> Table:
    """The table that new rows must be like, which has no rows of a test file."""
    prepared = comparison.prepared
    table = prepared.table if isinstance(comparison.experiment.source, Canvas) else prepared.as_read
    return replace(table, date_parts=prepared.table.date_parts)


def _common_in_sources(comparison: Comparison, schema: Schema, positions: pd.Index) -> Common:
    """The levels with enough of these rows to be named, in each of the file's categories that only steps use."""
    table, dataset = comparison.prepared.as_read, comparison.problem.dataset
    direct = {*dataset.features, *dataset.targets} - set(table.shaping.derived)
    names = [each.name for each in (*schema.fields, *schema.targets) if each.levels and each.name not in direct]
    file = table.unshaped.frame
    return {name: common_levels(file[name][file.index.isin(positions)]) for name in names}
