import asyncio
import os
import time

from flowscope import accept, block, campaign, inline, metric, task


@task
async def simulate(what, _plan=None):
    return what


@task
async def busy():
    metric("residual", 0.5)
    while os.path.exists("hold"):
        time.sleep(0.01)


async def decide(name):
    return (await accept(name, lambda _: {"name": name})).value


@block
async def study(metal):
    if metal != "Ni":
        await decide(metal)
    await simulate(f"wait {metal}")
    await simulate(metal)


@block
async def planner():
    return await decide("inner")


@block
async def relay():
    await planner()
    await simulate("after a block")
    await accept(
        "asking",
        lambda _: simulate("for a proposal"),
        checks={"never": lambda _: False},
        fallback=lambda _: simulate("for a fallback"),
    )


@campaign(name="plans", backends={"here": inline()})
async def plans():
    await asyncio.gather(*(study(metal) for metal in ("Cu", "Al", "Ni")))
    await relay()
    first = await decide("first")
    await decide("second")
    await simulate("given", first)
    await simulate("not given")
    await busy()
