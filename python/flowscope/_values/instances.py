"""Values that are a class and fields: dataclasses, pydantic models, enums, named tuples and kinds of dict."""

from __future__ import annotations

import dataclasses
import enum
from collections import defaultdict
from datetime import datetime
from typing import TYPE_CHECKING, Any

from flowscope._errors import UnsupportedValue
from flowscope._values import stand_ins
from flowscope._values.classes import class_name, find_class, is_a
from flowscope._values.nodes import Node, python_node

if TYPE_CHECKING:
    from flowscope._values.decode import Decoder
    from flowscope._values.encode import Encoder

IMMUTABLE = (tuple, frozenset, bytes, datetime, enum.Enum)


class Keywords(dict[str, Any]):
    """A call's keyword arguments, which travel as its last argument."""


def write(value: Any, encoder: Encoder) -> Node | None:
    cls = type(value)

    def node(kind: str, fields: dict[Any, Any], **more: object) -> Node:
        return python_node(kind, **{"class": class_name(cls)}, **more, value=encoder.mapping(fields))

    if cls in stand_ins.CLASSES:
        return stand_ins.write(value, encoder)
    if cls is Keywords:
        return python_node("keywords", value=encoder.mapping(value))
    if isinstance(value, enum.Enum):
        return node("enum", {"name": value.name, "value": value.value})
    if is_a(value, "pydantic.main", "BaseModel"):
        fields = {**vars(value), **(value.__pydantic_extra__ or {}), **(value.__pydantic_private__ or {})}
        return node("pydantic", fields, given=sorted(value.model_fields_set))
    if isinstance(value, dict):
        factory = getattr(value, "default_factory", None) if isinstance(value, defaultdict) else None
        if getattr(value, "__dict__", None) or not (factory is None or isinstance(factory, type)):
            return None
        return node("dict", value, factory=factory and class_name(factory))
    if isinstance(value, tuple) and hasattr(cls, "_make") and not getattr(value, "__dict__", None):
        return node("namedtuple", dict(zip(cls._fields, value, strict=True)))
    if dataclasses.is_dataclass(cls) and not isinstance(value, list | set):
        names = [field.name for field in dataclasses.fields(cls) if hasattr(value, field.name)]
        return node(
            "dataclass", {name: getattr(value, name) for name in names} | getattr(value, "__dict__", {})
        )
    return None


def read(node: Node, decoder: Decoder, number: int | None) -> Any:
    """As pickle does, it runs no constructor and no validator: they have run once, and may not be repeatable."""
    kind = node["type"]
    if kind == "keywords":
        return decoder.fill(Keywords(), node["value"])
    if not decoder.trusted:
        return stand_ins.read(node, decoder, number)
    cls = find_class(node["class"])
    if kind == "enum":
        return cls(decoder.visit(node["value"])["value"])
    if kind == "namedtuple":
        fields = decoder.visit(node["value"])
        return tuple.__new__(cls, fields.values()) if tuple(fields) == cls._fields else cls(**fields)
    instance = decoder.share(number, cls.__new__(cls))
    if kind == "dict":
        if node["factory"]:
            instance.default_factory = find_class(node["factory"])
        return decoder.fill(instance, node["value"])
    fields = decoder.visit(node["value"])
    if kind == "pydantic":
        _fill_model(instance, fields, node["given"])
    else:
        _fill_dataclass(instance, fields)
    return instance


def _fill_dataclass(instance: Any, fields: dict[str, Any]) -> None:
    # The class may have gained a field since the value was recorded.
    for field in dataclasses.fields(instance):
        if field.name in fields:
            continue
        if field.default_factory is not dataclasses.MISSING:
            fields[field.name] = field.default_factory()
        elif field.default is not dataclasses.MISSING:
            fields[field.name] = field.default
        elif field.init:
            raise _lacks(instance, field.name)
    for name, item in fields.items():
        object.__setattr__(instance, name, item)


def _fill_model(instance: Any, fields: dict[str, Any], given: list[str]) -> None:
    cls = type(instance)
    own = {}
    for name, field in cls.model_fields.items():
        if name not in fields and field.is_required():
            raise _lacks(instance, name)
        own[name] = fields.pop(name) if name in fields else field.get_default(call_default_factory=True)
    private = {name: fields.pop(name) for name in cls.__private_attributes__ if name in fields}
    extra = cls.model_config.get("extra") == "allow"
    state = {
        "__dict__": own if extra else own | fields,
        "__pydantic_extra__": fields if extra else None,
        "__pydantic_private__": private if cls.__private_attributes__ else None,
        "__pydantic_fields_set__": set(given),
    }
    instance.__setstate__(state)


def _lacks(instance: object, name: str) -> UnsupportedValue:
    return UnsupportedValue(
        f'A recorded {type(instance).__name__} has no field "{name}". Give the field a default, or raise the version of the task that made the value.'
    )
