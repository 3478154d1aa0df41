"""A plain LangGraph graph as a campaign with one cycle for each turn, whose settings are the graph's input."""

from __future__ import annotations

import asyncio
import copy
import dataclasses
import json
import re
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from langgraph._internal._typing import MISSING
from pydantic import BaseModel

from flowscope._backends import Backend, processes
from flowscope._campaign.settings import Issue, issues_in
from flowscope._langgraph.exported import exported_graph
from flowscope._langgraph.run_graph import require_contexts, start_cycle
from flowscope._langgraph.schemas import context_of, converted, declared, is_messages, is_reduced, json_schema
from flowscope._link import Message

WHOLE_INPUT = "whole_input"
RECURSION_LIMIT = "recursion_limit"
RECURSION_LIMIT_SCHEMA = {
    "type": "integer",
    "description": "The most steps that one turn may take; by default the graph's own limit",
}
MAX_RECURSION_LIMIT = 10**9
MESSAGES = {"type": "string", "description": "The text of a user's message, or a JSON list of messages"}
#: An agent's own bookkeeping.
INTERNAL = re.compile(r"_|jump_to$|structured_response$")


def graph_program(
    module: ModuleType, name: str | None, exported: str | None, loop: asyncio.AbstractEventLoop
) -> GraphProgram:
    require_contexts()
    return GraphProgram(*exported_graph(module, name, exported, loop))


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
        properties = {key: self._field(key) for key in self._keys} or {WHOLE_INPUT: {}}
        if self._has_context:
            keys = ", ".join(_field_names(graph.context_schema))
            properties["context"] = {"type": "object", "description": f"The graph's context: {keys}"}
        properties.setdefault(RECURSION_LIMIT, RECURSION_LIMIT_SCHEMA)
        return {
            "name": self._name,
            "isGraph": True,
            "lasting": [key for key in properties if key not in (*self._keys, WHOLE_INPUT)],
            "schema": {"type": "object", "properties": properties},
            "ignore": [],
        }

    def check(self, given: dict[str, Any]) -> tuple[dict[str, Any], list[Issue]]:
        values, issues = self._input_of(given)
        if not issues and self._keys:
            issues = _issues_of(lambda: self._read_input(values))
        limit = self._limit_of(given)
        if limit is not None and not (type(limit) is int and 1 <= limit <= MAX_RECURSION_LIMIT):
            message = f"It must be a whole number from 1 to {MAX_RECURSION_LIMIT:,}."
            issues.append({"path": [RECURSION_LIMIT], "message": message})
        return given, issues + _issues_of(lambda: self._context_of(given), "context")

    def prepare(self, settings: dict[str, Any]) -> tuple[Mapping[str, Backend], Callable[..., Any]]:
        async def run(turns: list[dict[str, Any]]) -> Any:
            for earlier in turns[:-1]:
                await turn(earlier, unread=True)
            return await turn(turns[-1], unread=False)

        async def turn(settings: dict[str, Any], unread: bool) -> Any:
            # Older graphs read their context from `configurable`, where LangGraph's own server puts it too.
            config: Any = {
                "configurable": {
                    "graph_id": self._name,
                    **((self._has_context and settings.get("context")) or {}),
                }
            }
            if limit := self._limit_of(settings):
                config[RECURSION_LIMIT] = limit
            given = self._input_of(settings)[0]
            try:
                context = self._context_of(settings)
            except (TypeError, ValueError):
                # An earlier turn's may not fit today's schema. LangGraph refuses it if that turn has to run again.
                context = settings.get("context", {})
            return await start_cycle(
                self._graph, given, config, context, thread="conversation", unread=unread
            )

        return {"processes": processes()}, run

    def _field(self, key: str) -> Message:
        graph = self._graph
        if is_messages(graph, key):
            return MESSAGES
        about = declared(self._input_class, key)
        about.pop("default", None)
        # What nodes see for a key that is not given is the default of the state, and not that of the input.
        inner = {} if is_reduced(graph, key) else declared(graph.builder.state_schema, key)
        return json_schema(graph, key) | inner | about

    def _read_input(self, values: dict[str, Any]) -> None:
        """As the first node will: through the reducers, and then as the input's class."""
        state = {}
        for key in self._keys:
            channel = self._graph.channels[key].from_checkpoint(MISSING)
            channel.update([copy.deepcopy(values[key])] if key in values else [])
            if channel.is_available():
                state[key] = channel.get()
        if _is_model(self._input_class) or dataclasses.is_dataclass(self._input_class):
            self._input_class(**state)

    def _input_of(self, settings: dict[str, Any]) -> tuple[Any, list[Issue]]:
        given = copy.deepcopy(settings)
        if not self._keys:
            return given.get(WHOLE_INPUT, {}), []
        values: dict[str, Any] = {}
        issues: list[Issue] = []
        for key in filter(given.__contains__, self._keys):
            value = given[key]
            if is_messages(self._graph, key) and isinstance(value, str):
                try:
                    value = _messages_in(value)
                except ValueError as error:
                    issues.append(
                        {"path": [key], "message": f"It begins like a JSON list, and is none: {error}."}
                    )
                    continue
            made, found = converted(self._graph, key, value)
            # A reducer may take something else than it holds.
            reduced = is_reduced(self._graph, key) and not is_messages(self._graph, key)
            values[key] = made
            issues += [] if reduced else found
        return values, issues

    def _limit_of(self, settings: dict[str, Any]) -> Any:
        return None if RECURSION_LIMIT in self._keys else settings.get(RECURSION_LIMIT)

    def _context_of(self, settings: dict[str, Any]) -> Any:
        return (
            context_of(self._graph, copy.deepcopy(settings.get("context", {}))) if self._has_context else None
        )


def _messages_in(text: str) -> Any:
    return json.loads(text) if re.match(r"\s*\[\s*[\[{]", text) else [{"role": "user", "content": text}]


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
        # A dataclass names what it lacks only in its message.
        if lacking := re.search(r"__init__\(\) missing \d+ required .*?: (.+)", str(error)):
            keys = re.findall(r"'(\w+)'", lacking[1])
            return [{"path": [*within, key], "message": "It is required."} for key in keys]
        return issues_in(error, *within)
    return []
