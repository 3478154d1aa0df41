"""The API as users' own tests meet it."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from flowscope import Agent, Resources, Retry, launch, metric, processes, slurm, task, task_context


@task(retry=Retry(max_attempts=2), timeout=600)
def square(x):
    metric("x", x)
    return x * x


@task
async def total(values):
    return sum(await asyncio.gather(*map(square, values)))


class Counter(Agent):
    def __init__(self, start):
        self.state = start

    def add(self, by):
        self.state += by
        return self.state


def test_a_call_gives_a_finished_future():
    future = total([square(2), 1])
    assert (future.done(), future.state, future.result()) == (True, "done", 17)
    assert (square.fn(3), square.name, square.options(name="other").name) == (9, "square", "other")


def test_a_failure_is_raised_by_its_future():
    future = square("text")
    assert future.state == "failed"
    with pytest.raises(TypeError, match='Metric "x" needs a number'):
        future.result()


def test_an_agent_runs_in_place():
    async def count():
        counter = await launch(Counter, args=[1])
        with pytest.raises(AttributeError, match="Its actions are: add"):
            counter.subtract(1)
        return await counter.add(by=square(2))

    assert asyncio.run(count()) == 5


def test_a_task_has_a_folder_of_its_own():
    folder = task(lambda: task_context().dir)
    folders = {folder().result(), folder().result()}
    assert len(folders) == 2
    for one in folders:
        one.rmdir()


@pytest.mark.parametrize(
    ("define", "said"),
    [
        (lambda: square.options(timeout_ms=1), 'no option "timeout_ms". Its options are name, backend'),
        (lambda: square.options(timeout=0), "timeout must be a finite number above 0"),
        (lambda: square.options(retry=2), r"such as Retry\(max_attempts=2\)"),
        (lambda: Retry(max_attempts=0), "a whole number from 1"),
        (lambda: Resources(cpus=1.5), "cpus must be a whole number"),
        (lambda: task("name"), r"@task\(name="),
        (lambda: launch(Counter(0)), "needs a class"),
    ],
)
def test_a_wrong_option_is_refused(define, said):
    with pytest.raises(TypeError, match=said):
        define()


def test_the_package_and_its_worker_need_only_the_standard_library():
    script = "import flowscope._worker.main; from flowscope._values.encode import encode; print(encode((1,)))"
    said = subprocess.check_output(
        [sys.executable, "-S", "-c", script], cwd=Path(__file__).parents[1], text=True
    )
    assert "tuple" in said


def test_a_backend_takes_numpy_numbers_and_names_an_option_that_cannot_be_sent():
    import numpy

    assert type(processes(workers=numpy.int64(2)).options["workers"]) is int
    for wrong in (float("inf"), {"--exclusive"}):
        with pytest.raises(TypeError, match=r"slurm\(\): time_minutes cannot be"):
            slurm("jobs", time_minutes=wrong)
