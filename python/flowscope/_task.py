from __future__ import annotations

import asyncio
import contextvars
import functools
import inspect
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, overload

from flowscope._code import Address, address_of
from flowscope._context import scope_for
from flowscope._future import Future
from flowscope._options import TaskOptions, request_fields

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")


class Task(Generic[T]):
    """Calling it submits it. Any argument may be a future, or hold some."""

    __qualname__: str

    def __init__(self, fn: Callable[..., Any], options: TaskOptions, module: str) -> None:
        if not callable(fn):
            raise TypeError(f"task() needs a function, and got {fn!r}. Give options by name: @task(name=…).")
        functools.update_wrapper(self, fn)
        #: The plain function, for tests.
        self.fn = fn
        self._options: TaskOptions = {
            "name": getattr(getattr(fn, "func", fn), "__name__", type(fn).__name__),
            **options,
        }
        self._fields = {**request_fields(self._options), **_parameters(fn)}
        self._module = module
        self._address: Address | None = None

    @property
    def name(self) -> str:
        return self._options["name"]

    def options(self, **changes: Unpack[TaskOptions]) -> Task[T]:
        """The same task with other options."""
        return type(self)(self.fn, {**self._options, **changes}, self._module)

    def __call__(self, *args: Any, **kwargs: Any) -> Future[T]:
        scope = scope_for(f'Task "{self.name}"')
        if scope is None:
            return call_without_run(self.fn, args, kwargs)
        self._address = self._address or self._find()
        code = scope.code_fields(self.fn, self._body, self._address, self._options.get("backend"))
        return scope.submit({**self._request_fields(), **code}, args, kwargs, self._options.get("retry"))

    def __reduce__(self) -> str:
        return self.__qualname__

    def _request_fields(self) -> dict[str, Any]:
        return {"kind": "task", **self._fields}

    def _body(self, *args: Any, **kwargs: Any) -> Any:
        """What a worker runs."""
        return self.fn(*args, **kwargs)

    def _find(self) -> Address | None:
        def is_this(found: object) -> bool:
            if isinstance(found, Task):
                return type(found) is type(self) and found.fn is self.fn
            return found is self.fn and type(self) is Task

        return address_of(self.fn, is_this, self._module)


def _parameters(fn: Callable[..., Any]) -> dict[str, list[str]]:
    """A request's names for its positional arguments. A wrapper may add or drop some, so it is asked itself."""
    try:
        declared = inspect.signature(fn, follow_wrapped=False).parameters.values()
    except (TypeError, ValueError):
        return {}
    names = [one.name for one in declared if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)]
    return {"parameters": names} if names else {}


def calling_module() -> str:
    """That of the caller's caller."""
    return str(sys._getframe(2).f_globals.get("__name__"))


class _Decorator(Protocol):
    @overload
    def __call__(self, fn: Callable[..., Coroutine[Any, Any, T]], /) -> Task[T]: ...
    @overload
    def __call__(self, fn: Callable[..., T], /) -> Task[T]: ...


@overload
def task(fn: Callable[..., Coroutine[Any, Any, T]], /, **options: Unpack[TaskOptions]) -> Task[T]: ...
@overload
def task(fn: Callable[..., T], /, **options: Unpack[TaskOptions]) -> Task[T]: ...
@overload
def task(**options: Unpack[TaskOptions]) -> _Decorator: ...
def task(fn: Callable[..., Any] | None = None, /, **options: Unpack[TaskOptions]) -> Any:
    """Makes a function at a module's top level a task, as `@task` or `@task(timeout=600)`."""
    module = calling_module()
    return Task(fn, options, module) if fn is not None else lambda given: Task(given, options, module)


def call_without_run(fn: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Future[Any]:
    """For users' tests: the function runs here and now, and its future is finished."""

    def compute() -> Any:
        value = fn(*_arrived(args), **_arrived(kwargs))
        if inspect.iscoroutine(value):
            # On another thread, since this one may be running a loop already.
            with ThreadPoolExecutor(1) as pool:
                value = pool.submit(asyncio.run, value).result()
        return value.result() if isinstance(value, Future) else value

    return Future._finished(lambda: contextvars.copy_context().run(compute))


def _arrived(value: Any) -> Any:
    if isinstance(value, Future):
        return value.result()
    if type(value) in (list, tuple):
        return type(value)(_arrived(item) for item in value)
    return {key: _arrived(item) for key, item in value.items()} if type(value) is dict else value
