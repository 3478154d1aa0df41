"""A chat with a real model, which notes each message in its store."""

import os

from langchain_openai import ChatOpenAI
from langgraph.graph import MessagesState, StateGraph

url = os.environ.get("FLOWSCOPE_TEST_MODEL_URL", "http://127.0.0.1:8080/v1")
model = ChatOpenAI(
    model="default", api_key="none", max_tokens=40, base_url=url, streaming=True, stream_usage=True
)


async def reply(state, runtime):
    messages = state["messages"]
    await runtime.store.aput(("heard",), str(len(messages)), {"text": messages[-1].content})
    return {"messages": [await model.ainvoke(messages)]}


graph = StateGraph(MessagesState).add_node(reply).set_entry_point("reply").compile()
