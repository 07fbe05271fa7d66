"""Runs one of Tune's searches when the user asks, and shows it as it goes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.tuning import outcome, search, verdict
from boundarylab.core.analyses.tuning.search import Search
from boundarylab.core.analyses.tuning.trials import Candidate
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.experiment.settings import Entry
from boundarylab.core.figures.fit_gap import fit_gap_figure
from boundarylab.core.runtime.background import Background
from boundarylab.core.workspace.inbox import retry

from ..shared import display, state
from . import question

SECONDS = 120


@dataclass(frozen=True)
class Searching:
    """A search that the page offers. The latest of each `way` is kept, until the data or the model's kind changes."""

    comparison: Comparison
    model: ModelRun
    metric: str
    way: str
    candidates: Sequence[Candidate]
    seconds: float = SECONDS

    @property
    def entry(self) -> Entry:
        """The model as it is on the board."""
        return self.comparison.experiment.entry(self.model.slot)

    @property
    def about(self) -> tuple[object, ...]:
        """What a kept search must share with this one to be shown. Costs and the metric only rescore it."""
        return (self.comparison.problem.key, self.model.slot, self.model.name, self.candidates[0].varied)

    @property
    def run(self) -> Background[Search] | None:
        """The search, if the user has asked for it."""
        about, run = state.work().searches.get(f"tune {self.way}", (None, None))
        return run if about == self.about else None

    @property
    def ended(self) -> Search | None:
        """The search's results, once no more will come."""
        return None if self.run is None or self.run.running else self.run.latest

    def start(self) -> None:
        """Starts the search. Trials that ended before come from the cache, and those that failed are tried anew."""
        work = state.work()
        if self.ended and any(trial.error for trial in self.ended.trials()):
            retry(work)
        trying = partial(search.search, self.comparison, self.candidates, self.metric, work.job_cache)
        work.searches[f"tune {self.way}"] = (self.about, Background(trying, self.seconds))

    def show_question(self, place: DeltaGenerator) -> None:
        """Draws the question line: the board's until there is a search, which is judged inside the training rows."""
        with place:
            question.line(None if self.run is None else search.search_question(self.comparison))

    def show(self, button: str, plan: str, results: Callable[[Search], None]) -> None:
        """Shows the search's results, or else what the button would do."""
        if (run := self.run) is None:
            self._offer(button, plan)
            return

        def with_notes(found: Search) -> None:
            results(found := found.under(self.comparison.scorer, self.metric))
            display.sentences([*outcome.troubles(found), *found.notes], quiet=True)

        display.follow(run, with_notes, lambda s: (s.progress, f"Tried {s.tried} of {len(s.candidates)}"))

    def again_button(self) -> None:
        """A button that adds to results which are cut short or out of date. Any others need none."""
        again = self._why_again(self.ended) if self.ended else ""
        if again and st.button(again, "search-again", icon=":material/refresh:"):
            self.start()
            st.rerun()

    def _offer(self, button: str, plan: str) -> None:
        fitted = all(job.future.done() for job in self.model.jobs) and not self.model.error
        display.answer(f"{verdict.as_it_stands(self.comparison, self.model, self.metric)} {plan}")
        st.button(button, "search", on_click=self.start, type="primary", icon=":material/search:")
        with st.container(width=720):
            if fitted and (figure := fit_gap_figure(self.comparison, self.model, self.metric)):
                display.chart(figure, "fit-gap")

    def _why_again(self, found: Search) -> str:
        """The label of a button that would add to the results; empty if they are whole and up to date."""
        if outcome.out_of_date(found, self.entry) or self.entry.spec not in [each.spec for each in found.candidates]:
            return "Search again"
        if found.progress < 1:
            return "Try the rest"
        return "Try again" if any(trial.error for trial in found.trials()) else ""

    def await_score(self) -> None:
        """Waits for the board's fit if the opening sentence lacks its score. Call it last, so that all else shows."""
        if self.run is None and not all(job.future.done() for job in self.model.jobs):
            display.finish("fitted", *self.model.jobs)
            st.rerun()
