from lab.notes import note
from langgraph.func import entrypoint, task
from langgraph.types import interrupt


@task
def double(x):
    note("double", x)
    return x * 2


@entrypoint()
def workflow(count: int):
    doubled = [future.result() for future in [double(x) for x in range(count)]]
    return entrypoint.final(value=double(sum(doubled) + interrupt(doubled)).result(), save=count)
