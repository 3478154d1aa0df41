import time
from dataclasses import dataclass, field

from flowscope import Agent
from science import SHRINK, Observation, round6


@dataclass(frozen=True)
class Fit:
    best: Observation
    radius: float


@dataclass
class Memory:
    loads: int = 0
    requests: int = 0
    updates: int = 0
    observations: list[Observation] = field(default_factory=list)


class Surrogate(Agent):
    """The resident model of the objective. It is loaded once and keeps every observation."""

    state: Memory

    def __init__(self, pace: float) -> None:
        self.state = Memory()
        self.pace = pace

    def on_startup(self) -> None:
        time.sleep(0.1 * self.pace)
        self.state.loads += 1

    def propose(self, center: float, radius: float, size: int) -> list[float]:
        time.sleep(0.08 * self.pace)
        self.state.requests += 1
        if size == 1:
            return [round6(center)]
        return [round6(center - radius + 2 * radius * i / (size - 1)) for i in range(size)]

    def update(self, observations: list[Observation], radius: float) -> Fit:
        time.sleep(0.06 * self.pace)
        self.state.updates += 1
        self.state.observations += observations
        return Fit(min(self.state.observations, key=lambda one: one.value), radius * SHRINK)

    def report(self, after_cycles: int) -> dict[str, object]:
        """The cycle count tells a longer run's call from the recorded one."""
        return {
            "instance_id": "surrogate-service-01",
            "loads": self.state.loads,
            "requests": self.state.requests,
            "updates": self.state.updates,
        }
