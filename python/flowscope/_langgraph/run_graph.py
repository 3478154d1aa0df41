from __future__ import annotations

import dataclasses
import re
import sys
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.pregel import Pregel
from pydantic import BaseModel

from flowscope._campaign.scope import campaign_scope
from flowscope._future import Future
from flowscope._langgraph.driver import Driver
from flowscope._langgraph.recorded_store import cycle_store
from flowscope._langgraph.untracked import untracked_keys, without
from flowscope._link import without_none
from flowscope._options import TEXT, VERSION, Version, check
from flowscope._task import call_without_run
from flowscope._values.encode import describe

#: A node that hands on its own config hands on LangGraph's affairs too.
LIBRARY_KEY = re.compile(r"__|checkpoint_|thread_id$")


def run_graph(
    graph: Any,
    input: Any,
    config: RunnableConfig | None = None,
    *,
    context: Any = None,
    version: Version | None = None,
    thread: str | None = None,
) -> Future[Any]:
    """Invokes a compiled graph as one cycle of the run: drawn, checkpointed and steppable.

    Raise `version` when a change to the graph makes its recorded cycles wrong. Their tasks that still fit are reused.
    Cycles with one `thread` go on from each other's state, as the turns of a conversation do.
    """
    if not isinstance(graph, Pregel):
        fix = "Call .compile() on it first." if hasattr(graph, "compile") else f"It got {graph!r}."
        raise TypeError(f"run_graph() needs a compiled LangGraph graph. {fix}")
    check("run_graph()", "version", version, VERSION)
    check("run_graph()", "thread", thread, TEXT)
    return start_cycle(graph, input, config, context, version=version, thread=thread)


def start_cycle(
    graph: Any, input: Any, config: RunnableConfig | None, context: Any, **options: object
) -> Future[Any]:
    """`options` are for the engine. With `unread`, it does not send the output."""
    scope = campaign_scope("run_graph()", "Use graph.invoke() here.")
    if scope is None:
        if options.get("thread"):
            raise RuntimeError(
                "A thread is kept by a run, and this code has none. Start it with flowscope run."
            )
        return call_without_run(lambda: graph.ainvoke(input, config, context=context), (), {})
    require_contexts()
    own = _own_config(config or {})
    arguments = _parts("context", context) | _parts("configurable", own.get("configurable"))
    identity = {
        "name": graph.name,
        "input": describe(without(input, untracked_keys(graph)), scope.run_dir),
        "config": [[path, describe(value, scope.run_dir)] for path, value in arguments.items()],
        **without_none(**options),
    }
    store = cycle_store(graph.store, scope.run_dir, scope.server.stores)
    return scope.cycle(identity, Driver(scope.server, graph, input, own, context), store)


def require_contexts() -> None:
    if sys.version_info < (3, 11):
        raise RuntimeError(
            f"A graph needs Python 3.11 or later, where LangGraph can tell which node is running, and {sys.executable} is older. Name another with --python."
        )


def _own_config(config: RunnableConfig) -> RunnableConfig:
    configurable = config.get("configurable", {})
    if "checkpoint_ns" not in configurable:
        return config
    kept = {key: value for key, value in configurable.items() if not LIBRARY_KEY.match(key)}
    return (
        {"configurable": kept, "recursion_limit": config["recursion_limit"]}
        if "recursion_limit" in config
        else {"configurable": kept}
    )


def _parts(root: str, value: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, dict | BaseModel):
        return {f"{root}.{key}": part for key, part in dict(value).items()}
    return {} if value is None else {root: value}
