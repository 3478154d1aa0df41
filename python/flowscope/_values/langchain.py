"""LangChain's messages and LangGraph's commands, with the fields that they have in JavaScript."""

from __future__ import annotations

import importlib.util
import re
from typing import TYPE_CHECKING, Any

from flowscope._values.classes import find_class, is_a, is_exactly
from flowscope._values.nodes import Node, custom_node
from flowscope._values.stand_ins import Fields

if TYPE_CHECKING:
    from flowscope._values.encode import Encoder

MESSAGES = "langchain_core.messages"
TYPES = "langgraph.types"
#: A record chooses what is called, so one that is not trusted chooses among these.
COMMANDS = ("Command", "Send", "Overwrite")
MESSAGE_CLASS = re.compile(r"(AI|Chat|Function|Human|System|Tool)Message(Chunk)?|RemoveMessage")


def is_message(value: object) -> bool:
    return is_a(value, f"{MESSAGES}.base", "BaseMessage") and type(value).__module__.startswith(MESSAGES)


def write(value: Any, encoder: Encoder) -> Node | None:
    fields: dict[str, Any]
    if is_message(value):
        kind = "message"
        fields = {"class": type(value).__name__, **{name: item for name, item in value if name != "type"}}
    elif is_exactly(value, TYPES, "Command"):
        kind = "Command"
        goto = list(value.goto) if isinstance(value.goto, tuple | list) else value.goto
        fields = {"graph": value.graph, "update": value.update, "resume": value.resume, "goto": goto}
    elif is_exactly(value, TYPES, "Send"):
        timeout = {"timeout": value.timeout} if getattr(value, "timeout", None) else {}
        return custom_node("Send", encoder.mapping({"node": value.node, "args": value.arg, **timeout}))
    elif is_exactly(value, TYPES, "Overwrite"):
        return custom_node("Overwrite", encoder.mapping({"value": value.value}))
    else:
        return None
    return custom_node(kind, encoder.mapping({key: item for key, item in fields.items() if item is not None}))


def read(kind: str, fields: dict[str, Any], trusted: bool) -> Any:
    if not (trusted or _can_build(kind, fields)):
        return Fields({"$": "custom", "type": kind}, fields)
    if kind == "message":
        cls = find_class(f"{MESSAGES}:{fields.pop('class')}")
        if cls.__name__ == "RemoveMessage":
            return cls(id=fields["id"])
        return cls(**{key: item for key, item in fields.items() if item is not None})
    cls = find_class(f"{TYPES}:{kind}")
    if kind == "Send":
        timeout = {"timeout": fields["timeout"]} if trusted and "timeout" in fields else {}
        return cls(fields["node"], fields.get("args"), **timeout)
    if kind == "Command" and fields.get("goto") == []:
        del fields["goto"]
    return cls(**fields)


def _can_build(kind: str, fields: dict[str, Any]) -> bool:
    if kind == "message":
        return bool(MESSAGE_CLASS.fullmatch(fields["class"]) and importlib.util.find_spec("langchain_core"))
    return kind in COMMANDS and importlib.util.find_spec("langgraph") is not None
