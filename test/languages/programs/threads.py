import operator
from pathlib import Path
from typing import Annotated, TypedDict

from langgraph.channels import DeltaChannel
from langgraph.func import entrypoint
from langgraph.graph import END, START, StateGraph

from flowscope import campaign
from flowscope.langgraph import run_graph


def flat(had, writes):
    return [*had, *(item for write in writes for item in write)]


class Words(TypedDict):
    word: str
    all: Annotated[list, operator.add]
    delta: Annotated[list, DeltaChannel(flat)]
    inner: str
    seen_by: str


class Inner(TypedDict):
    word: str
    inner: str
    own: Annotated[list, operator.add]


def note(state: Inner):
    return {"own": [state["word"]], "inner": "".join([*state["own"], state["word"]])}


def add(state: Words, config):
    word = state["word"]
    with open("calls", "a") as file:
        print(word, file=file)
    if word == "!":
        raise ValueError("Not a word.")
    return {"all": [word], "delta": [word], "seen_by": config["configurable"]["thread_id"]}


remembering = StateGraph(Inner).add_node(note).add_edge(START, "note").compile(checkpointer=True)
words = (
    StateGraph(Words)
    .add_node(add)
    .add_node("remember", remembering)
    .add_conditional_edges(START, lambda state: "add" if state["word"] else END)
    .add_edge("add", "remember")
    .compile()
)


@entrypoint()
def total(x, *, previous=None):
    return (previous or 0) + x


@entrypoint()
async def nesting(_):
    return await run_graph(total, 1, thread="sum")


async def refusal(future):
    try:
        return await future
    except Exception as error:
        return str(error)


def say(thread, word, **more):
    return run_graph(words, {"word": word, **more}, thread=thread)


def plain(word):
    return run_graph(words, {"word": word}, {"configurable": {"thread_id": "t"}})


@campaign
async def threads():
    first = await say("one", "A" if Path("changed").exists() else "a")
    other = await say("two", "x")
    await refusal(say("one", "!"))
    await say("one", "", delta=["-"])
    await say("one", "b")
    sums = [await run_graph(total, x, thread="sum") for x in (1, 2)]
    if Path("stop").exists():
        return None
    running = run_graph(total, 4, thread="sum")
    busy = await refusal(run_graph(total, 8, thread="sum"))
    sums.append(await running)
    last = await say("one", "c")
    await plain("p")
    return {
        "one": ["".join(last["all"]), "".join(last["delta"]), last["inner"]],
        "ids": [last["seen_by"] == first["seen_by"], last["seen_by"] == other["seen_by"]],
        "two": (await say("two", "y"))["all"],
        "plain": (await plain("q"))["all"],
        "sums": sums,
        "busy": busy,
        "nested": await refusal(run_graph(nesting, 0)),
    }
