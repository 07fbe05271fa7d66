"""The report's pieces of HTML. All the text that goes in is escaped here."""

from collections.abc import Iterable
from html import escape

import pandas as pd


def section(title: str, *pieces: str) -> str:
    """A section under a heading, from pieces of HTML; empty if all the pieces are."""
    return f"<section><h2>{escape(title)}</h2>{''.join(pieces)}</section>" if any(pieces) else ""


def paragraphs(texts: Iterable[str], kind: str = "") -> str:
    """A paragraph of CSS class `kind` for each text that is not empty."""
    return "".join(f'<p class="{kind}">{escape(text)}</p>' for text in texts if text)


def bullets(texts: Iterable[str]) -> str:
    """A bulleted list of the texts that are not empty; empty if all are."""
    items = "".join(f"<li>{escape(text)}</li>" for text in texts if text)
    return f"<ul>{items}</ul>" if items else ""


def table(frame: pd.DataFrame, kind: str = "") -> str:
    """A DataFrame as an HTML table, without its index; empty if it has no rows. `kind` is a further CSS class."""
    classes = f"figures {kind}".strip()
    return frame.to_html(index=False, border=0, na_rep="", classes=classes, justify="unset") if len(frame) else ""


def bars(values: pd.Series, texts: Iterable[str]) -> str:
    """A bar chart as an HTML table, with a name from the index, a bar and a text for each value."""
    widths = (100 * values / max(values.max(), 1e-12)).clip(lower=0)
    rows = (
        f'<tr><th>{escape(str(name))}</th><td><i style="width: {width:.0f}%"></i></td><td>{escape(text)}</td></tr>'
        for (name, width), text in zip(widths.items(), texts, strict=True)
    )
    return f'<table class="bars">{"".join(rows)}</table>'
