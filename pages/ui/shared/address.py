"""The address bar always holds the user's experiment."""

from urllib.parse import urlencode

import streamlit as st

from . import state

# st.query_params would add a step to the browser's history for every move of a knob.
_REPLACE = "export default ({data}) => history.replaceState(history.state, '', location.pathname + data.query)"


def show(page: str, **extras: str) -> None:
    work = state.own()
    query = extras | {"present": "1" if work.presenting else "", "e": work.link}
    data = {"page": page, "query": "?" + urlencode({name: value for name, value in query.items() if value})}
    st.components.v2.component("address", js=_REPLACE)(key="address", data=data)
