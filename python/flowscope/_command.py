"""Programs as tasks. The function only says what to run, and the engine runs it."""

from __future__ import annotations

import inspect
import numbers
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

from flowscope._context import scope_for
from flowscope._file import File
from flowscope._future import Future
from flowscope._options import TaskOptions
from flowscope._secrets import Secrets
from flowscope._task import Task, calling_module

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class CommandResult:
    exit_code: int
    #: Cut in the middle when long, with a line that says so and names the file that has it all.
    stdout: str
    stderr: str
    outputs: dict[str, File]

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


@dataclass
class Program:
    """As a task's result, it asks the engine to run this."""

    spec: Any
    #: For the record, each word of `argv` without the secrets of this process. None where it has none.
    hidden: list[str | None]


class Command(Task[CommandResult]):
    def __call__(self, *args: Any, **kwargs: Any) -> Future[CommandResult]:
        if scope_for(f'Command "{self.name}"') is None:
            raise RuntimeError(
                f'The command "{self.name}" needs a run. In a test, its .fn gives what it would run.'
            )
        return super().__call__(*args, **kwargs)

    def _request_fields(self) -> dict[str, Any]:
        return {**super()._request_fields(), "command": True}

    def _body(self, *args: Any, **kwargs: Any) -> Program | Awaitable[Program]:
        async def later() -> Program:
            return _program(await spec)

        spec = self.fn(*args, **kwargs)
        return later() if inspect.isawaitable(spec) else _program(spec)


def _program(spec: object) -> Program:
    plain = _plain({"argv": spec} if isinstance(spec, list | tuple) else spec)
    argv = plain.get("argv") if isinstance(plain, dict) else None
    hide = Secrets().hide
    words = argv if isinstance(argv, list) else []
    return Program(plain, [hide(one) if isinstance(one, str) and hide(one) != one else None for one in words])


def _plain(value: object) -> Any:
    if isinstance(value, File | str | bytes | bool):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, numbers.Number):
        # As Python writes it: a program may not take 300 for 300.0.
        return str(value)
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items() if item is not None}
    return [_plain(item) for item in value] if isinstance(value, Sequence) else value


@overload
def command(fn: Callable[..., Any], /, **options: Unpack[TaskOptions]) -> Task[CommandResult]: ...
@overload
def command(**options: Unpack[TaskOptions]) -> Callable[[Callable[..., Any]], Task[CommandResult]]: ...
def command(fn: Callable[..., Any] | None = None, /, **options: Unpack[TaskOptions]) -> Any:
    """Makes a task of a function that returns `argv`, or a dict of `argv`, `env`, `stdin`, `files` and `outputs`."""
    module = calling_module()
    return Command(fn, options, module) if fn is not None else lambda given: Command(given, options, module)
