"""The rows that a run gives. Times are seconds since the epoch."""

from typing import Any, Literal, TypedDict

RunStatus = Literal["running", "paused", "done", "failed", "cancelled", "interrupted"]


class Failure(TypedDict):
    name: str
    message: str


class Attempt(TypedDict):
    attempt: int
    started: float
    finished: float | None
    worker: str | None
    error: Failure | None


class ComponentSummary(TypedDict):
    uid: str
    kind: Literal["task", "block", "service"]
    name: str
    backend: str | None
    state: Literal["pending", "running", "done", "failed", "cancelled"]
    attempts: int
    #: A resume or a fork took its outcome from the record.
    reused: bool
    #: The `run` and `uid` of the task whose result it took from the cache.
    cached_from: dict[str, str] | None
    #: The uid of the component that started it.
    parent: str | None
    cycle: int | None
    step: int | None
    node: str | None
    submitted: float
    started: float | None
    finished: float | None
    history: list[Attempt]
    error: Failure | None


class ComponentRow(ComponentSummary):
    args: list[Any]
    kwargs: dict[str, Any]
    #: For a service, its latest state.
    result: Any


class MetricPoint(TypedDict):
    name: str
    step: float
    value: float


class Check(TypedDict):
    name: str
    passed: bool


class Proposal(TypedDict):
    value: Any
    rejected_by: str | None
    reason: str | None
    checks: list[Check]


class DecisionRecord(TypedDict):
    name: str
    cycle: int | None
    step: int | None
    disposition: Literal["accepted", "fallback", "not_accepted"] | None
    value: Any
    attempts: list[Proposal]


class StepState(TypedDict):
    step: int
    cycle: int
    nodes: list[str]
    #: After the step.
    state: dict[str, Any]


class SpanEvent(TypedDict):
    name: str | None
    attributes: dict[str, Any]


class RunSpan(TypedDict):
    id: str
    parent: str | None
    name: str
    started: float
    finished: float | None
    status: Literal["unset", "ok", "error"]
    attributes: dict[str, Any]
    #: Its events, and the log records made in it.
    events: list[SpanEvent]
