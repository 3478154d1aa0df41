"""What goes into a request, and what its reply raises."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from flowscope._client import notebook
from flowscope._client.connection import connections
from flowscope._client.errors import RunAborted, RunError
from flowscope._context import current_scope
from flowscope._link import Message, without_none
from flowscope._options import TEXT, check
from flowscope._values.encode import encode


def request(engine: Path, kind: str, **fields: object) -> Any:
    scope = current_scope.get()
    if scope is not None:
        scope.flush()
    reply = connections.to(engine).request(without_none(t=kind, **fields))
    if "error" in reply:
        error = reply["error"]
        raise (RunAborted if error["name"] == "AbortError" else RunError)(error["message"])
    return reply.get("value")


def launch(engine: Path, kind: str, **fields: object) -> str:
    """Gives the folder of the new run, or of the one that the key finds."""
    launched = request(engine, kind, **fields)
    if launched.get("note"):
        print(launched["note"], file=sys.stderr)
        if notebook.on_old_run:
            notebook.on_old_run()
    return str(launched["dir"])


def launch_fields(caller: str, settings: Mapping[str, Any] | None, paused: bool, key: str | None) -> Message:
    """A run gets this process's folder and environment as they are now, and not as when the engine started."""
    check(caller, "paused", paused, ("True or False", lambda value: isinstance(value, bool)))
    check(caller, "key", key, TEXT)
    return {
        "settings": entries(caller, "settings", settings),
        "paused": paused,
        "key": key,
        "cwd": os.getcwd(),
        "env": list({"FLOWSCOPE_PYTHON": sys.executable, **os.environ}.items()),
    }


def entries(caller: str, label: str, values: Mapping[str, Any] | None) -> list[Any]:
    """Each is a value of its own, since the engine merges them with others."""
    check(caller, label, values, ("a dict whose keys are text", _has_text_keys))
    return [[key, encode(value, label=f"{label}.{key}")] for key, value in (values or {}).items()]


def _has_text_keys(values: object) -> bool:
    return isinstance(values, Mapping) and all(isinstance(key, str) for key in values)
