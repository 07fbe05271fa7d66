"""The Decide page's last step: the report, the fitted model, and its answers for new rows."""

import io
import math
from functools import partial

import streamlit as st

from boundarylab.core.analyses.deciding import outcome, sealed
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.data.sources import File
from boundarylab.core.errors import counted
from boundarylab.core.export import new_rows
from boundarylab.core.export.file_names import file_name
from boundarylab.core.export.outlook import outlook_of
from boundarylab.core.runtime.background import Background
from boundarylab.core.workspace import new_rows as rows_to_predict

from ..shared import display, downloads, sources, state
from ..shared.text import advice, plain

MOST_WARNINGS = 8
_PLACE = "decide-"


def show(comparison: Comparison, model: ModelRun) -> None:
    """Draws the step, with the report first."""
    work = state.work()
    if fitted := display.fitted(model):
        seal = sealed.seal_of(comparison, work.files, work.job_cache) if comparison.test_rows else None
        display.answer(outcome.to_hand_over(comparison, model, seal))
    downloads.report(comparison, model, _PLACE)
    downloads.report_settings(comparison, _PLACE)
    downloads.fitted_model(comparison, model, _PLACE)
    st.caption("Save and share, in the sidebar, has the script, the tables and a link.")
    if model.spec is None:
        st.info("These scores were made elsewhere, so there is no model to answer for new rows.")
    elif fitted:
        st.subheader("New rows")
        _predicting(comparison, model)


def _forget_rows() -> None:
    state.work().searches.pop("new rows", None)


def _take_rows(key: str) -> None:
    """The workspace keeps the file, and the box is left empty for another."""
    if upload := st.session_state[key]:
        if not sources.opened_as_experiment(upload.getvalue()):
            state.attempt(lambda work: rows_to_predict.give(work, File(upload.name, upload.getvalue())))
        st.session_state["new-uploads"] = st.session_state.get("new-uploads", 0) + 1


def _predicting(comparison: Comparison, model: ModelRun) -> None:
    """Takes a file of new rows, and gives the model's answers for them."""
    label = plain(f"Rows for {model.title} to predict: the same columns, with or without the target")
    work, key = state.work(), f"new-upload-{st.session_state.get('new-uploads', 0)}"
    st.file_uploader(label, key=key, on_change=_take_rows, args=(key,))
    if (upload := rows_to_predict.given(work)) is None:
        _forget_rows()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(upload.title)}**", width="content")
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
    first = [f"These are the first {len(answers.rows):,} rows."] if len(answers.rows) < answers.count else []
    if comparison.scorer.budgeted:
        first.append("The rows keep your file's order. Sort the download by 'rank' to see whom to call first.")
    display.sentences([*first, *answers.warnings[MOST_WARNINGS:], *answers.notes], quiet=True)
