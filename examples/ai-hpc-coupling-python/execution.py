"""What ran where and when, from the run's own record."""

from typing import Any

from flowscope import Run

EVENT_NAMES = {
    "query_surrogate": "surrogate.propose",
    "reason_about_plan": "agent.planner",
    "update_surrogate": "surrogate.update",
    "reason_about_evidence": "agent.analyst",
    "coordinate_agents": "agent.supervisor",
}


def execution_of(run: Run) -> dict[str, Any]:
    """Times are seconds from the start of the first event."""
    tasks = [row for row in run.components() if row["kind"] == "task" and row["state"] == "done"]
    origin = tasks[0]["started"] or 0.0
    events = []
    for row in tasks:
        started, finished = ((time or origin) - origin for time in (row["started"], row["finished"]))
        events.append(
            {
                "name": EVENT_NAMES.get(row["name"]) or f"simulation[{row['kwargs']['index']}]",
                "backend": row["backend"],
                # The analyst's node has counted the cycle by the time that the supervisor runs.
                "cycle": (row["cycle"] or 0) + (row["name"] == "coordinate_agents"),
                "started": started,
                "finished": finished,
                "duration": finished - started,
            }
        )
    simulations = [attempt for row in tasks if row["backend"] == "compute" for attempt in row["history"]]
    return {
        "named_backends": sorted({row["backend"] or "" for row in tasks}),
        # An attempt that a crash cut short has no end, and is left out.
        "max_compute_parallelism": parallelism(
            [(one["started"], one["finished"]) for one in simulations if one["finished"] is not None]
        ),
        "retries": sum(row["attempts"] - 1 for row in tasks),
        "events": events,
    }


def parallelism(periods: list[tuple[float, float]]) -> int:
    """The most that overlap at one moment."""
    return max((sum(start <= moment < end for start, end in periods) for moment, _ in periods), default=0)
