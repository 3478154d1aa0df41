"""Workers import this module, so it stays clear of LangGraph and LangChain."""

from typing import TypeVar

import prompts
import rehearsal
from flowscope import Handle, Retry, task, task_context
from model import Assessment, Direction, EvidenceQuestion, Plan, PlanQuestion, StrategyQuestion, Unusable
from providers import Endpoint, Responder
from science import Observation, objective
from surrogate import Fit

Answer = TypeVar("Answer")


class TransientError(Exception):
    pass


@task(backend="compute", retry=Retry(max_attempts=2, delay=0.05, on=TransientError), timeout=5)
def run_simulation(x: float, index: int, failures: int, pace: float) -> Observation:
    """Simulates one candidate and gives its value. Its first `failures` attempts fail."""
    context = task_context()
    if context.attempt <= failures:
        raise TransientError("The compute node dropped the job (an injected failure).")
    context.signal.wait((0.12 + 0.025 * (index % 3)) * pace)
    context.signal.throw_if_aborted()
    return Observation(x, objective(x))


@task(backend="ai")
def query_surrogate(surrogate: Handle, center: float, radius: float, size: int) -> list[float]:
    """Asks the surrogate for points worth simulating."""
    points: list[float] = surrogate.propose(center, radius, size).result()
    return points


@task(backend="ai")
def update_surrogate(surrogate: Handle, observations: list[Observation], radius: float) -> Fit:
    """Gives the surrogate new observations, and gets the best point and the new radius."""
    fit: Fit = surrogate.update(observations, radius).result()
    return fit


@task(backend="ai")
def reason_about_plan(responder: Responder, question: PlanQuestion) -> Plan | Unusable:
    if isinstance(responder, Endpoint):
        return _ask(responder, Plan, prompts.plan_prompt(question))
    return rehearsal.plan(responder, question)


@task(backend="ai")
def reason_about_evidence(responder: Responder, question: EvidenceQuestion) -> Assessment | Unusable:
    if isinstance(responder, Endpoint):
        return _ask(responder, Assessment, prompts.evidence_prompt(question))
    return rehearsal.assess(question)


@task(backend="ai")
def coordinate_agents(responder: Responder, question: StrategyQuestion) -> Direction | Unusable:
    if isinstance(responder, Endpoint):
        return _ask(responder, Direction, prompts.strategy_prompt(question))
    return rehearsal.direct(question)


def _ask(endpoint: Endpoint, kind: type[Answer], prompt: prompts.Prompt) -> Answer | Unusable:
    import live

    return live.ask(endpoint, kind, prompt)
