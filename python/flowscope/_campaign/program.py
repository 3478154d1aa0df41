"""What a file gives to run: a campaign, or a graph as a campaign with one cycle for each turn."""

from __future__ import annotations

import asyncio
import functools
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, Protocol

from flowscope._backends import Backend, processes
from flowscope._campaign.definition import Campaign
from flowscope._campaign.settings import Issue, Settings, settings_of, unset_by_default
from flowscope._errors import TaskFailed
from flowscope._link import Message, without_none


class Program(Protocol):
    def about(self) -> Message: ...
    def check(self, given: dict[str, Any]) -> tuple[dict[str, Any], list[Issue]]: ...
    def prepare(self, settings: dict[str, Any]) -> tuple[Mapping[str, Backend], Callable[..., Any]]:
        """Gives the backends, and the function to run. `settings` are as `check` gave them, but for kept defaults."""


class CampaignProgram:
    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._class = campaign.settings_class
        self._settings: Settings = settings_of(self._class)
        self._given: dict[str, Any] = {}
        self._made: Any = None

    def about(self) -> Message:
        campaign = self._campaign
        limits, notify = campaign.limits or {}, campaign.notify
        return without_none(
            name=campaign.name,
            isGraph=False,
            schema=unset_by_default(self._settings.schema()),
            ignore=list(campaign.ignore),
            onChange=campaign.on_change,
            limits={
                key.replace("_h", "H"): float(limit) for key, limit in limits.items() if limit is not None
            },
            notify=notify if notify is None or isinstance(notify, str) else list(notify),
        )

    def check(self, given: dict[str, Any]) -> tuple[dict[str, Any], list[Issue]]:
        self._given = given
        self._made, issues = self._settings.make(given)
        values = {} if issues else self._settings.dump(self._made)
        return {key: value for key, value in values.items() if value is not None or key in given}, issues

    def prepare(self, settings: dict[str, Any]) -> tuple[Mapping[str, Backend], Callable[[], Any]]:
        # Only these, since a validator may not give the same when it is run on its own result.
        checked = self._settings.dump(self._made)
        kept = {
            key: value
            for key, value in settings.items()
            if key not in self._given and value != checked.get(key)
        }
        if kept and (issues := self.check(self._given | kept)[1]):
            raise ValueError(
                f"The settings that the run had no longer fit: {issues[0]['message']} Give them anew."
            )
        declared, fn = self._campaign.backends, self._campaign.fn
        backends = (declared(self._made) if callable(declared) else declared) or {"processes": processes()}
        for name, backend in backends.items():
            if not isinstance(backend, Backend):
                raise TypeError(
                    f'The backend "{name}" is not one. Write backends as {{"name": processes(workers=2)}}.'
                )
        return backends, functools.partial(fn, self._made) if self._class else fn


def program_in(
    module: ModuleType, name: str | None, exported: str | None, loop: asyncio.AbstractEventLoop
) -> Program:
    found = list(dict.fromkeys(item for item in vars(module).values() if isinstance(item, Campaign)))
    own = [one for one in found if one.fn.__module__ == module.__name__]
    chosen = [one for one in found if one.name == name] or own or found
    if len(chosen) > 1 and not exported:
        names = ", ".join(one.name for one in chosen)
        raise TaskFailed(
            "submission", f"{module.__file__} has several campaigns. Choose one with --graph: {names}."
        )
    if chosen and not exported:
        return CampaignProgram(chosen[0])
    if not exported and "langgraph" not in sys.modules:
        raise TaskFailed(
            "submission", f"{module.__file__} has no campaign and no graph. Put @campaign above a function."
        )
    from flowscope._langgraph.graph_program import graph_program

    return graph_program(module, name, exported, loop)
