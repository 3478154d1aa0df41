"""Flowscope's tasks and agents, in Python: see docs/python.md.

This package runs code, encodes values and speaks the engine's protocol. The engine decides about order,
retries, replay and the journal. Importing it needs only the standard library.
"""

from flowscope._agent import Agent, Handle, launch
from flowscope._client.errors import RunAborted, RunError
from flowscope._client.run import Run
from flowscope._client.workspace import list_runs, open_run, start_run
from flowscope._context import TaskContext, metric, task_context
from flowscope._errors import TaskFailed
from flowscope._file import File, file
from flowscope._future import Future
from flowscope._options import Resources, Retry
from flowscope._task import Task, task
from flowscope._values.stand_ins import Fields, Opaque

__all__ = [
    "Agent",
    "Fields",
    "File",
    "Future",
    "Handle",
    "Opaque",
    "Resources",
    "Retry",
    "Run",
    "RunAborted",
    "RunError",
    "Task",
    "TaskContext",
    "TaskFailed",
    "file",
    "launch",
    "list_runs",
    "metric",
    "open_run",
    "start_run",
    "task",
    "task_context",
]
