"""The Decide page's third step: the one look at the sealed rows."""

import pandas as pd
import streamlit as st

from boundarylab.core.analyses.deciding import outcome, sealed, sealed_report
from boundarylab.core.analyses.deciding.departure import departure_of
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.evaluation.metrics import Measures
from boundarylab.core.evaluation.phrases import about_review

from ..shared import display, matrix, state
from ..shared.text import plain
from ..shared.widgets import action


def show(comparison: Comparison, model: ModelRun) -> None:
    """Offers to open the sealed test, or shows its result once it is open for this decision."""
    if reason := sealed.why_no_test(comparison):
        st.info(reason)
        return
    if not display.fitted(model):
        return
    lead, seal = st.container(), sealed.seal_of(comparison, state.work().files, state.work().job_cache)
    if seal.used or seal.openings > seal.current:
        st.warning(plain(seal.account))
    elif seal.current:
        st.success(plain(seal.account))
    else:
        display.sentences([seal.account])
    if not seal.current:
        with lead:
            display.answer(f"The sealed rows will score {outcome.described(comparison, model)}.")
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
    with lead:
        display.answer(outcome.on_test(comparison))
        if departure := departure_of(comparison, model):
            display.sentences([departure.text(comparison.problem.split.description)])
    _evidence(comparison, measures)


def _evidence(comparison: Comparison, measures: Measures) -> None:
    classes = comparison.classes
    left, right = (st.container(), st.container()) if matrix.is_wide(classes) else st.columns([5, 2], gap="medium")
    with left:
        display.table(sealed_report.result_table(comparison, measures), len(comparison.metrics))
        reviews = about_review(comparison.scorer, comparison.experiment.money.amount)
        undefined = sealed_report.why_undefined(comparison, measures)
        display.sentences([*undefined, sealed_report.profit_rows(comparison), reviews], quiet=True)
    with right:
        st.caption(plain(f"{matrix.caption(comparison)}."))
        if len(classes) > matrix.MOST_BUTTONS_ACROSS:
            matrix.counts_table(measures.counts, classes)
        else:  # it wraps long names
            counts = pd.DataFrame(measures.counts, index=classes, columns=comparison.scorer.answer_names)
            st.table(counts.rename(index=plain, columns=plain))
        display.sentences([sealed_report.how_sure(comparison, measures)])
