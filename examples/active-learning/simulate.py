"""A stand-in simulator: the energy at one point."""

import math
import time


class NotConverged(Exception):
    pass


def simulate(x: float) -> float:
    # The solver never converges in this region, however often it is tried.
    if 0.55 < x < 0.7:
        raise NotConverged(f"The solver did not converge at x = {x}.")
    for step in range(1, 4 + int(x * 1000) % 5):
        time.sleep(0.03)
        print(f"step {step}: residual {10.0**-step:.0e}")
    return (6 * x - 2) ** 2 * math.sin(12 * x - 4)
