from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar, cast, overload

from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tools import BaseTool, StructuredTool, create_schema_from_function
from langgraph.types import Command, Send
from pydantic import Field, create_model

from flowscope._block import start_block
from flowscope._built_in import pass_through
from flowscope._future import Future
from flowscope._langgraph.untracked import UNTRACKED_METADATA, with_fields, without
from flowscope._task import Task, task

Node = TypeVar("Node", bound=Callable[..., Any])


@overload
def as_node(name: str, fn: Node, /) -> Node: ...
@overload
def as_node(name: str, /) -> Callable[[Node], Node]: ...
@overload
def as_node(fn: Node, /) -> Node: ...
def as_node(name: Any, fn: Any = None, /) -> Any:
    """A graph's node that runs as a block: it owns the tasks that it starts. Also a decorator."""
    if callable(name):
        return as_node(name.__name__, name)
    if fn is None:
        return lambda given: as_node(name, given)
    if not callable(fn):
        raise TypeError("as_node() needs a name and a function.")

    def start(state: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Future[Any]:
        hidden = (var_child_runnable_config.get() or {}).get("metadata", {}).get(UNTRACKED_METADATA, ())
        body = functools.partial(fn, state, *args, **kwargs)
        return start_block(name, (without(state, hidden),), {}, body, lambda update: without(update, hidden))

    async def async_node(state: Any, *args: Any, **kwargs: Any) -> Any:
        return await start(state, args, kwargs)

    def node(state: Any, *args: Any, **kwargs: Any) -> Any:
        return start(state, args, kwargs).result()

    # LangGraph reads the function's signature, to give it a config or a runtime.
    made = functools.update_wrapper(async_node if inspect.iscoroutinefunction(fn) else node, fn)
    made.__name__ = name
    return made


def as_tool(
    task: Task[Any],
    *,
    description: str | None = None,
    schema: Any = None,
    bind: Mapping[str, Any] | None = None,
) -> BaseTool:
    """A task as a LangChain tool of the same name. Each call is one task.

    The model chooses the arguments in `schema`, by default the function's own, and never those in `bind`, such as a
    handle. The description is by default the docstring.
    """
    if not isinstance(task, Task):
        raise TypeError("as_tool() needs a task: what @task or @command gave.")
    bound, text = dict(bind or {}), description or inspect.getdoc(task.fn)
    if not text:
        raise TypeError(f'as_tool() needs a description of "{task.name}". Give one, or a docstring.')

    def call(**chosen: Any) -> Any:
        return task(**chosen | bound).result()

    async def async_call(**chosen: Any) -> Any:
        return await task(**chosen | bound)

    fields = schema or create_schema_from_function(task.name, _without(task.fn, bound))
    return StructuredTool(
        name=task.name, description=text, args_schema=fields, func=call, coroutine=async_call
    )


def _without(fn: Callable[..., Any], names: Mapping[str, Any]) -> Callable[..., Any]:
    """Only to be inspected. A bound argument may be of a type that no schema can describe."""
    signature = inspect.signature(fn, eval_str=True)
    kept = [one for one in signature.parameters.values() if one.name not in names]

    def shown() -> None: ...

    shown.__annotations__ = {one.name: one.annotation for one in kept if one.annotation is not one.empty}
    cast(Any, shown).__signature__ = inspect.Signature(kept)
    return shown


def handoff_tool(agent_name: str, description: str) -> BaseTool:
    """A tool that hands a task description to a node of the parent graph, as that node's only message."""
    # Slow to import, and only this needs it.
    from langgraph.prebuilt import InjectedState

    name = f"transfer_to_{agent_name}"
    hand_over = task(pass_through, name=name)

    def call(task_description: str, state: Any, config: RunnableConfig) -> Command[Any]:
        if "|" not in config["metadata"].get("langgraph_checkpoint_ns", ""):
            raise RuntimeError(
                f'{name} has no parent graph to hand over to. Use it in a subgraph of the graph that has the node "{agent_name}".'
            )
        messages = [HumanMessage(str(hand_over(task_description).result()))]
        return Command(
            graph=Command.PARENT, goto=[Send(agent_name, with_fields(state, {"messages": messages}))]
        )

    asked = Field(description=f"What {agent_name} is to do, with all that it needs to know.")
    schema = create_model(name, task_description=(str, asked), state=(Annotated[Any, InjectedState], ...))
    return StructuredTool(name=name, description=description, args_schema=schema, func=call)
