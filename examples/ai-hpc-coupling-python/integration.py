from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, Protocol, TypeVar

from langchain_core.tools import BaseTool

from flowscope import Task
from model import Rejection, Unusable
from state import State

Answer = TypeVar("Answer")
Update = dict[str, Any]


class Node(Protocol):
    async def __call__(self, state: State) -> Update: ...


@dataclass(frozen=True)
class Asking(Generic[Answer]):
    agent: str
    #: Asks the model, showing it what was rejected so far.
    propose: Callable[[list[Rejection]], Awaitable[Answer | Unusable]]
    #: Each gives what is wrong with an answer, or None.
    checks: Mapping[str, Callable[[Answer], str | None]]
    fallback: Callable[[], Answer]
    max_attempts: int = 2


@dataclass(frozen=True)
class Settled(Generic[Answer]):
    answer: Answer
    disposition: Literal["accepted", "fallback"]
    rejected: list[Rejection]


class Integration(Protocol):
    """All that the two versions of the campaign do differently. Each is a module of `integrations`."""

    def node(self, name: str, fn: Node) -> Node: ...
    def tool(self, task: Task[Any], **bound: object) -> BaseTool: ...
    async def settle(self, asking: Asking[Answer]) -> Settled[Answer]: ...
