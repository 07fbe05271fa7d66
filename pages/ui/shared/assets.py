"""The files that the browser loads for the board."""

import hashlib

from boundarylab.core.board import ASSETS, PLOTLY_JS

PREFIX = "/_board"
MODULES = sorted(path.name for path in ASSETS.glob("*.js"))
FILES = {name: ASSETS / name for name in MODULES} | {PLOTLY_JS.name: PLOTLY_JS}
# In the address of every file, so that browsers can keep them for good.
VERSION = hashlib.sha1(repr([(p.name, p.stat().st_mtime) for p in sorted(FILES.values())]).encode()).hexdigest()[:10]
OUTBOX = f"{PREFIX}/files/{VERSION}/outbox.js"
BOARD_FILES = [f"{PREFIX}/files/{VERSION}/{name}" for name in FILES]
CLASS_ROUTE = f"{PREFIX}/class"
