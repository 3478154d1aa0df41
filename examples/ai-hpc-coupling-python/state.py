from typing import Any

from pydantic import BaseModel, NonNegativeFloat, NonNegativeInt, PositiveFloat

from model import Advice, Strategy
from science import Observation


class State(BaseModel):
    center: float = 0.0
    radius: PositiveFloat = 4.0
    uncertainty: NonNegativeFloat = 4.0
    strategy: Strategy = "balanced"
    cycle: NonNegativeInt = 0
    spent: NonNegativeInt = 0
    candidates: list[float] = []
    observations: list[Observation] = []
    best: Observation | None = None
    advice: Advice = "continue"
    decisions: list[dict[str, Any]] = []

    def decisions_with(self, agent: str, cycle: int, decision: object, status: str) -> list[dict[str, Any]]:
        return [
            *self.decisions,
            {"agent": agent, "cycle": cycle, "decision": decision, "policy_status": status},
        ]
