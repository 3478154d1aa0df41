import asyncio
import random
import time

from flowscope import block, campaign, task, threads


@task
def walk(path):
    with open("log", "a") as log:
        log.write(f"{path}\n")
    time.sleep(random.random() * 0.008)
    return path


@block
async def twice(path):
    return await walk(await walk(path) + "+")


async def wrapped(path):
    return await walk(path)


def number(path):
    return path.rpartition("/")[2].rstrip("+")


# Each call's argument is the order in which all before it ended, so any other order is other work.
@campaign(backends={"compute": threads(workers=4)})
async def race():
    starters = [twice, walk, lambda path: asyncio.create_task(wrapped(path))]
    running, order, n = set(), "", 0
    while n < 20 or running:
        while n < 20 and len(running) < 4:
            running.add(starters[n % 3](f"{order}/{n}"))
            n += 1
        done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        order += "".join(f" {number(one.result())}" for one in done)
    for next_done in asyncio.as_completed([walk(f"{order}/{n}") for n in range(20, 25)]):
        order += f" {number(await next_done)}"

    ended = []

    async def member(path):
        ended.append(number(await walk(path)))

    async with asyncio.TaskGroup() as group:
        for n in range(25, 30):
            group.create_task(member(f"{order}/{n}"))
    return " ".join([order, *ended])
