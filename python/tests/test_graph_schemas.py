from langgraph.graph import START, StateGraph
from pydantic import BaseModel
from typing_extensions import TypedDict

from flowscope._langgraph.schemas import json_schema


class Bath(BaseModel):
    kelvin: float = 300


class Notes(TypedDict):
    author: str


class State(TypedDict):
    bath: Bath
    notes: Notes
    either: Bath | Notes | None


def test_only_a_model_shows_the_keys_outside_which_an_input_loses_values():
    graph = StateGraph(State).add_node("rest", lambda _: {}).add_edge(START, "rest").compile()
    assert list(json_schema(graph, "bath")["properties"]) == ["kelvin"]
    assert "properties" not in json_schema(graph, "notes")
    assert ["properties" in option for option in json_schema(graph, "either")["anyOf"]] == [
        True,
        False,
        False,
    ]
