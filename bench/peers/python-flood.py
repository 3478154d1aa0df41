"""Times x + 1 on two workers. The arguments are the peer and the number of tasks."""

import asyncio
import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor


def add_one(x):
    return x + 1


def timed(run_all, tasks):
    """`run_all` submits every task, and then waits for them."""
    run_all(20)
    start = time.perf_counter()
    assert run_all(tasks)[-1] == tasks
    return (time.perf_counter() - start) * 1000


def on_pool(tasks):
    with ProcessPoolExecutor(2) as pool:
        return timed(lambda n: [one.result() for one in [pool.submit(add_one, x) for x in range(n)]], tasks)


def on_parsl(tasks):
    import parsl

    executor = parsl.HighThroughputExecutor(address="127.0.0.1", max_workers_per_node=2)
    app = parsl.python_app(add_one)
    with parsl.load(parsl.Config(executors=[executor], initialize_logging=False, usage_tracking=0)):
        return timed(lambda n: [one.result() for one in [app(x) for x in range(n)]], tasks)


async def add_one_later(x):
    return x + 1


def on_asyncflow(tasks):
    from radical.asyncflow import LocalExecutionBackend, WorkflowEngine

    async def start():
        return await WorkflowEngine.create(backend=await LocalExecutionBackend(ProcessPoolExecutor(2)))

    async def run_all(n):
        return await asyncio.gather(*(app(x) for x in range(n)))

    with asyncio.Runner() as runner:
        flow = runner.run(start())
        app = flow.function_task(add_one_later)
        ms = timed(lambda n: runner.run(run_all(n)), tasks)
        runner.run(flow.shutdown())
    return ms


def on_dbos(tasks):
    from dbos import DBOS

    DBOS(config={"name": "flood", "system_database_url": "sqlite:///dbos.sqlite", "run_admin_server": False})
    app = DBOS.workflow()(add_one)
    DBOS.launch()
    queue = DBOS.register_queue("flood", worker_concurrency=2, polling_interval_sec=0.01)
    ms = timed(lambda n: [one.get_result() for one in [queue.enqueue(app, x) for x in range(n)]], tasks)
    DBOS.destroy()
    return ms


if __name__ == "__main__":
    print(json.dumps({"ms": globals()[f"on_{sys.argv[1]}"](int(sys.argv[2]))}))
