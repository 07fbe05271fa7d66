"""The rows that triage looks at, and what it can find."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ...comparison.comparison import Comparison
from ...comparison.preface import Preface
from ...comparison.question import question_in_folds
from ...comparison.recommendation import classes_to_judge
from ...comparison.running import prepared
from ...data.parts import independent_rows
from ...data.sampling import stratified_sample
from ...data.sources import Files
from ...data.table import Table
from ...errors import InputError
from ...evaluation.applying import scorer_for
from ...evaluation.intervals import Estimate
from ...evaluation.ranking import roc_auc
from ...evaluation.scorer import Scorer
from ...experiment.edits import Edit, leaving_out
from ...experiment.settings import Experiment, FeatureView
from ...models.spec import ModelSpec
from ...problems.checklist import checklist
from ...problems.findings import Finding, findings_of
from ...problems.preparation import prepare
from ...problems.problem import Problem
from ...problems.sizing import is_sampled, shape_of, sized, suited
from ...runtime.jobs import JobCache

USUAL_ROWS, MOST_ROWS = 20_000, 120_000
RARE_ROWS = 300  # a sample grows until it holds this many of the rarest class


@dataclass(frozen=True, eq=False)
class Case:
    """A table as triage studies it: the unsealed rows with their folds, the costs, and what the data checks found."""

    experiment: Experiment
    table: Table
    problem: Problem  # its training rows are the unsealed ones, or a sample of them
    scorer: Scorer
    available: int  # the unsealed rows
    findings: tuple[Finding, ...]  # the data checks', which every board heeds too
    with_leaks: Problem  # the same rows, with any columns that were left out as leaks
    ruled: Comparison | None  # the board, where a rule picks its threshold
    separate: np.ndarray  # for each row of the dataset, whether it counts as evidence: of its copies, only one does
    preface: Preface
    on_board: Problem | None = None  # the board's problem, where its folds are these very ones

    def problem_for(self, spec: ModelSpec) -> Problem:
        """The problem to cross-validate a model on. It is the board's, to share its fits, if those are the same."""
        board = self.on_board
        if self.experiment.sizing == "full" and is_sampled(self.problem, [spec]):
            return sized(self.problem, self.table, "full")
        if board is None or suited(board, spec) != suited(self.problem, spec) or is_sampled(board, [spec]):
            return self.problem
        return self.problem if is_sampled(self.problem, [spec]) else board

    @property
    def rows(self) -> np.ndarray:
        """The rows that are studied, as positions in the dataset."""
        return self.problem.split.train

    @cached_property
    def y(self) -> np.ndarray:
        """The class of each row that is studied."""
        return self.problem.dataset.y[self.rows]

    @cached_property
    def features(self) -> pd.DataFrame:
        """The features of the rows that are studied."""
        return self.problem.rows(self.rows)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many of the rows that are studied each class has."""
        return np.bincount(self.y, minlength=len(self.problem.dataset.classes))

    @cached_property
    def judged(self) -> np.ndarray:
        """The classes that the AUC is a mean over. One with a handful of rows would bring nothing but luck."""
        if self.scorer.two_class:
            return np.array([self.scorer.positive_index])
        return classes_to_judge(self.counts)

    def auc(self, rows: np.ndarray, scores: np.ndarray) -> Estimate:
        """The AUC of these rows' scores over the `judged` classes, with each set of copies counted once."""
        independent = self.separate[rows]
        return roc_auc(
            self.problem.dataset.y[rows[independent], None] == self.judged, scores[independent][:, self.judged]
        )

    def leaving_out(self, names: Sequence[str]) -> Edit | None:
        """The edit that takes these columns out of the features. None if no column would be left."""
        return partial(leaving_out, names) if set(self.features.columns) - set(names) else None


def open_case(experiment: Experiment, files: Files, job_cache: JobCache) -> Case:
    """Prepares an experiment's rows for triage. Raises InputError if they cannot be cross-validated."""
    if experiment.fits_nothing:
        raise InputError("Triage fits models of its own, so it cannot judge columns of scores. Give it features.")
    # Cross-validation seals the same rows as a validation split does.
    how = experiment.split
    if (how.mode or prepare(experiment, files, job_cache).problem.split.mode) == "holdout":
        how = replace(how, mode="cv")
    checked = prepare(replace(experiment, split=how), files, job_cache)
    whole, findings = checked.problem, findings_of(checked)
    if not whole.split.folds:
        raise InputError("There are too few rows to cross-validate, so nothing can be said. Add rows.")
    y, available = whole.dataset.y, len(whole.split.train)
    counts = np.bincount(y[whole.split.train])
    problem = whole.thinned(int(np.clip(RARE_ROWS * available / counts[counts > 0].min(), USUAL_ROWS, MOST_ROWS)))
    problem = replace(problem, key=problem.key.then("shaped"), shape=shape_of(whole.dataset, checked.table))
    rows, separate = problem.split.train, np.zeros(len(y), dtype=bool)
    separate[rows] = independent_rows(y[rows], problem.split.groups_of(rows))
    with_leaks = problem
    if left_out := [name for each in findings if each.code == "leak" and each.heeded for name in each.columns]:
        task = replace(experiment.task, keep=(*experiment.task.keep, *left_out))
        leaky = prepare(replace(experiment, split=how, task=task), files, job_cache).problem
        with_leaks = replace(problem, key=problem.key.then("with leaks"), dataset=leaky.dataset)
    decision = experiment.decision
    if decision.rule:  # it picks one threshold, which the scorer is given later
        decision = replace(decision, rule=None, one_threshold=True)
    scorer = scorer_for(decision, whole.dataset, whole.split, checked.table)
    same_rows = how == experiment.split and len(rows) == available
    same_folds = same_rows and experiment.sizing != "full" and not whole.dataset.labels
    ruled = None
    if experiment.decision.rule and scorer.two_class:
        ruled = prepared(replace(experiment, view=FeatureView(), chosen=0), files, job_cache)
    question = question_in_folds(checked, problem, scorer)
    return Case(
        experiment=experiment,
        table=checked.table,
        problem=problem,
        scorer=scorer,
        available=available,
        findings=tuple(findings),
        with_leaks=with_leaks,
        ruled=ruled,
        separate=separate,
        preface=Preface(question, tuple(checklist(experiment, checked, findings))),
        on_board=sized(whole, checked.table, experiment.sizing) if same_folds else None,
    )


def sample(case: Case, most: int) -> np.ndarray:
    """Draws at most so many positions among the case's rows. They keep the rare classes, and hold no copies."""
    return stratified_sample(
        np.flatnonzero(case.separate[case.rows]), case.y, most, case.problem.seed, floor=most // 10
    )
