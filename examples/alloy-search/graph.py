"""One round of the search: plan, simulate, learn."""

import asyncio
from dataclasses import dataclass
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from planner import ChatModel, decide
from relaxation import Relaxed, formation_mev, relax

from flowscope import Handle, metric
from surrogate import Policy


@dataclass(frozen=True)
class Context:
    surrogate: Handle
    pure: list[Relaxed]
    policy: Policy
    seed: int
    batch_size: int
    max_steps: int
    model: ChatModel | None


class State(TypedDict, total=False):
    #: Formation energies in meV/atom by formula, in the order of proposal.
    energies: dict[str, float]
    batch: list[str]
    planner: str
    relaxed: list[Relaxed]


async def plan(state: State, runtime: Runtime[Context]) -> State:
    context = runtime.context
    suggested = await context.surrogate.suggest(context.policy, context.batch_size, context.seed)
    decision = await decide(suggested, state["energies"], context.model)
    if context.model is None:
        planner = "rule-based: no model is configured"
    elif decision.disposition == "fallback":
        planner = f"rule-based: no proposal of {context.model.name} was accepted"
    else:
        planner = context.model.name
    return {"batch": decision.value, "planner": planner}


async def simulate(state: State, runtime: Runtime[Context]) -> State:
    relaxations = [relax(formula, runtime.context.max_steps) for formula in state["batch"]]
    # gather keeps the batch's order, whichever relaxation ends first.
    return {"relaxed": await asyncio.gather(*relaxations)}


async def learn(state: State, runtime: Runtime[Context]) -> State:
    found = {alloy.formula: formation_mev(alloy, runtime.context.pure) for alloy in state["relaxed"]}
    await runtime.context.surrogate.learn(found)
    energies = state["energies"] | found
    metric("best_mev_per_atom", min(energies.values()), step=len(energies))
    return {"energies": energies}


search_round = (
    StateGraph(State, context_schema=Context)
    .add_node(plan)
    .add_node(simulate)
    .add_node(learn)
    .add_edge(START, "plan")
    .add_edge("plan", "simulate")
    .add_edge("simulate", "learn")
    .compile(name="round")
)
