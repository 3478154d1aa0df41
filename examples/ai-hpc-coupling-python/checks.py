from collections.abc import Callable

from model import Plan
from science import Bounds, round6


def batch_checks(expected: int, bounds: Bounds) -> dict[str, Callable[[Plan], str | None]]:
    """In the order in which they run. Each gives what is wrong with a plan, or None."""

    def batch_size(plan: Plan) -> str | None:
        size = len(plan["candidates"])
        return None if size == expected else f"{expected} points are due, not {size}."

    def within_bounds(plan: Plan) -> str | None:
        outside = ", ".join(f"{x:.15g}" for x in plan["candidates"] if x not in bounds)
        if not outside:
            return None
        return f"Outside {round6(bounds.lower):.6f} to {round6(bounds.upper):.6f}: {outside}."

    def distinct(plan: Plan) -> str | None:
        return None if len(set(plan["candidates"])) == len(plan["candidates"]) else "A point is there twice."

    return {"batch_size": batch_size, "within_bounds": within_bounds, "distinct": distinct}


def fallback_plan(offered: list[float], expected: int, bounds: Bounds) -> Plan:
    """The batch to run when the planner's were rejected. It passes the checks too."""
    for points in (offered[:expected], bounds.evenly_spaced(expected)):
        plan = Plan(candidates=[bounds.snap(x) for x in points], rationale="The surrogate's points.")
        if not any(check(plan) for check in batch_checks(expected, bounds).values()):
            return plan
    raise ValueError(
        f"There are no {expected} distinct points between {bounds.lower} and {bounds.upper} at six decimals. Raise the threshold or lower the batch size."
    )
