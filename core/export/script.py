"""A board as a Python script, or a notebook, that prints the same confusion matrices."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import PurePath

import numpy as np

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..data.sources import Files
from ..evaluation.thresholds import Choice
from ..fitting.training import Plan, fitted_projection, planned
from ..models.budget import TIE
from ..version import __version__
from . import script_decision, script_split
from .code import Writer
from .script_data import Paths, data_lines

_TOP = '''def top(score, rows):
    """Flags the rows with the highest scores, as many as the budget allows. Ties are put in a random order."""
    tie_breakers = np.random.default_rng({seed}).permutation(len(X))[rows] / len(X) - 0.5
    untied = score + {tie!r} * tie_breakers * np.maximum(np.abs(score), 1e-6)
    return np.argsort(np.argsort(-untied)) < {count}'''


@dataclass(eq=False)
class _Script:
    """Writes the lines of one script, and remembers the imports and the sets of rows that they need."""

    comparison: Comparison
    writer: Writer = field(default_factory=Writer)
    sets: dict[bytes, tuple[str, np.ndarray]] = field(default_factory=dict)
    grouped: bool = False  # some model's inner folds follow the split's groups or dates

    def rows(self, positions: np.ndarray, name: str) -> str:
        """The variable that holds these rows. Equal sets share one."""
        taken = sum(known.startswith(name) for known, _ in self.sets.values())
        return self.sets.setdefault(positions.tobytes(), (f"{name}_{taken + 1}" if taken else name, positions))[0]

    def split_lines(self, stem: str | None) -> tuple[list[str], dict[str, bytes]]:
        """The lines that define the sets of rows. With a `stem` for its name, they read a file, which comes too."""
        index, groups = self.comparison.problem.dataset.features.index, None
        sets = {name: np.bincount(index[positions]) > 0 for name, positions in self.sets.values()}
        if self.grouped:
            groups = np.zeros(index.max() + 1, "<i4")
            groups[index] = self.comparison.problem.split.groups
        if stem is None:
            return script_split.lines_within(sets, groups, self.writer), {}
        return script_split.lines_and_file(sets, groups, self.writer, stem=stem)

    def lines_of(self, model_run: ModelRun) -> list[str]:
        """The lines that fit and judge a model. With repeats, they do so for each, and then print the means."""
        whole, positive = self.comparison, self.comparison.positive_index
        if not whole.problem.split.further_folds:
            return self._model_lines(model_run)
        lines, scored = ["matrices, areas = [], []"], self.rows(whole.problem.split.scored, "scored")
        for number, (each, run) in enumerate(whole.each_repeat(model_run), 1):
            self.comparison = each
            lines += ["", *self._model_lines(replace(run, title=f"{run.title}, repeat {number}"))]
            lines.append(f"matrices.append({lines[-1].removeprefix('print(')}")
            if whole.two_class:
                area = self.writer.use("sklearn.metrics", "roc_auc_score")
                lines.append(f"areas.append({area}(y[{scored}] == {positive}, scores[{scored}, {positive}]))")
        self.comparison = whole
        lines += ["", f"print({f'{model_run.title}, mean of the repeats'!r})", "print(np.mean(matrices, axis=0))"]
        return lines + ["print('AUC', np.mean(areas))"] * whole.two_class

    def _model_lines(self, model_run: ModelRun) -> list[str]:
        problem = self.comparison.problem
        split, width = problem.split, len(problem.dataset.classes)
        lines = [f"scores = np.zeros((len(X), {width}))"] if split.mode == "cv" or model_run.is_column else []
        if model_run.spec is None:
            positive, turn = self.comparison.positive_index, ""
            if problem.dataset.is_turned(model_run.name, positive):
                turn = "-" if model_run.name in problem.dataset.unbounded else "1 - "
            lines.append(f"scores[:, {positive}] = {turn}pd.to_numeric(data[{model_run.name!r}])")
            return lines + self._report(model_run)
        # As fitted, so with any regularisation that the model turned out to need.
        spec, last = model_run.fit.result().trained.spec or model_run.spec, ""
        for fit, held in split.folds if split.mode == "cv" else [(split.train, split.scored)]:
            project = fitted_projection(problem, fit)
            plan, inputs = planned(problem, spec, rows=fit, notes=[], project=project), "X"
            into = f"scores[{self.rows(held, 'held')}]" if split.mode == "cv" else "scores"
            if project is not None:
                name = self.rows(fit, "train")
                lines += [self.writer.assignment("projection", project), f"projection.fit(X.iloc[{name}], y[{name}])"]
            if project is not None and not plan.reprojects:
                lines.append("Z = pd.DataFrame(projection.transform(X))")
                inputs = "Z"
            if (model := self.writer.assignment("model", plan.model)) != last or plan.reprojects:
                lines.append(last := model)
            rows = self.rows(plan.rows, "train" if len(plan.rows) == len(fit) else "sample")
            target, mapping = self._target(plan, rows)
            self.grouped |= plan.groups is not None
            index = "" if plan.groups is None else f".set_axis(groups[{rows}])"
            lines.append(f"model.fit({inputs}.iloc[{rows}]{index}, {target})")
            lines.append(f"{into} = model.predict_proba({inputs}.iloc[{self.rows(held, 'held')}]){mapping}")
        if width > 2 and spec["multiclass"] == "ovr":
            lines.append(f"scores[~scores.any(axis=1)] = 1 / {width}  # where every class's model said no")
        return [*lines, *self._report(model_run)]

    def _target(self, plan: Plan, rows: str) -> tuple[str, str]:
        """What the model is fitted to, and what turns its columns into the classes'."""
        dataset = self.comparison.problem.dataset
        if plan.sets is None and len(plan.codes) == len(dataset.classes):
            return f"y[{rows}]", ""
        mapping = f" @ np.eye({len(dataset.classes)})[{plan.codes.tolist()}]"
        if dataset.labels is None or plan.sets is None:
            return f"np.unique(y[{rows}], return_inverse=True)[1]", mapping
        frame, labels = self.comparison.prepared.table.frame.loc[dataset.features.index], dataset.labels
        on = self.writer.code(
            [frame[name][is_on].iloc[0] for name, is_on in zip(labels.names, labels.on.T, strict=True)]
        )
        sets = f"(data[{self.writer.code(list(labels.names))}] == {on}).to_numpy()"
        return f"np.unique({sets}[{rows}], axis=0, return_inverse=True)[1]", mapping

    def _report(self, model_run: ModelRun) -> list[str]:
        comparison, scorer, lines = self.comparison, self.comparison.scorer, []
        scored = self.rows(comparison.problem.split.scored, "scored")
        scores = f"scores[{scored}]" if comparison.problem.split.mode == "cv" or model_run.is_column else "scores"
        if scorer.two_class:
            sign, side = ("-", "<") if model_run.negated else ("", ">")
            predicted = f"{sign}{scores}[:, {scorer.positive_index}] {side} {float(comparison.cut_off_of(model_run))!r}"
            if model_run.choice and comparison.nests:
                lines += self._fold_thresholds(model_run.choice.result())
                predicted = f"{scores}[:, {scorer.positive_index}] > thresholds[{scored}]"
            score = f"{scores}[:, {scorer.positive_index}]"
            if scorer.budgeted:
                predicted = f"top({script_decision.ranked_by(scorer, score, scored)}, {scored})"
            if scorer.sets_thresholds:
                predicted = script_decision.at_set_thresholds(scorer, score, scored)
            truth = f"y[{scored}] == {scorer.positive_index}"
            labels = "[True, False]" if scorer.positive_first else "[False, True]"
            if scorer.reviews:
                truth, labels = f"({truth}).astype(int)", "[1, 0, 2]" if scorer.positive_first else "[0, 1, 2]"
        else:
            predicted = script_decision.class_or_review(scorer, scores, self.writer)
            truth, labels = f"y[{scored}]", f"range({len(scorer.answer_names)})"
        matrix = f"{self.writer.use('sklearn.metrics', 'confusion_matrix')}({truth}, predicted, labels={labels})"
        matrix += "[:-1]" if scorer.reviews else ""
        return [*lines, f"predicted = {predicted}", f"print({model_run.title!r})", f"print({matrix})"]

    def _fold_thresholds(self, choice: Choice) -> list[str]:
        folds = zip(self.comparison.problem.split.folds, choice.by_fold, strict=True)
        return [
            "# New rows take the first threshold. Each fold is judged at one that the rule picked without its rows.",
            f"thresholds = np.full(len(X), {float(choice.threshold)!r})",
            *(f"thresholds[{self.rows(held, 'held')}] = {float(at)!r}" for (_, held), at in folds),
        ]


def exported(comparison: Comparison, files: Files, paths: Paths, name: str, alone: bool = False) -> dict[str, bytes]:
    """The script of this `name`, and then the file with its split if that is long, each by its name.

    A name that ends in .ipynb gives a notebook. A script that must stand `alone` holds even a long split.
    """
    stem = PurePath(name).stem if script_split.is_long(comparison.problem) and not alone else None
    steps, beside = _cells_and_file(comparison, files, paths=paths, stem=stem)
    return {name: _to_notebook(steps) if name.endswith(".ipynb") else _to_script(steps), **beside}


def _cells_and_file(
    comparison: Comparison, files: Files, paths: Paths, stem: str | None
) -> tuple[list[tuple[str, str]], dict[str, bytes]]:
    """The script's steps, each as its explanation and its code, and with a `stem` the file that holds its split.

    The explanations hold nothing that a user typed.
    """
    script = _Script(comparison)
    writer, split = script.writer, comparison.problem.split
    script.rows(split.scored, "scored")
    data = data_lines(comparison, files, paths, writer)
    models = [script.lines_of(model_run) for model_run in comparison.fitted]
    split_lines, beside = script.split_lines(stem)
    rule, decision = script_decision.rule_of(comparison.scorer), comparison.experiment.decision
    helpers = script_decision.stake_lines(comparison.scorer)
    if comparison.scorer.budgeted:
        count = (
            comparison.scorer.allows(split.scored) if decision.top else f"int({decision.target!r} * len(rows) + 1e-9)"
        )
        helpers.append(_TOP.format(seed=comparison.problem.seed, tie=TIE, count=count))
    legend = (
        f"print('True classes in rows, predicted in columns:', {writer.code(list(comparison.scorer.answer_names))})"
    )
    return [
        (
            f"Exported from Boundary Lab {__version__}, which ran it with {_libraries(comparison.models)}.",
            "\n".join(writer.import_lines()),
        ),
        ("The data. In y, the classes are numbered in order.", "\n".join([*data, legend])),
        (
            f"The app's split. The matrices are on the {split.scored_name} rows.",
            "\n\n\n".join([*helpers, "\n".join(split_lines)]),
        ),
        *((f"Fit a model, and judge it. {rule}", "\n".join(lines)) for lines in models),
    ], beside


def _libraries(runs: Sequence[ModelRun]) -> str:
    """Names scikit-learn, and any other package that these models come from, each with its version."""
    packages = dict.fromkeys(name for model_run in runs if model_run.spec for name in model_run.spec.packages)
    return ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", *packages))


def _to_script(steps: Sequence[tuple[str, str]]) -> bytes:
    """The steps as a Python file, with each explanation as a comment."""
    return ("\n\n\n".join(f"# {about}\n{code}" for about, code in steps) + "\n").encode()


def _to_notebook(steps: Sequence[tuple[str, str]]) -> bytes:
    """The steps as a Jupyter notebook, with each explanation as a Markdown cell."""
    parts: list[dict[str, object]] = []
    for about, code in steps:
        parts.append({"cell_type": "markdown", "source": about})
        parts.append({"cell_type": "code", "source": code, "execution_count": None, "outputs": []})
    numbered = [part | {"id": f"cell-{number}", "metadata": {}} for number, part in enumerate(parts)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": numbered}, indent=1
    ).encode()
