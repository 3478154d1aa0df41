"""Who proposes a batch, rules or a chat model, and what any proposal must pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from compositions import ALLOYS, RULE
from pydantic import BaseModel

from flowscope import Attempt, Decision, Rejected, accept, task

MAX_ATTEMPTS = 3


@dataclass(frozen=True)
class ChatModel:
    """It is a task's argument, and so recorded. The provider reads its key from the environment."""

    name: str
    base_url: str | None


class Proposal(BaseModel):
    """The alloys to relax next."""

    formulas: list[str]


# A task, so that a resume gets the recorded answer and does not pay for another.
@task(backend="local", timeout=120)
def ask(model: ChatModel, prompt: str) -> dict[str, Any]:
    # Imported here, since the rules need no LangChain provider.
    from langchain.chat_models import init_chat_model

    options: dict[str, Any] = {"base_url": model.base_url} if model.base_url else {}
    reply = init_chat_model(model.name, **options).bind_tools([Proposal], tool_choice="any").invoke(prompt)
    return reply.tool_calls[0]["args"] if reply.tool_calls else {}


async def decide(
    suggested: list[str], known: dict[str, float], model: ChatModel | None
) -> Decision[list[str]]:
    """The rule is to take what the policy suggests. A model may differ, and the rule is its fallback."""

    async def propose(earlier: Sequence[Attempt[list[str]]]) -> list[str]:
        if model is None:
            return suggested
        return Proposal.model_validate(await ask(model, _prompt(suggested, known, earlier))).formulas

    def fills_batch(batch: list[str]) -> None:
        if len(batch) != len(suggested) or len(set(batch)) != len(batch):
            raise Rejected(f"Give exactly {len(suggested)} different formulas.")

    def on_grid(batch: list[str]) -> None:
        wrong = [formula for formula in batch if formula not in ALLOYS]
        if wrong:
            raise Rejected(f"Not allowed: {', '.join(wrong)}. Mix two or more metals, with {RULE}.")

    def untried(batch: list[str]) -> None:
        repeated = [formula for formula in batch if formula in known]
        if repeated:
            raise Rejected(f"Already relaxed: {', '.join(repeated)}.")

    checks = {"fills_batch": fills_batch, "on_grid": on_grid, "untried": untried}
    if model is None:
        return await accept("batch", propose, checks=checks)
    return await accept(
        "batch", propose, checks=checks, max_attempts=MAX_ATTEMPTS, fallback=lambda _: suggested
    )


def _prompt(suggested: list[str], known: dict[str, float], earlier: Sequence[Attempt[list[str]]]) -> str:
    results = ", ".join(f"{formula} {energy:.1f}" for formula, energy in known.items())
    return "\n".join(
        [
            "We seek the random fcc alloy with the lowest formation energy under the EMT potential.",
            f"Propose {len(suggested)} untried formulas, each with {RULE}. Leave out an absent metal.",
            f"Results so far, in meV/atom: {results or 'none'}.",
            f"The search policy suggests: {', '.join(suggested)}.",
            *(f"Your proposal {attempt.value} was rejected. {attempt.reason}" for attempt in earlier),
        ]
    )
