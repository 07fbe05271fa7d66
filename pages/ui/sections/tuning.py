"""The four ways of tuning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.tuning import outcome, search, space
from boundarylab.core.analyses.tuning.search import Search
from boundarylab.core.analyses.tuning.trials import Candidate, Trial
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.experiment.settings import Entry
from boundarylab.core.figures import tuning as figures
from boundarylab.core.figures.regions import regions_figure
from boundarylab.core.figures.thumbnails import model_thumbnail
from boundarylab.core.parameters import Parameter, spell
from boundarylab.core.runtime.background import Background

from ..shared import display, state
from ..shared.text import plain

CURVE_POINTS, MAP_SIDE, THUMBNAILS = 13, 7, 7
SECONDS = 120
AUTOMATIC_TRIALS = 60


@dataclass(frozen=True)
class TuningContext:
    comparison: Comparison
    entry: Entry
    metric: str
    controls: DeltaGenerator  # the row of fields above the results

    def start(self, candidates: Sequence[Candidate], seconds: float) -> Background[Search]:
        return Background(
            partial(search.search, self.comparison, candidates, self.metric, state.work().job_cache), seconds
        )

    def about(self, *parts: object) -> tuple[object, ...]:
        """All that a search's results depend on. Costs and the metric only rescore them."""
        return (self.comparison.problem.key, *parts)

    def follow(self, candidates: Sequence[Candidate], show: Callable[[Search], None]) -> None:
        """Starts the search unless it is the one that is already there."""
        searches, about = state.work().searches, self.about(candidates)
        if searches.get("tuning", (None,))[0] != about:
            searches["tuning"] = (about, self.start(candidates, SECONDS))
        _follow(self, searches["tuning"][1], show)
        if self.searching or not (found := searches["tuning"][1].latest):
            return
        if found.progress < 1:
            st.button("Try the rest", on_click=searches.update, kwargs={"tuning": (None, searches["tuning"][1])})
        elif any(trial.error for trial in found.trials()):
            display.try_again("tuning")

    @property
    def searching(self) -> bool:
        return state.work().searches["tuning"][1].running

    def parameter(self, label: str, offered: list[Parameter], key: str) -> Parameter:
        with self.controls:
            name = display.choice(label, {p.name: p.label for p in offered}, f"{key}-{self.entry.spec.name}", width=210)
        return space.parameter_of(self.entry.spec, name)


def _follow(context: TuningContext, run: Background[Search], show: Callable[[Search], None]) -> None:
    def with_notes(found: Search) -> None:
        show(found := found.under(context.comparison.scorer, context.metric))
        failed = [trial for trial in found.trials() if trial.error]
        display.sentences(
            [*(f"Failed at {outcome.settings(t)}: {t.error}" for t in failed[:3]), *found.notes], quiet=True
        )

    display.follow(run, with_notes, lambda s: (s.progress, f"Tried {s.tried} of {len(s.candidates)}"))


def _apply(label: str, trial: Trial, key: str, primary: bool = False) -> None:
    """A button that puts this trial's settings on the board."""
    tried, present = trial.candidate, state.work().experiment.entry(trial.candidate.slot).spec
    there, stale = present == tried.spec, bool(tried.outdated_by(present))
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    if st.button(plain(label), key, type=kind, disabled=there or stale, icon=":material/check:" if there else None):
        state.change(lambda e: e.tuning(tried.slot, tried.spec))
        st.rerun()


def _picks(found: Search, slot: int) -> None:
    best, simplest = found.best(slot), found.simplest(slot)
    if best and simplest:
        with st.container(horizontal=True):
            _apply(
                f"Use the best{found.so_far}: {outcome.settings(best)} ({outcome.scored(best)})",
                best,
                key=f"best-{slot}",
                primary=True,
            )
            if simplest is not best:
                _apply(
                    f"Use the simplest{found.so_far}: {outcome.settings(simplest)} ({outcome.scored(simplest)})",
                    simplest,
                    f"simplest-{slot}",
                )
        display.sentences([outcome.expectation(found, slot)])


def curve(context: TuningContext) -> None:
    comparison, entry = context.comparison, context.entry
    parameter = context.parameter("Setting", space.tunable(entry.spec, comparison.problem.dataset), "tune-first")
    values = space.spaced(parameter, CURVE_POINTS)
    candidates = search.grid(entry, {parameter.name: values})

    def show(found: Search) -> None:
        display.chart(figures.curve_figure(found, parameter, values), "curve")
        _picks(found, entry.slot)

    context.follow(candidates, show)
    if comparison.pictures.layout and not context.searching:  # while the page waited for them, the curve could not grow
        _thumbnails(comparison, parameter, candidates[:: 1 + (len(candidates) - 1) // THUMBNAILS])


def _thumbnails(comparison: Comparison, parameter: Parameter, candidates: Sequence[Candidate]) -> None:
    stopped = []
    with st.grid(THUMBNAILS, min_column_width=100, gap="xsmall"):
        for candidate in candidates:
            with st.container():
                with st.spinner("Drawing…"):
                    display.finish("preview", job := comparison.pictures.preview(candidate.spec))
                caption = plain(f"{parameter.name} = {spell(candidate.spec[parameter.name])}")
                if job.error:
                    st.caption(f"{caption}: no picture")
                    stopped += [job] * job.stopped
                else:
                    agreement = comparison.pictures.agreement_line(job.result(), comparison.scorer.threshold)
                    caption = f"{caption}  \n{agreement}".strip()
                    st.image(model_thumbnail(comparison, job.result().surface), caption, width="stretch")
    display.failures(stopped, "A picture could not be drawn")


def heat(context: TuningContext) -> None:
    comparison, entry = context.comparison, context.entry
    offered = space.tunable(entry.spec, comparison.problem.dataset)
    up = context.parameter("Up", offered, "tune-first")
    across = context.parameter("Across", [parameter for parameter in offered if parameter is not up], "tune-second")
    values = [space.spaced(parameter, MAP_SIDE) for parameter in (up, across)]
    candidates = search.grid(entry, {up.name: values[0], across.name: values[1]})
    cell = f"preview-{hash(context.about(tuple(candidates), context.metric))}"

    def show(found: Search) -> None:
        left, right = st.columns([3, 2], gap="medium")
        with left:
            figure = figures.heat_map(found, (up, across), values)
            display.chart(figure, "heat", on_select=partial(_cell_clicked, cell), selection_mode="points")
        tried = {index: trial for index, trial in enumerate(found.results) if trial}
        if cell not in state.work().choices and not context.searching:
            state.work().choices[cell] = next((index for index, trial in tried.items() if trial is found.best()), 0)
        if state.work().choices.get(cell) in tried:
            with right:
                titles = {
                    index: f"{outcome.settings(trial)}: {outcome.scored(trial)}" for index, trial in tried.items()
                }
                _preview(comparison, tried[display.choice("Cell", titles, cell, help="Or click one in the map.")])
        _picks(found, entry.slot)

    context.follow(candidates, show)


def _cell_clicked(key: str) -> None:
    if "customdata" in (point := display.clicked("heat")):
        state.work().choices[key] = point["customdata"]


def _preview(comparison: Comparison, trial: Trial) -> None:
    if comparison.pictures.layout and (
        found := display.result("preview", comparison.pictures.preview(trial.candidate.spec))
    ):
        figure = regions_figure(comparison, found.surface, comparison.scorer.threshold)
        display.chart(figure.update_layout(height=380, showlegend=False), "cell-plane")
        st.caption(comparison.pictures.agreement_line(found, comparison.scorer.threshold))
    _apply("Use this cell", trial, "use-cell")


def automatic(context: TuningContext) -> None:
    comparison, entry, searches = context.comparison, context.entry, state.work().searches
    about = context.about(entry.slot, entry.spec.name)
    with context.controls:
        seconds = display.choice("Time budget", {s: f"{s} s" for s in (20, 60, 180, 600)}, "tune-budget", width=120)
        if st.button("Search", type="primary", icon=":material/search:"):
            candidates = search.automatic(comparison, [entry], AUTOMATIC_TRIALS)
            searches["search"] = (about, context.start(candidates, seconds))
    if searches.get("search", (None,))[0] != about:
        display.sentences([outcome.plan(entry, comparison.problem.dataset)])
        display.sentences(["To search across models, use Find the best on the Compare page."], quiet=True)
        return

    def show(found: Search) -> None:
        if text := outcome.out_of_date(found, entry):
            st.warning(plain(text))
        display.chart(figures.history_figure(found, entry), "history")
        _picks(found, entry.slot)
        display.table(outcome.table(found, [entry]), 7)

    _follow(context, searches["search"][1], show)


def more_rows(context: TuningContext) -> None:
    def show(found: Search) -> None:
        display.sentences([outcome.more_rows(found) if found.progress == 1 else ""])
        display.chart(figures.learning_figure(found), "learning")

    context.follow(search.learning_curve(context.entry), show)
