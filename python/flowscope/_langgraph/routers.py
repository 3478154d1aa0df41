"""A router is the function of a conditional edge. It runs at the end of its node, so by the time that a run pauses
before a step, the routers that lead there have read the state. This module notes what they read, and asks again.
"""

from __future__ import annotations

import contextlib
import contextvars
import copy
import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.constants import END
from langgraph.types import Send
from pydantic import BaseModel

from flowscope._langgraph.untracked import fields_of
from flowscope._link import Message

EVERYTHING = "*"
#: How far into a `Send` to look for the state itself.
MAX_SEND_DEPTH = 3


def routers_of(graph: Any, node: str) -> list[Any]:
    """Each is a runnable around the methods of one `BranchSpec`."""
    writers = graph.nodes[node].writers if node in graph.nodes else []
    return [writer for writer in writers if hasattr(_branch_of(writer), "path")]


def _branch_of(writer: Any) -> Any:
    return getattr(getattr(writer, "afunc", None), "__self__", None)


def watched_nodes(graph: Any, keys: list[str], routing_of: Callable[[str], Message]) -> dict[str, Any]:
    """Copies of the graph's nodes, whose routers report by the id of LangGraph's task."""

    def watched(router: Any) -> Any:
        branch = _branch_of(router)
        spy, made = branch._replace(path=_Spy(branch, keys, routing_of)), copy.copy(router)
        made.func, made.afunc = spy._route, spy._aroute
        return made

    nodes = dict(graph.nodes)
    for name, node in nodes.items():
        if routers := routers_of(graph, name):
            nodes[name] = node.copy(
                {"writers": [watched(one) if one in routers else one for one in node.writers]}
            )
    return nodes


async def ask_routers(routers: list[Any], state: dict[str, Any], config: RunnableConfig) -> list[Any]:
    """The nodes and the `Send`s that these routers would choose, given this state."""
    chosen: list[Any] = []
    for router in routers:
        reader = router.kwargs["reader"].keywords
        seen = {key: state[key] for key in reader["select"] if key in state}
        given = reader["mapper"](seen) if reader["mapper"] else seen
        branch = _branch_of(router)
        chosen += _destinations(branch, await branch.path.ainvoke(given, config))
    return chosen


def _destinations(branch: Any, result: Any) -> list[Any]:
    listed = result if isinstance(result, list | tuple) else [result]
    named = [one if isinstance(one, Send) or not branch.ends else branch.ends.get(one, END) for one in listed]
    return [one for one in named if one != END]


class _Spy:
    def __init__(self, branch: Any, keys: list[str], routing_of: Callable[[str], Message]) -> None:
        self._branch = branch
        self._keys = keys
        self._routing_of = routing_of

    def invoke(self, state: Any, config: RunnableConfig) -> Any:
        read: set[str] = set()
        with _observed(state, read) as observed:
            result = self._branch.path.invoke(observed, config)
        return self._noted(result, state, observed, read, config)

    async def ainvoke(self, state: Any, config: RunnableConfig) -> Any:
        read: set[str] = set()
        with _observed(state, read) as observed:
            result = await self._branch.path.ainvoke(observed, config)
        return self._noted(result, state, observed, read, config)

    def _noted(self, result: Any, state: Any, observed: Any, read: set[str], config: RunnableConfig) -> Any:
        chosen = _destinations(self._branch, result)
        sends = [one for one in chosen if isinstance(one, Send)]
        for send in sends:
            if _carries(send.arg, observed, MAX_SEND_DEPTH):
                send.arg = _with_state(send.arg, observed, state)
                read.add(EVERYTHING)
        routing = self._routing_of(config["configurable"]["__pregel_task_id"])
        routing["read"] = [key for key in self._keys if {key, EVERYTHING} & {*read, *routing["read"]}]
        routing["sends"] += len(sends)
        routing["chosen"] += [one for one in chosen if isinstance(one, str)]
        return result


def _carries(value: Any, observed: Any, depth: int) -> bool:
    if value is observed or depth == 0:
        return value is observed
    parts = value if isinstance(value, list | tuple) else fields_of(value).values()
    return any(_carries(part, observed, depth - 1) for part in parts)


def _with_state(value: Any, observed: Any, state: Any) -> Any:
    if value is observed:
        return state
    if type(value) is dict:
        return {key: _with_state(item, observed, state) for key, item in value.items()}
    return value


class _ObservedDict(dict[str, Any]):
    """It takes the place of a dict, whose class cannot be changed. It is sent on as a plain one."""

    def __init__(self, state: dict[str, Any], read: set[str]) -> None:
        super().__init__(state)
        self._read = read

    def __getitem__(self, key: str) -> Any:
        self._read.add(key)
        return super().__getitem__(key)

    def __contains__(self, key: Any) -> bool:
        self._read.add(key)
        return super().__contains__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self._read.add(key)
        return super().get(key, default)

    def __iter__(self) -> Iterator[str]:
        self._read.add(EVERYTHING)
        return super().__iter__()

    def __getattribute__(self, name: str) -> Any:
        if name in ("items", "values", "copy", "pop", "setdefault"):
            self._read.add(EVERYTHING)
        return super().__getattribute__(name)

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


#: By the id of each state that a router is reading.
_reads: dict[int, set[str]] = {}
#: The router's state and the copies that it has made of it, all of which get their own class back.
_disguised: contextvars.ContextVar[list[Any]] = contextvars.ContextVar("disguised")


@functools.cache
def _observing(cls: type) -> type:
    def get(self: object, name: str) -> Any:
        _reads.get(id(self), set()).add(EVERYTHING if name in ("__dict__", "__reduce_ex__") else name)
        return cls if name == "__class__" else object.__getattribute__(self, name)

    def new(observing: type, *_: Any, **__: Any) -> Any:
        made: Any = object.__new__(observing)
        _disguised.get([]).append(made)
        return made

    fields = {
        "__new__": new,
        "__getattribute__": get,
        "__slots__": (),
        "__module__": cls.__module__,
        "__qualname__": cls.__qualname__,
    }
    return type(cls.__name__, (cls,), fields)


@contextlib.contextmanager
def _observed(state: Any, read: set[str]) -> Iterator[Any]:
    cls: Any = type(state)
    if cls is dict:
        yield _ObservedDict(state, read)
    elif dataclasses.is_dataclass(state) or isinstance(state, BaseModel):
        # LangGraph has made this object for this one call.
        object.__setattr__(state, "__class__", _observing(cls))
        _reads[id(state)] = read
        disguised = [state]
        token = _disguised.set(disguised)
        try:
            yield state
        finally:
            del _reads[id(state)]
            _disguised.reset(token)
            for one in disguised:
                object.__setattr__(one, "__class__", cls)
    else:
        read.add(EVERYTHING)
        yield state
