"""Finds the graph that a module exports, in any of the forms that LangGraph's own server takes."""

from __future__ import annotations

import asyncio
import contextlib
import importlib
import inspect
import re
from types import ModuleType
from typing import Any

from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from flowscope._errors import TaskFailed

#: What factories have opened, which stays open while the process lives.
_opened = contextlib.AsyncExitStack()


def exported_graph(
    module: ModuleType, name: str | None, exported: str | None, loop: asyncio.AbstractEventLoop
) -> tuple[str, Any]:
    """Its name, and the compiled graph."""
    key = exported if exported and exported != "default" else _offered(module, None if exported else name)
    if not hasattr(module, key):
        graphs = ", ".join(key for key, item in vars(module).items() if isinstance(item, Pregel | StateGraph))
        raise _refusal(f'{module.__file__} has no "{key}". Its graphs are: {graphs or "none"}.')
    known_as = name or key
    made = getattr(module, key)
    # LangGraph's own server gives every graph a store, and so its graphs count on one.
    store = InMemoryStore()
    if callable(made) and not isinstance(made, Pregel):
        made = _call_factory(made, known_as, store)
    graph = loop.run_until_complete(_compiled(made))
    if not isinstance(graph, Pregel):
        raise _refusal(
            f'{module.__file__}: "{key}" is no campaign and no graph, and no function that gives one.'
        )
    return known_as, graph.copy(
        {
            "store": store if graph.store is None else graph.store,
            "name": known_as if graph.name == "LangGraph" else graph.name,
        }
    )


def _call_factory(factory: Any, name: str, store: BaseStore) -> Any:
    """A parameter that asks for neither a config nor a runtime keeps its default."""
    arguments = inspect.signature(factory).bind_partial()
    parameters = [
        one
        for one in arguments.signature.parameters.values()
        if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]
    for one in parameters:
        hint, is_required = str(one.annotation), one.default is one.empty
        is_untyped = one.annotation is one.empty or hint.startswith(("dict", "<class 'dict'>"))
        if "ServerRuntime" in hint:
            runtimes = importlib.import_module("langgraph_sdk.runtime")
            arguments.arguments[one.name] = runtimes._ExecutionRuntime(
                access_context="threads.create_run", store=store
            )
        elif "RunnableConfig" in hint or (is_untyped and one.name in ("config", "cfg", "_", "_config")):
            arguments.arguments[one.name] = {"configurable": {"graph_id": name}}
        elif is_required:
            raise _refusal(
                f'The function of the graph "{name}" needs {one.name}, and is given only a config. Give {one.name} a default.'
            )
    return factory(*arguments.args, **arguments.kwargs)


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
        raise _refusal(
            f"{module.__file__} has no campaign and no graph. Put @campaign above a function, or have a graph at its top level, or a function make_graph that gives one."
        )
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
