"""The campaign on the engine alone: its own node and tool helpers, and the acceptance loop written out."""

import inspect
from typing import Any, get_type_hints

from langchain_core.tools import BaseTool, StructuredTool
from pydantic import create_model

from flowscope import Task, block
from integration import Answer, Asking, Node, Settled, Update
from model import Rejection, Unusable
from state import State


def node(name: str, fn: Node) -> Node:
    run = block(fn, name=name)

    async def as_block(state: State) -> Update:
        return await run(state)

    return as_block


def tool(task: Task[Any], **bound: object) -> BaseTool:
    async def submit(**chosen: object) -> Any:
        return await task(**chosen, **bound)

    hints = get_type_hints(task.fn)
    fields: dict[str, Any] = {name: hints[name] for name in hints if name not in (*bound, "return")}
    return StructuredTool(
        name=task.name,
        description=inspect.getdoc(task.fn) or "",
        args_schema=create_model(task.name, **fields),
        coroutine=submit,
    )


async def settle(asking: Asking[Answer]) -> Settled[Answer]:
    rejected: list[Rejection] = []
    while len(rejected) < asking.max_attempts:
        answer = await asking.propose([*rejected])
        if isinstance(answer, Unusable):
            rejected.append(Rejection(decision=None, rejected_by=answer.rejected_by, reason=answer.reason))
            continue
        rejection = _first_rejection(answer, asking)
        if rejection is None:
            return Settled(answer, "accepted", rejected)
        rejected.append(rejection)
    return Settled(asking.fallback(), "fallback", rejected)


def _first_rejection(answer: Answer, asking: Asking[Answer]) -> Rejection | None:
    for name, check in asking.checks.items():
        reason = check(answer)
        if reason is not None:
            return Rejection(decision=answer, rejected_by=name, reason=reason)
    return None
