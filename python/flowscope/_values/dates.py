import math
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from flowscope._errors import UnsupportedValue
from flowscope._values.nodes import Node, python_node

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def write(value: datetime) -> Node | None:
    """None for a zone of another library's, which only a pickle can hold."""
    zone = value.tzinfo
    key = zone.key if isinstance(zone, ZoneInfo) else None
    if not (zone is None or key or type(zone) is timezone):
        return None
    # One with no zone is read as UTC, so that it is the same value on every machine.
    ms = ((value if zone else value.replace(tzinfo=timezone.utc)) - EPOCH) // timedelta(milliseconds=1)
    return python_node("datetime", text=value.isoformat(), zone=key, fold=value.fold, ms=ms)


def read(node: Node) -> datetime:
    value = datetime.fromisoformat(node["text"]).replace(fold=node["fold"])
    return value.replace(tzinfo=ZoneInfo(node["zone"])) if node["zone"] else value


def from_ms(ms: float) -> datetime:
    if math.isnan(ms):
        raise UnsupportedValue("A Date is invalid, so it cannot be a datetime. Pass null in its place.")
    return EPOCH + timedelta(milliseconds=ms)
