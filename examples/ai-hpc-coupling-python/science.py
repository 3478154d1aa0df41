import math
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

SHRINK = 0.55


@dataclass(frozen=True)
class Observation:
    x: float
    value: float


@dataclass(frozen=True)
class Bounds:
    lower: float
    upper: float

    def __contains__(self, x: float) -> bool:
        return self.lower <= x <= self.upper

    def clamp(self, x: float) -> float:
        return min(self.upper, max(self.lower, x))

    def evenly_spaced(self, count: int) -> list[float]:
        """One point is the middle."""
        if count == 1:
            return [round6((self.lower + self.upper) / 2)]
        return [round6(self.lower + (self.upper - self.lower) * i / (count - 1)) for i in range(count)]

    def snap(self, x: float) -> float:
        """Rounds a candidate. One that only rounding puts outside is moved onto the bound."""
        rounded, slack = round6(x), 0.5e-6 + 1e-12
        return self.clamp(rounded) if self.lower - slack <= rounded <= self.upper + slack else rounded


def objective(x: float) -> float:
    """What a simulation would spend hours on."""
    return (x - 2.75) ** 2 + 0.002 * (1 + math.sin(7 * x))


def round6(x: float) -> float:
    """As JavaScript's `toFixed`: a tie goes away from zero, where `round` would take the even digit."""
    if not abs(x) < 1e15:
        return x
    # Adding zero turns -0.0 into 0.0.
    return float(Decimal(x).quantize(Decimal("1e-6"), ROUND_HALF_UP)) + 0.0
