from __future__ import annotations

import functools
from collections.abc import Callable, Coroutine
from typing import Any, ParamSpec, Protocol, TypeVar, overload

from flowscope._campaign.scope import campaign_scope
from flowscope._future import Future
from flowscope._task import call_without_run

P = ParamSpec("P")
T = TypeVar("T")


class _Decorator(Protocol):
    @overload
    def __call__(self, fn: Callable[P, Coroutine[Any, Any, T]], /) -> Callable[P, Future[T]]: ...
    @overload
    def __call__(self, fn: Callable[P, T], /) -> Callable[P, Future[T]]: ...


@overload
def block(
    fn: Callable[P, Coroutine[Any, Any, T]], /, *, name: str | None = None
) -> Callable[P, Future[T]]: ...
@overload
def block(fn: Callable[P, T], /, *, name: str | None = None) -> Callable[P, Future[T]]: ...
@overload
def block(fn: str | None = None, /, *, name: str | None = None) -> _Decorator: ...
def block(fn: Callable[..., Any] | str | None = None, /, *, name: str | None = None) -> Any:
    """Makes a function own the tasks started inside it: it ends when they have, and cancelling it cancels them.

    It runs in the campaign's process, and its arguments and result go by reference.
    """
    if not callable(fn):
        return lambda given: block(given, name=name or fn)

    @functools.wraps(fn)
    def start(*args: Any, **kwargs: Any) -> Future[Any]:
        return start_block(name or fn.__name__, args, kwargs, functools.partial(fn, *args, **kwargs))

    return start


def start_block(
    name: str,
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    body: Callable[[], Any],
    shown_as: Callable[[Any], Any] = lambda result: result,
) -> Future[Any]:
    """The arguments and `shown_as` are only for the record."""
    advice = "Call its function directly: a task already owns the tasks that it starts."
    scope = campaign_scope(f'Block "{name}"', advice)
    return (
        call_without_run(body, (), {}) if scope is None else scope.block(name, args, kwargs, body, shown_as)
    )
