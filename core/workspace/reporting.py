"""Makes the report of a user's work. It follows from the work alone, whichever pages they have looked at."""

from collections.abc import Callable

from ..analyses.triage.verdict import Verdict
from ..export.outlook import outlook_for
from ..export.report import to_report
from . import new_rows
from .workspace import Workspace


def report_maker(work: Workspace, verdict: Verdict | None = None) -> Callable[[], bytes]:
    """A function that makes the report of the work as it is now.

    Nothing is computed until it is called, and the seal's record is read then.
    """
    comparison, files, upload, record = work.comparison, dict(work.files), new_rows.given(work), work.record

    def make() -> bytes:
        outlook = outlook_for(comparison, files[upload.digest], comparison.job_cache) if upload else None
        return to_report(record.up_to_date(comparison), files, comparison.job_cache, verdict=verdict, outlook=outlook)

    return make
