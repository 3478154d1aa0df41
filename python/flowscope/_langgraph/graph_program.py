"""A plain LangGraph graph as a campaign of one cycle, whose settings are the graph's input."""

from __future__ import annotations

import asyncio
import contextlib
import copy
import dataclasses
import inspect
import json
import re
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel

from flowscope._backends import Backend, processes
from flowscope._campaign.settings import Issue, issues_in
from flowscope._errors import TaskFailed
from flowscope._langgraph.run_graph import require_contexts, run_graph
from flowscope._langgraph.schemas import context_of, converted, is_messages, json_schema
from flowscope._link import Message

WHOLE_INPUT = "whole_input"
MESSAGES = {"type": "string", "description": "The text of a user's message, or a JSON list of messages"}
#: An agent's own bookkeeping.
INTERNAL = re.compile(r"_|jump_to$|structured_response$")

#: What factories have opened, which stays open while the process lives.
_opened = contextlib.AsyncExitStack()


def graph_program(
    module: ModuleType, name: str | None, exported: str | None, loop: asyncio.AbstractEventLoop
) -> GraphProgram:
    require_contexts()
    key = exported if exported and exported != "default" else _offered(module, None if exported else name)
    if not hasattr(module, key):
        graphs = ", ".join(key for key, item in vars(module).items() if isinstance(item, Pregel | StateGraph))
        raise _refusal(f'{module.__file__} has no "{key}". Its graphs are: {graphs or "none"}.')
    known_as = name or key
    made = getattr(module, key)
    if callable(made) and not isinstance(made, Pregel):
        made = made(*[{"configurable": {"graph_id": known_as}}][: len(inspect.signature(made).parameters)])
    graph = loop.run_until_complete(_compiled(made))
    if not isinstance(graph, Pregel):
        raise _refusal(
            f'{module.__file__}: "{key}" is no campaign and no graph, and no function that gives one.'
        )
    # LangGraph's own server gives every graph a store, and so its graphs count on one.
    store = InMemoryStore() if graph.store is None else graph.store
    return GraphProgram(
        known_as, graph.copy({"store": store, "name": known_as if graph.name == "LangGraph" else graph.name})
    )


def _refusal(message: str) -> TaskFailed:
    return TaskFailed("submission", message)


def _offered(module: ModuleType, wanted: str | None) -> str:
    items = vars(module)
    # A function is called only if its name says that it makes a graph, or the user does.
    own = [
        key for key, item in items.items() if inspect.isfunction(item) and item.__module__ == module.__name__
    ]
    kinds = [[key for key, item in items.items() if isinstance(item, kind)] for kind in (Pregel, StateGraph)]
    offered = kinds[0] or [key for key in own if re.search("graph$|agent$", key)] or kinds[1]
    if wanted in items:
        return wanted
    usual = [key for key in ("graph", "agent", "app") if key in offered]
    if wanted is None and (usual or len(offered) == 1):
        return (usual or offered)[0]
    if not offered:
        raise _refusal(f"{module.__file__} has no campaign and no graph. Put @campaign above a function.")
    problem = "has several graphs" if wanted is None else f'has no graph "{wanted}"'
    raise _refusal(f"{module.__file__} {problem}. Choose one with --graph: {', '.join(offered)}.")


async def _compiled(made: Any) -> Any:
    if inspect.isawaitable(made):
        made = await made
    if isinstance(made, contextlib.AbstractAsyncContextManager):
        made = await _opened.enter_async_context(made)
    elif isinstance(made, contextlib.AbstractContextManager):
        made = _opened.enter_context(made)
    return made.compile() if isinstance(made, StateGraph) else made


class GraphProgram:
    def __init__(self, name: str, graph: Any) -> None:
        self._name = name
        self._graph = graph
        builder = getattr(graph, "builder", None)
        self._input_class: Any = builder and builder.input_schema
        channels = builder.schemas[builder.input_schema] if builder else {}
        self._keys = [key for key in channels if key in graph.channels and not INTERNAL.match(key)]
        self._has_context = graph.context_schema is not None and "context" not in self._keys

    def about(self) -> Message:
        graph = self._graph
        properties = {
            key: MESSAGES if is_messages(graph, key) else json_schema(graph, key) for key in self._keys
        }
        properties = properties or {WHOLE_INPUT: {}}
        if self._has_context:
            keys = ", ".join(_field_names(graph.context_schema))
            properties["context"] = {"type": "object", "description": f"The graph's context: {keys}"}
        return {
            "name": self._name,
            "isGraph": True,
            "schema": {"type": "object", "properties": properties},
            "ignore": [],
        }

    def check(self, given: dict[str, Any]) -> tuple[dict[str, Any], list[Issue]]:
        values, issues = self._input_of(given)
        if not issues and self._keys and _is_model(self._input_class):
            issues = _issues_of(lambda: self._input_class(**values))
        return given, issues + _issues_of(lambda: self._context_of(given), "context")

    def prepare(self, settings: dict[str, Any]) -> tuple[Mapping[str, Backend], Callable[[], Any]]:
        async def run() -> Any:
            # Older graphs read their context from `configurable`, where LangGraph's own server puts it too.
            config: Any = {
                "configurable": {
                    "graph_id": self._name,
                    **((self._has_context and settings.get("context")) or {}),
                }
            }
            return await run_graph(
                self._graph, self._input_of(settings)[0], config, context=self._context_of(settings)
            )

        return {"processes": processes()}, run

    def _input_of(self, settings: dict[str, Any]) -> tuple[Any, list[Issue]]:
        given = copy.deepcopy(settings)
        if not self._keys:
            return given.get(WHOLE_INPUT, {}), []
        values, issues = {}, []
        for key in filter(given.__contains__, self._keys):
            value = given[key]
            if is_messages(self._graph, key) and isinstance(value, str):
                value = (
                    json.loads(value)
                    if re.match(r"\s*\[\s*[\[{]", value)
                    else [{"role": "user", "content": value}]
                )
            made, found = converted(self._graph, key, value)
            # A reducer may take something else than it holds.
            reduced = hasattr(self._graph.channels[key], "operator") and not is_messages(self._graph, key)
            values[key] = made
            issues += [] if reduced else found
        return values, issues

    def _context_of(self, settings: dict[str, Any]) -> Any:
        return (
            context_of(self._graph, copy.deepcopy(settings.get("context", {}))) if self._has_context else None
        )


def _is_model(cls: Any) -> bool:
    return isinstance(cls, type) and issubclass(cls, BaseModel)


def _field_names(cls: Any) -> list[str]:
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    return list(cls.model_fields if _is_model(cls) else getattr(cls, "__annotations__", {}))


def _issues_of(make: Callable[[], object], *within: str) -> list[Issue]:
    try:
        make()
    except (TypeError, ValueError) as error:
        return issues_in(error, *within)
    return []
