import os
import time
from dataclasses import dataclass, field
from typing import Literal

from flowscope import Agent, Retry, block, campaign, command, inline, launch, metric, processes, task, threads


@task(retry=Retry(max_attempts=2))
def square(x):
    with open("log", "a") as log:
        print("square", x, file=log)
    print("squaring", x)
    if os.path.exists(f"break-{x}"):
        raise ValueError(f"No square of {x}.")
    return x * x


@task(backend="near")
def total(values):
    return sum(values)


@command
def shout(word):
    return {"argv": ["sh", "-c", 'echo "$0!" | tee out.txt', word], "outputs": ["out.txt"]}


class Tally(Agent):
    state = 0

    def add(self, by):
        self.state += by
        return self.state


@block
def sweep(points):
    return total([square(x) for x in range(points)])


@dataclass
class Settings:
    points: int = field(default=3, metadata={"description": "How many"})
    unit: Literal["eV", "meV"] = "eV"
    seed: float = field(default_factory=time.time)


@campaign(backends={"far": processes(workers=2), "near": threads(workers=1), "here": inline()})
async def work(settings: Settings):
    tally = await launch(Tally, backend="near")
    summed = sweep(settings.points)
    metric("sum", await tally.add(summed))
    said = await shout(summed)

    @task(backend="here")
    async def label(text):
        return f"{text.strip()} {settings.unit}"

    return [await label(said.stdout), said.outputs["out.txt"].text()]
