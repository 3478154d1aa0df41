import asyncio
import time
from dataclasses import dataclass

from flowscope import campaign, processes, task


@task
def add_one(x):
    return x + 1


@task
def nap():
    time.sleep(0.1)


@dataclass
class Settings:
    tasks: int = 10_000


@campaign(name="flood", backends={"pool": processes(workers=2)})
async def flood(settings: Settings):
    # Each worker has answered before the clock starts.
    await asyncio.gather(*(nap() for _ in range(6)))
    start = time.perf_counter()
    results = await asyncio.gather(*(add_one(x) for x in range(settings.tasks)))
    assert results[-1] == settings.tasks
    return {"ms": (time.perf_counter() - start) * 1000}
