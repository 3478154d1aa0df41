from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import Any, TypeVar

Method = TypeVar("Method", bound=Callable[[Any], Any])

HOOKS = ("on_startup", "on_shutdown")
MARK = "_flowscope_interval"


def loop(method: None = None, /, *, interval: float | None = None) -> Callable[[Method], Method]:
    """Has an agent run this method again and again, between its actions.

    `interval` is the wait after each tick, in seconds.
    """
    if method is not None or not isinstance(interval, int | float) or not 0 <= interval < math.inf:
        raise TypeError("A loop needs an interval of 0 or more, as in @loop(interval=0.5).")

    def mark(fn: Method) -> Method:
        if not inspect.isfunction(fn) or fn.__name__ in HOOKS:
            name = getattr(fn, "__name__", repr(fn))
            raise TypeError(f"{name} cannot be a loop. Put @loop on a plain method of its own.")
        try:
            inspect.signature(fn).bind(None)
        except TypeError:
            raise TypeError(
                f"The loop {fn.__name__} must take only self. Each call is one tick, and the run repeats it until shutdown."
            ) from None
        setattr(fn, MARK, float(interval))
        return fn

    return mark


def loops_of(cls: type) -> dict[str, float]:
    """The interval of each, by name. A loop stays one when it is overridden."""
    members = (member for base in reversed(cls.__mro__) for member in vars(base).items())
    return {name: getattr(fn, MARK) for name, fn in members if inspect.isfunction(fn) and hasattr(fn, MARK)}
