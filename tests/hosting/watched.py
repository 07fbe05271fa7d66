"""`python watched.py FOLDER WORDS…` is `streamlit WORDS…`, but a file `ask` in FOLDER gets an `answer`.

The answer lists what the server holds that bears the mark. It collects no garbage, so it sees cycles too.
"""

import gc
import json
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

MARK = "confidential"
_MARKED = {
    "boundarylab.core.data.sources:File": lambda file: file.name,
    "boundarylab.core.data.table:Table": lambda table: str(list(table.frame)),
    "boundarylab.core.data.dataset:Dataset": lambda dataset: dataset.target,
    "boundarylab.core.runtime.jobs:JobCache": lambda job_cache: MARK * any(key.owner for key in list(job_cache._cache)),
    "streamlit.runtime.uploaded_file_manager:UploadedFileRec": lambda record: record.name,
}


def holdings():
    gc.unfreeze()  # or the lab would not be found
    kinds, found = {resolve_name(name): text for name, text in _MARKED.items()}, set()
    for value in gc.get_referrers(*kinds):  # each instance refers to its class
        with suppress(AttributeError):  # another thread is still making it
            if type(value) in kinds and MARK in kinds[type(value)](value):
                found.add(type(value).__name__)
    return sorted(found)


def answer(folder):
    while True:
        time.sleep(0.1)
        if (folder / "ask").exists():
            (folder / "answer").write_text(json.dumps(holdings()))
            (folder / "ask").unlink()


if __name__ == "__main__":
    from streamlit.web.cli import main

    gc.disable()  # no collection that happens to come along may do the server's work for it
    threading.Thread(target=answer, args=(Path(sys.argv.pop(1)),), daemon=True).start()
    main(prog_name="streamlit")
