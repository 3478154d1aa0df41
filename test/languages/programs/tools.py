from typing import Annotated, TypedDict

from langchain_core.messages import AIMessage, HumanMessage
from langgraph.graph import START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, tools_condition
from pydantic import BaseModel

from flowscope import campaign, processes, task, threads
from flowscope.langgraph import as_tool, handoff_tool, run_graph


@task(backend="compute")
def run_simulation(x: float, scale: float):
    """Simulates."""
    return x * scale


def calling(name, **args):
    return {"messages": [AIMessage("", tool_calls=[{"id": "c", "name": name, "args": args}])]}


def model(state):
    last = state["messages"][-1]
    if last.type == "tool":
        return {"messages": [AIMessage(f"It is {last.text}.")]}
    return calling("run_simulation", x=0.5, scale=1)


selection = (
    StateGraph(MessagesState)
    .add_node(model)
    .add_node(ToolNode([as_tool(run_simulation, bind={"scale": 5})]))
    .add_edge(START, "model")
    .add_conditional_edges("model", tools_condition)
    .add_edge("tools", "model")
    .compile()
)


class Plain(TypedDict):
    messages: Annotated[list, add_messages]
    topic: str


class Checked(BaseModel):
    messages: Annotated[list, add_messages]
    topic: str


def handoff(schema):
    def researcher(given):
        state = given if schema is Plain else vars(given)
        return {"topic": f"{state['topic']}: {' | '.join(one.text for one in state['messages'])}"}

    supervisor = (
        StateGraph(schema)
        .add_node("model", lambda _: calling("transfer_to_researcher", task_description="Find {é}."))
        .add_node(ToolNode([handoff_tool("researcher", "Finds things.")]))
        .add_edge(START, "model")
        .add_edge("model", "tools")
        .compile()
    )
    return (
        StateGraph(schema)
        .add_node("supervisor", supervisor, destinations=("researcher",))
        .add_node(researcher)
        .add_edge(START, "supervisor")
        .compile()
    )


@campaign(backends={"here": threads(workers=1), "compute": processes(workers=1)})
async def tools():
    messages = [HumanMessage("Go.")]
    chat = await run_graph(selection, {"messages": messages})
    given = {"messages": messages, "topic": "copper"}
    return {
        "chat": [f"{one.type} {one.text}" for one in chat["messages"]],
        "handed": [(await run_graph(handoff(schema), given))["topic"] for schema in (Plain, Checked)],
    }
