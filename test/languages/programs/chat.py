import asyncio
from dataclasses import dataclass
from pathlib import Path

from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from flowscope import task
from flowscope.langgraph import as_tool


@dataclass
class Context:
    tone: str = "."


def log(name, text):
    with open(name, "a") as file:
        print(text, file=file)


@task
def measure(metal: str):
    """Measures."""
    log("measured", metal)
    return 4 if Path("recalibrated").exists() else 3


async def model(state, runtime: Runtime[Context]):
    last = state["messages"][-1]
    text = last.content
    log("calls", text)
    while Path(f"hold {text}").exists():
        await asyncio.sleep(0.02)
    if text == "fail":
        raise RuntimeError("The model is down.")
    if last.type == "human" and text.startswith("measure "):
        call = {"id": "c", "name": "measure", "args": {"metal": text[8:]}}
        return {"messages": [AIMessage("", tool_calls=[call])]}
    heard = [one.content for one in state["messages"] if one.type != "ai"]
    if text == "ask":
        heard.append(interrupt("Which one?"))
    return {"messages": [AIMessage(f"Heard {', '.join(heard)}{runtime.context.tone}")]}


graph = (
    StateGraph(MessagesState, context_schema=Context)
    .add_node(model)
    .add_node(ToolNode([as_tool(measure)]))
    .add_edge(START, "model")
    .add_conditional_edges("model", tools_condition)
    .add_edge("tools", "model")
    .compile(name="first name")
)
