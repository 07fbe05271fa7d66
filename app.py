"""Boundary Lab's entry point: `streamlit run app.py`."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).parent
if (clone := ROOT / ".clone").is_dir() and str(clone) not in sys.path:
    sys.path.insert(0, str(clone))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(clone), os.getenv("PYTHONPATH")]))  # for the workers

import streamlit as st
from starlette.middleware import Middleware

from boundarylab.pages.ui.shared import frame
from boundarylab.pages.ui.web import cookie, guard, lifespan, routes

PAGES = ("data", "triage", "compare", "tune", "inspect", "explain", "decide", "learn")


def main() -> None:
    pages = [st.Page(ROOT / "pages" / f"{name}.py", title=name.title(), default=name == "compare") for name in PAGES]
    pages.append(st.Page(ROOT / "pages" / "class.py", title="Class", visibility="hidden"))
    frame.show(st.navigation(pages, position="top"))


middleware = [Middleware(guard.OwnRequestsOnly), Middleware(cookie.BrowserCookie)]
app = st.App(
    main, routes=routes.routes(), middleware=middleware, lifespan=lifespan.serving, on_script_error=frame.apologise
)
