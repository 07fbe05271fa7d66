import io
import math
from dataclasses import replace

from boundarylab.core.export import new_rows
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache


def answered(comparison, file):
    """The chosen model's answers to the whole of a file, with all of their CSV."""
    steps = new_rows.answer(
        comparison, comparison.chosen, io.BytesIO(file.data), file.name, JobCache(), Deadline(math.inf)
    )
    *_, (answers, parts) = new_rows.gathered(steps)
    return replace(answers, csv=b"".join(parts))
