"""Flowscope's campaigns, tasks and agents, in Python: see docs/python.md.

This package runs code, encodes values and speaks the engine's protocol. The engine decides about order,
retries, replay and the journal. Importing it needs only the standard library.
"""

from flowscope._accept import Decision, accept
from flowscope._agent import Agent, Handle, launch
from flowscope._backends import Backend, inline, processes, slurm, threads
from flowscope._block import block
from flowscope._campaign.definition import Campaign, campaign
from flowscope._client.errors import RunAborted, RunError
from flowscope._client.run import Run
from flowscope._client.workspace import list_runs, open_run, start_run
from flowscope._command import CommandResult, command
from flowscope._context import TaskContext, metric, task_context
from flowscope._errors import TaskFailed
from flowscope._file import File, file
from flowscope._future import Future
from flowscope._loop import loop
from flowscope._options import Resources, Retry
from flowscope._rejection import Attempt, NotAccepted, Rejected
from flowscope._task import Task, task
from flowscope._values.stand_ins import Fields, Opaque

__all__ = [
    "Agent",
    "Attempt",
    "Backend",
    "Campaign",
    "CommandResult",
    "Decision",
    "Fields",
    "File",
    "Future",
    "Handle",
    "NotAccepted",
    "Opaque",
    "Rejected",
    "Resources",
    "Retry",
    "Run",
    "RunAborted",
    "RunError",
    "Task",
    "TaskContext",
    "TaskFailed",
    "accept",
    "block",
    "campaign",
    "command",
    "file",
    "inline",
    "launch",
    "list_runs",
    "loop",
    "metric",
    "open_run",
    "processes",
    "slurm",
    "start_run",
    "task",
    "task_context",
    "threads",
]
