"""What the engine needs to know to plan an edit of the state (engine/graphs/edits), and the making of one."""

from __future__ import annotations

import collections
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from langchain_core.runnables.config import merge_configs
from langgraph.runtime import Runtime
from langgraph.types import Send

from flowscope._campaign.scope import CampaignScope
from flowscope._langgraph.channels import state_keys
from flowscope._langgraph.checkpoints import SENDS, Saved
from flowscope._langgraph.routers import ask_routers, routers_of
from flowscope._langgraph.schemas import context_of, converted
from flowscope._langgraph.sources import Source, sources_of
from flowscope._link import Message, without_none
from flowscope._values.decode import decode
from flowscope._values.encode import encode

if TYPE_CHECKING:
    from flowscope._langgraph.driver import Driver


def examine(driver: Driver, changes: dict[str, Any]) -> Message:
    """Raises what the user is to be told, if the edit cannot be made."""
    store, channels, run_dir = driver.store, driver.channels, driver.run_dir
    values = {key: _checked(driver, key, value) for key, value in changes.items()}
    saved = _latest(driver)
    state, unedited = channels.state_at(saved), dict(saved.get("unedited", {}))
    first_sends = unedited.pop(SENDS, None)
    original = {key: item for key, item in state.items() if key not in unedited}
    original |= {key: item for key, found in unedited.items() for item in found}
    before, after = channels.read(original), channels.read(state) | values
    keys = [*unedited, *values]
    [queue] = [decode(one, run_dir) for one in first_sends or store.value_at(saved, SENDS)] or [[]]
    sources, listed = sources_of(driver.graph, store, saved), []
    for source, shared in zip(sources, _shared_keys(sources), strict=True):
        sends, queue = queue[: source.sends], queue[source.sends :]
        listed.append(
            {
                "route": source.route,
                "sends": encode(sends, run_dir),
                "chosen": source.chosen,
                "shared": shared,
            }
        )
    return {
        "values": encode(values, run_dir, "state"),
        "before": encode({key: before[key] for key in keys if key in before}, run_dir),
        "after": encode({key: after[key] for key in keys}, run_dir),
        "sources": listed,
        "untracked": driver.untracked,
        "sendsEdited": first_sends is not None,
        "hasTriggers": channels.is_due(saved),
        "answered": any(
            write[1] == "__resume__" for task in store.writes_at(saved) for write in task["writes"]
        ),
        **_progress(driver, saved, list(values)),
    }


async def ask_again(
    driver: Driver, number: int, edited: dict[str, Any], step: int | None, scope: int
) -> Message:
    """The routers run in their node's place, so that they find the tasks that they have already called."""
    graph, store, channels, saved = driver.graph, driver.store, driver.channels, _latest(driver)
    sources = sources_of(graph, store, saved)
    task, shared = sources[number].task, _shared_keys(sources)[number]
    # A router sees its own node's writes, and not those of the nodes beside it.
    own = channels.read(channels.state_at(store.parent_of(saved) or saved), task["writes"]) if shared else {}
    seen = (
        channels.read(channels.state_at(saved))
        | driver.held
        | edited
        | {key: own[key] for key in shared if key in own}
    )
    place = _Place(without_none(step=step, node=task["node"], path=task["place"]))
    CampaignScope(driver.server, scope, place).enter()
    runtime = Runtime(context=context_of(graph, driver.runtime_context), store=graph.store)
    config = merge_configs(
        graph.config,
        driver.config,
        {"configurable": {"thread_id": driver.thread, "__pregel_runtime": runtime}},
    )
    chosen = await ask_routers(routers_of(graph, task["node"]), seen, config)
    sends = driver.withheld.mark([one for one in chosen if isinstance(one, Send)], driver.untracked)
    return {
        "sends": encode(sends, driver.run_dir),
        "chosen": sorted({one for one in chosen if isinstance(one, str)}),
    }


def apply(driver: Driver, values: dict[str, Any], sends: list[Send] | None) -> Saved:
    store, saved = driver.store, _latest(driver)
    before: Message = driver.channels.state_at(saved) | {SENDS: next(iter(store.value_at(saved, SENDS)), [])}
    changed = values | without_none(**{SENDS: sends})
    edited = store.replace(
        saved, {key: encode(value, driver.run_dir) for key, value in changed.items()}, before
    )
    driver.channels.forget()
    return edited


@dataclass
class _Place:
    place: Message
    unwinding: bool = False

    def locate(self) -> Message:
        return self.place


def _latest(driver: Driver) -> Saved:
    saved = driver.store.find(driver.thread)
    if saved is None:
        raise ValueError("The graph has saved no state yet, so there is none to edit.")
    return saved


def _checked(driver: Driver, key: str, value: Any) -> Any:
    keys = state_keys(driver.graph)
    if key not in keys:
        raise ValueError(f'The state has no key "{key}". Its keys are {", ".join(keys) or "none"}.')
    if key in driver.untracked:
        raise ValueError(f"{key} is untracked, so it cannot be edited: an edit is recorded.")
    made, issues = converted(driver.graph, key, value)
    if issues:
        raise ValueError(
            f"The graph's schema refuses this value of {key}: {'; '.join(one['message'] for one in issues)}"
        )
    return made


def _shared_keys(sources: list[Source]) -> list[list[str]]:
    """For each, the keys that another task of the step wrote."""
    written = [{write[1] for write in source.task["writes"]} for source in sources]
    counts = collections.Counter(key for keys in written for key in keys)
    return [[key for key, count in counts.items() if count > (key in keys)] for keys in written]


def _progress(driver: Driver, saved: Saved, keys: list[str]) -> Message:
    store = driver.store
    ended = [task for task in store.writes_at(saved) if any(write[0] >= 0 for write in task["writes"])]
    begun = dict.fromkeys(task.get("node", "a node") for task in ended)
    subgraphs = [name for name, _ in driver.graph.get_subgraphs()]
    for inner in store.subgraphs_at(saved):
        node, _, task = inner["ns"].split("|")[0].partition(":")
        if any(one["task"] == task for one in ended):
            continue
        begun[node] = None
        copied = [key for key in keys if key in store.channels_at(inner)]
        if copied and node in subgraphs and store.value_at(saved, f"branch:to:{node}"):
            return {"begun": list(begun), "subgraphCopy": {"node": node, "key": copied[0]}}
    return {"begun": list(begun)}
