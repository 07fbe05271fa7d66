"""One row of the table, and the work that explains each model's answer to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ... import wording
from ...comparison.comparison import Comparison
from ...comparison.focus import Cell, Selection, is_open
from ...comparison.model_run import ModelRun
from ...data.ranges import cell_text
from ...errors import InputError, listing
from ...evaluation.phrases import stake_names
from ...fitting.fit import Fit
from ...fitting.scheduling import start_fold_in_full
from ...models.budget import untied
from ...problems.problem import Problem
from ...runtime.jobs import Job, JobCache
from .columns import id_columns, in_own_units, strongest_features
from .derivation import contradicted, derivations_in, rederived
from .flips import Change, Flip, RowDecision, smallest_flip
from .listing import most_wrong_first, with_cells
from .shapley import Contributions, contributions
from .similar import similar_rows
from .support import Support, start_support

MOST_APART = 100  # columns that get a contribution each
NO_MODEL = "These scores were made elsewhere, so there is no model to ask about rows that are changed or shuffled."


@dataclass(frozen=True, eq=False)
class Row:
    """One row of the table that is being explained, with any values that the user is trying in it."""

    position: int  # in the table
    real: pd.DataFrame  # its features
    features: pd.DataFrame  # with the user's changes
    changes: tuple[tuple[str, Cell], ...]
    code: int  # of its class
    heading: str


def find_row(comparison: Comparison, typed: str) -> int:
    """The position in the table of the row with this id, or else with this number. Raises InputError."""
    table, text = comparison.prepared.table, typed.strip()
    names = [] if text.casefold().startswith("row ") else id_columns(comparison)
    for name in names:
        if len(found := np.flatnonzero(table.labels(name).str.casefold() == text.casefold())):
            return checked_row(
                comparison, next((int(at) for at in found if is_open(comparison, int(at))), int(found[0]))
            )
    if (number := text.casefold().removeprefix("row ").replace(",", "")).isdecimal() and len(number) < 12:
        return checked_row(comparison, int(number) - 1)
    asked = f"No row has the {listing(names)} '{text}'." if names else f"'{text}' is not a row's number."
    raise InputError(f"{asked} To go by number, type from 'row 1' to 'row {len(table.frame):,}'.")


def checked_row(comparison: Comparison, position: int) -> int:
    """Gives back the position of a row that models may be asked about. Raises InputError for any other."""
    prepared, name = comparison.prepared, f"Row {position + 1:,}"
    if not 0 <= position < len(prepared.table.frame):
        raise InputError(f"There is no row {position + 1:,}. They run from 1 to {len(prepared.table.frame):,}.")
    if position in prepared.problem.dataset.features.index[prepared.problem.split.test]:
        raise InputError(f"{name} is sealed for the test, so no model may be asked about it. Choose another row.")
    if position in prepared.table.excluded:
        raise InputError(f"{name} does not pass the filter. Choose another row.")
    if not is_open(comparison, position):
        raise InputError(f"{name} is left out, as rows with no class are. Choose another row.")
    return position


def first_row(comparison: Comparison, selection: Selection | None) -> int:
    """The row to explain first: of the selected rows, or else of all the scored ones, the most wrong."""
    scored = comparison.problem.split.scored
    order = most_wrong_first(comparison, selection.inside if selection else np.ones(len(scored), bool))
    return int(comparison.problem.dataset.features.index[scored[order[0]]])


def row_at(comparison: Comparison, position: int, changes: tuple[tuple[str, Cell], ...] = ()) -> Row:
    """The row at this position in the table, with the user's changes, and with what steps make of them."""
    whole, split = comparison.prepared.problem, comparison.problem.split
    real = whole.dataset.features.loc[[position], comparison.problem.dataset.features.columns]
    features, at = real.copy(), whole.dataset.features.index.get_loc(position)
    for name, value in changes:
        features.loc[position, name] = np.nan if value is None else value
    if changes:
        derivations = derivations_in(comparison.prepared.table, list(real))
        chosen = pd.DataFrame([real.columns.isin(list(dict(changes)))], real.index, real.columns)
        features = rederived(derivations, features, real, chosen)
    code = int(whole.dataset.y[at])
    ids = with_cells(comparison, pd.Index([position]), {}, only_ids=True).iloc[0, 1:3].dropna()
    named = "".join(f", {name} {value}" for name, value in ids.items())
    role = split.scored_name if at in whole.split.scored else "training"
    heading = f"Row {position + 1:,}{named}: {role} row, of class '{whole.dataset.shown_classes[code]}'"
    return Row(position, real, features, changes, code, heading)


@dataclass(frozen=True, eq=False)
class Explanation:
    """One model's answer for a row, on its way."""

    model: ModelRun
    decision: RowDecision
    contributions: Job[Contributions]
    flip: Job[Flip | None]
    before: Job[np.ndarray]  # its probabilities without the user's changes


@dataclass(frozen=True, eq=False)
class Explanations:
    """Every model's explanation of one row, and the tables and sentences that are made of them."""

    comparison: Comparison
    row: Row
    each: tuple[Explanation, ...]
    similar: Job[pd.Series]
    support: Job[Support]

    @property
    def jobs(self) -> list[Job[object]]:
        """All the work that must end before the explanations can be shown."""
        of_models = [job for each in self.each for job in (each.contributions, each.flip, each.before)]
        return [*of_models, self.similar, self.support]  # type: ignore[list-item]

    @property
    def done(self) -> list[Explanation]:
        """The explanations whose contributions could be computed."""
        return [each for each in self.each if not each.contributions.error]

    @property
    def code(self) -> int:
        """The class to explain: the positive one, or else the one that the models give most."""
        if self.comparison.two_class or not self.done:
            return self.comparison.positive_index
        return int(np.argmax(sum(each.contributions.result().probability for each in self.done)))

    def answer(self, each: Explanation, scores: np.ndarray, changes: Sequence[Change] = ()) -> int:
        """What one model's scores for the row come to, after any `changes`, as a place among the board's answers."""
        row = self.row.features.copy()
        for change in changes:
            row[change.column] = change.value
        return int(each.decision.answers(scores[None], row)[0])

    def answer_text(self, each: Explanation, scores: np.ndarray, changes: Sequence[Change] = ()) -> str:
        """Names the `answer` that these scores come to."""
        return self.comparison.scorer.shown_answers[self.answer(each, scores, changes)]

    def value_text(self, name: str, value: object) -> str:
        """Writes a feature's value as the user's table has it."""
        return cell_text(in_own_units(self.comparison, name, value), 5)

    def flip_text(self, each: Explanation, code: int, most: int = 8) -> str:
        """Describes the smallest change that alters one model's answer, or says why there is none.

        If more than `most` columns change, it gives their count and one example.
        """
        if each.flip.error or (flip := each.flip.result()) is None:
            return each.flip.error or "None was found."
        score = f"P({self.comparison.problem.dataset.shown_classes[code]}) {wording.number(flip.scores[code])}"
        said = self.answer_text(each, flip.scores, flip.changes)
        changes = ", ".join(map(self._change_text, flip.changes))
        if len(flip.changes) > most:
            changes = f"{len(flip.changes):,} columns at once, such as {self._change_text(flip.changes[0])}"
        return f"{changes}: '{said}', with {score}"

    def _change_text(self, change: Change) -> str:
        if change.dropped:
            return f"{change.column} without " + " and ".join(f"'{word}'" for word in change.dropped)
        old = self.row.features[change.column].iloc[0]
        return f"{change.column} {self.value_text(change.column, old)} → {self.value_text(change.column, change.value)}"

    def table(self, code: int) -> pd.DataFrame:
        """A line for each model: its answer, its probability of the class `code`, its base and its smallest change."""
        records = []
        for each in self.done:
            found = each.contributions.result()
            values = {f"P({self.comparison.problem.dataset.shown_classes[code]})": found.probability[code]}
            if self.row.changes and not each.before.error:
                values["Before your changes"] = each.before.result()[code]
            texts = {name: wording.number(value) for name, value in (values | {"Base": found.base[code]}).items()}
            answer = {"Model": each.model.title, "Answer": self.answer_text(each, found.probability)}
            records.append(answer | texts | {"Smallest plausible change that flips it": self.flip_text(each, code)})
        return pd.DataFrame(records)

    @property
    def caution(self) -> str:
        """Warns that the user's changes make a row that cannot exist. Empty if they do not."""
        row, problem = self.row, self.comparison.problem
        for each in () if self.support.error else self.support.result().derivations:
            if contradicted(each, row.features, row.real).any():
                has, due = (
                    self.value_text(each.name, x.iloc[0]) for x in (row.features[each.name], each.values(row.features))
                )
                return (
                    f"{each.name} is made from {listing(each.sources, 6)}, which would give {due}. No row can have "
                    f"{has} instead, so these answers are guesses."
                )
        for name, value in row.changes:
            known = problem.dataset.features[name].iloc[problem.split.train]
            if isinstance(value, int | float) and not known.min() <= value <= known.max():
                low, high = (self.value_text(name, end) for end in (known.min(), known.max()))
                return f"In the training rows, {name} runs only from {low} to {high}, so these answers are guesses."
        if self.support.error or not (names := self.support.result().clash(row.features, row.real)):
            return ""
        first, *others = (f"{name} {self.value_text(name, row.features[name].iloc[0])}" for name in names)
        values = f"{first} together with {listing(others, 6)}"
        return f"No training row has anything like {values}, so these answers are guesses."

    @property
    def method(self) -> str:
        """Says what the contributions and the base are. A word that is left out is dropped, so a base has none."""
        features, texts = self.row.features.columns, self.comparison.problem.dataset.columns.texts
        base = "the model's mean over a sample of training rows"
        if len(texts) == len(features):
            base = "the model's answer for a text with no words"
        elif texts:
            base += " with no words in " + listing(f"'{name}'" for name in texts)
        return f"These are Shapley values. With the base, {base}, they add up to its answer.{self._stakes_text}"

    @property
    def _stakes_text(self) -> str:
        """Says which thresholds this row's own stakes give it, where they do."""
        scorer = self.comparison.scorer
        if not (self.each and (own := scorer.own_stakes)):
            return ""
        row, amounts = self.row.features.iloc[0], self.each[0].decision.amounts
        stake = float(own.of({name: row.get(name, amount) for name, amount in amounts.items()}))
        said = f" By {stake_names(scorer)}, this row has {wording.amount(stake)} at stake"
        if scorer.budgeted:
            return f"{said}, which counts with its score towards its rank."
        lower, upper = (wording.threshold(float(at)) for at in scorer.prices.band(stake))
        return f"{said}, so it is flagged above {upper}{'' if lower == upper else f' and reviewed from {lower}'}."

    def similar_rows(self) -> pd.DataFrame:
        """Lists the training rows that are most like this one, with their distances and classes."""
        found, dataset = self.similar.result(), self.comparison.problem.dataset
        classes = np.array(dataset.classes)[dataset.y[dataset.features.index.get_indexer(found.index)]]
        return with_cells(self.comparison, found.index, {"distance": found.round(3), "class": classes})


def explain_row(comparison: Comparison, models: Sequence[ModelRun], row: Row, job_cache: JobCache) -> Explanations:
    """Starts explaining each model's answer for a row.

    Under cross-validation it asks the fold's model that scored the row, at the fold's threshold, as the board did.
    """
    problem, found = comparison.problem, []
    support, about = start_support(comparison, job_cache), (row.position, row.changes)
    (at,) = problem.dataset.features.index.get_indexer([row.position])
    folds = problem.split.folds if problem.split.mode == "cv" else ()
    fold = next((index for index, (_, held) in enumerate(folds) if at in held), None)
    scorer, frame = comparison.scorer, comparison.prepared.table.frame
    amounts = {name: float(frame.loc[row.position, name]) for name in scorer.amount_columns if name}
    for model in models:
        assert model.estimator_spec is not None
        fit = model.fit if fold is None else start_fold_in_full(problem, model.estimator_spec, fold, job_cache)
        key, threshold = fit.key.then("row", about), comparison.threshold_of(model)
        if at >= 0:
            (threshold,) = comparison.judged_at(model, np.array([at])).tolist()
        if at >= 0 and scorer.tie_breakers is not None:
            threshold -= untied(np.array([threshold]), scorer.tie_breakers[[at]])[0] - threshold
        decision = RowDecision(scorer, threshold, amounts)
        shares = job_cache.job(key, _contributions, problem, fit, row.features, fits=2)
        arguments = (problem, fit, row.features, shares, support, decision)
        flip = job_cache.job(key.then(threshold, comparison.experiment.decision), smallest_flip, *arguments, fits=2)
        if row.changes:
            before = job_cache.job(fit.key.then("answer", row.position), _probabilities, fit, row.real)
        else:
            before = shares.then(key.then("answer"), lambda explained: explained.probability)
        found.append(Explanation(model, decision, contributions=shares, flip=flip, before=before))
    similar = job_cache.job(problem.key.then("similar", about), similar_rows, problem, row.features)
    return Explanations(comparison, row, each=tuple(found), similar=similar, support=support)


def _probabilities(fit: Fit, row: pd.DataFrame) -> np.ndarray:
    return fit.trained.probabilities(row)[0]


def _contributions(problem: Problem, fit: Fit, row: pd.DataFrame) -> Contributions:
    scores = fit.train_scores
    order = np.lexsort((scores.max(axis=1), scores.argmax(axis=1)))
    background, apart = problem.rows(fit.train_rows[order]), strongest_features(problem, MOST_APART)
    return contributions(fit.trained.probabilities, row, background, problem.dataset.columns, apart, problem.seed)
