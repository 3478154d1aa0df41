from __future__ import annotations

import asyncio
import contextlib
import contextvars
import threading
from collections.abc import Callable, Generator
from typing import Any, Generic, NoReturn, Protocol, TypeVar

T = TypeVar("T")

Callback = tuple[Callable[[Any], object], asyncio.AbstractEventLoop | None, contextvars.Context]


class Ticket(Protocol):
    """Submitted work, as the link to the engine sees it."""

    number: int
    #: Its place among the calls of its scope, which is the same in a replay.
    ordinal: int
    state: str

    def uid(self) -> str: ...
    def watch(self, future: Future[Any]) -> None: ...
    def cancel(self) -> bool: ...
    def drop(self) -> None: ...


class Activity(Protocol):
    """What a campaign's loop wants to know of one of its threads."""

    def rest(self) -> None: ...
    def wake(self) -> None: ...


class _ThisThread(threading.local):
    activity: Activity | None = None


this_thread = _ThisThread()


class Future(Generic[T]):
    """Submitted work. Await it, call `result()`, or pass it to a task as an argument.

    It belongs to no event loop, and has what asyncio asks of a future, so `gather` and `wait` take it.
    """

    _asyncio_future_blocking = False

    def __init__(self, ticket: Ticket | None) -> None:
        self._ticket = ticket
        self._ended = False
        #: Made for the first thread that waits, since it costs more than all the rest of a future.
        self._event: threading.Event | None = None
        self._lock = threading.RLock()
        self._callbacks: list[Callback] = []
        self._sleepers: list[Activity] = []
        self._read: Callable[[], T] | None = None
        self._outcome: tuple[Any, BaseException | None] | None = None
        self._watched = False
        self._cancel_asked = False
        self._cancel_message: object = None

    @classmethod
    def _finished(cls, compute: Callable[[], T]) -> Future[T]:
        future: Future[T] = cls(None)
        future._settle(compute)
        future._unpack()
        return future

    @property
    def uid(self) -> str:
        return self._ticket.uid() if self._ticket else ""

    @property
    def state(self) -> str:
        """`pending`, `running`, `done`, `failed` or `cancelled`."""
        if self._ticket:
            return self._ticket.state
        return "failed" if self._unpack()[1] else "done"

    def result(self, timeout: float | None = None) -> T:
        """Waits for the work, in code that is not async."""
        error = self.exception(timeout)
        if error is not None:
            raise error
        value: T = self._unpack()[0]
        return value

    def exception(self, timeout: float | None = None) -> BaseException | None:
        if not self.done():
            self._wait(timeout)
        if self.cancelled():
            raise self._make_cancelled_error()
        return self._unpack()[1]

    def done(self) -> bool:
        if not self._watched:
            self._watch()
        return self._ended

    def cancel(self, msg: object = None) -> bool:
        """Asks the work to stop. The future raises `CancelledError` once it has."""
        with self._lock:
            if self._ended or not self._ticket:
                return False
            self._cancel_asked = True
            self._cancel_message = msg
        if not self._ticket.cancel():
            self._settle(self._raise_cancelled)
        return True

    def cancelled(self) -> bool:
        # asyncio counts on a cancel that was accepted, even if the work then finished after all.
        return self._ended and (self._cancel_asked or self.state == "cancelled")

    def add_done_callback(
        self, fn: Callable[[Any], object], *, context: contextvars.Context | None = None
    ) -> None:
        """`fn` is called on the caller's event loop, and where there is none on a thread of its own."""
        callback = (fn, _running_loop(), contextvars.copy_context() if context is None else context)
        self._watch()
        with self._lock:
            if not self._ended:
                return self._callbacks.append(callback)
        return self._call_back(*callback)

    def remove_done_callback(self, fn: Callable[[Any], object]) -> int:
        with self._lock:
            before = len(self._callbacks)
            self._callbacks = [entry for entry in self._callbacks if entry[0] != fn]
            return before - len(self._callbacks)

    def get_loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.get_running_loop()

    def __await__(self) -> Generator[Any, None, T]:
        if not self.done():
            self._asyncio_future_blocking = True
            yield self
        return self.result()

    def __hash__(self) -> int:
        # So that a set of futures, as `asyncio.wait` gives, has the same order in every process.
        return self._ticket.ordinal if self._ticket else 0

    def __del__(self) -> None:
        if self._ticket:
            self._ticket.drop()

    def __reduce__(self) -> NoReturn:
        raise TypeError("it holds a future, which must be awaited first")

    def __repr__(self) -> str:
        return f"<Future {self.state}>"

    @property
    def _condition(self) -> NoReturn:
        raise TypeError(
            "concurrent.futures cannot wait for a task. Use asyncio.wait or as_completed, or .result()."
        )

    def _raise_cancelled(self) -> NoReturn:
        raise self._make_cancelled_error()

    def _make_cancelled_error(self) -> asyncio.CancelledError:
        message = self._cancel_message
        return asyncio.CancelledError() if message is None else asyncio.CancelledError(message)

    def _wait(self, timeout: float | None) -> None:
        if _running_loop():
            raise RuntimeError("result() would block the event loop. In async code, await the future.")
        activity = this_thread.activity
        with self._lock:
            if self._ended:
                return
            event = self._event = self._event or threading.Event()
            if activity:
                self._sleepers.append(activity)
                activity.rest()
        if event.wait(timeout):
            return
        with self._lock:
            if activity and activity in self._sleepers:
                self._sleepers.remove(activity)
                activity.wake()
        raise TimeoutError(f"{self.uid} has not ended within {timeout} s. It goes on.")

    def _call_back(
        self,
        fn: Callable[[Any], object],
        loop: asyncio.AbstractEventLoop | None,
        context: contextvars.Context,
    ) -> None:
        if loop is None:
            threading.Thread(target=context.run, args=(fn, self), daemon=True).start()
        elif loop is _running_loop():
            loop.call_soon(fn, self, context=context)
        else:
            # The loop may have been closed since.
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(fn, self, context=context)

    def _watch(self) -> None:
        """Only on demand: whether anybody looked is how the engine knows an unseen failure."""
        with self._lock:
            first = not self._watched
            self._watched = True
        if first and self._ticket:
            self._ticket.watch(self)

    def _settle(self, read: Callable[[], T]) -> None:
        """`read` gives the value or raises. It may import and unpickle, so the thread that wants it calls it."""
        with self._lock:
            if self._ended:
                return
            self._read = read
            for sleeper in self._sleepers:
                sleeper.wake()
            self._ended = True
            if self._event:
                self._event.set()
            callbacks, self._callbacks = self._callbacks, []
        for callback in callbacks:
            self._call_back(*callback)

    def _unpack(self) -> tuple[Any, BaseException | None]:
        with self._lock:
            if self._outcome is None:
                assert self._read
                try:
                    self._outcome = (self._read(), None)
                except StopIteration as error:
                    # Raised in a coroutine, it would pass for a return.
                    self._outcome = (None, RuntimeError("The work raised StopIteration."))
                    self._outcome[1].__cause__ = error
                except (Exception, asyncio.CancelledError) as error:
                    self._outcome = (None, error)
                self._read = None
            return self._outcome


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None
