"""Ties OpenTelemetry's spans to the job that made them, where its SDK is installed."""

from __future__ import annotations

import importlib.util
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flowscope._calls import Scope

KINDS = ("task", "block", "service", "action", "cycle")

_recorder: ModuleType | None = None


def record_spans() -> None:
    """Called once users' code has loaded, so that a provider which it has set is the one that is used."""
    global _recorder
    if _recorder is None and _installed():
        from flowscope import _opentelemetry

        _opentelemetry.install()
        _recorder = _opentelemetry


def own_span(scope: Scope) -> str:
    kind, number = scope.uid.split(".")
    return f"{scope.calls.run['spanPrefix']}{KINDS.index(kind)}{int(number):08x}"


def enter_span(scope: Scope) -> None:
    """Makes the job's span the parent of those that start in this context."""
    if _recorder:
        _recorder.enter(scope.calls.run["traceId"], own_span(scope))


def open_span(scope: Scope) -> str | None:
    """The span of the code's own that is open here, if any."""
    span: str | None = _recorder.current() if _recorder else None
    return None if span is None or span == own_span(scope) else span


def _installed() -> bool:
    try:
        return importlib.util.find_spec("opentelemetry.sdk") is not None
    except ImportError:
        return False
