"""Code that is written once, and runs either on the caller's event loop or with none."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Generator
from typing import Any, TypeVar

from flowscope._future import Future, _running_loop

T = TypeVar("T")

#: Gives the value of what a user's function returned, which may be awaitable.
Settle = Callable[[Any], Awaitable[Any]]


class Procedure(Coroutine[Any, Any, T]):
    """A coroutine that also has `result()`, for code that is not async. It starts when it is waited for."""

    def __init__(self, name: str, body: Callable[[Settle], Coroutine[Any, Any, T]]) -> None:
        """`body` may await nothing but the `Settle` that it is given."""
        self._body = body
        self._outcome: Future[T] | None = None
        self._coroutine = self._run(_awaited)
        # For Python's warning that it was never awaited.
        self._coroutine.__qualname__ = name  # type: ignore[attr-defined]

    def result(self) -> T:
        """Runs it on this thread and outside any event loop, so that its functions may wait for futures."""
        if self._outcome:
            return self._outcome.result()
        self._coroutine.close()
        if _running_loop():
            raise RuntimeError("result() would block the event loop. In async code, use await.")
        blocking = _Blocking()
        try:
            self._run(blocking.settle).send(None)
        except StopIteration as stop:
            value: T = stop.value
            return value
        finally:
            blocking.close()
        raise AssertionError("A procedure awaited something of its own.")

    async def _run(self, settle: Settle) -> T:
        try:
            value = await self._body(settle)
        except Exception as error:
            self._outcome = Future._finished(_raiser(error))
            raise
        self._outcome = Future._finished(lambda: value)
        return value

    def __await__(self) -> Generator[Any, None, T]:
        return (self._outcome or self._coroutine).__await__()

    def send(self, value: Any) -> Any:
        return self._coroutine.send(value)

    def throw(self, *thrown: Any) -> Any:
        return self._coroutine.throw(*thrown)

    def close(self) -> None:
        self._coroutine.close()


def _raiser(error: Exception) -> Callable[[], Any]:
    def fail() -> Any:
        raise error

    return fail


async def _awaited(value: Any) -> Any:
    # An `async def` may return a task's future.
    while inspect.isawaitable(value):
        value = await value
    return value


class _Blocking:
    """Its async functions share one loop, since a model's client stays bound to the first that it ran on."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None

    async def settle(self, value: Any) -> Any:
        if isinstance(value, Future | Procedure):
            return value.result()
        if not inspect.isawaitable(value):
            return value
        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop.run_until_complete(_awaited(value))

    def close(self) -> None:
        if self._loop is None:
            return
        try:
            left = asyncio.all_tasks(self._loop)
            for task in left:
                task.cancel()
            if left:
                self._loop.run_until_complete(asyncio.gather(*left, return_exceptions=True))
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        finally:
            self._loop.close()
