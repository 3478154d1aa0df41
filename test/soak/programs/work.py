"""What work.ts and mix.ts are to the programs in TypeScript."""

import asyncio
import os
import random
import time

from flowscope import Agent, Retry, command, task, task_context

LOG = os.environ["SOAK_LOG"]
RETRY = Retry(max_attempts=50, delay=0.002)


def mix(a, b):
    return ((a % 67108859) ** 2 + a + b * 7919 + 1) % 2147483647


def note(event, call="-", uid="-"):
    with open(LOG, "a") as log:
        log.write(f"{event} {os.environ['SOAK_START']} {os.getpid()} {call} {uid}\n")


async def seen(call, future):
    result = await future
    note("seen", call)
    return result


async def compute(name, x, y=None):
    note("ran", f"{name}:{x}", task_context().uid)
    await asyncio.sleep(random.random() * 0.008)
    return mix(x if y is None else y, 1)


class Ledger(Agent):
    def __init__(self):
        self.state = {"sum": 0, "entries": 0}

    async def add(self, x):
        note("acted")
        await asyncio.sleep(random.random() * 0.002)
        self.state["sum"] += x % 1000
        self.state["entries"] += 1

    def read(self):
        return self.state


@task
async def plain(x):
    return await compute("plain", x)


@task(retry=RETRY)
async def flaky(x):
    y = await compute("flaky", x)
    if task_context().attempt == 1:
        raise RuntimeError("flaked")
    return y


@task
async def doomed(x):
    raise OverflowError(await compute("doomed", x))


@task
async def reporting(x, ledger):
    await ledger.add(x)
    return await compute("reporting", x)


@task
async def nested(x):
    return await compute("nested", x)


@task
async def nesting(x):
    return await compute("nesting", x, await seen(f"nested:{x}", nested(x)))


@task
def quick(x):
    note("ran", f"quick:{x}", task_context().uid)
    return mix(x, 5)


@command
def echo(x):
    return ["echo", str(mix(x, 6))]


@task(cache=True)
def shared(x):
    note("ran", f"shared:{x}", task_context().uid)
    time.sleep(random.random() * 0.008)
    while os.path.exists(f"{LOG}.gate-{x}"):
        time.sleep(0.005)
    return mix(x, 1)
