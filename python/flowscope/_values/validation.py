"""pydantic's `ValidationError`, which keeps its content out of its fields. It travels with `issues`, as zod's does."""

from __future__ import annotations

from typing import Any

from flowscope._values.classes import is_a


def issues_of(error: BaseException) -> list[dict[str, Any]] | None:
    """None unless the error is pydantic's or zod's."""
    if is_a(error, "pydantic_core", "ValidationError"):
        return [
            {"path": list(each["loc"]), "message": each["msg"], "code": each["type"], "input": each["input"]}
            for each in error.errors()  # type: ignore[attr-defined]
        ]
    issues = getattr(error, "issues", None)
    return issues if type(error).__name__ in ("ZodError", "$ZodError") and isinstance(issues, list) else None


def fields_of(error: BaseException) -> dict[str, Any]:
    if not is_a(error, "pydantic_core", "ValidationError"):
        return {}
    return {"title": error.title, "issues": issues_of(error)}  # type: ignore[attr-defined]


def is_pydantic(cls: type) -> bool:
    return cls.__name__ == "ValidationError" and cls.__module__.startswith("pydantic_core")


def rebuild(fields: dict[str, Any]) -> BaseException:
    from pydantic_core import InitErrorDetails, PydanticCustomError, ValidationError

    details = [
        InitErrorDetails(
            type=PydanticCustomError(each["code"], each["message"]),
            loc=tuple(each["path"]),
            input=each["input"],
        )
        for each in fields["issues"]
    ]
    return ValidationError.from_exception_data(fields["title"], details)
