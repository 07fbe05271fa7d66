"""The Triage page's answers, with their evidence and fixes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import streamlit as st

from boundarylab.core.analyses.triage import words
from boundarylab.core.analyses.triage.case import open_case
from boundarylab.core.analyses.triage.procedure import triage
from boundarylab.core.analyses.triage.summary import GRAVE, summary
from boundarylab.core.analyses.triage.verdict import Verdict
from boundarylab.core.comparison.preface import preface_of
from boundarylab.core.comparison.question import Question
from boundarylab.core.data.sources import Files
from boundarylab.core.experiment.settings import Experiment, FeatureView
from boundarylab.core.experiment.write_up import WriteUp
from boundarylab.core.figures.exhibits import importance_figure
from boundarylab.core.figures.triage import short_list_figure
from boundarylab.core.problems.findings import Finding
from boundarylab.core.runtime.background import Background, Deadline
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace import recommendation
from boundarylab.core.workspace.workspace import Workspace

from ..shared import display, findings, state
from ..shared.fields import field
from ..shared.widgets import action

_PAGES = Path(__file__).parents[2]
_SECONDS = {seconds: f"{seconds} s" for seconds in (60, 180, 600, 15)}  # the first is the default


def _about() -> object:
    """All that the verdict depends on. The models on the board are no part of it."""
    board = replace(state.work().experiment, models=(), view=FeatureView(), chosen=None, best_possible=False, pinned=())
    return replace(board, openings=(), uses=(), write_up=WriteUp())


def question() -> Question:
    """The question that triage answers. Its rows are named once the run has reported them."""
    work, run = state.work(), _started()
    if verdict := run.latest:
        return verdict.case.preface.question
    on_the_board = preface_of(work.comparison).question
    return on_the_board if run.error or work.experiment.fits_nothing else on_the_board.before_folds()


def show() -> None:
    """Shows the verdict as it comes, and below it the ways to look for longer."""
    run = _started()
    display.follow(run, partial(_verdict, run), lambda verdict: (verdict.progress, f"{verdict.doing}…"))
    if not run.running and run.latest is None:
        display.try_again("triage")
    with st.expander(f"Look for longer than {_SECONDS[_seconds()]}", key="triage-time"):
        display.choice("Time limit", _SECONDS, "triage-seconds", width=120)
        st.page_link("pages/compare.py", label="To try many more models, press Find the best on Compare")


def _seconds() -> int:
    return int(state.work().choices.get("triage-seconds", next(iter(_SECONDS))))


def _started() -> Background[Verdict]:
    work, seconds = state.work(), _seconds()
    if work.searches.get("triage", (None,))[0] != (about := (_about(), seconds)):
        experiment, files, job_cache = work.experiment, dict(work.files), work.job_cache
        work.searches["triage"] = (
            about,
            Background(lambda deadline: _run(experiment, files, job_cache, deadline), seconds),
        )
    return work.searches["triage"][1]


def _run(experiment: Experiment, files: Files, job_cache: JobCache, deadline: Deadline) -> Iterator[Verdict]:
    yield from triage(open_case(experiment, files, job_cache), job_cache, deadline)


def _verdict(run: Background[Verdict], verdict: Verdict) -> None:
    if not run.error:  # or else the error stands in its place
        display.answer(summary(verdict))
    with st.container():
        if not run.running:
            _left_undone(verdict, broke=bool(run.error))
    picture, ways = st.columns([3, 1], vertical_alignment="center", gap="large")
    with picture:
        display.chart(short_list_figure(verdict), "short-list")
    with ways:
        _way_on("Open in Compare", verdict, step=recommendation.open_short_list, page="compare", kind="primary")
    _evidence(verdict)


def _left_undone(verdict: Verdict, broke: bool) -> None:
    """Says what failed or was cut short, with the button that takes it up again beside it."""
    said = [*verdict.cuts, *(f"{suggestion.title} failed. {why}" for suggestion, why in verdict.failed)]
    if not (said or broke):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="left-undone"):
        if said:
            st.warning(display.brief(" ".join(said)))
        display.try_again("triage")


def _evidence(verdict: Verdict) -> None:
    """What the opening sentence leaves unsaid, and then a fold with the reasons for all of it."""
    with st.container():
        if verdict.recommendation and verdict.recommendation.unsettled:
            display.sentences([verdict.recommendation.doubt])
            action("Use every row", lambda experiment: replace(experiment, sizing="full"), "triage-every-row")
    left, right = st.columns(2, gap="small")
    with left.container(border=True, key="answer-faults"):
        _headline(words.faults(verdict))
        for index, finding in enumerate(words.every_finding(verdict)):
            _finding(finding, index)
    if verdict.recommended:
        with right.container(border=True, key="answer-threshold"):
            _headline(words.threshold(verdict))
            _way_on("Set your own costs", verdict, step=recommendation.decide_on_recommended, page="decide")
    if verdict.importances is not None:
        with right.container(border=True, key="answer-columns"):
            _headline(words.columns(verdict))
    with st.expander("The reasons for each answer"):
        _in_the_report(verdict)
        _reasons(words.signal(verdict))
        _reasons(words.model(verdict))
        if verdict.shortlist:
            display.table(words.model_table(verdict))
        _reasons(words.threshold(verdict))
        _reasons(words.columns(verdict))
        if verdict.importances is not None:
            display.chart(importance_figure(verdict.importances), "importances")


def _headline(answer: words.Answer) -> None:
    st.caption(answer.question)
    st.subheader(display.brief(answer.headline or "…"), help=display.explained(answer.headline))


def _reasons(answer: words.Answer) -> None:
    if answer.headline or answer.details:
        st.markdown(f"**{answer.question}**")
        display.sentences([answer.headline, *answer.details])


def _in_the_report(verdict: Verdict) -> None:
    """The box that puts a finished verdict in the report. Reading a verdict leaves the report as it is."""
    work = state.work()

    def keep(on: bool) -> None:
        work.kept_verdict = verdict if on else None

    earlier = work.kept_verdict is not None and work.kept_verdict is not verdict
    field(
        st.checkbox,
        "In the report, in place of the earlier verdict" if earlier else "In the report",
        value=work.verdict is verdict,
        moved=keep,
        key="keep-verdict",
        disabled=bool(verdict.doing),
    )


def _way_on(
    label: str,
    verdict: Verdict,
    step: Callable[[Workspace, Verdict], bool],
    page: str,
    kind: Literal["primary", "tertiary"] = "tertiary",
) -> None:
    """A button that takes up the verdict and goes to another page. The report then holds the verdict too."""
    work = state.work()
    if st.button(label, f"triage-to-{page}", type=kind, disabled=bool(verdict.doing), icon=":material/arrow_forward:"):
        if not step(work, verdict):
            st.rerun()
        work.kept_verdict = verdict
        work.choices.pop(state.VIEWED, None)
        if page == "decide":
            work.choices["decide-step"] = "threshold"  # the costs are there
        st.switch_page(_PAGES / f"{page}.py")


def _finding(finding: Finding, index: int) -> None:
    grave = finding.code in GRAVE
    with st.expander(
        display.brief(finding.headline), expanded=grave, icon=f":material/{'warning' if grave else 'info'}:"
    ):
        findings.details(finding, f"fix-{index}", said=finding.headline)
