"""Builds a cycle's graph from its stages and runs it, as run-cycle.ts does."""

from dataclasses import replace
from typing import Annotated, TypedDict

from lab import digest, format_arguments, parts_of, raise_if_buggy
from langgraph.graph import END, START, StateGraph
from langgraph.types import RetryPolicy, Send, interrupt
from styles import value_of, written

from flowscope import task
from flowscope.langgraph import as_node, run_graph

RETRY_POLICY = RetryPolicy(max_attempts=3, initial_interval=0.001, jitter=False, retry_on=ConnectionError)


def add_entries(log, more):
    """A subgraph gives back the entries that it was given, too."""
    known = {(entry["node"], entry["at"]) for entry in log}
    return log + [entry for entry in more if (entry["node"], entry["at"]) not in known]


class State(TypedDict, total=False):
    given: dict
    log: Annotated[list, add_entries]


async def run_cycle(cycle, args, context):
    name, via, body, version = cycle["name"], cycle["via"], cycle["body"], cycle.get("version")
    given = dict(args)
    if any(part["kind"] == "send" for part in parts_of(body)):
        given["items"] = context.lab.program["items"]
    if any(part.get("budget") == "arguments" for part in parts_of(body)):
        given["budget"] = context.settings.budget
    owner = f"{context.owner}/{name}({format_cycle_arguments(given)})"
    cycle = run_graph(
        graph_of(name, body, version or 0, replace(context, owner=owner, in_cycle=True)),
        {"given": given} if via == "input" else {"log": []},
        {"configurable": {"given": given}} if via == "configurable" else None,
        context={"given": given} if via == "context" else None,
        version=version,
    )
    return (await value_of(context.plain, cycle))["log"]


def format_cycle_arguments(given):
    words = [format_arguments(given), ",".join(given.get("items", [])), str(given.get("budget", ""))]
    return " ".join(filter(None, words))


def rounds_of(stage, state):
    return sum(entry["node"] == stage["name"] for entry in state["log"])


def graph_function(fn, stage, context, *more):
    """A node or a router."""
    plain = context.lab.pick([stage["name"], fn.__name__], [True, False])

    async def call(state, config, runtime):
        given = state.get("given") or config["configurable"].get("given") or runtime.context["given"]
        return await fn(stage, state, given, replace(context, plain=plain), *more)

    return written(plain, call)


def graph_of(title, stages, version, context):
    graph, last = StateGraph(State), START
    for stage in stages:
        name, kind = stage["name"], stage["kind"]
        if kind == "subgraph":
            graph.add_node(name, graph_of(name, stage["body"], version, context))
        else:
            node = graph_function(run_node, stage, context, version)
            policy = RETRY_POLICY if stage.get("retries") else None
            graph.add_node(name, as_node(name, node) if stage.get("asNode") else node, retry_policy=policy)
        if kind in ("node", "subgraph"):
            graph.add_edge(last, name)
            last = name
            continue
        # A router needs a node to leave from, and one to arrive at that runs once.
        before, after = f"before-{name}", f"after-{name}"
        router = graph_function(route, stage, context, after)
        graph.add_node(after, lambda _: {})
        if kind == "loop":
            graph.add_edge(last, name).add_conditional_edges(name, router, [name, after])
        else:
            graph.add_node(before, lambda _: {}).add_edge(last, before)
            graph.add_conditional_edges(before, router, [name, after]).add_edge(name, after)
        last = after
    return graph.add_edge(last, END).compile(name=title)


async def route(stage, state, given, context, after):
    name = stage["name"]
    raise_if_buggy(stage, given["at"])
    if stage["kind"] == "send":
        return [Send(name, {**state, "item": item}) for item in given["items"]]
    if stage["kind"] == "branch":
        return name if int(digest([given["at"], state["log"]]), 16) % 3 > 0 else after
    budget = context.settings.budget if stage["budget"] == "closure" else given["budget"]
    return name if rounds_of(stage, state) < budget else after


async def run_node(stage, state, given, outer, version):
    name, log = stage["name"], state["log"]
    at = f"{given['at']}/{state.get('item', rounds_of(stage, state))}"
    position = digest(log if stage.get("asNode") else [entry["node"] for entry in log])
    context = replace(
        outer,
        at=at,
        carry=digest([format_arguments(given), log]),
        volatile=outer.volatile or bool(stage.get("asNode") and stage.get("retries")),
        owner=f"{outer.owner}/{name}@{position}",
    )
    results = [f"v{version} {format_cycle_arguments(given)}"]
    proposes = stage.get("retries") or stage.get("asks")
    proposal = await value_of(context.plain, propose(stage, context)) if proposes else None
    results.append(await context.run(stage["body"]))
    if stage.get("asks"):
        approved = interrupt(proposal)
        results.append(
            "used what was approved" if approved == proposal else f"approved {approved}, used {proposal}"
        )
    return {"log": [{"node": name, "at": at, "results": results}]}


def propose(stage, context):
    """Stands for a model call."""
    name = f"{stage['name']}-proposal"

    async def run(place):
        call = f"{name}({place})"
        about = {"identity": f"{context.owner}/{call}", "role": "proposal", "volatile": True, "inCycle": True}
        unique = await context.lab.execute(False, call=call, **about)
        if stage.get("retries"):
            context.lab.fail_once(call)
        return f"proposal {unique}"

    return task(run, name=name)(context.at)
