import json

from model import EvidenceQuestion, PlanQuestion, Question, Rejection, StrategyQuestion

Prompt = list[tuple[str, str]]

SETTING = "A team is searching for the x that minimises a costly simulation, one batch at a time."


def plan_prompt(question: PlanQuestion) -> Prompt:
    bounds, best_x = question["bounds"], question["best_x"]
    return _prompt(
        question,
        "You are its planner, and choose the next batch.",
        f"Choose exactly {question['expected']} distinct values of x from {bounds.lower} to {bounds.upper}.",
        f"The strategy is {question['strategy']}: explore spreads over the range, and exploit stays near the best x.",
        f"The surrogate offers {question['offered']}.",
        "Nothing has been simulated yet." if best_x is None else f"The best x so far is {best_x}.",
    )


def evidence_prompt(question: EvidenceQuestion) -> Prompt:
    return _prompt(
        question,
        "You are its analyst, and advise whether to go on.",
        f"The best x so far is {question['best_x']}, where the value is {question['best_value']}.",
        _progress(question),
    )


def strategy_prompt(question: StrategyQuestion) -> Prompt:
    budget = "spent" if question["budget_spent"] else "not yet spent"
    return _prompt(
        question,
        "You are its supervisor. Choose the next strategy, and advise whether to go on.",
        _progress(question),
        f"The budget is {budget}. The analyst's advice is to {question['analyst_advice']}.",
    )


def _progress(question: EvidenceQuestion | StrategyQuestion) -> str:
    return f"The uncertainty is {question['uncertainty']}, and the goal is {question['threshold']} or less."


def _prompt(question: Question, role: str, *facts: str) -> Prompt:
    lines = [*facts, *map(_correction, question.get("feedback", ()))]
    return [("system", f"{SETTING} {role}"), ("user", "\n".join(lines))]


def _correction(rejection: Rejection) -> str:
    decision = rejection["decision"]
    answer = "Your last answer" if decision is None else f"Your answer {json.dumps(decision)}"
    return f"{answer} was rejected ({rejection['rejected_by']}): {rejection['reason']} Answer again."
