from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import threading
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from flowscope._calls import Scope
from flowscope._context import TaskContext, current_scope, current_task
from flowscope._link import Message
from flowscope._spans import enter_span
from flowscope._values.nodes import Encoded

T = TypeVar("T")


class Attempt:
    """One job, and the ways in which its code is stopped."""

    def __init__(self, work: Message, scope: Scope, work_dir: str) -> None:
        self.work = work
        self.scope = scope
        folder = os.path.join(work_dir, f"{work['uid']}.{work['execution']}")
        self.context = TaskContext(work["uid"], work["attempt"], folder)
        self.reason: Encoded = None
        self._answered = threading.Lock()
        self._interruptible = False
        self._coroutine: asyncio.Task[Any] | None = None

    @property
    def aborted(self) -> bool:
        return self.context._signal.aborted

    def enter(self) -> None:
        current_scope.set(self.scope)
        current_task.set(self.context)
        enter_span(self.scope, self.context.uid)

    def claim_result(self) -> bool:
        """True for the first to ask: a job has one result."""
        return self._answered.acquire(blocking=False)

    def call(self, fn: Callable[[], T]) -> T:
        """Runs code that is not async, so that `abort` can interrupt it."""
        try:
            self._interruptible = threading.current_thread() is threading.main_thread()
            self.context._signal.throw_if_aborted()
            return fn()
        finally:
            self._interruptible = False

    async def wait_for(self, awaitable: Awaitable[T]) -> T:
        self._coroutine = asyncio.current_task()
        if self.aborted:
            self.interrupt()
        try:
            return await awaitable
        finally:
            self._coroutine = None

    def abort(self, reason: Encoded) -> None:
        if not self.aborted:
            self.reason = reason
            self.context._signal._event.set()
            self.interrupt()

    def interrupt(self) -> None:
        """From any thread. Code that has asked for its signal is left to stop itself."""
        coroutine, main = self._coroutine, threading.main_thread().ident
        if self.context._listening:
            return
        if coroutine:
            # Its loop may have closed just now.
            with contextlib.suppress(RuntimeError):
                coroutine.get_loop().call_soon_threadsafe(coroutine.cancel)
        elif self._interruptible and main:
            signal.pthread_kill(main, signal.SIGINT)

    def raise_if_interruptible(self) -> None:
        if self._interruptible and self.aborted:
            self._interruptible = False
            raise asyncio.CancelledError
