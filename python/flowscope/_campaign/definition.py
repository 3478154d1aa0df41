from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, overload

from flowscope._backends import Backend
from flowscope._options import AMOUNT, TEXT, Rule, check

Backends = Mapping[str, Backend] | Callable[[Any], Mapping[str, Backend]]
OnChange = Literal["stop", "keep", "rerun"]
Limits = Mapping[str, float | None]
Hook = str | Sequence[str]

_WHOLE: Rule = ("a whole number from 0", lambda x: AMOUNT[1](x) and x == int(x))
_LIMITS = {"tokens": _WHOLE, "cost": AMOUNT, "core_hours": AMOUNT, "tasks": _WHOLE}


@dataclass(frozen=True, eq=False)
class Campaign:
    """A program with its settings and backends. Calling it calls the plain function, for tests."""

    fn: Callable[..., Any]
    name: str
    backends: Backends | None = None
    ignore: Sequence[str] = ()
    on_change: OnChange | None = None
    limits: Limits | None = None
    notify: Hook | None = field(default=None, repr=False)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.fn(*args, **kwargs)

    @property
    def settings_class(self) -> Any:
        """The annotation of its parameter, if it has one."""
        names = list(inspect.signature(self.fn).parameters)
        found = typing.get_type_hints(self.fn).get(names[0]) if names else None
        if len(names) > 1 or (names and found is None):
            raise TypeError(
                f'The campaign "{self.name}" may have one parameter, with a dataclass or a pydantic model as its type: def {self.fn.__name__}(settings: Settings).'
            )
        return found


@overload
def campaign(fn: Callable[..., Any], /) -> Campaign: ...
@overload
def campaign(
    *,
    name: str | None = None,
    backends: Backends | None = None,
    compare: Mapping[str, Sequence[str]] | None = None,
    on_change: OnChange | None = None,
    limits: Limits | None = None,
    notify: Hook | None = None,
) -> Callable[[Callable[..., Any]], Campaign]: ...
def campaign(
    fn: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    backends: Backends | None = None,
    compare: Mapping[str, Sequence[str]] | None = None,
    on_change: OnChange | None = None,
    limits: Limits | None = None,
    notify: Hook | None = None,
) -> Any:
    """Makes a function a campaign, for `flowscope run`.

    `backends` is a dict by name, whose first is the default, or a function that makes one from the settings.
    `compare={"ignore": [paths]}` lists what may differ between the results of runs that agree.
    `limits` has any of `tokens`, `cost`, `core_hours` and `tasks`. At one, the run is paused until it is raised.
    `notify` is a webhook's URL or a command's argv, and hears of a question, a limit, a failure and an ending.
    """
    check("campaign()", "its function", fn, ("a function, with options given by name", callable))
    check("campaign()", "name", name, TEXT)
    check(
        "campaign()",
        "backends",
        backends,
        ("a dict or a function", lambda x: isinstance(x, Mapping) or callable(x)),
    )
    check("campaign()", "compare", compare, ('{"ignore": [paths]}', _is_compare))
    check(
        "campaign()",
        "on_change",
        on_change,
        ('"stop", "keep" or "rerun"', typing.get_args(OnChange).__contains__),
    )
    check(
        "campaign()", "limits", limits, ('a dict, such as {"tasks": 200}', lambda x: isinstance(x, Mapping))
    )
    for key, limit in (limits or {}).items():
        if key not in _LIMITS:
            raise TypeError(f'campaign() has no limit "{key}". Its limits are {", ".join(_LIMITS)}.')
        check("campaign()'s limits", key, limit, _LIMITS[key])
    # Not by `check`, whose error would quote the URL.
    if not (notify is None or isinstance(notify, str) or _is_argv(notify)):
        raise TypeError(
            'campaign(): notify must be a URL, or a command as a list of texts: ["./tell-me.sh", "now"].'
        )

    def define(given: Callable[..., Any]) -> Campaign:
        ignore = (compare or {}).get("ignore", ())
        return Campaign(given, name or given.__name__, backends, ignore, on_change, limits, notify)

    return define(fn) if fn else define


def _is_compare(value: object) -> bool:
    return isinstance(value, Mapping) and all(
        key == "ignore" and isinstance(paths, list | tuple) for key, paths in value.items()
    )


def _is_argv(value: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(word, str) for word in value)
