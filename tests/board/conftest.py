import json
import os
import shutil
import subprocess

import pytest

from boundarylab.core.board import ASSETS

PROGRAM = """
import { readFileSync } from "node:fs";
const [module, ...given] = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(await (FUNCTION)([module, ...given])));
"""


@pytest.fixture(scope="session")
def in_node(tmp_path_factory):
    """Calls a JavaScript function with the address of one of the board's modules, and any further values."""
    if shutil.which("node") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Node.js is not on PATH.")
    folder = shutil.copytree(ASSETS, tmp_path_factory.mktemp("node") / "board")
    (folder / "package.json").write_text('{"type": "module"}')

    def call(function, module, *given):
        command = ["node", "--input-type=module", "--eval", PROGRAM.replace("FUNCTION", function)]
        values = json.dumps([(folder / module).as_uri(), *given])
        return json.loads(
            subprocess.run(command, input=values, stdout=subprocess.PIPE, check=True, encoding="utf-8").stdout
        )

    return call
