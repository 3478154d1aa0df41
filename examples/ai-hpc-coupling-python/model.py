"""What the three agents ask a model, and what it answers. Answers are dicts, since the summary is JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NotRequired

# Before Python 3.12, pydantic checks only this one.
from typing_extensions import TypedDict

from science import Bounds

Strategy = Literal["explore", "balanced", "exploit"]
Advice = Literal["stop", "continue"]


class Plan(TypedDict):
    candidates: list[float]
    rationale: str


class Assessment(TypedDict):
    recommendation: Advice
    rationale: str


class Direction(Assessment):
    next_strategy: Strategy


@dataclass(frozen=True)
class Unusable:
    """In place of an answer that does not parse, that the model refused, or that was cut off."""

    rejected_by: str
    reason: str


class Rejection(TypedDict):
    #: None when the answer was unusable.
    decision: Any
    rejected_by: str
    reason: str


class Question(TypedDict):
    feedback: NotRequired[Sequence[Rejection]]


class PlanQuestion(Question):
    strategy: Strategy
    bounds: Bounds
    expected: int
    #: The surrogate's points.
    offered: list[float]
    best_x: float | None


class EvidenceQuestion(Question):
    best_x: float
    best_value: float
    uncertainty: float
    threshold: float


class StrategyQuestion(Question):
    uncertainty: float
    threshold: float
    budget_spent: bool
    analyst_advice: Advice
