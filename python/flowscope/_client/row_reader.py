"""The engine's rows as Python's: keys in snake case, times in seconds, and values decoded."""

from typing import Any

from flowscope._link import Message
from flowscope._values.decode import decode, decode_arguments

TIMES = ("submitted", "started", "finished")
NESTED_ROWS = ("history", "attempts", "events")
SPELLING = {"rejectedBy": "rejected_by", "cachedFrom": "cached_from"}


class RowReader:
    def __init__(self, run_dir: str, trusted: bool) -> None:
        self._run_dir = run_dir
        self._trusted = trusted

    def rows(self, rows: list[Message]) -> list[Any]:
        return [self.row(row) for row in rows]

    def row(self, given: Message) -> Any:
        row: dict[str, Any] = {}
        for key, item in given.items():
            if key == "args":
                row["args"], row["kwargs"] = self._arguments(item)
            else:
                row[SPELLING.get(key, key)] = self._field(key, item)
        return row

    def value(self, recorded: Message) -> Any:
        return decode(recorded["node"], self._run_dir, self._trusted)

    def _field(self, key: str, item: Any) -> Any:
        if key in TIMES and item is not None:
            return item / 1000
        if key in NESTED_ROWS and isinstance(item, list):
            return self.rows(item)
        is_value = isinstance(item, dict) and "node" in item
        return self.value(item) if is_value else item

    def _arguments(self, recorded: Message) -> tuple[list[Any], dict[str, Any]]:
        node = recorded["node"]
        if not isinstance(node, list):
            return ([] if node is None else [self.value(recorded)]), {}
        return decode_arguments(node, recorded.get("arrivals", ()), self._run_dir, self._trusted)
