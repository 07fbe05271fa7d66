"""The panel of things to check, and the way in which any one finding is shown with its buttons."""

from collections.abc import Sequence

import streamlit as st

from boundarylab.core.errors import counted
from boundarylab.core.problems.findings import Finding, Offer

from . import display, state
from .fields import one_of

MOST_BUTTONS = 6
ROUGH = "Only the gap matters: that forest is a small one, made for this check, so your models will score differently."


def panel(findings: Sequence[Finding]) -> None:
    """A count of the things to check, which opens their list. Without any, nothing is drawn."""
    if not findings:
        return
    doubtful = [each for each in findings if not each.settled]
    label, icon = f"{counted(len(doubtful), 'thing')} to check", ":material/checklist:"
    if not doubtful:
        left_out = sum(len(each.columns) for each in findings)
        label = f"{counted(left_out, 'column')} left out" if left_out else "Nothing to check"
    elif not all(each.heeded for each in doubtful):
        label, icon = f":orange[{label}]", ":material/warning:"
    with st.popover(label, icon=icon, key="to-check", size="small", wrap=True), st.container(key="checklist", gap=None):
        title = ""
        for index, finding in enumerate(findings):
            with st.container(gap="xsmall", key=f"thing-{index}"):
                if title != (title := "Done for you" if finding.heeded else "To look at"):
                    st.caption(title)
                st.markdown(f"**{display.brief(finding.brief or finding.headline)}**")
                details(finding, f"finding-{index}", said=finding.brief)


def details(finding: Finding, key: str, said: str) -> None:
    """A finding's reasons, its score each way and its buttons. What has been `said` above them is not repeated."""
    more = [text for text in (finding.headline, finding.why.replace(said, "")) if text not in said]
    display.sentences([" ".join(more).strip()], quiet=True)
    display.sentences([finding.measured and f"{finding.measured} {ROUGH}"])
    offers = [Offer(finding.remedy, finding.fix)] if finding.fix else []
    folded = len(finding.others) > MOST_BUTTONS
    offers += [] if folded else finding.others
    if not (offers or folded):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for index, offer in enumerate(offers):
            place = f"{key}-{index}" if index else key
            st.button(
                display.brief(offer.label), place, on_click=state.take_up, args=(offer.fix,), size="medium", wrap=True
            )
        if folded:
            titles = {offer: offer.label for offer in finding.others}
            more_options = {"placeholder": "One at a time…", "label_visibility": "collapsed"}
            one_of(
                st.selectbox,
                "One at a time",
                titles,
                value=None,
                moved=lambda offer: state.take_up(offer.fix),
                key=f"{key}-one",
                **more_options,
            )
