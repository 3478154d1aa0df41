"""A campaign's settings: their JSON Schema for flags and the form, and their making from what was given."""

from __future__ import annotations

import dataclasses
import enum
import os
import types
import typing
from pathlib import Path
from typing import Any, Protocol, TypedDict

from flowscope._link import Message
from flowscope._values.nodes import MAX_SAFE_INTEGER

JSON_TYPES = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    Path: "string",
    type(None): "null",
}
WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text", Path: "a path"}


class Issue(TypedDict):
    path: list[str | int]
    message: str


class Settings(Protocol):
    def schema(self) -> Message: ...
    def make(self, given: dict[str, Any]) -> tuple[Any, list[Issue]]: ...
    def dump(self, made: Any) -> dict[str, Any]: ...


@dataclasses.dataclass
class NoSettings:
    pass


def settings_of(cls: Any) -> Settings:
    if hasattr(cls, "model_json_schema"):
        return ModelSettings(cls)
    if cls is None or dataclasses.is_dataclass(cls):
        return DataclassSettings(cls or NoSettings)
    raise TypeError(f"A campaign's settings must be a dataclass or a pydantic model, and {cls!r} is neither.")


class ModelSettings:
    """Its settings have the names that the model takes, which may be aliases."""

    def __init__(self, cls: Any) -> None:
        self._class = cls
        self._keys = {
            name: field.validation_alias if isinstance(field.validation_alias, str) else name
            for name, field in cls.model_fields.items()
        }

    def schema(self) -> Message:
        schema = with_definitions(self._class.model_json_schema(schema_generator=schema_generator()))
        for name, field in self._class.model_fields.items():
            if field.default_factory and not getattr(field, "default_factory_takes_validated_data", False):
                schema["properties"][self._keys[name]]["default"] = plain(field.default_factory())
        return schema

    def make(self, given: dict[str, Any]) -> tuple[Any, list[Issue]]:
        try:
            return self._class.model_validate(given), []
        except ValueError as error:
            return None, issues_in(error)

    def dump(self, made: Any) -> dict[str, Any]:
        return {key: plain(getattr(made, name)) for name, key in self._keys.items()}


class DataclassSettings:
    def __init__(self, cls: Any) -> None:
        self._class = cls
        self._fields = [field for field in dataclasses.fields(cls) if field.init]
        self._hints = typing.get_type_hints(cls)

    def schema(self, within: tuple[Any, ...] = ()) -> Message:
        """`within` are the dataclasses that hold this one."""
        properties = {}
        for field in self._fields:
            default = (
                field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
            )
            described = field.metadata.get("description", field.metadata.get("help"))
            properties[field.name] = {
                **_schema_of(self._hints[field.name], (*within, self._class)),
                **({} if default is dataclasses.MISSING else {"default": plain(default)}),
                **({"description": described} if described else {}),
            }
        required = [name for name, schema in properties.items() if "default" not in schema]
        return {"type": "object", "properties": properties, "required": required}

    def make(self, given: dict[str, Any]) -> tuple[Any, list[Issue]]:
        values = {}
        issues = [
            Issue(path=[name], message="It is required.")
            for name in self.schema()["required"]
            if name not in given
        ]
        for name, value in given.items():
            try:
                values[name] = _converted(value, self._hints[name])
            except (KeyError, TypeError, ValueError) as error:
                issues.append({"path": [name], "message": str(error)})
        try:
            return (None if issues else self._class(**values)), issues
        except (ValueError, AssertionError) as error:
            return None, issues_in(error)

    def dump(self, made: Any) -> dict[str, Any]:
        return {field.name: plain(getattr(made, field.name)) for field in self._fields}


def schema_generator() -> type:
    """A schema has one name for each field. A model that takes other keys too must not have them refused as typos."""
    from pydantic.json_schema import GenerateJsonSchema

    class Generator(GenerateJsonSchema):
        def model_schema(self, schema: Any) -> dict[str, Any]:
            cls, made = schema["cls"], super().model_schema(schema)
            aliases = [field.validation_alias for field in cls.model_fields.values()]
            by_name = cls.model_config.get("populate_by_name") or cls.model_config.get("validate_by_name")
            renamed = any(alias and (by_name or not isinstance(alias, str)) for alias in aliases)
            validators = cls.__pydantic_decorators__.model_validators.values()
            if renamed or any(validator.info.mode != "after" for validator in validators):
                made.setdefault("additionalProperties", True)
            return made

    return Generator


def issues_in(error: Exception, *within: str) -> list[Issue]:
    if not hasattr(error, "errors"):
        return [{"path": [*within], "message": str(error)}]
    return [
        {"path": [*within, *issue["loc"]], "message": issue["msg"].removeprefix("Value error, ")}
        for issue in error.errors()
    ]


def with_definitions(schema: Message) -> Message:
    """Writes out the references at a property's top, so that an enum shows its choices."""

    def resolved(option: Message) -> Message:
        name = option.get("$ref", "").rpartition("/")[2]
        own = {key: item for key, item in option.items() if key != "$ref"}
        return {**schema["$defs"][name], **own} if name in schema.get("$defs", {}) else option

    def field(given: Message) -> Message:
        return resolved(given) | (
            {"anyOf": [resolved(one) for one in given["anyOf"]]} if "anyOf" in given else {}
        )

    return schema | {"properties": {key: field(item) for key, item in schema.get("properties", {}).items()}}


def unset_by_default(schema: Message) -> Message:
    """A setting whose default is None is left empty in a form, and its other type says how to type it."""

    def field(given: Message) -> Message:
        if given.get("default", True) is not None:
            return given
        options = [one for one in given.get("anyOf", ()) if one.get("type") != "null"]
        return {key: item for key, item in given.items() if key != "default"} | (
            {"anyOf": options} if options else {}
        )

    return schema | {"properties": {key: field(item) for key, item in schema["properties"].items()}}


def plain(value: Any) -> Any:
    """As it would be typed. A secret of pydantic's stays hidden."""
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if isinstance(value, float) and value.is_integer() and abs(value) <= MAX_SAFE_INTEGER:
        # The engine compares a run's settings with today's as plain numbers.
        return int(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple | set | frozenset):
        return [
            plain(item) for item in (sorted(value, key=repr) if isinstance(value, set | frozenset) else value)
        ]
    if dataclasses.is_dataclass(value) or hasattr(value, "model_dump"):
        value = vars(value) if hasattr(value, "__dict__") else dataclasses.asdict(typing.cast(Any, value))
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _choices(hint: Any) -> list[Any] | None:
    if typing.get_origin(hint) is typing.Literal:
        return list(typing.get_args(hint))
    return list(hint) if isinstance(hint, enum.EnumMeta) else None


def _options(hint: Any) -> tuple[Any, ...]:
    return typing.get_args(hint) if typing.get_origin(hint) in (typing.Union, types.UnionType) else ()


def _schema_of(hint: Any, within: tuple[Any, ...]) -> Message:
    if choices := _choices(hint):
        return {"enum": plain(choices)}
    if options := _options(hint):
        return {"anyOf": [_schema_of(option, within) for option in options]}
    if isinstance(hint, type) and dataclasses.is_dataclass(hint) and hint not in within:
        return DataclassSettings(hint).schema(within)
    return {} if hint is Any else {"type": JSON_TYPES.get(hint, "object")}


def _converted(value: Any, hint: Any) -> Any:
    """From JSON's types to the declared one."""
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if choices := _choices(hint):
        if plain(value) not in plain(choices):
            raise ValueError(f"It must be one of {', '.join(map(str, plain(choices)))}.")
        return choices[plain(choices).index(plain(value))]
    if options := _options(hint):
        return _first_fit(value, options)
    if origin in JSON_TYPES:
        fits = {float: (int, float), Path: (str,)}.get(origin, (origin,))
        if type(value) not in fits:
            raise TypeError(f"It must be {WANTED.get(origin, 'null')}.")
        return None if value is None else origin(value)
    if origin in (list, set, frozenset, tuple):
        if not isinstance(value, list | tuple):
            raise TypeError("It must be a list, such as [1, 2].")
        fixed = origin is tuple and parts and parts[-1] is not ...
        if fixed and len(parts) != len(value):
            raise ValueError(f"It must have {len(parts)} items.")
        return origin(
            _converted(item, parts[i if fixed else 0] if parts else Any) for i, item in enumerate(value)
        )
    if origin is dict or dataclasses.is_dataclass(origin):
        if not isinstance(value, dict):
            raise TypeError('It must be an object, such as {"key": 1}.')
        if origin is dict:
            key_type, item_type = parts or (Any, Any)
            return {
                key_type(key) if key_type in (int, float) else key: _converted(item, item_type)
                for key, item in value.items()
            }
        hints = typing.get_type_hints(origin)
        return typing.cast(Any, origin)(
            **{key: _converted(item, hints.get(key, Any)) for key, item in value.items()}
        )
    return value


def _first_fit(value: Any, options: tuple[Any, ...]) -> Any:
    errors = []
    for option in sorted(options, key=lambda one: one is not type(value)):
        try:
            return _converted(value, option)
        except (TypeError, ValueError) as error:
            errors.append(error)
    raise errors[0]
