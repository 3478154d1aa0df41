"""Replaces each secret of the environment with its variable's name, as engine/telemetry/secrets.ts does.

The engine cannot do it for this process: `load_dotenv()` sets keys that it never sees.
"""

from __future__ import annotations

import contextlib
import os
import re
from types import ModuleType
from typing import Any

SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
MIN_LENGTH = 8
# Enough to get from an error's cause to the headers of its response's request.
MAX_DEPTH = 10


class Secrets:
    """Those of this moment."""

    def __init__(self) -> None:
        found = ((name, os.environ.get(name, "").strip()) for name in os.environ if SECRET_NAME.search(name))
        # The longest first, since it may contain another.
        by_length = sorted(found, key=lambda secret: -len(secret[1]))
        self._names = {value: f"[{name}]" for name, value in by_length if len(value) >= MIN_LENGTH}

    def hide(self, text: str) -> str:
        for value, name in self._names.items():
            text = text.replace(value, name)
        return text

    def hide_in_json(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.hide_in_json(item) for item in node]
        if isinstance(node, dict):
            return {key: self.hide_in_json(item) for key, item in node.items()}
        return self.hide(node) if isinstance(node, str) else node

    def split(self, streamed: str) -> tuple[str, str]:
        """What can be shown, and the end that must wait because a secret begins so."""
        text = self.hide(streamed)
        starts = range(max(0, len(text) - max(map(len, self._names), default=0)), len(text))
        cut = next(
            (at for at in starts if any(each.startswith(text[at:]) for each in self._names)), len(text)
        )
        return text[:cut], text[cut:]

    def hide_in_error(self, error: BaseException) -> None:
        """In place, since it goes on to the journal. A server may quote a key, and a request carries one."""
        if self._names:
            self._hidden(error, 0, {})

    def _hidden(self, value: Any, depth: int, seen: dict[int, tuple[Any, Any]]) -> Any:
        """Only exceptions are changed. Anything else that holds a secret is copied, since a client may own it."""
        if isinstance(value, str | bytes):
            text = self.hide(value) if isinstance(value, str) else os.fsencode(self.hide(os.fsdecode(value)))
            return value if text == value else text
        if id(value) not in seen and depth <= MAX_DEPTH:
            seen[id(value)] = value, value
            with contextlib.suppress(Exception):
                seen[id(value)] = value, self._rebuilt(value, depth + 1, seen)
        return seen.get(id(value), (value, value))[1]

    def _rebuilt(self, value: Any, depth: int, seen: dict[int, tuple[Any, Any]]) -> Any:
        if type(value) in (list, tuple) or isinstance(value, dict):
            before = list(value.values() if isinstance(value, dict) else value)
            after = [self._hidden(item, depth, seen) for item in before]
            if all(old is new for old, new in zip(before, after, strict=True)):
                return value
            return type(value)(dict(zip(value, after, strict=True)) if isinstance(value, dict) else after)
        if isinstance(value, BaseException):
            value.args = self._hidden(value.args, depth, seen)
            vars(value).update(self._hidden(vars(value), depth - 1, seen))
            self._hidden(
                [value.__cause__, value.__context__, getattr(value, "exceptions", ())], depth - 1, seen
            )
            return value
        # A copy's finalizer would close what the original still uses.
        if isinstance(value, ModuleType) or callable(value) or hasattr(type(value), "__del__"):
            return value
        fields = self._hidden(vars(value), depth - 1, seen)
        if fields is vars(value):
            return value
        twin = object.__new__(type(value))
        vars(twin).update(fields)
        return twin
