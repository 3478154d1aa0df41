"""Spans and log records, as notes to the scope of the code that makes them.

OpenTelemetry is not needed. Where its SDK is installed, its spans and these nest in each other. A span with
no parent is under its scope's own, which the engine fills in. The engine also replaces ids in replayed code.
"""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import importlib.util
import os
import time
from collections.abc import Iterator
from contextvars import ContextVar
from types import ModuleType
from typing import TYPE_CHECKING

from flowscope._link import Message, without_none
from flowscope._on_import import on_import
from flowscope._values.classes import is_a

if TYPE_CHECKING:
    from flowscope._calls import Scope

KINDS = ("task", "block", "service", "action", "cycle")
INTERNAL = 0
UNSET, ERROR = 0, 2

_open: ContextVar[str | None] = ContextVar("flowscope_span", default=None)
_recording = False
_sdk: ModuleType | None = None


def record_spans() -> None:
    """Called once users' code has loaded, so that a provider which it has set is the one that is used."""
    global _recording, _sdk
    if _recording:
        return
    _recording = True
    on_import("langchain_core.tracers.context", _hook_langchain)
    if _sdk_installed():
        from flowscope import _opentelemetry

        _opentelemetry.install()
        _sdk = _opentelemetry


def enter_span(scope: Scope, uid: str | None = None) -> None:
    """From here on in this context, spans that were opened outside the scope are no parents.

    `uid` serves only the user's own exporters and propagators, which without it see the run as the parent.
    """
    _open.set(None)
    if _sdk:
        run = scope.calls.run
        _sdk.enter(run["traceId"], run["spanPrefix"] + _span_suffix(uid), None)


def open_span(scope: Scope) -> str | None:
    """The span of the code's own that is open here, if any."""
    users: str | None = _sdk.current() if _sdk else None
    return users or _open.get()


class Span:
    """With no scope it records nothing."""

    def __init__(self, scope: Scope | None, attributes: Message) -> None:
        self.id = fresh_id()
        self.attributes = attributes
        self._scope = scope

    def log(self, name: str, attributes: Message) -> None:
        self._log(name, attributes=attributes)

    def log_value(self, name: str, value: object) -> None:
        from flowscope._values.encode import describe

        if self._scope:
            self._log(name, attributes={}, body=describe(value, self._scope.run_dir))

    def _log(self, name: str, **fields: object) -> None:
        if self._scope:
            record = {"t": "log", "at": now(), "id": fresh_id(), "span": self.id, "name": name}
            self._scope.note({**record, "scope": "flowscope", **fields})


@contextlib.contextmanager
def in_span(scope: Scope | None, name: str, attributes: Message) -> Iterator[Span]:
    span = Span(scope, attributes)
    if scope is None:
        yield span
        return
    record = without_none(
        t="span", at=now(), id=span.id, parent=open_span(scope), name=name, kind=INTERNAL, scope="flowscope"
    )
    scope.note(record | {"attributes": dict(attributes)})
    outer = _open.set(span.id)
    leave = _sdk.enter(scope.calls.run["traceId"], span.id, span.id) if _sdk else None

    def end(**status: object) -> None:
        if leave:
            leave()
        _open.reset(outer)
        ending = {"end": now(), "status": status, "events": [], "links": []}
        scope.note({**record, "attributes": attributes, **ending})

    try:
        yield span
    except GeneratorExit:
        # The garbage collector closes a coroutine in any context, even in the middle of a message.
        raise
    except BaseException as error:
        if is_control_flow(error):
            end(code=UNSET)
        else:
            end(code=ERROR, message=str(error))
        raise
    end(code=UNSET)


def is_control_flow(error: BaseException) -> bool:
    """Neither a cancellation, a stream that its reader left, nor a graph's question is an error."""
    stops = (asyncio.CancelledError, concurrent.futures.CancelledError, GeneratorExit)
    aborted = type(error).__name__ == "AbortError"
    return isinstance(error, stops) or aborted or is_a(error, "langgraph.errors", "GraphBubbleUp")


def fresh_id() -> str:
    # Not from `random`, which users seed.
    return os.urandom(8).hex()


def now() -> float:
    return time.time() * 1000


def _span_suffix(uid: str | None) -> str:
    if uid is None:
        return "f00000000"
    kind, number = uid.split(".")
    return f"{KINDS.index(kind)}{int(number):08x}"


def _hook_langchain() -> None:
    from flowscope import _langchain_spans

    _langchain_spans.install()


def _sdk_installed() -> bool:
    try:
        return importlib.util.find_spec("opentelemetry.sdk") is not None
    except ImportError:
        return False
