"""Flowscope's tasks and agents, in Python: see docs/python.md.

This package runs code, encodes values and speaks the engine's protocol. The engine decides about order,
retries, replay and the journal. Importing it needs only the standard library.
"""

from flowscope._agent import Agent, Handle, launch
from flowscope._context import TaskContext, metric, task_context
from flowscope._errors import TaskFailed
from flowscope._file import File, file
from flowscope._future import Future
from flowscope._loop import loop
from flowscope._options import Resources, Retry
from flowscope._task import Task, task

__all__ = [
    "Agent",
    "File",
    "Future",
    "Handle",
    "Resources",
    "Retry",
    "Task",
    "TaskContext",
    "TaskFailed",
    "file",
    "launch",
    "loop",
    "metric",
    "task",
    "task_context",
]
