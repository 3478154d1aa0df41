"""Finds the engine, and a Node to run it."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from flowscope._client.errors import RunError

ENTRY = Path("dist", "python-client.js")
#: The engine sets it to its own executable, which may be Electron's, for the processes that it starts.
NODE_VARIABLE = "FLOWSCOPE_NODE"


def find_engine(workspace: Path) -> Path:
    for package in _packages(workspace):
        if os.path.isfile(package / ENTRY):
            return package / ENTRY
    raise RunError(
        f"Reading runs needs Flowscope's engine. There is no node_modules/flowscope of yours with {ENTRY} at or above {workspace}, and no such flowscope on PATH. Install or update it: npm install flowscope"
    )


def find_node() -> str:
    node = os.environ.get(NODE_VARIABLE) or shutil.which("node")
    if not node:
        raise RunError(
            f"Flowscope's engine needs Node, and there is no node on PATH. Install it, or set {NODE_VARIABLE} to its path."
        )
    return node


def _packages(workspace: Path) -> Iterator[Path]:
    yield Path(__file__).resolve().parent.parent.parent.parent
    for folder in (workspace, *workspace.parents):
        package = folder / "node_modules" / "flowscope"
        # Looking into a colleague's workspace must not run the code that they keep there.
        if all(map(_is_ours, (package.parent, package, package / ENTRY))):
            yield package
    command = shutil.which("flowscope")
    if command:
        yield Path(command).resolve().parent.parent


def _is_ours(path: Path) -> bool:
    try:
        return path.lstat().st_uid in (0, os.getuid())
    except OSError:
        return False
