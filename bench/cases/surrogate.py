from typing import Any

import numpy as np

from flowscope import Agent


class Numpy(Agent):
    def __init__(self) -> None:
        self.state = {"rows": np.empty((0, 9))}

    def observe(self, point: list[float], energy: float) -> int:
        self.state["rows"] = np.vstack([self.state["rows"], [*point, energy]])
        return len(self.state["rows"])


class Keyed(Agent):
    """It also changes an earlier entry in place."""

    def __init__(self) -> None:
        self.state: dict[str, Any] = {"candidates": {}}

    def observe(self, point: list[float], energy: float) -> int:
        candidates = self.state["candidates"]
        count = len(candidates)
        candidates[f"candidate-{count}"] = {"point": point, "energy": energy, "visits": 0}
        candidates[f"candidate-{count // 2}"]["visits"] += 1
        return count + 1
