"""A span processor that sends spans to the run. Imported only where the SDK is installed."""

from __future__ import annotations

import math
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from opentelemetry import context, trace
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor, TracerProvider
from opentelemetry.util.types import Attributes

from flowscope._context import current_scope
from flowscope._link import Message, without_none

if TYPE_CHECKING:
    from flowscope._calls import Scope


def install() -> None:
    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        trace.set_tracer_provider(TracerProvider())
    provider = trace.get_tracer_provider()
    if isinstance(provider, TracerProvider):
        provider.add_span_processor(Recorder())


class Entered(trace.NonRecordingSpan):
    """Stands for one of Flowscope's spans in OpenTelemetry's context."""

    def __init__(self, span_context: trace.SpanContext, noted_as: str | None) -> None:
        super().__init__(span_context)
        #: None for a scope's own span.
        self.noted_as = noted_as


_recorded: weakref.WeakSet[trace.Span] = weakref.WeakSet()


def enter(trace_id: str, span_id: str, noted_as: str | None) -> Callable[[], None]:
    """Gives the function that leaves it again."""
    sampled = trace.TraceFlags(trace.TraceFlags.SAMPLED)
    parent = trace.SpanContext(int(trace_id, 16), int(span_id, 16), is_remote=True, trace_flags=sampled)
    token = context.attach(trace.set_span_in_context(Entered(parent, noted_as)))
    return lambda: context.detach(token)


def current(within: context.Context | None = None) -> str | None:
    """None for a span that the run does not have, such as another service's or one that was not sampled."""
    span = trace.get_current_span(within)
    if isinstance(span, Entered):
        return span.noted_as
    return trace.format_span_id(span.get_span_context().span_id) if span in _recorded else None


class Recorder(SpanProcessor):
    def __init__(self) -> None:
        #: The scope and the parent of each open span.
        self._open: dict[int, tuple[Scope, str | None]] = {}

    def on_start(self, span: Span, parent_context: context.Context | None = None) -> None:
        scope = current_scope.get()
        if scope:
            parent = current(parent_context) or _propagated(span, parent_context, scope)
            _recorded.add(span)
            self._open[span.context.span_id] = scope, parent
            scope.note(_record(span, parent))

    def on_end(self, span: ReadableSpan) -> None:
        scope, parent = self._open.pop(span.context.span_id, (None, None))
        if scope:
            scope.note(_record(span, parent) | _ending(span))


def _propagated(span: Span, within: context.Context | None, scope: Scope) -> str | None:
    """A parent in the run's trace that is known only by its ids, as from a `traceparent` header."""
    if span.parent is None or isinstance(trace.get_current_span(within), Entered):
        return None
    ours = trace.format_trace_id(span.parent.trace_id) == scope.calls.run["traceId"]
    return trace.format_span_id(span.parent.span_id) if ours and span.parent.trace_flags.sampled else None


def _record(span: ReadableSpan, parent: str | None) -> Message:
    return {
        "t": "span",
        "at": _ms(span.start_time),
        "id": trace.format_span_id(span.context.span_id),
        **without_none(parent=parent),
        "name": span.name,
        "kind": span.kind.value,
        "scope": span.instrumentation_scope.name if span.instrumentation_scope else "",
        "attributes": _attributes(span.attributes),
    }


def _ending(span: ReadableSpan) -> Message:
    events = [
        {"at": _ms(event.timestamp), "name": event.name, "attributes": _attributes(event.attributes)}
        for event in span.events
    ]
    links = [
        {
            "traceId": trace.format_trace_id(link.context.trace_id),
            "spanId": trace.format_span_id(link.context.span_id),
        }
        for link in span.links
    ]
    status = without_none(code=span.status.status_code.value, message=span.status.description)
    return without_none(end=_ms(span.end_time), status=status, events=events or None, links=links or None)


def _ms(nanoseconds: int | None) -> float:
    return (nanoseconds or 0) / 1e6


def _attributes(attributes: Attributes) -> Message:
    return {key: _json(value) for key, value in (attributes or {}).items()}


def _json(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_json(item) for item in value]
    finite = isinstance(value, float) and math.isfinite(value)
    return value if finite or value is None or isinstance(value, str | int) else str(value)
