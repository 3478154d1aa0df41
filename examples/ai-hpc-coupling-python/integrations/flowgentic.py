"""The campaign through the adapter and `accept`."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.tools import BaseTool

from flowscope import Attempt, Rejected, Task, accept
from flowscope.langgraph import as_node, as_tool
from integration import Answer, Asking, Node, Settled
from model import Rejection, Unusable


def node(name: str, fn: Node) -> Node:
    return as_node(name, fn)


def tool(task: Task[Any], **bound: object) -> BaseTool:
    return as_tool(task, bind=bound)


async def settle(asking: Asking[Answer]) -> Settled[Answer]:
    async def produce(earlier: Sequence[Attempt[Answer]]) -> Answer:
        answer = await asking.propose(_rejected_in(earlier))
        if isinstance(answer, Unusable):
            raise Rejected(answer.reason, check=answer.rejected_by)
        return answer

    decision = await accept(
        asking.agent,
        produce,
        checks={name: _rejecting(check) for name, check in asking.checks.items()},
        max_attempts=asking.max_attempts,
        fallback=lambda earlier: asking.fallback(),
    )
    return Settled(decision.value, decision.disposition, _rejected_in(decision.attempts))


def _rejecting(check: Callable[[Answer], str | None]) -> Callable[[Answer], None]:
    def reject_if_wrong(answer: Answer) -> None:
        reason = check(answer)
        if reason is not None:
            raise Rejected(reason)

    return reject_if_wrong


def _rejected_in(attempts: Sequence[Attempt[Answer]]) -> list[Rejection]:
    return [
        Rejection(decision=one.value, rejected_by=one.rejected_by, reason=one.reason or "")
        for one in attempts
        if one.rejected_by is not None
    ]
