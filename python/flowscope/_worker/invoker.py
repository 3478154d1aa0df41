"""Calls a job's code, and makes its result: "Jobs" in docs/protocol.md."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import contextvars
import ctypes
import inspect
import os
import signal
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from flowscope._agent import actions_of, no_such_action
from flowscope._errors import TaskFailed, UnsupportedValue
from flowscope._future import Future
from flowscope._link import Message
from flowscope._loop import loops_of
from flowscope._spans import now
from flowscope._values.decode import decode_arguments
from flowscope._values.encode import describe, encode, encode_result
from flowscope._values.nodes import Encoded
from flowscope._worker.agent_state import AgentState
from flowscope._worker.attempt import Attempt
from flowscope._worker.loading import advice_on_missing, find_definition

T = TypeVar("T")

LIBC = ctypes.CDLL(None)


class Invoker:
    """One that has started an agent keeps it."""

    def __init__(
        self,
        run_dir: str,
        *,
        on_interrupt: Callable[..., None] | None = None,
        shared_loop: asyncio.AbstractEventLoop | None = None,
    ) -> None:
        """`on_interrupt` is for one that has a process to itself. `shared_loop` runs the async code of `inline`."""
        self._run_dir = run_dir
        self._on_interrupt = on_interrupt
        self._shared_loop = shared_loop
        self._state: AgentState | None = None
        self._intervals: dict[str, float] = {}
        #: An agent's, which lasts so that what its start-up sets going goes on between actions.
        self._loop: asyncio.AbstractEventLoop | None = None
        self._given_up = False

    def idle(self, wait: Callable[[], T]) -> T:
        loop = self._loop
        if loop is None or not asyncio.all_tasks(loop):
            return wait()
        return loop.run_until_complete(loop.run_in_executor(None, wait))

    def run(self, attempt: Attempt) -> Message:
        """Never raises."""
        if self._on_interrupt and not self._given_up:
            # Each time, since a task may have set a handler of its own.
            signal.signal(signal.SIGINT, self._on_interrupt)
        is_own_task = attempt.work["type"] == "task" and self._on_interrupt is not None
        with _process_state_kept() if is_own_task else contextlib.nullcontext():
            result = contextvars.Context().run(self._outcome, attempt)
            _flush_output()
        if is_own_task:
            # An interrupt can leave any library half-way, and programs of the task running.
            return result | {"last": True} if attempt.aborted else result
        if attempt.work["type"] == "startup" and self._intervals:
            result["loops"] = [{"name": name, "intervalMs": s * 1000} for name, s in self._intervals.items()]
        return result if self._state is None or self._given_up else self._state.after(result, attempt.aborted)

    def give_up(self, reason: Encoded) -> Message:
        """The action may go on changing the state, so that is put back now and never reported again."""
        self._given_up = True
        if self._state:
            self._state.put_back()
        return {"at": now(), "thrown": True, "value": reason, "givenUp": True}

    def _outcome(self, attempt: Attempt) -> Message:
        attempt.enter()
        work = attempt.work
        try:
            target = find_definition(work["code"], work["type"]) if work.get("code") else None
            args, kwargs = decode_arguments(work["args"], work["arrivals"], self._run_dir)
        except TaskFailed as error:
            return self._thrown(error) | {"fatal": True, "unloadable": True}
        except Exception as error:
            # With this code a resume runs it again, once the package is there or the class is back.
            failure = TaskFailed("submission", f"The arguments of {work['name']} cannot be read. {error}")
            return self._thrown(failure) | {"fatal": True}
        try:
            value = self._call(attempt, target, args, kwargs)
        except BaseException as error:
            if attempt.aborted and isinstance(
                error, asyncio.CancelledError | concurrent.futures.CancelledError
            ):
                return {"at": now(), "thrown": True, "value": attempt.reason}
            return self._thrown(error)
        at = now()
        try:
            # In a campaign's process, other threads may change an array before it has been sent.
            node = (
                encode_result(value, self._run_dir)
                if self._on_interrupt
                else encode(value, self._run_dir, "result")
            )
            return {"at": at, "thrown": False, "value": node}
        except Exception as error:
            return self._thrown(error) | {"fatal": isinstance(error, UnsupportedValue)}

    def _thrown(self, error: BaseException) -> Message:
        if type(error) is ModuleNotFoundError and error.name and "pip install" not in str(error):
            error.msg = f"{error}. {advice_on_missing(error.name)}"
            error.args = (error.msg,)
        return {"at": now(), "thrown": True, "value": describe(error, self._run_dir)}

    def _call(self, attempt: Attempt, target: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        work = attempt.work
        if work["type"] == "task":
            return self._complete(attempt, lambda: target(*args, **kwargs))
        if work["type"] == "startup":
            state = AgentState(attempt.call(lambda: target(*args, **kwargs)), self._run_dir)
            if "agentState" in work:
                state.restore(work["agentState"])
            self._complete(attempt, getattr(state.agent, "on_startup", lambda: None))
            self._state = state
            self._intervals = loops_of(type(state.agent))
            return hasattr(state.agent, "on_shutdown")
        agent = self._state and self._state.agent
        if work["type"] == "shutdown":
            self._complete(attempt, getattr(agent, "on_shutdown", lambda: None))
            return None
        name = work["name"]
        if work["type"] == "tick":
            self._complete(attempt, getattr(agent, name))
            return None
        if name.startswith("_") or name in self._intervals or not callable(getattr(type(agent), name, None)):
            raise AttributeError(no_such_action(type(agent).__name__, name, actions_of(type(agent))))
        return self._complete(attempt, lambda: getattr(agent, name)(*args, **kwargs))

    def _complete(self, attempt: Attempt, fn: Callable[[], Any]) -> Any:
        """Plain code runs outside any event loop, so that it may wait for futures or start a loop of its own."""
        value = attempt.call(fn)
        if inspect.isawaitable(value) and not isinstance(value, Future):
            if self._shared_loop:
                value = asyncio.run_coroutine_threadsafe(attempt.wait_for(value), self._shared_loop).result()
            elif attempt.work["type"] == "task" or self._given_up:
                value = asyncio.run(attempt.wait_for(value))
            else:
                self._loop = self._loop or asyncio.new_event_loop()
                value = self._loop.run_until_complete(attempt.wait_for(value))
        return attempt.call(value.result) if isinstance(value, Future) else value


@contextlib.contextmanager
def _process_state_kept() -> Iterator[None]:
    """What one task changes of these must not reach the next."""
    folder, streams = os.getcwd(), (sys.stdout, sys.stderr)
    yield
    sys.stdout, sys.stderr = streams
    with contextlib.suppress(OSError):
        os.chdir(folder)


def _flush_output() -> None:
    """What is still in a buffer, Python's or C's, would be put down to the next job."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()
    LIBC.fflush(None)
