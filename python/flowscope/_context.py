"""What follows users' code across calls and awaits: the job that it runs for."""

from __future__ import annotations

import asyncio
import math
import numbers
import tempfile
import threading
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flowscope._calls import Scope


class Signal:
    """Set when the work is cancelled or has timed out."""

    def __init__(self) -> None:
        self._event = threading.Event()

    @property
    def aborted(self) -> bool:
        return self._event.is_set()

    def is_set(self) -> bool:
        return self._event.is_set()

    def wait(self, timeout: float | None = None) -> bool:
        """Sleeps until it is set, or for `timeout` seconds. Gives whether it is set."""
        return self._event.wait(timeout)

    def throw_if_aborted(self) -> None:
        if self.aborted:
            raise asyncio.CancelledError


class TaskContext:
    """One attempt of a task, or one call of an agent."""

    def __init__(self, uid: str, attempt: int, folder: str) -> None:
        self.uid = uid
        #: From 1.
        self.attempt = attempt
        self._folder = folder
        self._signal = Signal()
        self._listening = False

    @property
    def signal(self) -> Signal:
        """Code that has asked for this stops itself. Other code is interrupted with `CancelledError`."""
        self._listening = True
        return self._signal

    @property
    def dir(self) -> Path:
        """A folder for this attempt alone."""
        folder = Path(self._folder)
        folder.mkdir(parents=True, exist_ok=True)
        return folder


class Process:
    #: Whether this process works for a run, so that nothing in it may be done off the record.
    in_run = False


current_scope: ContextVar[Scope | None] = ContextVar("flowscope_scope", default=None)
current_task: ContextVar[TaskContext | None] = ContextVar("flowscope_task", default=None)


def scope_for(what: str) -> Scope | None:
    """Where a call is recorded. None in a process with no run, such as a test's."""
    scope = current_scope.get()
    if scope is None and Process.in_run:
        raise _lost(what)
    return scope


def _lost(what: str) -> RuntimeError:
    return RuntimeError(
        f"{what} was called outside the run's context: at a module's top level, or in a thread or a process of your own. "
        'Put a script\'s code under `if __name__ == "__main__":`. '
        "To carry the context into a thread, use asyncio.to_thread(fn) or pool.submit(contextvars.copy_context().run, fn)."
    )


def task_context() -> TaskContext:
    """The uid, attempt, signal and folder of the task that is running this code."""
    context = current_task.get()
    if context is not None:
        return context
    if Process.in_run:
        raise _lost("task_context()")
    context = TaskContext("", 1, tempfile.mkdtemp(prefix="flowscope-"))
    current_task.set(context)
    return context


def metric(name: str, value: float, *, step: float | None = None) -> None:
    """Adds a point to the curve `name`. By default its step is the next one."""
    if not isinstance(name, str) or not name:
        raise TypeError("A metric needs a name.")
    if not isinstance(value, numbers.Real):
        raise TypeError(f'Metric "{name}" needs a number, and got {value!r}. Use math.nan for no value.')
    if step is not None and not (isinstance(step, numbers.Real) and math.isfinite(step)):
        raise TypeError(f'The step of metric "{name}" must be a finite number, and is {step!r}.')
    scope = scope_for("metric()")
    if scope is not None:
        scope.metric(name, float(value), None if step is None else float(step))
