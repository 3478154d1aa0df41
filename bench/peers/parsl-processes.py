"""Times x + 1 on Parsl's process executor, with two workers. The argument is the number of tasks."""

import json
import sys
import time

import parsl
from parsl.executors import HighThroughputExecutor


@parsl.python_app
def add_one(x):
    return x + 1


tasks = int(sys.argv[1])
executor = HighThroughputExecutor(address="127.0.0.1", max_workers_per_node=2)
with parsl.load(parsl.Config(executors=[executor], initialize_logging=False, usage_tracking=0)):
    for future in [add_one(0), add_one(1)]:
        future.result()
    start = time.perf_counter()
    results = [future.result() for future in [add_one(x) for x in range(tasks)]]
    ms = (time.perf_counter() - start) * 1000
assert results[-1] == tasks
print(json.dumps({"ms": ms}))
