"""The campaign's event loop, which knows when its code can do no more by itself."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import inspect
import selectors
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

from flowscope._context import current_scope
from flowscope._future import Future, this_thread

#: Each plain node and block waits for its tasks on a thread, so these must not be what limits them.
MAX_THREADS = 10_000
#: Code that polls with `asyncio.sleep(0)` is never idle, and waits for a result all the same.
MAX_SPINS = 10_000


class OrderedTask(asyncio.Task[Any]):
    """A set of tasks, as `asyncio.wait` gives, then has the same order in a replay."""

    def __init__(self, coroutine: Any, **options: Any) -> None:
        scope = current_scope.get()
        self._ordinal = next(scope.task_ordinals) if scope else 0
        super().__init__(coroutine, **options)

    def __hash__(self) -> int:
        return self._ordinal


class _Thread:
    """Plain code on a thread. It is busy unless it waits for a future."""

    def __init__(self, loop: CampaignLoop) -> None:
        self._loop = loop
        self.busy_since: float | None = time.monotonic()

    def rest(self) -> None:
        self.busy_since = None
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(lambda: None)

    def wake(self) -> None:
        self.busy_since = time.monotonic()


class _Selector(selectors.DefaultSelector):
    """The loop asks it to wait exactly when it has no callback to run."""

    def __init__(self, before_waiting: Callable[[bool], float | None]) -> None:
        super().__init__()
        self._before_waiting = before_waiting

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        events = super().select(0)
        quiet = timeout != 0 and not events
        limit = self._before_waiting(quiet)
        if not quiet:
            return events
        return super().select(min((one for one in (timeout, limit) if one is not None), default=None))


class CampaignLoop(asyncio.SelectorEventLoop):
    def __init__(self, on_poll: Callable[[], None]) -> None:
        """`on_poll` is called between any two rounds of callbacks."""
        super().__init__(_Selector(self._before_waiting))
        self._on_poll = on_poll
        self.set_default_executor(ThreadPoolExecutor(MAX_THREADS, "flowscope"))
        self.set_task_factory(self._new_task)
        #: Tasks whose exception nobody may ever ask for.
        self.failed_tasks: list[asyncio.Task[Any]] = []
        self._threads: set[_Thread] = set()
        self._on_quiet: list[Callable[[], None]] = []
        self._on_idle: tuple[Callable[[], None], float] | None = None
        self._spins = 0

    @property
    def has_threads(self) -> bool:
        return bool(self._threads)

    def when_quiet(self, callback: Callable[[], None]) -> None:
        """Once the loop has nothing to run, whatever its threads are doing."""
        self._on_quiet.append(callback)

    def when_idle(self, callback: Callable[[], None], patience: float) -> None:
        """Once it is quiet, and each thread waits for a future or has been busy for `patience` seconds."""
        self._on_idle = (callback, patience)
        self._spins = 0

    def run_in_executor(  # type: ignore[override]
        self, executor: Executor | None, func: Callable[..., Any], *args: Any
    ) -> asyncio.Future[Any]:
        if executor is not None:
            return super().run_in_executor(executor, func, *args)
        thread = _Thread(self)

        def run() -> Any:
            this_thread.activity = thread
            return func(*args)

        self._threads.add(thread)
        future = super().run_in_executor(None, run)
        future.add_done_callback(lambda _: self._threads.discard(thread))
        return future

    async def complete(self, fn: Callable[[], Any]) -> Any:
        """Runs a campaign's or a block's function. Plain code gets a thread, where it may wait for futures."""
        if inspect.iscoroutinefunction(fn):
            value = fn()
        else:
            value = await self.run_in_executor(None, contextvars.copy_context().run, _without_stop, fn)
        if inspect.iscoroutine(value):
            value = await value
        return await value if isinstance(value, Future) else value

    def _new_task(self, loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> Any:
        task = OrderedTask(coroutine, loop=loop, **options)
        task.add_done_callback(self._task_ended)
        return task

    def _task_ended(self, task: asyncio.Task[Any]) -> None:
        if is_unheeded(task):
            self.failed_tasks = [*filter(is_unheeded, self.failed_tasks), task]

    def _before_waiting(self, quiet: bool) -> float | None:
        """Gives how long the loop may wait before it asks again."""
        self._on_poll()
        self._spins = 0 if quiet else self._spins + 1
        if not quiet and self._spins < MAX_SPINS:
            return None
        if self._on_quiet:
            callbacks, self._on_quiet = self._on_quiet, []
            for callback in callbacks:
                callback()
            return 0
        if self._on_idle is None:
            return None
        callback, patience = self._on_idle
        latest = max(filter(None, (thread.busy_since for thread in self._threads)), default=None)
        if latest is not None and (left := latest + patience - time.monotonic()) > 0:
            return left
        self._on_idle = None
        callback()
        return None


def is_unheeded(task: asyncio.Task[Any]) -> bool:
    """The flag by which asyncio reports an exception that was never retrieved."""
    return bool(getattr(task, "_log_traceback", False))


def _without_stop(fn: Callable[[], Any]) -> Any:
    try:
        return fn()
    except StopIteration as error:
        # No future can hold it.
        raise RuntimeError("The code raised StopIteration.") from error
