"""Names a class as `module:qualified.name`, and finds it again."""

import functools
import importlib
import sys
from typing import Any

from flowscope._errors import UnsupportedValue

GLOBAL_GENERATOR = "numpy.random.mtrand:_rand"


def class_name(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


def find_class(name: str) -> Any:
    module, _, path = name.partition(":")
    if "<locals>" in path:
        raise UnsupportedValue(
            f"A value's class, {path}, is defined inside a function of {module}. Move it to the top level."
        )
    try:
        return functools.reduce(getattr, path.split("."), importlib.import_module(module))
    except (ImportError, AttributeError) as cause:
        raise UnsupportedValue(
            f"A value's class, {module}.{path}, cannot be found by {sys.executable}: {cause}. Install its package there, or put the class back."
        ) from cause


def is_a(value: object, module: str, name: str) -> bool:
    """Imports nothing: a library that nobody has imported has no values."""
    cls = getattr(sys.modules.get(module), name, None)
    return cls is not None and isinstance(value, cls)


def is_exactly(value: object, module: str, name: str) -> bool:
    return type(value) is getattr(sys.modules.get(module), name, None)


def is_global_generator(value: object) -> bool:
    """A scikit-learn model with `random_state=None` may hold it."""
    module, _, name = GLOBAL_GENERATOR.partition(":")
    return value is not None and value is getattr(sys.modules.get(module), name, None)
