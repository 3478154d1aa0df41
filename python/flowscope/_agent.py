from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any

from flowscope._code import address_of
from flowscope._context import scope_for
from flowscope._future import Future
from flowscope._link import Message, without_none
from flowscope._loop import HOOKS, loops_of
from flowscope._options import AMOUNT, TEXT, VERSION, Version, check
from flowscope._task import call_without_run


class Agent:
    """A resident object. Its public methods are its actions, and run one at a time.

    It may define `on_startup`, which runs at the start and at each resume, and `on_shutdown`.
    """

    #: Recorded after every action, and restored on resume. Anything else is for `on_startup` to rebuild.
    state: Any = None


class Handle:
    """An agent's actions, each of which gives a future. It can be passed to tasks and to other agents."""

    def __init__(self, data: Message, instance: object = None) -> None:
        self._data = data
        self._instance = instance

    def __getattr__(self, action: str) -> Callable[..., Future[Any]]:
        if action.startswith("_"):
            raise AttributeError(action)
        name, actions = self._data["name"], self._data["actions"]
        if action == "state":
            raise AttributeError(
                "An agent's state cannot be read through its handle. Add a method that returns it."
            )
        if actions is not None and action not in actions:
            raise AttributeError(no_such_action(name, action, actions))

        def call(*args: Any, **kwargs: Any) -> Future[Any]:
            scope = scope_for(f"{name}.{action}")
            if scope is None:
                return call_without_run(getattr(self._instance, action), args, kwargs)
            return scope.submit(
                {"kind": "action", "name": action, "service": self._data["uid"]}, args, kwargs
            )

        return call

    def __repr__(self) -> str:
        return f"<Handle of {self._data['name']} ({self._data['uid']})>"


class Launch:
    """Await it for the handle, or call `result()` in code that is not async."""

    def __init__(self, uid: Future[str], handle: Callable[[str], Handle]) -> None:
        self._uid = uid
        self._handle = handle

    def result(self) -> Handle:
        return self._handle(self._uid.result())

    def __await__(self) -> Generator[Any, None, Handle]:
        return self._handle((yield from self._uid.__await__()))


def launch(
    cls: type,
    /,
    *,
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    backend: str | None = None,
    name: str | None = None,
    version: Version | None = None,
    gpus: float | None = None,
) -> Launch:
    """Starts an agent that lives until the run ends. Calls on the handle queue until it has started."""
    if not isinstance(cls, type):
        raise TypeError(f"launch() needs a class, and got {cls!r}. Give its arguments as args=[…].")
    for key, value, rule in (("backend", backend, TEXT), ("name", name, TEXT), ("version", version, VERSION)):
        check("launch()", key, value, rule)
    check("launch()", "gpus", gpus, AMOUNT)
    check("launch()", "args", args, ("a list or a tuple", lambda x: isinstance(x, list | tuple)))
    data = {"name": name or cls.__name__, "actions": actions_of(cls)}
    scope = scope_for("launch()")
    if scope is None:
        instance = cls(*args, **(kwargs or {}))
        started = call_without_run(getattr(instance, "on_startup", lambda: None), (), {})
        return Launch(started, lambda _: Handle({"uid": "", **data}, instance))
    request = without_none(kind="service", name=data["name"], backend=backend, version=version, gpus=gpus)
    uid = scope.submit(
        request | scope.code_fields(cls, cls, address_of(cls, lambda found: found is cls), backend),
        tuple(args),
        dict(kwargs or {}),
    )
    return Launch(uid, lambda given: Handle({"uid": given, **data}))


def actions_of(cls: type) -> list[str]:
    others = {*HOOKS, *loops_of(cls)}
    public = (name for name in dir(cls) if not name.startswith("_") and name not in others)
    return [name for name in public if callable(getattr(cls, name, None))]


def no_such_action(agent: str, action: str, actions: list[str]) -> str:
    return f'The agent {agent} has no action "{action}". Its actions are: {", ".join(actions) or "none"}.'
