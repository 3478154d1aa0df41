from __future__ import annotations

import asyncio
import atexit
import collections
import contextvars
import functools
import gc
import inspect
import os
import queue
import sys
import threading
import weakref
from collections.abc import Awaitable, Callable
from typing import Any

from flowscope._calls import Calls
from flowscope._campaign.hosted import HostedWorkers
from flowscope._campaign.loop import CampaignLoop, is_unheeded
from flowscope._campaign.program import Program, program_in
from flowscope._campaign.scope import Block, CampaignScope
from flowscope._code import split_module
from flowscope._errors import UnsupportedValue, origins_of
from flowscope._link import Link, Message
from flowscope._process import listen, setup
from flowscope._task import Task
from flowscope._values.decode import decode, decode_error
from flowscope._values.encode import describe, encode
from flowscope._values.nodes import Encoded
from flowscope._worker.kept_sources import KeptSources
from flowscope._worker.loading import load
from flowscope._worker.provenance import Provenance

ROOT = 0


def serve(link: Link, hello: Message, sources: KeptSources) -> None:
    Server(link, Provenance(sources)).serve()


class Server:
    """Answers the engine's requests. Each is the method of its name, with `_on_` before it."""

    def __init__(self, link: Link, provenance: Provenance) -> None:
        self.link = link
        self.loop = CampaignLoop(link.flush)
        self.calls = Calls(link, {}, setup()["root"])
        self.calls.is_hosted = self._is_hosted
        #: By ticket. Each lasts as long as its ticket does.
        self.blocks: weakref.WeakValueDictionary[int, Block] = weakref.WeakValueDictionary()
        self.drivers: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        #: Graphs' stores that are recorded, by the number that the engine knows each by.
        self.stores: dict[int, Any] = {}
        #: By the node's id, what takes the engine's admission.
        self.admissions: dict[str, Callable[[Message], None]] = {}
        # A finalizer can run in the middle of a message, so it only leaves a number here.
        self.left_scopes: collections.deque[int] = collections.deque()
        self._provenance = provenance
        self._hosted = HostedWorkers(link, self.loop, self.calls, provenance)
        self._before_run: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._flushing = threading.Lock()
        self._flushed = threading.Semaphore(0)
        self._tasks: set[asyncio.Task[None]] = set()
        self._kinds: dict[str, str] = {}
        self._program: Program
        self._function: Callable[..., Any]
        self._root: CampaignScope | None = None

    def serve(self) -> None:
        listen(self.link, self._receive)
        # The module's top level runs outside the loop, as it would in a script.
        while (request := self._before_run.get())["t"] == "request":
            self._answer(request)
        if request["t"] == "turn":
            self.loop.run_forever()
        if self.loop.has_threads:
            # They wait for work that will never end, and Python's own exit would wait for them.
            atexit._run_exitfuncs()
            os._exit(0)

    def flush(self) -> None:
        # One at a time, or a thread could take the answer to an earlier one's.
        with self._flushing:
            self.link.send({"t": "flush"})
            self._flushed.acquire()

    def _is_hosted(self, backend: str | None) -> bool:
        return self._kinds.get(backend or next(iter(self._kinds))) in ("inline", "threads")

    def _receive(self, message: Message) -> None:
        """On the link's own thread."""
        match message["t"]:
            case "turn":
                self.loop.call_soon_threadsafe(self._take_turn, message)
                if self._root is None:
                    self._before_run.put({"t": "turn"})
            case "close":
                self.loop.call_soon_threadsafe(self.loop.stop)
                self._before_run.put(message)
            case "request" if message["method"].endswith("_condition"):
                threading.Thread(target=self._answer, args=(message,), daemon=True).start()
            case "request":
                self._before_run.put(message)
            case "worker":
                self._hosted.receive(message)
            case "flushed":
                self._flushed.release()
            case _:
                self._dispatch(message)

    def _take_turn(self, turn: Message) -> None:
        for message in turn["messages"]:
            self._dispatch(message)
        self.loop.when_idle(self._idle, turn["patienceMs"] / 1000)

    def _idle(self) -> None:
        while self.left_scopes:
            self.link.defer({"t": "leave", "job": self.left_scopes.popleft()})
        if self._root:
            self._provenance.report(self._root.note)
        self.link.send({"t": "idle"})

    def _dispatch(self, message: Message) -> None:
        if message["t"] == "request":
            self._answer(message)
        elif message["t"] == "store":
            getattr(self.stores[message["store"]], message["method"])(message["items"])
        elif message["t"] == "admission":
            self.admissions.pop(message["node"])(message)
        else:
            self.calls.receive(message)

    def _answer(self, request: Message) -> None:
        async def later(awaitable: Awaitable[Any]) -> None:
            try:
                reply = {"value": await awaitable}
            except BaseException as error:
                reply = self._thrown(error)
            self._reply(request, reply)

        try:
            value = getattr(self, f"_on_{request['method']}")(**request["args"])
        except BaseException as error:
            return self._reply(request, self._thrown(error))
        if not isinstance(value, tuple):
            return self._reply(request, {"value": value})
        context, awaitable = value
        task = context.run(self.loop.create_task, later(awaitable))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return None

    def _thrown(self, error: BaseException) -> Message:
        return {"error": describe(error, self.calls.run.get("dir")), "origins": origins_of(error)}

    def _reply(self, request: Message, reply: Message) -> None:
        if self._root:
            self._provenance.report(self._root.note)
        self.link.send({"t": "reply", "id": request["id"], **reply})

    def _on_load(self, module: str, name: str | None = None, exported: str | None = None) -> Message:
        if failure := load(module).get("error"):
            raise decode_error(failure)
        # What the libraries have made stays, so neither later collections nor the exit need look at it.
        gc.freeze()
        loaded = sys.modules[split_module(module)[1]]
        self._program = program_in(loaded, name, exported, self.loop)
        notes: list[Message] = []
        self._provenance.report(notes.append)
        wanted = {item._options.get("backend") for item in vars(loaded).values() if isinstance(item, Task)}
        about = self._program.about()
        return {**about, "schema": _as_json(about["schema"]), "provenance": notes[0], "wanted": list(wanted)}

    def _on_check(self, given: Encoded) -> Message:
        data, issues = self._program.check(decode(given))
        return {"data": encode(data), "issues": issues}

    def _on_backends(self, settings: Encoded) -> list[Message]:
        backends, self._function = self._program.prepare(decode(settings))
        self._kinds = {name: backend.kind for name, backend in backends.items()}
        return [{"name": name, "kind": one.kind, "options": one.options} for name, one in backends.items()]

    def _on_run(self, run: Message, turns: Encoded = None) -> Later:
        """`turns` are for a graph: the settings of each turn of its conversation."""
        function = self._function if turns is None else functools.partial(self._function, decode(turns))

        async def result() -> Message:
            root.enter()
            value = await self.loop.complete(function)
            return {"value": encode(value, run["dir"], "result")}

        self.calls.run = run
        root = self._root = CampaignScope(self, ROOT)
        return contextvars.copy_context(), result()

    def _on_unheeded(self) -> Later:
        """Raises the exception of an asyncio task that nobody has asked for."""

        async def result() -> None:
            # The outcomes of the last work may be in this very turn.
            quiet = asyncio.Event()
            self.loop.when_quiet(quiet.set)
            await quiet.wait()
            for task in filter(is_unheeded, self.loop.failed_tasks):
                task.result()

        return contextvars.copy_context(), result()

    def _on_block(self, ticket: int) -> Later:
        async def result() -> Message:
            value, run_dir = await block.run(), self.calls.run["dir"]
            try:
                return {"value": encode(value, run_dir, "The result of a block: value")}
            except UnsupportedValue as refusal:
                return {"value": describe(value, run_dir), "refusal": describe(refusal)}

        block = self.blocks[ticket]
        return block.context, result()

    def _on_driver(self, cycle: int, method: str, args: Message) -> Any:
        driver = self.drivers[cycle]
        value = getattr(driver, method)(**args)
        return (driver.context, value) if inspect.iscoroutine(value) else value

    def _on_check_condition(self, condition: str) -> None:
        compile(condition.strip(), "the condition", "eval")

    def _on_test_condition(self, condition: str, state: Message, unset: list[str]) -> bool:
        values = {key: decode(item, self.calls.run["dir"]) for key, item in state.items()}
        # The user's own expression in the user's own run, as the campaign is.
        return bool(eval(condition.strip(), {"state": values, **dict.fromkeys(unset), **values}))


#: An answer that is yet to come, and the context to make it in.
Later = tuple[contextvars.Context, Awaitable[Any]]


def _as_json(value: Any) -> Any:
    """A default may be infinite, which JSON cannot say."""
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    return str(value) if isinstance(value, float) and not abs(value) < float("inf") else value
