"""A campaign, or as a script the same graph with LangGraph's SQLite checkpointer."""

import json
import time
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

STEPS = 500


class State(TypedDict):
    left: int


builder = StateGraph(State).add_node("count", lambda state: {"left": state["left"] - 1})
builder.add_edge(START, "count")
builder.add_conditional_edges("count", lambda state: "count" if state["left"] > 0 else END, ["count", END])


def time_steps(invoke):
    invoke({"left": 20}, {})
    start = time.perf_counter()
    assert invoke({"left": STEPS}, {"recursion_limit": STEPS + 10})["left"] == 0
    return {"ms": (time.perf_counter() - start) * 1000 / STEPS}


if __name__ == "__main__":
    from langgraph.checkpoint.sqlite import SqliteSaver

    with SqliteSaver.from_conn_string("checkpoints.sqlite") as saver:
        graph = builder.compile(checkpointer=saver)

        def on_new_thread(given, config):
            return graph.invoke(given, {**config, "configurable": {"thread_id": str(given["left"])}})

        print(json.dumps(time_steps(on_new_thread)))
else:
    from flowscope import campaign, inline
    from flowscope.langgraph import run_graph

    @campaign(name="steps", backends={"here": inline()})
    def steps():
        graph = builder.compile()
        return time_steps(lambda given, config: run_graph(graph, given, config).result())
