"""Rules in place of a model, so that the campaign runs offline and always the same way."""

from model import Assessment, Direction, EvidenceQuestion, Plan, PlanQuestion, StrategyQuestion
from providers import Rehearsal
from science import Bounds, round6


def plan(mode: Rehearsal, question: PlanQuestion) -> Plan:
    sound, asked = _sound_plan(question), len(question.get("feedback", ()))
    if mode == "rehearsal" or (mode == "corrects" and asked > 0):
        return sound
    return Plan(
        candidates=[*sound["candidates"][:-1], round6(question["bounds"].upper + 1 + asked)],
        rationale="The minimum may lie past the upper bound.",
    )


def assess(question: EvidenceQuestion) -> Assessment:
    if question["uncertainty"] <= question["threshold"]:
        return Assessment(recommendation="stop", rationale="The uncertainty has come down to the goal.")
    return Assessment(recommendation="continue", rationale="The uncertainty is still above the goal.")


def direct(question: StrategyQuestion) -> Direction:
    uncertainty = question["uncertainty"]
    over = uncertainty <= question["threshold"] or question["budget_spent"]
    return Direction(
        next_strategy="explore" if uncertainty > 1 else "balanced" if uncertainty > 0.4 else "exploit",
        recommendation="stop" if over else "continue",
        rationale="The goal is met or the budget is spent."
        if over
        else "Another batch will narrow the search.",
    )


def _sound_plan(question: PlanQuestion) -> Plan:
    bounds, expected, best_x = question["bounds"], question["expected"], question["best_x"]
    if question["strategy"] != "exploit" or best_x is None:
        return Plan(
            candidates=question["offered"][:expected], rationale="Cover the range as the surrogate offers."
        )
    reach = 0.35 * (bounds.upper - bounds.lower) / 2
    near = Bounds(bounds.clamp(best_x - reach), bounds.clamp(best_x + reach))
    return Plan(
        candidates=near.evenly_spaced(expected), rationale="Sample closely around the best point so far."
    )
