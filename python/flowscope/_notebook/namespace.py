"""What a cell has done to the notebook's variables."""

import contextlib
import numbers
import reprlib
from types import FunctionType, ModuleType
from typing import Any

from flowscope._client.run import Run
from flowscope._notebook.names import Names

MAX_VARIABLES = 2000
ARRAY_PACKAGES = ("numpy", "pandas", "torch")


class Namespace:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        #: Not the values themselves, which would then outlive a `del`.
        self._identities: dict[str, int] = {}
        self._deferred: dict[str, set[str]] = {}

    def changes(self, source: str, completed: bool) -> dict[str, object]:
        try:
            names = Names(self._shell.transform_cell(source))
        except Exception:
            names = Names("")
        values = self._variables()
        before, self._identities = self._identities, {name: id(value) for name, value in values.items()}
        assigned = {name for name, identity in self._identities.items() if before.get(name) != identity}
        assigned |= names.assigned & values.keys() if completed else set()
        read = self._reachable(names.read)
        self._deferred |= {name: names.deferred.get(name, set()) for name in assigned}
        touched = [name for name in values if name in assigned or name in read]
        return {
            "read": sorted(read),
            "assigned": sorted(assigned),
            "removed": sorted(before.keys() - values.keys()),
            "variables": [_summary(name, values[name]) for name in touched if not name.startswith("_")],
        }

    def _variables(self) -> dict[str, object]:
        """What was imported is the same whichever cell did that."""
        hidden = self._shell.user_ns_hidden
        own = [
            (name, value)
            for name, value in list(self._shell.user_ns.items())
            if isinstance(name, str)
            and not (name in hidden and hidden[name] is value)
            and not name.startswith("__")
            and not _is_imported(value)
        ]
        return dict(own[:MAX_VARIABLES])

    def _reachable(self, names: set[str]) -> set[str]:
        found = set(names)
        while more := {used for name in found for used in self._deferred.get(name, ())} - found:
            found |= more
        return found


def _is_imported(value: Any) -> bool:
    kind = type(value)
    return issubclass(kind, ModuleType) or (
        issubclass(kind, type | FunctionType) and value.__module__ != "__main__"
    )


class _Preview(reprlib.Repr):
    def repr_instance(self, x: Any, level: int) -> str:
        """Another class's `repr` may be slow, or do things."""
        cheap = x is None or issubclass(type(x), numbers.Number | Run)
        return super().repr_instance(x, level) if cheap else f"<{type(x).__name__}>"


def _summary(name: str, value: Any) -> dict[str, str]:
    kind = type(value)
    summary = {"name": name, "type": kind.__name__, "preview": ""}
    with contextlib.suppress(Exception):
        if issubclass(kind, list | tuple | set | dict | bytes):
            summary["type"] += f"({len(value)})"
        elif kind.__module__.partition(".")[0] in ARRAY_PACKAGES and getattr(value, "ndim", 0) > 0:
            summary["type"] += f"({', '.join(map(str, value.shape))})"
        preview = f"{name}(…)" if kind is FunctionType else _Preview().repr(value)
        summary["preview"] = "" if preview == f"<{kind.__name__}>" else preview
    return summary
