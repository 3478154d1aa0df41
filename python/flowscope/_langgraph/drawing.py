from typing import Any

from flowscope._langgraph.channels import state_keys
from flowscope._link import Message

#: A drawing simulates the graph, so it is kept with the graph for its later cycles.
DRAWING = "_flowscope_drawing"


def drawing_of(graph: Any) -> Message:
    if DRAWING not in vars(graph):
        vars(graph)[DRAWING] = _draw(graph)
    return {"name": graph.name, **vars(graph)[DRAWING], "keys": state_keys(graph)}


def _draw(graph: Any) -> Message:
    try:
        drawn = graph.get_graph(xray=True)
        ids, edges = list(drawn.nodes), drawn.edges
    except Exception:
        # LangGraph cannot draw every graph that it can run.
        ids, edges = list(graph.nodes), []
    return {
        "nodes": [{"id": node, "name": node.rpartition(":")[2]} for node in ids],
        "edges": [
            {"source": edge.source, "target": edge.target, "conditional": bool(edge.conditional)}
            for edge in edges
        ],
    }
