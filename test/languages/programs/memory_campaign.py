"""A campaign that fills its own store before its cycles, and reads it after."""

from langgraph.store.memory import InMemoryStore
from memory import builder

from flowscope import campaign
from flowscope.langgraph import run_graph


@campaign
async def memory():
    store = InMemoryStore(index={"dims": 2, "embed": lambda texts: [[float("3" in one), 1] for one in texts]})
    graph = builder.compile(store=store)
    store.put(("lab",), "count", {"n": 10}, index=False)
    await run_graph(graph, {"say": "measure count"})
    between = store.get(("lab",), "count").value["n"]
    store.put(("lab",), "count", {"n": between * 2}, index=False)
    seen = (await run_graph(graph, {"say": "count fail"}))["seen"]
    await run_graph(graph, {"say": "count"})
    nearest = store.search(("lab",), query="3")[0]
    last = store.get(("lab",), "count").value["n"]
    return {"between": between, "seen": seen, "last": last, "score": nearest.score > 0}
