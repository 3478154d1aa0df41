"""What turns a proposal down: "Rejection or failure" in docs/acceptance.md."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from flowscope._values.validation import issues_of

T = TypeVar("T")


@dataclass(frozen=True)
class Attempt(Generic[T]):
    #: None when making the proposal was itself rejected.
    value: T | None
    #: The name of the check; None for the accepted attempt.
    rejected_by: str | None
    reason: str | None


class Rejected(Exception):
    """Raise it from a check, or from `produce`, to turn a proposal down. Any other exception is a failure."""

    #: The name to record in place of the check's own.
    check: str | None = None

    def __init__(self, reason: str, *, check: str | None = None) -> None:
        super().__init__(reason)
        self.reason = str(reason)
        self.check = check


class NotAccepted(Exception):
    """Every attempt was rejected, and there was no fallback."""

    def __init__(self, decision: str, attempts: Sequence[Attempt[Any]]) -> None:
        reasons = "; ".join(f"{each.rejected_by}: {each.reason}" for each in attempts)
        super().__init__(
            f'No proposal for "{decision}" was accepted ({reasons}). Allow more attempts, or give a fallback.'
        )
        # Kept in TypeScript's spelling, since the fields are what travels.
        vars(self)["attempts"] = [
            {"value": each.value, "rejectedBy": each.rejected_by, "reason": each.reason} for each in attempts
        ]

    @property
    def attempts(self) -> list[Attempt[Any]]:
        return [
            Attempt(kept.get("value"), kept["rejectedBy"], kept["reason"]) for kept in vars(self)["attempts"]
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ("", []), {"args": self.args, "attempts": vars(self)["attempts"]}

    def __setstate__(self, state: dict[str, Any] | None) -> None:
        fields = dict(state or {})
        self.args = fields.pop("args")
        vars(self).update(fields)


def rejection_in(error: Exception, check: str | None) -> tuple[str, str] | None:
    """Who rejected, and why. None for a failure. `check` is None for an exception of `produce`."""
    if isinstance(error, Rejected):
        return error.check or check or "produce", getattr(error, "reason", str(error))
    issues = issues_of(error)
    if issues is None:
        return None
    return check or "schema", "; ".join(_line(issue.get("path") or (), issue["message"]) for issue in issues)


def _line(path: Sequence[object], message: str) -> str:
    steps = (
        f".{step}" if str(step).isidentifier() else f'["{step}"]' if isinstance(step, str) else f"[{step}]"
        for step in path
    )
    return f"{''.join(steps).removeprefix('.')}: {message}" if path else message
