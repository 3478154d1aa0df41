"""References to code, by which a worker finds a function or a class again."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from flowscope._link import Message

#: A module's name, and a name in it.
Address = tuple[str, str]

#: The module of what has no address, which only the threads of a campaign's own process can run.
CLOSURES = "#closures"
closures: dict[int, Any] = {}


def address_of(definition: Any, is_it: Callable[[object], bool], *modules: str) -> Address | None:
    """Its own name may be that of another, as when it wraps that one, so each name is looked up."""
    own, name = getattr(definition, "__module__", ""), getattr(definition, "__qualname__", "")
    if is_it(
        functools.reduce(
            lambda outer, part: getattr(outer, part, None), name.split("."), sys.modules.get(own)
        )
    ):
        return own, name
    names = (
        (module, key, item)
        for module in modules
        for key, item in getattr(sys.modules.get(module), "__dict__", {}).copy().items()
    )
    return next(((module, key) for module, key, item in names if is_it(item)), None)


def code_fields(definition: Any, root: str, address: Address | None) -> Message:
    """A request's `code` and `site`."""
    source = getattr(definition, "__code__", None)
    site = (
        f'  File "{source.co_filename}", line {source.co_firstlineno}, in {source.co_name}' if source else ""
    )
    code = address and {
        "runtime": "python",
        "module": f"{root}#{address[0]}",
        "name": address[1],
        "ordinal": 0,
    }
    return {"code": code, "site": site}


def closure_code(body: Any) -> Message:
    closures[id(body)] = body
    return {"runtime": "python", "module": CLOSURES, "name": "closure", "ordinal": id(body)}


def split_module(module: str) -> tuple[str, str]:
    """The folder to import from, and the name to import."""
    root, _, name = module.rpartition("#")
    return root, name
