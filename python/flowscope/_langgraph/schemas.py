"""A graph's declared types, by which text and JSON from a flag, a form or an edit become its values."""

from __future__ import annotations

import dataclasses
import enum
import typing
from typing import Annotated, Any

from langchain_core.messages import BaseMessage, convert_to_messages
from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError

from flowscope._campaign.settings import Issue, issues_in, plain, schema_generator, with_definitions
from flowscope._link import Message, without_none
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


def is_reduced(graph: Any, key: str) -> bool:
    return _reducer_of(graph, key) is not None


def _reducer_of(graph: Any, key: str) -> Any:
    channel = graph.channels[key]
    reducer = getattr(channel, "operator", None) or getattr(channel, "reducer", None)
    return getattr(reducer, "func", reducer)


def _holds_message_objects(graph: Any, key: str) -> bool:
    """Many a graph keeps its messages as plain dicts."""

    def mentions(hint: Any) -> bool:
        is_message = isinstance(hint, type) and not typing.get_args(hint) and issubclass(hint, BaseMessage)
        return is_message or any(map(mentions, typing.get_args(hint)))

    reducer = _reducer_of(graph, key)
    return getattr(reducer, "__name__", None) in ("add_messages", "_add_messages") or mentions(
        type_of(graph, key)
    )


def declared(cls: Any, key: str) -> Message:
    """A field's `description` and `default`, where a dataclass or a pydantic model has them."""
    if isinstance(cls, type) and issubclass(cls, BaseModel) and key in cls.model_fields:
        field = cls.model_fields[key]
        description, default = field.description, field.default
        has_default = not field.is_required() and field.default_factory is None
    elif own := getattr(cls, "__dataclass_fields__", {}).get(key):
        description, default = own.metadata.get("description"), own.default
        has_default = default is not dataclasses.MISSING
    else:
        return {}
    is_simple = has_default and isinstance(default, str | int | float | enum.Enum)
    return without_none(description=description, default=plain(default) if is_simple else None)


def json_schema(graph: Any, key: str) -> Message:
    try:
        hint = type_of(graph, key)
        schema = TypeAdapter(hint).json_schema(schema_generator=schema_generator())
    except (PydanticUserError, TypeError):
        # A class of the user's own has none, and the graph runs all the same.
        return {}
    found: Message = with_definitions({"$defs": schema.pop("$defs", {}), "properties": {key: schema}})[
        "properties"
    ][key]
    # Only a model drops the keys that it does not name. Any other's must not be refused as typos.
    models = {one.__name__ for one in (hint, *typing.get_args(hint)) if isinstance(one, type(BaseModel))}
    for option in (found, *found.get("anyOf", ())):
        if option.get("title") not in models:
            option.pop("properties", None)
    return found


def converted(graph: Any, key: str, value: Any) -> tuple[Any, list[Issue]]:
    try:
        if isinstance(value, list) and _holds_message_objects(graph, key):
            return convert_to_messages([_message(one) for one in value]), []
        if isinstance(value, list) and is_messages(graph, key):
            value = [_message(one) for one in value]
        return _with_extras(TypeAdapter(type_of(graph, key)).validate_python(value), value), []
    except ValidationError as error:
        return value, issues_in(error, key)
    except (PydanticUserError, TypeError):
        return (float(value) if type_of(graph, key) is float else value), []
    except (ValueError, NotImplementedError) as error:
        return value, [{"path": [key], "message": str(error).splitlines()[0]}]


def _with_extras(made: Any, given: Any) -> Any:
    """Pydantic drops the keys that a TypedDict does not declare, and LangGraph does not."""
    if type(made) is dict and type(given) is dict and made.keys() <= given.keys():
        return given | {key: _with_extras(item, given[key]) for key, item in made.items()}
    if type(made) is list and type(given) is list and len(made) == len(given):
        return list(map(_with_extras, made, given))
    return made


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
