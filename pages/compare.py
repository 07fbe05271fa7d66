"""The board, with the data and the models beside it."""

import streamlit as st

from pages.ui import datasets, frame, state
from pages.ui.board import show_board
from pages.ui.models import model_list

frame.refusal()
show_board()
if not state.work().comparison.contenders:
    st.info("The board is empty. Add a model in the sidebar.")

with st.sidebar:
    st.subheader("Data")
    datasets.picker()
    with st.container():
        datasets.generator_knobs("noise")
    more = st.expander("Size, classes and view", key="more-data", type="compact", on_change="rerun")
    if more.open:
        with more:
            datasets.generator_knobs("rows", "classes", "balance")
            datasets.view()
            datasets.seed()
    with st.container():
        datasets.positive_class()
    model_list()
