"""The Decide page's checks on a model: the other models, and the sealed rows."""

import pandas as pd
import streamlit as st

from boundarylab.core.analyses.deciding import sealed, sealed_report
from boundarylab.core.comparison import paired_tests
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.evaluation.metrics import METRICS
from boundarylab.core.evaluation.phrases import about_review
from boundarylab.core.figures.decisions import disagreement_figure

from ..shared import display, matrix, state
from ..shared.text import plain
from ..shared.widgets import action


def versus(comparison: Comparison, model: ModelRun) -> None:
    with st.spinner("Fitting…"):
        display.finish("board", *(job for each in comparison.models for job in each.jobs))
    others = {each.slot: each for each in comparison.models if each is not model and not each.error}
    if not others or not display.fitted(model):
        st.info("It takes two fitted models to compare. Add another on the Compare page.")
        return
    with st.container(horizontal=True):
        metric = display.choice(
            "Metric",
            {name: METRICS[name].title for name in paired_tests.comparable(comparison)},
            "versus-metric",
            width=170,
        )
        other = others[
            display.choice("Draw against", {s: each.title for s, each in others.items()}, "versus-other", width=210)
        ]
    testing = paired_tests.start_paired_tests(comparison, metric, state.work().job_cache)
    if (found := display.long_result("paired tests", testing, "Resampling the rows")) is None:
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.subheader(
            plain(paired_tests.verdict(comparison, found, metric).text or "This metric is undefined on these rows.")
        )
        display.table(paired_tests.paired_test_table(comparison, found, metric))
        method = "DeLong's test" if metric == "roc_auc" else "A paired bootstrap"
        rows = comparison.problem.split.description.removeprefix("a ")
        display.sentences([f"{method} on the same {rows}, with Holm's correction for many pairs."], quiet=True)
    with right:
        drawn = comparison.pictures.layout and not (model.is_column or other.is_column)
        jobs = {each: comparison.pictures.surface(each) for each in (model, other)} if drawn else {}
        display.finish("surfaces", *jobs.values())
        if jobs and not any(job.error for job in jobs.values()):
            figure = disagreement_figure(comparison, {each: job.result() for each, job in jobs.items()})
            display.chart(figure.update_layout(height=470), "disagreement")
            display.sentences(["Shaded where the two answer differently.", comparison.caption(*jobs)], quiet=True)


def sealed_test(comparison: Comparison, model: ModelRun) -> None:
    if reason := sealed.why_no_test(comparison):
        st.info(reason)
        return
    if not display.fitted(model):
        return
    seal, rows = sealed.seal_of(comparison, state.work().files, state.work().job_cache), comparison.test_rows
    at = f", flagging {comparison.flagging(model)}" if comparison.two_class else ""
    if seal.used or seal.openings > seal.current:
        st.warning(plain(seal.account))
    elif seal.current:
        st.success(plain(seal.account))
    else:
        display.sentences([seal.account])
    if not seal.current:
        display.sentences([f"The test rows will score {model.title}{at}."])
        action(
            "Open the sealed test",
            lambda _: sealed.opened(comparison),
            "open-test",
            type="primary",
            icon=":material/lock_open:",
        )
        return
    if (measures := display.result("test", sealed.sealed_measures(comparison, model, state.work().job_cache))) is None:
        return
    st.subheader(plain(f"{model.title} on {rows:,} test rows{at}"))
    display.sentences([sealed_report.against_no_model(comparison, measures)])
    classes = comparison.classes
    left, right = (st.container(), st.container()) if matrix.is_wide(classes) else st.columns([5, 2], gap="medium")
    with left:
        display.table(sealed_report.result_table(comparison, measures), len(comparison.metrics))
        reviews = about_review(comparison.scorer, comparison.experiment.money.amount)
        display.sentences([sealed_report.profit_rows(comparison), reviews], quiet=True)
    with right:
        st.caption(plain(f"{matrix.caption(comparison)}."))
        if len(classes) > matrix.MOST_BUTTONS_ACROSS:
            matrix.counts_table(measures.counts, classes)
        else:  # it wraps long names
            counts = pd.DataFrame(measures.counts, index=classes, columns=comparison.scorer.answer_names)
            st.table(counts.rename(index=plain, columns=plain))
