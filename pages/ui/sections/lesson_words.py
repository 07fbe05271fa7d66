"""A lesson's texts and its table of figures, and who is told when they are at fault."""

import logging
from collections.abc import Callable
from functools import cached_property, lru_cache

import streamlit as st

from boundarylab.core.errors import InputError
from boundarylab.core.lessons.lesson import PLACEHOLDER, Lesson
from boundarylab.core.lessons.readout import readouts
from boundarylab.core.lessons.worked_examples import WorkedExample

from ..shared import display, keeping, state
from ..shared.text import plain, simple_markdown

Tell = Callable[[str], bool]  # reports a lesson's fault to its author, and says whether that was on this page


def tell_here(fault: str) -> bool:
    """Reports a fault on the page, for one who is known to be the lesson's author."""
    st.warning(plain(fault))
    return True


def tell_host(fault: str) -> bool:
    """Reports a fault of the server's lessons in its terminal, and on the page only if no one else can visit."""
    _log_once(fault)
    return keeping.is_private() and tell_here(fault)


@lru_cache(maxsize=1000)
def _log_once(fault: str) -> None:
    logging.getLogger("boundarylab").warning("boundarylab: %s", fault)


class Words:
    """Draws one lesson's words during one run of the page."""

    def __init__(self, lesson: Lesson, tell: Tell) -> None:
        self.lesson, self.tell = lesson, tell
        self.prose: Callable[[str], str] = simple_markdown if lesson.head.markup == "simple" else str

    @cached_property
    def working(self) -> WorkedExample:
        """The lesson's numbers, once they are ready."""
        working = WorkedExample.start(self.lesson, state.own().job_cache)
        with st.spinner("Working out the numbers…"):
            display.finish("lesson", *working.jobs)
        return working

    def fault(self, fault: str, otherwise: str = "") -> None:
        """Tells the author of a fault. Anyone else reads `otherwise`."""
        if not self.tell(f"Lesson '{self.lesson.head.title}': {fault}") and otherwise:
            st.info(otherwise)

    def introduction(self) -> None:
        """Draws the text that shows from the start. If its numbers cannot be worked out, it has gaps in their place."""
        text = self.lesson.introduction
        with st.container():
            try:
                numbered = PLACEHOLDER.search(text)
                st.markdown(self.working.filled(text, plain, self.prose) if numbered else self.prose(text))
            except InputError as error:
                st.markdown(self.prose(PLACEHOLDER.sub("…", text)))
                self.fault(f"Its numbers cannot be worked out. {error}")

    def explanation(self) -> bool:
        """Draws the text that follows the guess, and says whether its numbers could be worked out."""
        try:
            text = self.working.filled(self.lesson.explanation, plain, self.prose)
        except InputError as error:
            self.fault(f"Its numbers cannot be worked out. {error}", "This lesson's explanation cannot be shown.")
            return False
        st.container(key="explanation").markdown(text)
        for claim in self.lesson.head.claims:
            try:
                if not self.working.holds(claim):
                    self.fault(f"It claims {claim}, and its experiment says otherwise.")
            except InputError as error:
                self.fault(f"A claim cannot be checked. {error}")
        return True

    def figures(self, case: str) -> None:
        """Draws the figures that the explanation quotes for this case, beside those of the learner's own settings."""
        if not self.working.quoted:
            return
        now = state.work().comparison
        display.finish("figures", *(job for model in now.runs for job in model.jobs))
        for table in readouts(self.working, case, now):
            # Streamlit refuses two columns of one name, and two models can have one title.
            headings = [plain(heading) + " " * at for at, heading in enumerate(table.columns)]
            st.table(table.map(plain).set_axis(headings, axis=1), hide_index=True, border="horizontal")
