"""A task's options. Times are in seconds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypedDict

from flowscope._link import Message, without_none

Version = str | int | float


@dataclass(frozen=True)
class Retry:
    #: Attempts in all, the first included.
    max_attempts: int
    #: The wait before the second attempt.
    delay: float = 0
    #: Each later wait is this many times the one before.
    factor: float = 1
    #: From 0 to 1: each wait is made longer by a random share of itself, up to this.
    jitter: float = 0
    #: The errors that deserve another attempt, as `except` takes them, or a test. Default: all.
    on: type[BaseException] | tuple[type[BaseException], ...] | Callable[[Any], bool] | None = None

    def __post_init__(self) -> None:
        check("Retry", "max_attempts", self.max_attempts, COUNT)
        check("Retry", "delay", self.delay, AMOUNT)
        check("Retry", "factor", self.factor, ("a number from 1", lambda x: _is_number(x) and x >= 1))
        check("Retry", "jitter", self.jitter, ("from 0 to 1", lambda x: _is_number(x) and 0 <= x <= 1))
        wanted = "an exception class, a tuple of them, or a function"
        check("Retry", "on", self.on, (wanted, lambda x: callable(x) or isinstance(x, tuple)))

    def allows(self, error: BaseException) -> bool:
        if isinstance(self.on, type | tuple):
            return isinstance(error, self.on)
        return self.on is None or bool(self.on(error))


@dataclass(frozen=True)
class Resources:
    cpus: int | None = None
    gpus: float | None = None
    memory_mb: float | None = None
    time_minutes: float | None = None

    def __post_init__(self) -> None:
        for field, rule in zip(fields(self), (COUNT, AMOUNT, POSITIVE, POSITIVE), strict=True):
            check("Resources", field.name, getattr(self, field.name), rule)


class TaskOptions(TypedDict, total=False):
    name: str
    backend: str | None
    retry: Retry | None
    timeout: float | None
    resources: Resources | dict[str, Any] | None
    version: Version | None
    cache: bool | None


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


Rule = tuple[str, Callable[[Any], bool]]
TEXT: Rule = ("text that is not empty", lambda x: isinstance(x, str) and x != "")
COUNT: Rule = ("a whole number from 1", lambda x: type(x) is int and x >= 1)
AMOUNT: Rule = ("a finite number from 0", lambda x: _is_number(x) and x >= 0)
POSITIVE: Rule = ("a finite number above 0", lambda x: _is_number(x) and x > 0)
VERSION: Rule = ("text or a number", lambda x: isinstance(x, str) or _is_number(x))

TASK_RULES: dict[str, Rule] = {
    "name": TEXT,
    "backend": TEXT,
    "retry": ("a Retry, such as Retry(max_attempts=2)", lambda x: isinstance(x, Retry)),
    "timeout": POSITIVE,
    "resources": ("a Resources, such as Resources(cpus=2)", lambda x: isinstance(x, Resources | dict)),
    "version": VERSION,
    "cache": ("True or False", lambda x: isinstance(x, bool)),
}


def check(owner: str, key: str, value: object, rule: Rule) -> None:
    wanted, holds = rule
    if value is not None and not holds(value):
        raise TypeError(f"{owner}: {key} must be {wanted}, and is {value!r}.")


def request_fields(options: TaskOptions) -> Message:
    """The options as the protocol has them. A misspelt one would otherwise be a retry that never happens."""
    owner = f'Task "{options["name"]}"'
    for key, value in options.items():
        if key not in TASK_RULES:
            raise TypeError(f'{owner} has no option "{key}". Its options are {", ".join(TASK_RULES)}.')
        check(owner, key, value, TASK_RULES[key])
    retry, timeout, asked = options.get("retry"), options.get("timeout"), options.get("resources")
    sizes = Resources(**asked) if isinstance(asked, dict) else asked
    return without_none(
        name=options["name"],
        backend=options.get("backend"),
        version=options.get("version"),
        cache=options.get("cache"),
        timeoutMs=timeout and timeout * 1000,
        retry=retry and _retry_plan(retry),
        resources=sizes and _sizes(sizes),
    )


def _retry_plan(retry: Retry) -> Message:
    delay = retry.delay * 1000
    return {
        "maxAttempts": retry.max_attempts,
        "delayMs": delay,
        "factor": retry.factor,
        "jitter": retry.jitter,
    }


def _sizes(asked: Resources) -> Message:
    return without_none(
        cpus=asked.cpus, gpus=asked.gpus, memoryMb=asked.memory_mb, timeMinutes=asked.time_minutes
    )
