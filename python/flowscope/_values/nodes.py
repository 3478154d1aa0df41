"""The nodes of an encoded value, and the limits that the engine has too."""

from typing import Any

#: JSON, with bytes. An object whose `$` names a type is what JSON lacks.
Encoded = Any
Node = dict[str, Any]

MAX_DEPTH = 500
MAX_SAFE_INTEGER = 2**53 - 1

_TO_FILE = "Write it to a file, and pass file(path)."
LIMITS = {
    "elements": (10_000_000, "10 million elements", "Use a numpy array, or a file(path)."),
    "characters": (80_000_000, "80 million characters", _TO_FILE),
    "bytes": (2**30, "1 GiB of binary data", _TO_FILE),
}


def python_node(kind: str, **fields: Encoded) -> Node:
    return {"$": "python", "type": kind, **fields}


def custom_node(kind: str, data: Encoded) -> Node:
    return {"$": "custom", "type": kind, "data": data}


class Refusal(Exception):
    """A part of a value cannot travel. Each container adds its step to the path, as this passes through it."""

    def __init__(self, what: str, fix: str = "Pass plain data in its place.") -> None:
        self.what = what
        self.fix = fix
        #: Innermost first.
        self.steps: list[str | int] = []
