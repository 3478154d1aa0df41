"""A span processor that sends spans to the run. Imported only where the SDK is installed."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from opentelemetry import context, trace
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor, TracerProvider
from opentelemetry.util.types import Attributes

from flowscope._context import current_scope
from flowscope._link import Message, without_none
from flowscope._spans import own_span

if TYPE_CHECKING:
    from flowscope._calls import Scope


def install() -> None:
    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        trace.set_tracer_provider(TracerProvider())
    provider = trace.get_tracer_provider()
    if isinstance(provider, TracerProvider):
        provider.add_span_processor(Recorder())


def enter(trace_id: str, span_id: str) -> None:
    sampled = trace.TraceFlags(trace.TraceFlags.SAMPLED)
    parent = trace.SpanContext(int(trace_id, 16), int(span_id, 16), is_remote=True, trace_flags=sampled)
    context.attach(trace.set_span_in_context(trace.NonRecordingSpan(parent)))


def current() -> str | None:
    span = trace.get_current_span()
    return trace.format_span_id(span.get_span_context().span_id) if span.is_recording() else None


class Recorder(SpanProcessor):
    def __init__(self) -> None:
        self._scopes: dict[int, Scope] = {}

    def on_start(self, span: Span, parent_context: context.Context | None = None) -> None:
        scope = current_scope.get()
        if scope:
            self._scopes[span.context.span_id] = scope
            scope.note(_record(span, scope))

    def on_end(self, span: ReadableSpan) -> None:
        scope = self._scopes.pop(span.context.span_id, None)
        if scope:
            scope.note(_record(span, scope) | _ending(span))


def _record(span: ReadableSpan, scope: Scope) -> Message:
    return {
        "t": "span",
        "at": _ms(span.start_time),
        "id": trace.format_span_id(span.context.span_id),
        "parent": trace.format_span_id(span.parent.span_id) if span.parent else own_span(scope),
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
