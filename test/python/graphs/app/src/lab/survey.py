"""A graph on a pydantic state, from a factory, with a context, a retried node and a subgraph that a node invokes."""

import contextlib
import operator
import os
from dataclasses import dataclass, field
from typing import Annotated, Literal

from lab.notes import note
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import RetryPolicy, Send, interrupt
from pydantic import BaseModel, Field


class Input(BaseModel):
    size: float = Field(gt=0, description="In nm")
    mode: Literal["fast", "exact"] = "fast"


class State(Input):
    areas: Annotated[list[float], operator.add] = []
    said: str = ""


@dataclass
class Context:
    user: str
    points: int = 2


@dataclass(frozen=True, slots=True)
class Review:
    verdict: str = ""
    seen: list[str] = field(default_factory=list)


def look(_):
    note("look")
    return {"seen": ["it"]}


review = (
    StateGraph(Review)
    .add_sequence([look, ("ask", lambda _: {"verdict": interrupt("Good?")})])
    .add_edge(START, "look")
    .add_conditional_edges("ask", lambda state: END if state.verdict else "ask")
    .compile()
)
failures = [ConnectionError("Busy.")]


def prepare(state, runtime: Runtime[Context]):
    if failures:
        raise failures.pop()
    runtime.store.put(("users",), runtime.context.user, {})
    return {"said": f"{os.environ['GREETING']} {runtime.context.user}"}


def spread(state, runtime: Runtime[Context]):
    scaled = [state.model_copy(update={"size": state.size * n}) for n in range(2, runtime.context.points + 1)]
    return [Send("measure", one) for one in [state, *scaled]]


async def measure(state):
    assert type(state) is State
    return {"areas": [state.size**2]}


def judge(state):
    return {"said": f"{state.said}: {review.invoke({})['verdict']}"}


@contextlib.asynccontextmanager
async def make_graph(config):
    yield (
        StateGraph(State, Context, input_schema=Input)
        .add_node(prepare, retry_policy=RetryPolicy(initial_interval=0.01, jitter=False))
        .add_node(measure, input_schema=State)
        .add_node(judge)
        .add_edge(START, "prepare")
        .add_conditional_edges("prepare", spread, ["measure"])
        .add_edge("measure", "judge")
        .compile(name=config["configurable"]["graph_id"].upper())
    )
