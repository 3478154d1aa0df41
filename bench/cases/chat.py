"""A campaign, or as a script the same graph in LangGraph alone."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import END, START, MessagesState, StateGraph

STEPS = 1000


def reply(state: MessagesState) -> dict[str, Any]:
    return {"messages": [AIMessage(f"{len(state['messages'])} ".ljust(200, "x"))]}


builder = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply")
builder.add_conditional_edges(
    "reply", lambda state: END if len(state["messages"]) > STEPS else "reply", ["reply", END]
)
graph = builder.compile()


async def time_chat(invoke: Callable[..., Awaitable[Any]]) -> dict[str, float]:
    start = time.perf_counter()
    state = await invoke({"messages": [HumanMessage("Go.")]}, {"recursion_limit": STEPS + 10})
    assert len(state["messages"]) == STEPS + 1
    return {"seconds": time.perf_counter() - start}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(time_chat(graph.ainvoke))))
else:
    from flowscope import campaign, inline
    from flowscope.langgraph import run_graph

    @campaign(name="chat", backends={"here": inline()})
    async def chat() -> dict[str, float]:
        return await time_chat(lambda given, config: run_graph(graph, given, config))
