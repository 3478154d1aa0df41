"""sharing.ts in Python."""

import asyncio
from dataclasses import dataclass

from work import RETRY, note, seen, shared

from flowscope import campaign, processes, threads


@dataclass
class Settings:
    seed: int
    rounds: int


@campaign(backends=lambda settings: {"compute": (threads if settings.seed % 3 == 0 else processes)(1)})
async def sharing(settings: Settings):
    note("campaign")
    ask = shared.options(retry=RETRY) if settings.seed % 4 > 0 else shared
    results = []
    for n in range(settings.rounds):
        results += await asyncio.gather(*(seen(f"shared:{x}", ask(x)) for x in range(3 * n, 3 * n + 3)))
    return results
