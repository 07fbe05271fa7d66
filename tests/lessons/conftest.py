import json

import pytest

from tests.pages.conftest import entry_script, job_cache, visit  # noqa: F401

TEXT = """+++
title = "Our own"
question = "Does it beat a coin?"
choices = ["Yes", "No"]
answer = "Yes"
{head}
+++
Two moons.

## What happened

{ending}
"""


@pytest.fixture
def write(tmp_path):
    """Puts a lesson in a teacher's folder, which is `tmp_path`."""

    def lesson(name="own", head="", ending="It scores {0.accuracy}.", spec="knn", **parts):
        experiment = {"models": [{"slot": 0, "title": "Model", "spec": spec}], **parts}
        document = {"format": "boundarylab-experiment", "version": 1, "experiment": experiment}
        (tmp_path / f"{name}.json").write_text(json.dumps(document))
        (path := tmp_path / f"{name}.md").write_text(TEXT.format(head=head, ending=ending), encoding="utf-8")
        return path

    return lesson
