"""LangGraph in a campaign: see docs/python.md. Importing this needs `langgraph`."""

from flowscope._langgraph.adapter import as_node, as_tool, handoff_tool
from flowscope._langgraph.run_graph import run_graph

__all__ = ["as_node", "as_tool", "handoff_tool", "run_graph"]
