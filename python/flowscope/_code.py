"""References to code, by which a worker finds a function or a class again."""

from typing import Any

from flowscope._link import Message


def code_fields(definition: Any, root: str) -> Message:
    """A request's `code` and `site`. What is defined inside a function has no `code`."""
    name: str = definition.__qualname__
    source = getattr(definition, "__code__", None)
    site = f'  File "{source.co_filename}", line {source.co_firstlineno}, in {name}' if source else ""
    code = {"runtime": "python", "module": f"{root}#{definition.__module__}", "name": name, "ordinal": 0}
    return {"code": None if "<" in name else code, "site": site}


def split_module(module: str) -> tuple[str, str]:
    """The folder to import from, and the name to import."""
    root, _, name = module.rpartition("#")
    return root, name
