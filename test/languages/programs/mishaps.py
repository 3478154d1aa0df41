import asyncio
import ctypes
import os
import resource
import threading
from pathlib import Path

from flowscope import (
    Agent,
    Retry,
    TaskFailed,
    block,
    campaign,
    inline,
    launch,
    processes,
    task,
    task_context,
    threads,
)

BACKENDS = {"near": threads(workers=1), "here": inline(), "far": processes(workers=1)}


def log(line):
    with open("log", "a") as file:
        print(line, file=file)


@task
def step(name, hangs=False):
    log(name)
    if hangs:
        threading.Event().wait()
    return name


@task
async def nap(name):
    log(name)
    await asyncio.Event().wait()


@task
def listen(name):
    log(name)
    task_context().signal.wait()
    task_context().signal.throw_if_aborted()


@task
def broken():
    if not Path("mended").exists():
        raise ValueError("It is broken.")


async def started(name):
    while not Path("log").exists() or name not in Path("log").read_text().split():
        await asyncio.sleep(0.005)


class Tally(Agent):
    state = 0

    def add(self, hangs=False):
        self.state += 1
        log(f"add{self.state}")
        if hangs and Path("dies").exists():
            threading.Event().wait()
        return self.state


@task(retry=Retry(max_attempts=3))
def held(name):
    return step.fn(name, hangs=Path("dies").exists())


@campaign(backends=BACKENDS)
async def dies():
    tally = await launch(Tally, backend="here")
    before = [await step("first"), await tally.add()]
    # Under way or queued when the process dies. A resume that replayed one as a failure would show it in the result.
    work = [held("running"), held("queued"), block(lambda: held.options(backend="here")("inner").result())()]
    work += [tally.add(hangs=True), tally.add()]
    outcomes = asyncio.gather(*work, return_exceptions=True)
    last = await step.options(backend="here")("last")
    if Path("dies").exists():
        await asyncio.gather(*map(started, ["running", "inner", "add2"]))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if Path("dies").read_text() == "segfault":
            ctypes.string_at(0)
        os._exit(0)
    return [*before, *map(str, await outcomes), last]


@campaign(backends=BACKENDS)
async def spins():
    await step("first")
    pending = listen.options(backend="far")("listening")
    while Path("spins").exists():
        pass
    pending.cancel()
    return "free"


@campaign(backends=BACKENDS)
async def forgets():
    async def aside():
        await broken()

    asyncio.create_task(aside())  # noqa: RUF006
    await asyncio.sleep(0)
    return "too soon"


@campaign(backends=BACKENDS)
async def forgets_own():
    async def aside():
        raise ValueError("It is broken.")

    asyncio.create_task(aside())  # noqa: RUF006
    return "too soon"


@campaign(backends=BACKENDS)
async def impatient():
    async def within_timeout(future, seconds):
        async with asyncio.timeout(seconds):
            return await future

    seen = []
    for limit in (asyncio.wait_for, within_timeout):
        seen.append(await limit(step(limit.__name__), 600))
        future = nap("late")
        try:
            await limit(future, 0.02)
        except TimeoutError:
            seen.append(future.state)
    return seen


@campaign(backends=BACKENDS)
async def overruns():
    async def on(backend):
        seen = []
        for slow, args in [(nap, []), (listen, []), (step, [True])]:
            try:
                await slow.options(backend=backend, timeout=0.05)(backend, *args)
            except TaskFailed as failure:
                seen.append(failure.code)
        return [*seen, await step.options(backend=backend)("free")]

    return await asyncio.gather(on("near"), on("here"))
