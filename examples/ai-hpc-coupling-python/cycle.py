"""One cycle as a graph: plan, simulate, analyse, supervise."""

import asyncio
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

import rehearsal
import tasks
from checks import batch_checks, fallback_plan
from flowscope import Handle, Task
from integration import Asking, Integration, Node, Update
from model import EvidenceQuestion, Plan, PlanQuestion, Question, Rejection, StrategyQuestion, Unusable
from policy import supervisor_status
from providers import Endpoint
from science import Bounds
from settings import Settings
from state import State
from surrogate import Fit


class Cycle:
    def __init__(self, integration: Integration, settings: Settings, surrogate: Handle) -> None:
        self.integration = integration
        self.settings = settings
        self.query = integration.tool(tasks.query_surrogate, surrogate=surrogate)
        self.simulate = integration.tool(tasks.run_simulation, pace=settings.pace)
        self.update = integration.tool(tasks.update_surrogate, surrogate=surrogate)

    def graph(self) -> CompiledStateGraph[State]:
        nodes: dict[str, Node] = {
            "planner_agent": self.planner,
            "simulation_executor": self.executor,
            "analyst_agent": self.analyst,
            "supervisor_agent": self.supervisor,
        }
        builder = StateGraph(State)
        for name, node in nodes.items():
            builder.add_node(name, self.integration.node(name, node))
        for source, target in pairwise([START, *nodes, END]):
            builder.add_edge(source, target)
        return builder.compile(name="ai_hpc_cycle")

    async def planner(self, state: State) -> Update:
        size = self.settings.batch_size
        bounds = Bounds(state.center - state.radius, state.center + state.radius)
        expected = min(size, self.settings.budget - state.spent)
        offered = await self.query.ainvoke({"center": state.center, "radius": state.radius, "size": size})

        async def propose(feedback: list[Rejection]) -> Plan | Unusable:
            question = PlanQuestion(
                strategy=state.strategy,
                bounds=bounds,
                expected=expected,
                offered=offered,
                best_x=state.best.x if state.best else None,
                feedback=feedback,
            )
            answer = await tasks.reason_about_plan(self.settings.responder, question)
            if isinstance(answer, Unusable):
                return answer
            return {**answer, "candidates": [bounds.snap(x) for x in answer["candidates"]]}

        checks = batch_checks(expected, bounds)
        settled = await self.integration.settle(
            Asking[Plan]("planner", propose, checks, lambda: fallback_plan(offered, expected, bounds))
        )
        plan = settled.answer
        if settled.disposition == "accepted":
            proposal, status = plan, "agent proposal accepted"
        else:
            proposal = settled.rejected[-1]["decision"] or plan
            status = "agent proposal rejected; surrogate fallback enforced"
        decision = {
            **proposal,
            "accepted_candidates": plan["candidates"],
            "disposition": settled.disposition,
            "rejected_attempts": settled.rejected,
        }
        return {
            "candidates": plan["candidates"],
            "decisions": state.decisions_with("planner", state.cycle, decision, status),
        }

    async def executor(self, state: State) -> Update:
        failing = 0 if self.settings.failure and state.cycle == 1 else None
        observations = await asyncio.gather(
            *(
                self.simulate.ainvoke({"x": x, "index": index, "failures": int(index == failing)})
                for index, x in enumerate(state.candidates)
            )
        )
        return {"observations": observations, "spent": state.spent + len(observations)}

    async def analyst(self, state: State) -> Update:
        fit: Fit = await self.update.ainvoke({"observations": state.observations, "radius": state.radius})
        question = EvidenceQuestion(
            best_x=fit.best.x,
            best_value=fit.best.value,
            uncertainty=fit.radius,
            threshold=self.settings.threshold,
        )
        decision = await self.advice(
            "analyst", tasks.reason_about_evidence, question, rehearsal.assess(question)
        )
        status = "advisory; hard policy evaluated by controller"
        return {
            "best": fit.best,
            "center": fit.best.x,
            "radius": fit.radius,
            "uncertainty": fit.radius,
            "cycle": state.cycle + 1,
            "advice": decision["recommendation"],
            "decisions": state.decisions_with("analyst", state.cycle + 1, decision, status),
        }

    async def supervisor(self, state: State) -> Update:
        question = StrategyQuestion(
            uncertainty=state.uncertainty,
            threshold=self.settings.threshold,
            budget_spent=state.spent >= self.settings.budget,
            analyst_advice=state.advice,
        )
        decision = await self.advice(
            "supervisor", tasks.coordinate_agents, question, rehearsal.direct(question)
        )
        status = supervisor_status(decision["recommendation"], state, self.settings)
        return {
            "strategy": decision["next_strategy"],
            "decisions": state.decisions_with("supervisor", state.cycle, decision, status),
        }

    async def advice(
        self, agent: str, ask: Task[Any], question: Question, by_rule: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        """A live model is asked again after an unusable answer, and then the rehearsal's rule gives the advice."""
        responder = self.settings.responder
        if not isinstance(responder, Endpoint):
            return dict(await ask(responder, question))
        settled = await self.integration.settle(
            Asking(
                agent,
                lambda feedback: ask(responder, {**question, "feedback": feedback}),
                {},
                lambda: by_rule,
            )
        )
        if not settled.rejected:
            return settled.answer
        return {**settled.answer, "disposition": settled.disposition, "rejected_attempts": settled.rejected}
