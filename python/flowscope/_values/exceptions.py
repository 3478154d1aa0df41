"""Exceptions, in the form that JavaScript's errors have, so that either language can catch the other's."""

from __future__ import annotations

import builtins
import contextlib
import functools
import os
import traceback
from typing import TYPE_CHECKING, Any

from flowscope._errors import TaskFailed, UnsupportedValue
from flowscope._rejection import NotAccepted, Rejected
from flowscope._values import validation
from flowscope._values.classes import class_name, find_class
from flowscope._values.nodes import Node

if TYPE_CHECKING:
    from flowscope._values.decode import Decoder
    from flowscope._values.encode import Encoder

HEADING = "Traceback (most recent call last):\n"
PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
#: The attribute in which an exception keeps the node that it was read from.
ORIGIN = "_flowscope_origin"
#: Flowscope's own errors have one name in both languages, and their fields each language's spelling.
OWN_CLASSES: dict[str, type[Exception]] = {
    cls.__name__: cls for cls in (TaskFailed, UnsupportedValue, Rejected, NotAccepted)
}
OWN_FIELDS = {"exitCode": "exit_code"}


def write(error: BaseException, encoder: Encoder) -> Node:
    cls = type(error)
    origin: Node | None = getattr(error, ORIGIN, None)
    name = origin["name"] if origin else cls.__name__
    message = _message(error)
    spelling = {python: script for script, python in OWN_FIELDS.items()} if cls is TaskFailed else {}
    fields = {spelling.get(key, key): item for key, item in vars(error).items() if not key.startswith("_")}
    fields |= validation.fields_of(error)
    hidden: dict[str, Any] = {key: item for key, item in vars(error).items() if key.startswith("_")}
    hidden = {key: item for key, item in hidden.items() if not key.startswith("_flowscope")}
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    if cause is not None:
        hidden["cause"] = cause
    if isinstance(getattr(error, "exceptions", None), tuple):
        hidden["errors"] = list(error.exceptions)  # type: ignore[attr-defined]
    if cls.__module__ != __name__ and cls not in OWN_CLASSES.values():
        hidden["pythonClass"] = class_name(cls)
        # OSError has more arguments than `args` holds.
        hidden["args"] = list(error.__reduce__()[1] if isinstance(error, OSError) else error.args)
    # A socket among its fields must not cost the user the exception itself.
    lenient, encoder.lenient = encoder.lenient, True
    try:
        return {
            "$": "error",
            "lineage": origin["lineage"] if origin else [base.__name__ for base in cls.__mro__[:-1]],
            "name": name,
            "message": message,
            "stack": _stack(error, f"{name}: {message}" if message else name, origin),
            "entries": [[key, encoder.child(key, item)] for key, item in fields.items()],
            "hidden": [[key, encoder.child(key, item)] for key, item in hidden.items()],
        }
    finally:
        encoder.lenient = lenient


def _message(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"The code called sys.exit({error.code!r}). Return a value, or raise an exception."
    try:
        return str(error)
    except Exception:
        return "(its __str__ failed)"


def _stack(error: BaseException, title: str, origin: Node | None) -> str:
    """It leads with the exception. The frames in the process that first raised it follow those in this one."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith((PACKAGE, "<frozen importlib"))]
    while own and own[0].filename.startswith(os.path.join(os.path.dirname(os.__file__), "asyncio")):
        own.pop(0)
    lines = traceback.format_list(own)
    if isinstance(error, SyntaxError) and error.filename:
        lines += traceback.format_exception_only(error)[:-1]
    earlier = (origin and origin["stack"]) or ""
    if origin and HEADING not in earlier:
        return earlier or title
    notes = "".join(f"\n{note}" for note in getattr(error, "__notes__", ()))
    body = "".join(lines) + earlier.partition(HEADING)[2]
    return f"{title}{notes}\n{HEADING}{body}".rstrip("\n") if body else title + notes


def read(node: Node, decoder: Decoder, number: int | None) -> BaseException:
    named = dict(node["hidden"]).get("pythonClass")
    cls = _class_of(named, node, decoder.trusted)
    if validation.is_pydantic(cls):
        rebuilt = validation.rebuild({key: _leniently(decoder, item) for key, item in node["entries"]})
        vars(rebuilt)[ORIGIN] = {key: node[key] for key in ("name", "lineage", "stack")}
        return decoder.share(number, rebuilt)
    error = decoder.share(number, cls.__new__(cls) if not _is_group(cls) else _stand_in(node["name"])())
    fields = {key: _leniently(decoder, item) for key, item in (*node["entries"], *node["hidden"])}
    fields.pop("pythonClass", None)
    args = fields.pop("args", None) if named else None
    error.args = (node["message"],) if args is None or cls.__module__ == __name__ else tuple(args)
    if _is_group(cls):
        error = cls(*error.args)
    # Built-in exceptions keep their arguments in slots too, which their messages are made from.
    base = next(base for base in cls.__mro__ if base.__module__ == "builtins")
    with contextlib.suppress(TypeError):
        if base is not cls and issubclass(base, OSError):
            base.__init__(error, *error.args)
        elif base is cls and args is not None and not _is_group(cls):
            error = decoder.share(number, cls(*args))
    cause = fields.pop("cause", None)
    error.__cause__ = cause if isinstance(cause, BaseException) else None
    spelling = OWN_FIELDS if cls is TaskFailed else {}
    vars(error).update({spelling.get(key, key): item for key, item in fields.items()})
    vars(error)[ORIGIN] = {key: node[key] for key in ("name", "lineage", "stack")}
    return error


def _class_of(named: str | None, node: Node, trusted: bool) -> type[BaseException]:
    if named is None:
        return OWN_CLASSES.get(node["name"]) or _stand_in(node["name"])
    try:
        found = find_class(named) if trusted else vars(builtins).get(named.removeprefix("builtins:"))
    except UnsupportedValue:
        return _stand_in(node["name"])
    # It would otherwise end the process that only waited for the task.
    return found if isinstance(found, type) and issubclass(found, Exception) else _stand_in(node["name"])


def _is_group(cls: type) -> bool:
    return any(base.__name__ == "BaseExceptionGroup" for base in cls.__mro__)


def _leniently(decoder: Decoder, node: Any) -> Any:
    try:
        return decoder.visit(node)
    except Exception as error:
        return f"[unreadable: {error}]"


@functools.cache
def _stand_in(name: str) -> type[Exception]:
    """For a class that this process does not have, such as one of JavaScript's."""
    return type(name, (Exception,), {})
