"""The Decide page's look ahead: whom the model reaches, whether it lasts, and its answers for new rows."""

import io
import math
from functools import partial

import streamlit as st

from boundarylab.core.analyses.deciding import over_time, reach
from boundarylab.core.analyses.explaining.out_of_fold import start_out_of_fold
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.data.sources import File
from boundarylab.core.errors import counted
from boundarylab.core.export import new_rows
from boundarylab.core.export.file_names import file_name
from boundarylab.core.export.outlook import outlook_of
from boundarylab.core.figures.curves import chart_figure
from boundarylab.core.figures.periods import period_figure
from boundarylab.core.figures.style import model_colour
from boundarylab.core.runtime.background import Background
from boundarylab.core.workspace import new_rows as rows_to_predict

from ..shared import display, sources, state
from ..shared.text import advice, plain

MOST_WARNINGS = 8
ONE_CLASS = "This is about one class. Click the classes in the question, and switch on 'This class against the rest'."


def tenths(comparison: Comparison, model: ModelRun) -> None:
    """Draws the tab that shows whom the model reaches, tenth by tenth."""
    if reason := (reach.why_no_tenths(comparison) if comparison.two_class else ONE_CLASS):
        st.info(reason)
    elif display.fitted(model, *(job for each in comparison.models for job in each.jobs)):
        st.subheader(plain(reach.reach(comparison, model)))
        left, right = st.columns([3, 2], gap="medium")
        with left:
            display.table(reach.tenths_table(comparison, model))
            display.sentences([reach.tenths_caption(comparison)], quiet=True)
        with right:
            name = "profit" if comparison.experiment.decision.earns else "gains"
            display.chart(chart_figure(comparison, name, titled=False).update_layout(height=400), "gains")


def by_time(comparison: Comparison, model: ModelRun) -> None:
    """Draws the tab that shows how later rows differ, and how the model does in each period."""
    shifts, dates = comparison.prepared.shifts, over_time.date_columns(comparison)
    if shifts is None:
        st.info(plain(over_time.why_no_later_rows(comparison)))
    else:
        first, *others = over_time.shift_sentences(shifts, comparison.problem.split.later_name)
        st.subheader(plain(first))
        display.sentences(others)
    if not (comparison.two_class and (dates or shifts) and display.fitted(model)):
        return
    jobs = start_out_of_fold(comparison, [model], state.work().job_cache)
    if not display.long_work("out of fold", jobs, "Cross-validating on the training rows"):
        return
    scored = over_time.Scored.of(comparison, model, next((job.result() for job in jobs if not job.error), None))
    display.sentences(over_time.share_sentences(comparison, scored) if shifts else [])
    if not dates:
        return
    column = display.choice("By period of", {name: name for name in dates}, "period-column", width=240)
    periods = over_time.by_period(comparison, scored, column)
    if periods.table.empty:
        st.info(plain(periods.notes[0]))
        return
    display.chart(period_figure(periods.table, comparison.scorer.shown_positive, model_colour(model.slot)), "periods")
    hollow = "" if periods.table["later"].all() else " Hollow dots are mostly training rows, scored out of fold."
    display.sentences([f"Bars are 95% intervals.{hollow}", *periods.notes], quiet=True)


def _forget_rows() -> None:
    state.work().searches.pop("new rows", None)


def _take_rows(key: str) -> None:
    """The workspace keeps the file, and the box is left empty for another."""
    if upload := st.session_state[key]:
        if not sources.opened_as_experiment(upload.getvalue()):
            state.attempt(lambda work: rows_to_predict.give(work, File(upload.name, upload.getvalue())))
        st.session_state["new-uploads"] = st.session_state.get("new-uploads", 0) + 1


def predicting(comparison: Comparison, model: ModelRun) -> None:
    """Draws the tab that takes a file of new rows, and gives the model's answers for them."""
    if model.spec is None:
        st.info("These scores were made elsewhere, so there is no model to answer for new rows.")
        return
    if not display.fitted(model):
        return
    label = plain(f"Rows for {model.title} to predict: the same columns, with or without the target")
    work, key = state.work(), f"new-upload-{st.session_state.get('new-uploads', 0)}"
    st.file_uploader(label, key=key, on_change=_take_rows, args=(key,))
    if (upload := rows_to_predict.given(work)) is None:
        _forget_rows()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(plain(upload.title), width="content")
        st.button("Remove", "remove-new-rows", on_click=state.attempt, args=(rows_to_predict.remove,), type="tertiary")
    about = (upload, model.fit.key, comparison.experiment.decision)
    if work.searches.get("new rows", (None,))[0] != about:
        data = io.BytesIO(work.files[upload.digest].data)
        answer = partial(new_rows.answer, comparison, model, data, upload.title, work.job_cache)
        work.searches["new rows"] = (about, Background(lambda budget: new_rows.gathered(answer(budget)), math.inf))
    run, place = work.searches["new rows"][1], st.empty()
    run.wait(0.3)
    if run.running:
        with place.container(horizontal=True, vertical_alignment="bottom"):
            bar = st.empty()
            st.button("Cancel", on_click=run.cancel)
        while run.running:
            latest = run.latest and run.latest[0]
            bar.progress(latest.done if latest else 0.0, f"Predicted {latest.count:,} rows" if latest else "Reading…")
            run.wait(display.POLL_SECONDS)
        place.empty()
    if run.error:
        st.error(advice(run.error))
        display.try_again("new rows")
    elif run.deadline.cancelled.is_set():
        st.button("Cancelled. Start again", on_click=_forget_rows)
    else:
        assert run.latest is not None
        _answers(comparison, model, *run.latest)


def _answers(comparison: Comparison, model: ModelRun, answers: new_rows.Answers, csv: list[bytes]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        whole = lambda: b"".join(csv)  # noqa: E731
        label, name = plain(f"Predictions of {model.title}"), file_name("new-predictions", model.title, "csv")
        st.download_button(label, whole, name, on_click="ignore", icon=":material/download:")
        rule = (
            f" Flagged as '{comparison.scorer.shown_positive}': {comparison.flagging(model)}."
            if comparison.two_class
            else ""
        )
        st.caption(plain(f"{counted(answers.count, 'row')}, {answers.answered:,} with an answer, as CSV.{rule}"))
    if answers.warnings:
        st.warning("  \n".join(map(advice, answers.warnings[:MOST_WARNINGS])))
    outlook = outlook_of(comparison, model, answers)
    (st.warning if outlook.shifts.found else st.markdown)("  \n".join(map(plain, outlook.sentences)))
    is_noted = answers.answered < answers.count  # the grid would size a column with so many blanks by its heading
    widths = {"note": st.column_config.TextColumn(width="large")} if is_noted else None
    st.dataframe(answers.rows.iloc[:, :50], hide_index=True, height=320, placeholder="", column_config=widths)
    which = "top" if comparison.scorer.budgeted else "first"
    first = [f"These are the {which} {len(answers.rows):,} rows."] if len(answers.rows) < answers.count else []
    display.sentences([*first, *answers.warnings[MOST_WARNINGS:], *answers.notes], quiet=True)
