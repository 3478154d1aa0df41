"""The ways to write one thing in Python: as `def` or `async def`, and with each of asyncio's ways to run side by side."""

import asyncio
import functools


def written(plain, fn):
    """A coroutine function as it is, or as a `def`. One that is `plain` may await only what never suspends."""

    def run(*args, **kwargs):
        try:
            fn(*args, **kwargs).send(None)
        except StopIteration as stop:
            return stop.value
        raise AssertionError("Plain code was suspended.")

    return functools.wraps(fn)(run) if plain else fn


async def value_of(plain, future):
    return future.result() if plain else await future


async def by_gather(branches):
    ended = []

    async def note(branch):
        ended.append(await branch)

    await asyncio.gather(*map(note, branches))
    return ended


async def by_wait(branches):
    ended, running = [], {asyncio.create_task(branch) for branch in branches}
    while running:
        done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        ended += [one.result() for one in done]
    return ended


async def by_as_completed(branches):
    return [await one for one in asyncio.as_completed(branches)]


async def by_task_group(branches):
    ended = []
    async with asyncio.TaskGroup() as group:
        for branch in branches:
            group.create_task(branch).add_done_callback(ended.append)
    return [one.result() for one in ended]


#: Each gives its coroutines' results in the order in which it saw them end.
SIDE_BY_SIDE = [by_gather, by_wait, by_as_completed, by_task_group]
