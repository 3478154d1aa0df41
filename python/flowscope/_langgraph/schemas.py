"""A graph's declared types, by which text and JSON from a flag, a form or an edit become its values."""

from __future__ import annotations

import typing
from typing import Annotated, Any

from langchain_core.messages import convert_to_messages
from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError

from flowscope._campaign.settings import Issue, issues_in, with_definitions
from flowscope._link import Message
from flowscope._values import langchain


def type_of(graph: Any, key: str) -> Any:
    builder = getattr(graph, "builder", None)
    for schema, channels in getattr(builder, "schemas", {}).items():
        if key not in channels or key == "__root__":
            continue
        if isinstance(schema, type) and issubclass(schema, BaseModel):
            field = schema.model_fields[key]
            return Annotated[(field.annotation, *field.metadata)] if field.metadata else field.annotation
        return typing.get_type_hints(schema).get(key, Any)
    return Any


def is_messages(graph: Any, key: str) -> bool:
    return (
        key == "messages"
        and typing.get_args(type_of(graph, key)) != (str,)
        and type_of(graph, key) is not str
    )


def json_schema(graph: Any, key: str) -> Message:
    try:
        schema = TypeAdapter(type_of(graph, key)).json_schema()
    except (PydanticUserError, TypeError):
        # A class of the user's own has none, and the graph runs all the same.
        return {}
    found: Message = with_definitions({"$defs": schema.pop("$defs", {}), "properties": {key: schema}})[
        "properties"
    ][key]
    return found


def converted(graph: Any, key: str, value: Any) -> tuple[Any, list[Issue]]:
    try:
        if is_messages(graph, key) and isinstance(value, list):
            return convert_to_messages([_message(one) for one in value]), []
        return TypeAdapter(type_of(graph, key)).validate_python(value), []
    except ValidationError as error:
        return value, issues_in(error, key)
    except (PydanticUserError, TypeError):
        return (float(value) if type_of(graph, key) is float else value), []
    except (ValueError, NotImplementedError) as error:
        return value, [{"path": [key], "message": str(error).splitlines()[0]}]


def _message(given: Any) -> Any:
    """The window shows a message with its class."""
    return (
        langchain.read("message", dict(given), True)
        if isinstance(given, dict) and "class" in given
        else given
    )


def context_of(graph: Any, given: Any) -> Any:
    schema = graph.context_schema
    return schema(**given) if isinstance(given, dict) and isinstance(schema, type) else given
