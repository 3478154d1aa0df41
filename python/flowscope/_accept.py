"""Asks for a proposal, checks it, and asks again with the reason: see docs/acceptance.md.

All that it decides is in its spans and log records, whose names are those of engine/accept/names.ts.
"""

from __future__ import annotations

import copy
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeVar, overload

from flowscope._context import scope_for
from flowscope._procedure import Procedure, Settle
from flowscope._rejection import Attempt, NotAccepted, rejection_in
from flowscope._spans import Span, in_span
from flowscope._values.classes import is_a

T = TypeVar("T")

Attempts = tuple[Attempt[Any], ...]
Checks = Mapping[str, Callable[[Any], object]]

DISPOSITION = "flowgentic.accept.disposition"


@dataclass(frozen=True)
class Decision(Generic[T]):
    value: T
    disposition: Literal["accepted", "fallback"]
    #: With the accepted one.
    attempts: list[Attempt[T]]


@overload
def accept(
    name: str,
    produce: Callable[[Attempts], Awaitable[T]],
    *,
    checks: Checks | None = None,
    max_attempts: int = 1,
    fallback: Callable[[Attempts], T | Awaitable[T]] | None = None,
) -> Procedure[Decision[T]]: ...
@overload
def accept(
    name: str,
    produce: Callable[[Attempts], T],
    *,
    checks: Checks | None = None,
    max_attempts: int = 1,
    fallback: Callable[[Attempts], T | Awaitable[T]] | None = None,
) -> Procedure[Decision[T]]: ...
def accept(
    name: str,
    produce: Callable[[Attempts], Any],
    *,
    checks: Checks | None = None,
    max_attempts: int = 1,
    fallback: Callable[[Attempts], Any] | None = None,
) -> Procedure[Decision[Any]]:
    """Asks `produce` until a proposal passes every check. Await it, or call `result()` in code that is not async.

    `produce` and `fallback` get the earlier attempts. A check rejects by raising `Rejected` or pydantic's
    `ValidationError`, or by returning `False`. The fallback's value is not checked.
    """
    checks = {} if checks is None else checks
    _validate(name, produce, checks, max_attempts, fallback)

    async def decide(settle: Settle) -> Decision[Any]:
        scope = scope_for("accept()")
        about = {"flowgentic.accept.name": name, "flowgentic.accept.attempts.max": max_attempts}
        attempts: list[Attempt[Any]] = []
        with in_span(scope, f"accept {name}", about) as span:
            for number in range(1, max_attempts + 1):
                span.attributes["flowgentic.accept.attempts.used"] = number
                with in_span(scope, f"accept.attempt {name}", {"flowgentic.accept.attempt": number}) as inner:
                    attempt = await _propose(inner, settle, lambda: produce(_copies(attempts)), checks)
                attempts.append(attempt)
                if attempt.rejected_by is None:
                    span.attributes[DISPOSITION] = "accepted"
                    return Decision(attempt.value, "accepted", attempts)
            if fallback is None:
                span.attributes[DISPOSITION] = "not_accepted"
                raise NotAccepted(name, attempts)
            value = await settle(fallback(_copies(attempts)))
            span.log_value("flowscope.accept.fallback", value)
            span.attributes[DISPOSITION] = "fallback"
            return Decision(value, "fallback", attempts)

    return Procedure(f'accept("{name}")', decide)


def _validate(name: object, produce: object, checks: object, max_attempts: object, fallback: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"accept() needs a name first, and got {name!r}.")
    where = f'accept("{name}")'
    if type(max_attempts) is not int or max_attempts < 1:
        raise TypeError(f"{where}: max_attempts must be a whole number from 1.")
    if not isinstance(checks, Mapping) or not all(isinstance(key, str) for key in checks):
        raise TypeError(f"{where}: checks must be a dict of functions by name.")
    optional = [] if fallback is None else [("fallback", fallback)]
    for label, given in (*checks.items(), ("produce", produce), *optional):
        if not callable(given):
            raise TypeError(f"{where}: {label} must be a function.")


async def _propose(span: Span, settle: Settle, produce: Callable[[], Any], checks: Checks) -> Attempt[Any]:
    value = running = rejection = None
    try:
        value = await settle(produce())
        span.log_value("flowscope.accept.proposal", value)
        for running, check in checks.items():
            if _is_false(await settle(check(value))):
                rejection = running, f"The check {running} returned false."
                break
            _evaluated(span, running)
    except Exception as error:
        rejection = rejection_in(error, running)
        if rejection is None:
            raise
    if rejection is None:
        return Attempt(value, None, None)
    _evaluated(span, *rejection)
    # A copy, since `produce` may change the same object and offer it again.
    return Attempt(_snapshot(value), *rejection)


def _is_false(verdict: Any) -> bool:
    return verdict is False or (is_a(verdict, "numpy", "bool_") and not verdict)


def _evaluated(span: Span, check: str, reason: str | None = None) -> None:
    attributes = {
        "gen_ai.evaluation.name": check,
        "gen_ai.evaluation.score.label": "pass" if reason is None else "fail",
    }
    if reason is not None:
        attributes["gen_ai.evaluation.explanation"] = reason
    span.log("gen_ai.evaluation.result", attributes)


def _copies(attempts: list[Attempt[Any]]) -> Attempts:
    return tuple(replace(attempt, value=_snapshot(attempt.value)) for attempt in attempts)


def _snapshot(value: T) -> T:
    try:
        return copy.deepcopy(value)
    except Exception:
        # What cannot be copied is still a proposal.
        return value
